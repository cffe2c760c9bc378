// VDB files, from the trees that OpenVDB's own reader found in them.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "load/headers.hpp"
#include "load/sparse.hpp"
#include "load/vdb_reply.hpp"
#include "read/bytes.hpp"
#include "read/helper.hpp"
#include "read/scanner.hpp"
#include "write/colors.hpp"

namespace voxelize::loading {

std::string_view voxelize_vdb_reader_image();

namespace {

constexpr reading::Helper openvdb_helper{"OpenVDB", "libopenvdb", "voxelize_vdb_reader",
                                         voxelize_vdb_reader_image,
                                         "copy or export the file again"};

std::string_view metadatum(const VdbReply& reply, std::string_view name) {
    const auto found = std::ranges::find(reply.metadata, name, &VdbMetadatum::name);
    return found == reply.metadata.end() ? std::string_view() : found->text;
}

/// All of a grid that we wrote, unless it has grown since, and else its active voxels.
Box box_to_read(const VdbReply& reply) {
    const auto& [begin, end] = reply.active_box;
    bool is_whole = metadatum(reply, "creator") == "voxelize";
    for (std::size_t axis = 0; axis < 3; ++axis)
        is_whole &= begin[axis] >= 0 && end[axis] <= reply.dims[axis];
    if (is_whole) return {{}, reply.dims};
    if (reply.active_box.volume() == 0)
        throw InputError("the VDB file has no active voxels to take a size from");
    return reply.active_box;
}

Description description_of(const VdbReply& reply, const Box& box, const ValueRange& range) {
    Transform centres = reply.centres;
    centres.offset = centres.point({1.0 * box.begin[0], 1.0 * box.begin[1], 1.0 * box.begin[2]});
    const Point size = to_range(box).size();
    const std::string_view space = metadatum(reply, "space");
    Description description{
        .header = {.placement = placement_of_centres(
                       centres, {size.x, size.y, size.z},
                       space.empty() ? std::nullopt : std::optional(parse_patient_space(space)))}};
    if (reply.is_level_set) description.meaning.mode = Mode::sdf;
    if (reply.is_fog && range.has_fractions != 0) description.meaning.mode = Mode::fraction;
    if (metadatum(reply, "creator") != "voxelize") return description;

    if (const auto unit = reading::parse_number(metadatum(reply, "millimetres_per_unit")))
        description.header.placement.millimetres_per_unit = unit->value;
    take_mode(metadatum(reply, "mode"), description);
    take_labels(metadatum(reply, "labels"), metadatum(reply, "label_values"), description);
    return embedded_description(metadatum(reply, "grid_description"), description.header.placement)
        .value_or(description);
}

/// Undoes the writer: bytes are floats from 0 to 1 there, in linear light.
Element element_of(const Field& field, const float* numbers) {
    static const writing::LinearTable linear = writing::linear_table();
    Element element{};
    for (std::size_t i = 0; i < field.components; ++i) {
        float number = field.scalar == scalar::float32 || numbers[i] > 0 ? numbers[i] : 0;
        if (field.is_srgb) {
            const auto* const above = std::lower_bound(&linear[1], &linear[255], number);
            number = static_cast<float>(above - linear.data() -
                                        (number - above[-1] < *above - number ? 1 : 0));
        } else if (field.scalar == scalar::uint8) {
            number = writing::nearest_byte(255 * number);
        } else if (field.scalar != scalar::float32) {
            number = std::min(number, field.scalar == scalar::uint16 ? 65'535.F : 0x1p31F);
        }
        std::memcpy(&element[i * field.scalar.bytes], field.element_of(number).data(),
                    field.scalar.bytes);
    }
    return element;
}

class Painter {
public:
    Painter(Canvas& canvas, reading::Source& source, const Box& box)
        : brush_(canvas), source_(source), box_(to_range(box)) {}

    void paint_main(const VdbTree& tree, float background, bool is_signed) {
        for_each_active(
            tree, [&](const Index3& voxel, const float* value) { brush_.paint(voxel, *value); });
        for (const VdbLeaf& leaf : tree.leaves) {
            BrickMask inside{};
            for (u32 x = 0; is_signed && x < brick_words; ++x)
                inside[x] = leaf.negative[x] & ~leaf.active[x];
            for_each_bit(inside, [&](unsigned bit) {
                if (const auto voxel = in_grid(leaf, bit)) brush_.paint(*voxel, -background, false);
            });
        }
        for (const auto& [box, value, is_active] : tree.tiles) {
            if (is_active != 0 || is_signed) brush_.fill(in_grid(box), value[0], is_active != 0);
        }
    }

    void paint_channel(const VdbTree& tree, const Field& field, bool tiles_are_set) {
        for_each_active(tree, [&](const Index3& voxel, const float* value) {
            brush_.store(voxel, field, element_of(field, value).data());
        });
        for (const auto& [box, value, is_active] : tree.tiles) {
            const Element element = element_of(field, value.data());
            const Box own = in_grid(box);
            if (is_active == 0 || own.volume() == 0 || element == field.in_full_box(0)) continue;
            if (field.id == FieldId::label && tiles_are_set) {
                brush_.fill(own, 1, true,
                            reading::load<u16>(reinterpret_cast<const char*>(element.data())));
                continue;
            }
            for_each_point(to_range(own), [&](Point voxel) {
                brush_.store(to_index3(voxel), field, element.data());
            });
        }
    }

private:
    template <class Visit>
    void for_each_active(const VdbTree& tree, Visit visit) {
        std::span<const float> values = tree.values;
        for (const VdbLeaf& leaf : tree.leaves) {
            if ((&leaf - tree.leaves.data()) % 4096 == 0) source_.report(0.5);
            if (values.size() < std::size_t{bit_count(leaf.active)} * tree.components)
                fail_damaged("a leaf lacks its values");
            for_each_bit(leaf.active, [&](unsigned bit) {
                if (const auto voxel = in_grid(leaf, bit)) visit(*voxel, values.data());
                values = values.subspan(tree.components);
            });
        }
    }

    [[nodiscard]] std::optional<Index3> in_grid(const VdbLeaf& leaf, unsigned bit) const {
        const Point voxel = to_point(voxel_of(leaf.origin, bit));
        if ((Range{voxel, voxel} & box_).empty()) return std::nullopt;
        return to_index3(voxel - box_.low);
    }

    [[nodiscard]] Box in_grid(const Box& box) const {
        const Range both = to_range(box) & box_;
        return to_box({both.low - box_.low, both.high - box_.low});
    }

    Canvas::Brush brush_;
    reading::Source& source_;
    Range box_;
};

}  // namespace

Grid read_vdb(const Request& request, const std::filesystem::path& file) {
    reading::Source& source = request.source;
    // The limits are for meshes, and a leaf of one value grows more than those do.
    const auto reply = reading::decode_reply<VdbReply>(
        source, openvdb_helper,
        run_helper(source, openvdb_helper, file, 2 * std::filesystem::file_size(file)));
    const VdbTree& main = reply.trees.at(0);
    ValueRange range{};
    for (const float value : main.values) range.add(value);
    for (const VdbTile& tile : main.tiles) range.add(tile.is_active != 0 ? tile.value[0] : 0);

    const Box box = box_to_read(reply);
    Description description = description_of(reply, box, range);
    const GridKind kind = description.meaning.kind();
    const float background = std::isfinite(reply.background) ? std::abs(reply.background) : 0;
    description.meaning.is_integer = reply.is_integer;
    description.meaning.is_all_active = true;
    description.meaning.background = background;
    description.header.channels = {};
    const auto channels = std::span(reply.trees).subspan(1);
    for (const VdbTree& tree : channels)
        description.header.channels.*field_named(tree.name).flag = true;
    if (!reply.left_out.empty()) {
        source.warn(
            "grids_left_out",
            fmt::format("only the grid {} and its channels are read, not {}",
                        reading::quote(main.name),
                        reading::quote(fmt::format("{}", fmt::join(reply.left_out, ", ")))));
    }

    Canvas canvas(request, std::move(description), range);
    canvas.check_background(background);
    Painter painter(canvas, source, box);
    painter.paint_main(main, background, is_level_set(kind));
    // In a grid of ours, a tile of labels is a set one.
    const bool tiles_are_set =
        metadatum(reply, "creator") == "voxelize" && !is_distance(kind) && !request.threshold;
    for (const VdbTree& tree : channels) {
        const Field& field = field_named(tree.name);
        if (canvas.header().channels.*field.flag) painter.paint_channel(tree, field, tiles_are_set);
    }
    return canvas.finish();
}

}  // namespace voxelize::loading
