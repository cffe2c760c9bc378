// STL, binary and text. Stored normals are ignored, and each triangle has vertices of its own.
#include <fmt/format.h>

#include <cmath>

#include "read/bytes.hpp"
#include "read/formats.hpp"
#include "read/polygons.hpp"
#include "read/scanner.hpp"

namespace voxelize::reading {
namespace {

constexpr std::size_t header_size = 84;
constexpr std::size_t record_size = 50;

std::uint64_t declared_triangles(std::string_view bytes) {
    return load<std::uint32_t>(&bytes[header_size - 4]);
}

std::uint64_t count_triangles(Source& source) {
    const std::string_view bytes = source.contents;
    const auto fail_cut_short = [&](std::string_view detail) {
        source.fail_at_byte(bytes.data() + bytes.size(),
                            fmt::format("the file is cut short: {}; {}", detail, advice_if_cut));
    };
    if (bytes.size() < header_size) fail_cut_short("a binary STL's header has 84 bytes");
    const std::uint64_t declared = declared_triangles(bytes);
    const std::uint64_t held = (bytes.size() - header_size) / record_size;
    const bool whole_records = (bytes.size() - header_size) % record_size == 0;
    if (declared > held) {
        fail_cut_short(fmt::format("it declares {} triangles, but holds {}", declared, held));
    }
    // A program that streams its triangles never comes back to fill in the count.
    if (declared == 0) {
        if (!whole_records) fail_cut_short("it ends inside a triangle");
        return held;
    }
    if (declared < held) {
        source.warn("trailing_data",
                    fmt::format("the {} bytes after the {} declared triangles are ignored",
                                bytes.size() - header_size - declared * record_size, declared));
    }
    return declared;
}

/// Goes by words and not by lines, since programs break the lines in all sorts of ways.
class TextStlReader {
public:
    explicit TextStlReader(Source& source)
        : source_(source), scanner_(source, without_padding(source.contents)) {}

    Mesh read() {
        while (scanner_.next_word()) take(scanner_.word());
        if (in_solid_) scanner_.fail_cut_short("'endsolid' is missing");
        scanner_.commas().settle(source_, source_.contents);
        if (std::ranges::all_of(mesh_.parts.names, &std::string::empty) &&
            mesh_.parts.names.size() <= 1) {
            mesh_.parts = {};
        }
        triangulate(source_, mesh_, fans_);
        return std::move(mesh_);
    }

private:
    void take(std::string_view word) {
        if (is_keyword(word, "vertex")) {
            vertex();
        } else if (is_keyword(word, "facet")) {
            end_facet();
            if (!in_solid_) begin_solid("");
        } else if (is_keyword(word, "normal")) {
            skip_normal();
        } else if (is_keyword(word, "endloop") || is_keyword(word, "endfacet")) {
            end_facet();
        } else if (is_keyword(word, "outer") || is_keyword(word, "loop") ||
                   is_keyword(word, "outerloop")) {
            return;
        } else if (is_keyword(word, "end")) {
            end_of(scanner_.word());
        } else if (is_keyword(word.substr(0, 8), "endsolid")) {
            end_of("solid");
        } else if (is_keyword(word.substr(0, 5), "solid")) {
            end_facet();
            scanner_.move_to(word.data() + 5);
            begin_solid(solid_name("facet"));
        } else {
            unknown(word);
        }
    }

    void vertex() {
        if (!in_solid_) begin_solid("");
        corners_.push_back(static_cast<std::uint32_t>(mesh_.vertex_count()));
        for (int axis = 0; axis < 3; ++axis) mesh_.positions.push_back(scanner_.coordinate());
    }

    void skip_normal() {
        for (int i = 0; i < 3 && scanner_.has_word(); ++i) {
            const std::string_view word = scanner_.word();
            if (is_keyword(word, "outer")) return;
        }
    }

    void end_of(std::string_view what) {
        end_facet();
        if (!is_keyword(what, "solid")) return;
        in_solid_ = false;
        solid_name("solid");
    }

    void end_facet() {
        if (corners_.empty()) return;
        if (corners_.size() < 3) {
            scanner_.fail(fmt::format("a facet has only {} of its 3 vertices", corners_.size()));
        }
        append_face(mesh_, fans_, corners_);
        corners_.clear();
        if (source_.labels_by(LabelBy::object)) {
            mesh_.parts.triangle_parts.resize(mesh_.triangle_count(), mesh_.parts.names.size() - 1);
        }
        source_.report_at(scanner_.position());
    }

