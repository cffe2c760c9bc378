// Stanford PLY. One quick pass finds where blocks of records start, and they are then decoded in
// parallel.
#include <fmt/format.h>

#include "read/formats.hpp"
#include "read/ply/ply_record.hpp"
#include "read/polygons.hpp"
#include "read/scanner.hpp"
#include "read/textures.hpp"

namespace voxelize::reading {
namespace {

constexpr std::size_t block_records = 1 << 14;

struct Block {
    const char* start;
    std::size_t first_record;
    std::size_t first_triangle;
    std::size_t first_fan;
};

/// An element's red, green and blue, if it has them and they are wanted.
class ColorFields {
public:
    ColorFields(const Source& source, const PlyElement& element, const PlyRecord& record) {
        if (!source.wants_color()) return;
        for (const char* names :
             {"red r diffuse_red", "green g diffuse_green", "blue b diffuse_blue"}) {
            const PlyProperty* const property = element.scalar(names);
            if (property == nullptr) return;
            fields_.push_back(*record.field(property));
            full_scale_ = property->full_scale;
        }
    }

    explicit operator bool() const { return fields_.size() == 3; }

    /// Stores sRGB from 0 to 1, or to 255 if the file has that in floats.
    void store(const PlyRecord& record, float* to) const {
        for (const PlyRecord::Field& field : fields_) {
            // Some programs declare bytes as signed.
            const double value = record.value(field);
            *to++ = static_cast<float>((value < 0 && full_scale_ == 255 ? value + 256 : value) /
                                       full_scale_);
        }
    }

private:
    std::vector<PlyRecord::Field> fields_;
    double full_scale_ = 1;
};

bool is_int32(Scalar type) { return type == Scalar::int32 || type == Scalar::uint32; }

bool is_uniform(std::span<const float> colors) {
    return colors.empty() || std::equal(colors.begin() + 3, colors.end(), colors.begin());
}

class PlyReader {
public:
    explicit PlyReader(Source& source) : source_(source), header_(parse_ply_header(source)) {}

    Mesh read() {
        const std::string converted = header_.is_text ? ply_text_to_binary(source_, header_) : "";
        if (header_.is_text) header_.body = converted;
        end_ = header_.body.data() + header_.body.size();
        survey();

        const std::uint64_t vertices = vertices_ != nullptr ? vertices_->count : 0;
        source_.require_mesh(vertices, triangles_);
        allocate(source_, mesh_.positions, 3 * vertices);
        allocate(source_, mesh_.indices, 3 * triangles_);
        if (vertices_ != nullptr) read_vertices();
        if (faces_ != nullptr) read_faces();
        if (strips_ != nullptr) read_strips();
        if (source_.wants_color()) apply_colors();
        if (source_.wants_materials()) apply_materials();
        triangulate(source_, mesh_, fans_);
        return std::move(mesh_);
    }

private:
    void survey() {
        const char* at = header_.body.data();
        for (const PlyElement& element : header_.elements) {
            std::vector<Block> blocks = survey_element(element, at);
            if (&element == vertices_)
                vertex_blocks_ = std::move(blocks);
            else if (&element == faces_)
                face_blocks_ = std::move(blocks);
            else if (&element == strips_)
                strips_start_ = blocks[0].start;
            else if (element.name == "edge" && element.count > 0)
                source_.warn_of_points_and_lines();
        }
        if (!trimmed(without_padding({at, end_})).empty()) {
            source_.warn("trailing_data",
                         fmt::format("the {} bytes after what the header declares are ignored; "
                                     "check the header's counts and types",
                                     end_ - at));
        }
    }

    /// Checks that the element's records fit, and moves `at` past them.
    std::vector<Block> survey_element(const PlyElement& element, const char*& at) {
        const auto fail_cut_short = [&](std::uint64_t held) {
            source_.fail_at_byte(
                source_.contents.data() + source_.contents.size(),
                fmt::format("the file is cut short: it has {} of its {} {} records; {}", held,
                            element.count, quote(element.name), advice_if_cut));
        };
        std::vector<Block> blocks;
        PlyRecord record(element, header_.big_endian);
        if (const auto size = record.fixed_size()) {
            if (*size == 0) return blocks;
            const std::uint64_t held = (end_ - at) / *size;
            if (held < element.count) fail_cut_short(held);
            for (std::size_t i = 0; i < element.count; i += block_records) {
                blocks.push_back({at + i * *size, i, 0, 0});
            }
            at += element.count * *size;
            return blocks;
        }

        const auto corners = record.field(&element == faces_ ? element.corners() : nullptr);
        std::size_t triangles = 0;
        std::size_t fans = 0;
        bool has_lines = false;
        const char* next = at;
        for (std::size_t i = 0; i < element.count; ++i) {
            if (i % block_records == 0) blocks.push_back({next, i, triangles, fans});
            next = record.take(next, end_);
            if (next == nullptr) fail_cut_short(i);
            const std::size_t size = corners ? record.length(*corners) : 2;
            triangles += size > 2 ? size - 2 : 0;
            fans += size > 3 ? 1 : 0;
            has_lines |= size < 3;
        }
        at = next;
        if (corners && has_lines) source_.warn_of_points_and_lines();
        triangles_ += triangles;
        fan_count_ += fans;
        return blocks;
    }

