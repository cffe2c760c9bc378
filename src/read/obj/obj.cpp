// Wavefront OBJ: parses chunks in parallel, then puts each in its place in parallel.
#include <fmt/format.h>

#include <atomic>
#include <unordered_map>

#include "read/bytes.hpp"
#include "read/colors.hpp"
#include "read/formats.hpp"
#include "read/obj/obj_chunk.hpp"
#include "read/obj/obj_materials.hpp"
#include "read/polygons.hpp"

namespace voxelize::reading {
namespace {

/// Small enough that a chunk's tidied text stays in the cache, and a small file has several.
constexpr std::size_t chunk_size = 128 << 10;

struct Counts {
    std::size_t vertices = 0;
    std::size_t uvs = 0;
    std::size_t triangles = 0;
    std::size_t polygons = 0;
};

/// OBJ counts from 1, or back from the elements so far. A wrong index wraps past any count.
std::uint64_t resolved(std::int32_t index, std::size_t so_far) {
    return index < 0 ? so_far + index : std::int64_t{index} - 1;
}

class ObjReader {
public:
    explicit ObjReader(Source& source) : source_(source) {}

    Mesh read() {
        parse();
        source_.require_mesh(total_.vertices, total_.triangles);
        allocate(source_, mesh_.positions, 3 * total_.vertices);
        allocate(source_, mesh_.indices, 3 * total_.triangles);
        fans_.resize(total_.polygons);
        if (source_.wants_appearance()) load_materials();
        if (source_.labels_by(LabelBy::material)) mesh_.parts = parts(&ObjChunk::materials);
        if (source_.labels_by(LabelBy::object)) mesh_.parts = parts(&ObjChunk::objects);
        if (source_.labels_by(LabelBy::object) && mesh_.parts.names.empty()) {
            mesh_.parts = parts(&ObjChunk::groups);
        }

        source_.for_each(chunks_.size(), done::assembling, [&](std::size_t i) { place(i); });
        if (has_bad_uv_) {
            source_.warn("missing_uv", "some faces name a 'vt' that is missing, so they are plain");
        }
        mesh_.appearance.corner_colors = at_corners(colors_, 3, mesh_.indices);
        triangulate(source_, mesh_, fans_);
        return std::move(mesh_);
    }

private:
    void parse() {
        const auto texts = split_at_lines(source_.contents, chunk_size);
        source_.require_memory(source_.contents.size(), "parsing the file");
        chunks_.resize(texts.size());
        source_.for_each(texts.size(), done::parsing,
                         [&](std::size_t i) { chunks_[i] = parse_obj_chunk(source_, texts[i]); });

        Commas commas;
        std::string_view unknown;
        for (const ObjChunk& chunk : chunks_) {
            before_.push_back(total_);
            total_.vertices += chunk.positions.size() / 3;
            total_.uvs += chunk.uvs.size() / 2;
            total_.triangles += chunk.triangles;
            total_.polygons += chunk.polygons;
            commas.add(chunk.commas);
            if (unknown.empty()) unknown = chunk.first_unknown;
            if (chunk.has_points_or_lines) source_.warn_of_points_and_lines();
            if (chunk.has_free_form) {
                source_.warn("free_form",
                             "free-form curves and surfaces are ignored; export them as polygons");
            }
        }
        commas.settle(source_, source_.contents);
        if (!unknown.empty()) {
            source_.warn("unknown_statement",
                         fmt::format("unknown statements are ignored, first {} on line {}",
                                     quote(unknown), source_.line_of(&unknown.front())));
        }
    }

    /// One kind of naming statement as parts, of which 0 is the unnamed. Empty if there is none.
    [[nodiscard]] Parts parts(std::vector<ObjChunk::Naming> ObjChunk::*kind) const {
        Parts parts{.names = {""}};
        std::unordered_map<std::string, std::uint32_t> numbers{{"", 0}};
        std::uint32_t current = 0;
        for (std::size_t i = 0; i < chunks_.size(); ++i) {
            for (const auto& [first_triangle, name] : chunks_[i].*kind) {
                parts.triangle_parts.resize(before_[i].triangles + first_triangle, current);
                const auto [entry, is_new] = numbers.try_emplace(name, numbers.size());
                if (is_new) parts.names.push_back(name);
                current = entry->second;
            }
        }
        if (parts.names.size() == 1) return {};
        parts.triangle_parts.resize(total_.triangles, current);
        return parts;
    }