    void begin_solid(std::string name) {
        in_solid_ = true;
        if (source_.labels_by(LabelBy::object)) mesh_.parts.names.push_back(std::move(name));
    }

    /// The rest of the line, or if the file goes on in this line, what comes before `next`.
    std::string solid_name(std::string_view next) {
        const char* const begin = scanner_.position();
        const char* first_next = nullptr;
        for (Scanner ahead = scanner_; ahead.has_word();) {
            const std::string_view word = ahead.word();
            if (first_next == nullptr && is_keyword(word, next)) first_next = word.data();
            if (first_next != nullptr && is_keyword(word, "endfacet")) {
                scanner_.move_to(first_next);
                return std::string(trimmed({begin, first_next}));
            }
        }
        return scanner_.name();
    }

    void unknown(std::string_view word) {
        const bool at_end = scanner_.position() == scanner_.end();
        if (at_end && (in_solid_ || std::string_view("solid").starts_with(lower(word)))) {
            scanner_.fail_cut_short(fmt::format("it ends in {}", quote(word)));
        }
        const bool after_model = !in_solid_ && !mesh_.indices.empty();
        if (after_model) {
            source_.warn("trailing_data", "what follows 'endsolid' is ignored");
        } else if (!is_keyword(word, "color")) {
            scanner_.move_to(&word.front());
            scanner_.fail_expected("an STL keyword such as 'solid', 'facet' or 'vertex'");
        }
        scanner_.rest_of_line();
    }

    Source& source_;
    Scanner scanner_;
    Mesh mesh_;
    std::vector<Fan> fans_;
    std::vector<std::uint32_t> corners_;
    bool in_solid_ = false;
};

}  // namespace

bool is_binary_stl(const Opening& opening) {
    const std::string_view bytes = opening.bytes;
    if (bytes.size() < header_size + record_size) return false;
    const std::uint64_t declared = declared_triangles(bytes);
    const std::uint64_t needed = header_size + record_size * declared;
    if (needed == bytes.size()) return true;

    // Read as a count, text and most other data declare far more than the file holds.
    const bool named = opening.extension == ".stl" || opening.first_word.starts_with("solid");
    const bool fits = declared == 0
                          ? (bytes.size() - header_size) % record_size == 0
                          : needed < bytes.size() && (named || bytes.size() < needed + record_size);
    const bool has_facets = opening.text.find("endloop") != std::string::npos;
    return fits && !has_facets && has_binary_data(opening.text);
}

bool is_text_stl(const Opening& opening) {
    const std::string& word = opening.first_word;
    return (word.starts_with("solid") || word == "facet") &&
           (!has_binary_data(opening.text) || opening.text.find("vertex") != std::string::npos) &&
           (!has_binary_data(opening.bytes.substr(0, 4)) ||
            opening.text.find("facet") != std::string::npos);
}

Mesh read_binary_stl(Source& source) {
    const std::uint64_t triangles = count_triangles(source);
    source.require_mesh(3 * triangles, triangles);
    Mesh mesh;
    allocate(source, mesh.positions, 9 * triangles);
    allocate(source, mesh.indices, 3 * triangles);
    source.for_ranges(triangles, done::assembling, [&](std::size_t begin, std::size_t end) {
        for (std::size_t t = begin; t < end; ++t) {
            const char* const corners = &source.contents[header_size + record_size * t + 12];
            bool finite = true;
            for (std::size_t i = 0; i < 9; ++i) {
                const auto coordinate = load<float>(corners + 4 * i);
                finite &= std::isfinite(coordinate);
                mesh.positions[9 * t + i] = coordinate;
            }
            if (!finite) {
                source.fail_at_byte(
                    corners,
                    fmt::format("triangle {} has a coordinate that is not a finite number; {}",
                                t + 1, advice_if_wrong));
            }
            for (std::size_t i = 3 * t; i < 3 * t + 3; ++i) {
                mesh.indices[i] = static_cast<std::uint32_t>(i);
            }
        }
    });
    return mesh;
}

Mesh read_text_stl(Source& source) { return TextStlReader(source).read(); }

}  // namespace voxelize::reading
