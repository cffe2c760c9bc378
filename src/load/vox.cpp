// MagicaVoxel: models of at most 256 voxels a side, placed by a scene graph, with z up.
#include <set>
#include <sstream>

#include "load/cursor.hpp"
#include "load/sparse.hpp"

namespace voxelize::loading {
namespace {

using Dictionary = std::map<std::string_view, std::string_view>;
using Palette = std::array<Color, 256>;  ///< By colour index, from 1.

Dictionary dictionary_at(Cursor& in) {
    Dictionary all;
    for (auto left = in.next<std::uint32_t>(); left > 0; --left) {
        const std::string_view key = in.text();
        all[key] = in.text();
    }
    return all;
}

/// For a file with none: six levels of each primary, then ramps of red, green, blue and grey.
Palette default_palette() {
    Palette palette{};
    const auto level = [](int step) { return static_cast<u8>(255 - 51 * (step % 6)); };
    for (int i = 0; i < 215; ++i) palette[i + 1] = {level(i / 36), level(i / 6), level(i)};
    for (int i = 0; i < 40; ++i) {
        // The multiples of 17 that are not among those levels, falling.
        const auto value = static_cast<u8>(17 * (14 - i % 10 - i % 10 / 2));
        for (int part = 0; part < 3; ++part)
            palette[216 + i][part] = i / 10 == part || i >= 30 ? value : 0;
    }
    return palette;
}

/// `_r` has the column of the one entry in each of the first two rows, and the rows' signs.
Transform frame_of(Dictionary frame) {
    std::istringstream rotation{std::string(frame.contains("_r") ? frame["_r"] : "4")};
    std::istringstream translation{std::string(frame.contains("_t") ? frame["_t"] : "0 0 0")};
    unsigned bits = 0;
    Index3 offset{};
    rotation >> bits;
    translation >> offset[0] >> offset[1] >> offset[2];
    const std::array columns{bits & 3, bits >> 2 & 3, 3 - (bits & 3) - (bits >> 2 & 3)};
    if (!rotation || !translation || columns[0] == columns[1] || std::ranges::max(columns) > 2)
        fail_damaged("a node's rotation or translation is not one");
    Transform transform{{}, {1.0 * offset[0], 1.0 * offset[1], 1.0 * offset[2]}};
    for (std::size_t row = 0; row < 3; ++row)
        transform.axes[columns[row]][row] = (bits >> (4 + row) & 1) != 0 ? -1 : 1;
    return transform;
}

struct Model {
    Index3 size;
    std::string_view voxels;  ///< x, y, z and a colour index, a byte each.
};

struct Node {
    bool is_hidden = false;
    std::int32_t layer = -1;
    Transform transform{};
    std::vector<std::int32_t> children{};
    std::optional<std::uint32_t> model{};
};

struct Instance {
    const Model* model;
    Transform to_scene;  ///< From a voxel's index to its centre.
};

/// Of an animation, it has the first frame.
class Scene {
public:
    explicit Scene(std::string_view contents) {
        Cursor file(contents);
        file.take(8);
        if (file.take(4) != "MAIN") fail_damaged("it has no MAIN chunk");
        const auto [own_bytes, children_bytes] = file.next<std::array<std::uint32_t, 2>>();
        file.take(own_bytes);
        for (Cursor in(file.take(children_bytes)); !in.is_at_end();) {
            const std::string_view id = in.take(4);
            const auto [size, size_of_children] = in.next<std::array<std::uint32_t, 2>>();
            add_chunk(id, in.take(size));
            in.take(size_of_children);
        }
        if (models_.empty()) fail_damaged("it has no model");
        if (nodes_.empty()) instances.push_back({models_.data(), {.offset = {0.5, 0.5, 0.5}}});
        if (!nodes_.empty()) place(0, {}, 0);
        if (instances.empty()) throw InputError("every model in it is hidden; show one");
    }

    Palette palette = default_palette();
    std::string_view description;
    std::vector<Instance> instances;

private:
    void add_chunk(std::string_view id, std::string_view content) {
        Cursor in(content);
        if (id == "SIZE") size_ = in.next<Index3>();
        if (id == "vxlz") description = content;
        if (id == "XYZI") {
            if (std::ranges::min(size_) < 1 || std::ranges::max(size_) > max_voxels_per_axis)
                fail_damaged("a model has no size");
            models_.push_back({size_, in.take(std::size_t{4} * in.next<std::uint32_t>())});
        }
        for (std::size_t i = 1; id == "RGBA" && i < palette.size(); ++i) {
            palette[i] = in.next<Color>();
            in.take(1);
        }
        if (id != "nTRN" && id != "nGRP" && id != "nSHP" && id != "LAYR") return;
        const auto number = in.next<std::int32_t>();
        const bool is_hidden = dictionary_at(in)["_hidden"] == "1";
        if (id == "LAYR") {
            if (is_hidden) hidden_layers_.insert(number);
            return;
        }
        Node& node = nodes_[number] = {is_hidden};
        if (id == "nTRN") {
            const auto [child, reserved, layer, frames] = in.next<std::array<std::int32_t, 4>>();
            node.children = {child};
            node.layer = layer;
            if (frames > 0) node.transform = frame_of(dictionary_at(in));
        } else if (id == "nGRP") {
            for (auto left = in.next<std::uint32_t>(); left > 0; --left)
                node.children.push_back(in.next<std::int32_t>());
        } else if (in.next<std::uint32_t>() > 0) {
            node.model = in.next<std::uint32_t>();
        }
    }