    void load_materials() {
        std::vector<std::string> libraries;
        for (std::size_t i = 0; i < chunks_.size(); ++i) {
            const ObjChunk& chunk = chunks_[i];
            libraries.insert(libraries.end(), chunk.libraries.begin(), chunk.libraries.end());
            uvs_.insert(uvs_.end(), chunk.uvs.begin(), chunk.uvs.end());
            if (chunk.colors.empty()) continue;
            colors_.resize(3 * total_.vertices, -1);
            std::ranges::copy(chunk.colors, &colors_[3 * before_[i].vertices]);
        }
        linear_from_unscaled_srgb(colors_);

        const Parts used = parts(&ObjChunk::materials);
        Appearance& appearance = mesh_.appearance;
        uv_maps_ = load_obj_materials(source_, libraries, used.names, appearance);
        appearance.triangle_materials.assign(used.triangle_parts.begin(),
                                             used.triangle_parts.end());
        for (const std::vector<UvMap>& sets : uv_maps_) {
            for (std::size_t set = 0; set < sets.size(); ++set)
                uvs_of(appearance, set).resize(6 * total_.triangles, no_uv);
        }
    }

    void place(std::size_t index) {
        const ObjChunk chunk = std::move(chunks_[index]);
        const Counts& before = before_[index];
        std::ranges::copy(chunk.positions, mesh_.positions.data() + 3 * before.vertices);

        std::size_t triangle = before.triangles;
        Fan* fan = fans_.data() + before.polygons;
        std::size_t first_corner = 0;
        for (std::size_t face = 0, r = 0; face < chunk.face_sizes.size(); ++face) {
            if (r + 1 < chunk.runs.size() && chunk.runs[r + 1].first_face == face) ++r;
            const ObjChunk::Run& run = chunk.runs[r];
            const std::size_t vertices = before.vertices + run.vertices_before;
            const std::uint32_t size = chunk.face_sizes[face];
            if (size > 3) *fan++ = {static_cast<std::uint32_t>(triangle), size};
            for (std::size_t t = 0; t + 2 < size; ++t, ++triangle) {
                std::size_t at = 3 * triangle;
                for (const std::size_t corner : fan_corners(t)) {
                    const std::int32_t given = chunk.corner_vertices[first_corner + corner];
                    const std::uint64_t vertex = resolved(given, vertices);
                    if (vertex >= total_.vertices) fail_index(run, face, given, vertices);
                    mesh_.indices[at] = static_cast<std::uint32_t>(vertex);
                    if (!mesh_.appearance.corner_uvs.empty()) {
                        place_uv(at, chunk.corner_uvs[first_corner + corner],
                                 before.uvs + run.uvs_before);
                    }
                    ++at;
                }
            }
            first_corner += size;
        }
    }

    void place_uv(std::size_t corner, std::int32_t given, std::size_t so_far) {
        const std::uint64_t uv = resolved(given, so_far);
        if (uv >= total_.uvs) {
            if (given != 0) has_bad_uv_ = true;
            return;
        }
        Appearance& appearance = mesh_.appearance;
        for (std::size_t set = 0;
             const UvMap& map : uv_maps_[appearance.triangle_materials[corner / 3]]) {
            float* const out = &uvs_of(appearance, set++)[2 * corner];
            out[0] = map.offset[0] + map.scale[0] * uvs_[2 * uv];
            out[1] = 1 - (map.offset[1] + map.scale[1] * uvs_[2 * uv + 1]);
        }
    }

    [[noreturn]] void fail_index(const ObjChunk::Run& run, std::size_t face, std::int32_t given,
                                 std::size_t so_far) const {
        Scanner scanner(source_, source_.contents, Continuation::yes);
        scanner.move_to(run.start);
        for (std::size_t i = run.first_face; i < face; ++i) scanner.next_line();
        if (given == 0) scanner.fail("the vertex index 0 is out of range, since OBJ counts from 1");
        scanner.fail(index_out_of_range(given, given < 0 ? so_far : total_.vertices));
    }

    Source& source_;
    std::vector<ObjChunk> chunks_;
    std::vector<Counts> before_;
    Counts total_;
    Mesh mesh_;
    std::vector<Fan> fans_;
    std::vector<float> colors_;
    std::vector<float> uvs_;
    std::vector<std::vector<UvMap>> uv_maps_;
    std::atomic<bool> has_bad_uv_ = false;
};

}  // namespace

bool is_obj(const Opening& opening) { return is_obj_keyword(opening.first_word); }

Mesh read_obj(Source& source) {
    source.contents = without_padding(source.contents);
    if (source.asks_for_cut_outs() && may_have_cut_outs(source)) source.load_alpha();
    return ObjReader(source).read();
}

}  // namespace voxelize::reading