    /// Calls `visit(record, block)` for each record, with a copy of the block for it to advance.
    template <class Visit>
    void for_records(const PlyElement& element, const std::vector<Block>& blocks, double until,
                     const Visit& visit) {
        source_.for_each(blocks.size(), until, [&](std::size_t i) {
            PlyRecord record(element, header_.big_endian);
            Block block = blocks[i];
            const std::size_t last = std::min(element.count, block.first_record + block_records);
            for (; block.first_record < last; ++block.first_record) {
                block.start = record.take(block.start, end_);
                visit(record, block);
            }
        });
    }

    void read_vertices() {
        const PlyRecord layout(*vertices_, header_.big_endian);
        const auto field = [&](const char* names) {
            return layout.field(vertices_->scalar(names));
        };
        const std::array axes{*field("x"), *field("y"), *field("z")};
        const ColorFields color(source_, *vertices_, layout);
        const auto u = field("s u texture_u texture_s");
        const auto v = field("t v texture_v texture_t");
        if (color) vertex_colors_.resize(3 * vertices_->count);
        if (u && v && wants_textures()) vertex_uvs_.resize(2 * vertices_->count);

        for_records(*vertices_, vertex_blocks_, 0.5, [&](const PlyRecord& record, Block& block) {
            const std::size_t i = block.first_record;
            for (std::size_t axis = 0; axis < 3; ++axis) {
                const double coordinate = mesh_.positions[3 * i + axis] = record.value(axes[axis]);
                if (!std::isfinite(coordinate)) {
                    fail_at(record.address(axes[axis]), "a coordinate is not a finite number");
                }
            }
            if (color) color.store(record, &vertex_colors_[3 * i]);
            if (vertex_uvs_.empty()) return;
            vertex_uvs_[2 * i] = static_cast<float>(record.value(*u));
            vertex_uvs_[2 * i + 1] = static_cast<float>(1 - record.value(*v));
        });
    }

    void read_faces() {
        const PlyRecord layout(*faces_, header_.big_endian);
        const PlyRecord::Field corners = *layout.field(faces_->corners());
        const ColorFields color(source_, *faces_, layout);
        const auto uvs = layout.field(wants_textures() ? faces_->list("texcoord") : nullptr);
        const auto material = layout.field(
            source_.wants_materials() ? faces_->scalar("texnumber material_index") : nullptr);
        fans_.resize(fan_count_);
        if (color) face_colors_.resize(3 * triangles_);
        if (uvs) mesh_.appearance.corner_uvs.resize(6 * triangles_, no_uv);
        if (material) face_materials_.resize(triangles_);
        const bool plain =
            is_int32(corners.type) && !header_.big_endian && !color && !uvs && !material;
        const std::size_t vertices = mesh_.vertex_count();

        for_records(*faces_, face_blocks_, done::parsing,
                    [&](const PlyRecord& record, Block& block) {
                        const std::size_t size = record.length(corners);
                        std::size_t& triangle = block.first_triangle;
                        if (plain && size == 3) {
                            const auto indices =
                                load<std::array<std::uint32_t, 3>>(record.address(corners));
                            if (std::ranges::max(indices) < vertices) {
                                std::ranges::copy(indices, &mesh_.indices[3 * triangle++]);
                                return;
                            }
                        }
                        if (size > 3) {
                            fans_[block.first_fan++] = {static_cast<std::uint32_t>(triangle),
                                                        static_cast<std::uint32_t>(size)};
                        }
                        for (std::size_t t = 0; t + 2 < size; ++t, ++triangle) {
                            std::uint32_t* index = &mesh_.indices[3 * triangle];
                            for (const std::size_t corner : fan_corners(t)) {
                                *index++ = vertex_index(record, corners, corner);
                            }
                            if (color) color.store(record, &face_colors_[3 * triangle]);
                            if (material) face_materials_[triangle] = record.value(*material);
                            if (!uvs || record.length(*uvs) < 2 * size) continue;
                            float* uv = &mesh_.appearance.corner_uvs[6 * triangle];
                            for (const std::size_t corner : fan_corners(t)) {
                                *uv++ = static_cast<float>(record.value(*uvs, 2 * corner));
                                *uv++ = static_cast<float>(1 - record.value(*uvs, 2 * corner + 1));
                            }
                        }
                    });
    }