    void place(std::int32_t number, const Transform& parent, int depth) {
        const auto found = nodes_.find(number);
        if (found == nodes_.end()) fail_damaged("a node of its scene is missing");
        if (depth > 256 || ++visits_ > 65'536 + 4 * nodes_.size())
            fail_damaged("its scene's nodes hold one another without end");
        const Node& node = found->second;
        if (node.is_hidden || hidden_layers_.contains(node.layer)) return;
        const Transform world = parent * node.transform;
        for (const std::int32_t child : node.children) place(child, world, depth + 1);
        if (!node.model) return;
        if (*node.model >= models_.size()) fail_damaged("a model of its scene is missing");
        const Model& model = models_[*node.model];
        // A model turns about the corner of its middle voxel.
        Transform about_pivot;
        for (std::size_t i = 0; i < 3; ++i) about_pivot.offset[i] = 0.5 - (model.size[i] >> 1);
        instances.push_back({&model, world * about_pivot});
    }

    Index3 size_{};
    std::vector<Model> models_;
    std::map<std::int32_t, Node> nodes_;
    std::set<std::int32_t> hidden_layers_;
    std::size_t visits_ = 0;
};

/// The box around all models, with their colours.
Description description_of(const Scene& scene) {
    Vec3 low{HUGE_VAL, HUGE_VAL, HUGE_VAL};
    Vec3 high = scaled(low, -1);
    for (const auto& [model, to_scene] : scene.instances) {
        const auto [x, y, z] = model->size;
        for (const Vec3& centre : {to_scene.offset, to_scene.point({x - 1.0, y - 1.0, z - 1.0})}) {
            for (std::size_t i = 0; i < 3; ++i) {
                low[i] = std::min(low[i], centre[i]);
                high[i] = std::max(high[i], centre[i]);
            }
        }
    }
    std::array<std::int64_t, 3> dims{};
    for (std::size_t i = 0; i < 3; ++i) dims[i] = std::llround(high[i] - low[i]) + 1;
    return {.header = {.placement = placement_of_centres({.offset = low}, dims, std::nullopt),
                       .channels = {.color = true},
                       .up = UpAxis::z}};
}

/// From a voxel's centre in a scene of ours to its index: the writer centres the grid, and turns it
/// if y is up.
Transform index_in_own_scene(const GridHeader& header) {
    const auto [x, y, z] = header.placement.dims;
    if (header.up == UpAxis::z) return {.offset = {(x >> 1) - 0.5, (y >> 1) - 0.5, (z >> 1) - 0.5}};
    return {{{{1, 0, 0}, {0, 0, -1}, {0, 1, 0}}},
            {(x >> 1) - 0.5, (y >> 1) - 0.5, z - (z >> 1) - 0.5}};
}

}  // namespace

Grid read_vox(const Request& request, std::string_view contents) {
    const Scene scene(contents);
    const bool is_ours = !scene.description.empty();
    Description description =
        is_ours ? parse_description(scene.description) : description_of(scene);
    GridHeader& header = description.header;
    header.channels = {.color = header.channels.color, .label = header.channels.label};
    const Transform to_index =
        is_ours ? index_in_own_scene(header) : centres_to_world(header.placement).inverse();
    ValueRange range{};
    range.add(1);
    Canvas canvas(request, std::move(description), range);
    Canvas::Brush brush(canvas);
    for (const auto& [model, to_scene] : scene.instances) {
        request.source.report(0.5);
        const Transform to_grid = to_index * to_scene;
        for (Cursor in(model->voxels); !in.is_at_end();) {
            const auto [x, y, z, index] = in.next<std::array<u8, 4>>();
            const Vec3 at = to_grid.point({1.0 * x, 1.0 * y, 1.0 * z});
            Index3 voxel{};
            for (std::size_t i = 0; i < 3; ++i)
                voxel[i] = static_cast<i32>(std::clamp<double>(at[i], -1, max_voxels_per_axis));
            const u16 label = index;
            brush.paint(voxel, index != 0 ? 1 : 0);
            brush.store(voxel, field_of(FieldId::color), &scene.palette[index]);
            brush.store(voxel, field_of(FieldId::label), &label);
        }
    }
    return canvas.finish();
}

}  // namespace voxelize::loading
