// Geomview's Object File Format, as text.
#include <fmt/format.h>

#include "read/colors.hpp"
#include "read/formats.hpp"
#include "read/polygons.hpp"
#include "read/records.hpp"

namespace voxelize::reading {
namespace {

/// The keyword `[ST][C][N][4][n]OFF`.
struct Keyword {
    std::size_t length = 0;
    bool has_uvs = false;
    bool has_colors = false;
    bool has_normals = false;
    bool has_weights = false;
    bool has_dimension = false;
};

/// The counts may be glued to its end. Programs disagree on the order of C and N.
std::optional<Keyword> keyword_of(std::string_view word) {
    const std::size_t off = lower(word.substr(0, 9)).find("off");
    if (off == std::string::npos || (off + 3 < word.size() && !is_digit(word[off + 3]))) {
        return std::nullopt;
    }
    std::string prefix = lower(word.substr(0, off));
    const bool has_dimension = off > 0 && word[off - 1] == 'n' && word[off] == 'O';
    if (has_dimension) prefix.pop_back();
    if (prefix.find_first_not_of("stcn4") != std::string::npos) return std::nullopt;
    const auto has = [&](char c) { return prefix.find(c) != std::string::npos; };
    return Keyword{off + 3, has('t'), has('c'), has('n'), has('4'), has_dimension};
}

class OffReader {
public:
    OffReader(Source& source, Layout layout)
        : source_(source), scanner_(source, source.contents, layout) {}

    Mesh read() {
        header();
        for (std::uint64_t i = 0; i < vertices_; ++i) {
            scanner_.begin_record(i, vertices_, "vertices");
            vertex();
        }
        for (std::uint64_t i = 0; i < faces_; ++i) {
            scanner_.begin_record(i, faces_, "faces");
            face();
        }
        scanner_.finish();
        if (has_lines_) source_.warn_of_points_and_lines();
        apply_colors();
        triangulate(source_, mesh_, fans_);
        return std::move(mesh_);
    }

private:
    void header() {
        scanner_.next_word();
        const char* const start = scanner_.position();
        keyword_ = keyword_of(scanner_.word()).value_or(Keyword{});
        scanner_.move_to(start + keyword_.length);
        if (is_keyword(Scanner(scanner_).word(), "binary")) {
            source_.fail("binary OFF is not supported; save the mesh as text OFF, PLY or STL");
        }
        if (keyword_.has_dimension && count("the dimension") != 3) {
            scanner_.fail("only OFF files of three dimensions can be read");
        }
        vertices_ = count("the number of vertices");
        faces_ = count("the number of faces");
        if (scanner_.layout() == Layout::free) count("the number of edges");

        // Counts that the bytes cannot hold get no memory, and fail where the records run out.
        if (5 * vertices_ + 2 * faces_ > source_.contents.size()) return;
        source_.require_mesh(vertices_, faces_);
        mesh_.positions.reserve(3 * vertices_);
        mesh_.indices.reserve(3 * faces_);
    }

    std::uint64_t count(std::string_view what) {
        scanner_.next_word();
        const std::int64_t value = scanner_.integer(what);
        if (value < 0) scanner_.fail(fmt::format("{} is negative", what));
        return value;
    }

    /// The numbers that are left on the line, of which the first few are kept.
    std::span<const float> extras() {
        std::size_t count = 0;
        while (scanner_.layout() == Layout::record_a_line && scanner_.has_word()) {
            const auto number = static_cast<float>(scanner_.number("a number"));
            if (count < extras_.size()) extras_[count++] = number;
        }
        return std::span(extras_).first(count);
    }

    void vertex() {
        Vec3 position{scanner_.value().coordinate(), scanner_.value().coordinate(),
                      scanner_.value().coordinate()};
        if (keyword_.has_weights) {
            const double weight = scanner_.value().coordinate();
            for (double& coordinate : position) coordinate /= weight;
            if (!std::ranges::all_of(position, [](double x) { return std::isfinite(x); })) {
                scanner_.fail("the vertex is infinitely far away");
            }
        }
        for (const double coordinate : position) mesh_.positions.push_back(coordinate);

        const std::span<const float> more = extras();
        check_extras(more.size());
        if (!keyword_.has_colors || !source_.wants_color()) return;
        const std::size_t first = keyword_.has_normals ? 3 : 0;
        const bool given = more.size() >= first + 3 + (keyword_.has_uvs ? 2 : 0);
        for (std::size_t c = 0; c < 3; ++c) vertex_colors_.push_back(given ? more[first + c] : -1);
    }

    /// After a missing coordinate, the first number of the normal or colour would pass for one.
    void check_extras(std::size_t count) {
        if (!keyword_.has_colors && !keyword_.has_normals && !keyword_.has_uvs) return;
        if (mesh_.vertex_count() > 1 && (count + 1 == last_extras_ || count == last_extras_ + 1)) {
            scanner_.fail("a number is missing from this vertex or the one before");
        }
        last_extras_ = count;
    }

    void face() {
        const std::int64_t size = scanner_.integer("a face's number of corners");
        if (size < 0) scanner_.fail("a face's number of corners is negative");
        corners_.clear();
        for (std::int64_t i = 0; i < size; ++i)
            corners_.push_back(scanner_.value().vertex_index(vertices_));
        const std::span<const float> color = extras();
        has_lines_ |= size < 3;
        const std::size_t first_triangle = mesh_.triangle_count();
        append_face(mesh_, fans_, corners_);

        // One number is an index into a colour map, which the file does not hold.
        if (color.size() < 3 || !source_.wants_color()) return;
        face_colors_.resize(3 * first_triangle, -1);
        while (face_colors_.size() < mesh_.indices.size()) {
            face_colors_.insert(face_colors_.end(), color.begin(), color.begin() + 3);
        }
    }

    /// A face's own colour goes before those of its vertices.
    void apply_colors() {
        linear_from_unscaled_srgb(vertex_colors_);
        std::vector<float>& colors = mesh_.appearance.corner_colors;
        colors = at_corners(vertex_colors_, 3, mesh_.indices);
        if (face_colors_.empty()) return;
        colors.resize(3 * mesh_.indices.size(), 1);
        std::vector<float> linear = face_colors_;
        linear_from_unscaled_srgb(linear);
        for (std::size_t corner = 0; corner < linear.size(); ++corner) {
            const std::size_t first = corner - corner % 3;
            if (face_colors_[first] >= 0) std::copy_n(&linear[first], 3, &colors[3 * corner]);
        }
    }

    Source& source_;
    RecordScanner scanner_;
    Keyword keyword_;
    std::uint64_t vertices_ = 0;
    std::uint64_t faces_ = 0;
    Mesh mesh_;
    std::vector<Fan> fans_;
    std::vector<std::uint32_t> corners_;
    std::array<float, 9> extras_{};
    std::size_t last_extras_ = 0;
    std::vector<float> vertex_colors_;
    std::vector<float> face_colors_;  ///< Three a triangle.
    bool has_lines_ = false;
};

}  // namespace

bool is_off(const Opening& opening) {
    const std::string& word = opening.first_word;
    const bool counts_first =
        !word.empty() && std::ranges::all_of(word, is_digit) &&
        opening.text.find_first_not_of("0123456789+-.e \t\r\n") == std::string::npos;
    return counts_first || keyword_of(word);
}

Mesh read_off(Source& source) {
    return in_either_layout([&](Layout layout) { return OffReader(source, layout).read(); });
}

}  // namespace voxelize::reading