    void read_strips() {
        PlyRecord record(*strips_, header_.big_endian);
        const PlyRecord::Field corners = *record.field(strips_->corners());
        const char* at = strips_start_;
        for (std::uint64_t i = 0; i < strips_->count; ++i) {
            at = record.take(at, end_);
            std::array<std::uint32_t, 2> edge{};
            for (std::size_t item = 0, place = 0; item < record.length(corners); ++item) {
                const double given = record.value(corners, item);
                if (given == -1 || given == 0xFFFF'FFFF) {
                    place = 0;
                    continue;
                }
                // Replacing the older corner in place turns every other triangle round.
                const std::uint32_t vertex = vertex_index(record, corners, item);
                if (place >= 2)
                    mesh_.indices.insert(mesh_.indices.end(), {edge[0], edge[1], vertex});
                edge[place++ % 2] = vertex;
            }
        }
    }

    [[nodiscard]] std::uint32_t vertex_index(const PlyRecord& record, const PlyRecord::Field& list,
                                             std::size_t item) const {
        const char* const at = record.address(list, item);
        const std::size_t vertices = mesh_.vertex_count();
        if (is_int32(list.type)) {
            const auto index = load<std::uint32_t>(at, header_.big_endian);
            if (index < vertices) return index;
        }
        const double index = record.value(list, item);
        if (is_index(index, vertices)) return static_cast<std::uint32_t>(index);
        fail_at(at, index_out_of_range(index, vertices));
    }

    [[noreturn]] void fail_at(const char* where, std::string_view cause) const {
        source_.fail_at_byte(where, fmt::format("{}; {}", cause, advice_if_wrong));
    }

    [[nodiscard]] bool wants_textures() const {
        return source_.wants_color() && !header_.texture_files.empty();
    }

    /// MeshLab writes both kinds of colour, and fills the kind that is not in use with one shade.
    void apply_colors() {
        const bool face_colors_matter =
            !face_colors_.empty() &&
            (vertex_colors_.empty() || (is_uniform(vertex_colors_) && !is_uniform(face_colors_)));
        std::vector<float>& colors = mesh_.appearance.corner_colors;
        if (!face_colors_matter) {
            linear_from_unscaled_srgb(vertex_colors_);
            colors = at_corners(vertex_colors_, 3, mesh_.indices);
            return;
        }
        linear_from_unscaled_srgb(face_colors_);
        colors.resize(3 * mesh_.indices.size(), 1);
        for (std::size_t corner = 0; corner < face_colors_.size(); ++corner) {
            std::copy_n(&face_colors_[corner - corner % 3], 3, &colors[3 * corner]);
        }
    }

    /// Material m is the m-th `TextureFile`, if there is one.
    void apply_materials() {
        const std::vector<std::string>& files = header_.texture_files;
        if (files.empty() && face_materials_.empty()) return;
        face_materials_.resize(mesh_.triangle_count());
        const auto file_of = [&](double m) {
            return is_index(m, files.size()) ? static_cast<std::int32_t>(m) : -1;
        };
        if (source_.labels_by(LabelBy::material)) {
            std::map<double, std::uint32_t> parts;
            for (const double given : face_materials_) {
                const double m = given >= 0 ? given : -1;
                const auto [part, is_new] = parts.try_emplace(m, parts.size());
                mesh_.parts.triangle_parts.push_back(part->second);
                if (!is_new) continue;
                mesh_.parts.names.push_back(file_of(m) >= 0 ? files[file_of(m)]
                                            : m >= 0        ? fmt::format("material {}", m)
                                                            : "");
            }
        }
        if (!wants_textures()) return;
        Appearance& appearance = mesh_.appearance;
        TextureLoader textures(source_, appearance.textures);
        for (const std::string& file : files) {
            appearance.materials.push_back({.texture = textures.from_file(source_, file)});
        }
        for (const double m : face_materials_) appearance.triangle_materials.push_back(file_of(m));
        if (appearance.corner_uvs.empty()) {
            appearance.corner_uvs = at_corners(vertex_uvs_, 2, mesh_.indices);
        }
        appearance.corner_uvs.resize(6 * mesh_.triangle_count(), no_uv);
    }

    Source& source_;
    PlyHeader header_;
    const PlyElement* vertices_ = header_.element("vertex");
    const PlyElement* faces_ = header_.element("face");
    const PlyElement* strips_ = header_.element("tristrips");
    const char* end_ = nullptr;
    const char* strips_start_ = nullptr;
    std::vector<Block> vertex_blocks_;
    std::vector<Block> face_blocks_;
    std::size_t triangles_ = 0;  ///< Of the faces; those of strips come after them.
    std::size_t fan_count_ = 0;

    Mesh mesh_;
    std::vector<Fan> fans_;
    std::vector<float> vertex_colors_;
    std::vector<float> vertex_uvs_;
    std::vector<float> face_colors_;      ///< Three a triangle.
    std::vector<double> face_materials_;  ///< One a triangle.
};

}  // namespace

bool is_ply(const Opening& opening) {
    return opening.first_word == "ply" && opening.text.find("element") != std::string::npos;
}

Mesh read_ply(Source& source) { return PlyReader(source).read(); }

}  // namespace voxelize::reading
