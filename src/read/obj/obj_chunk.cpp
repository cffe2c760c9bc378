// tinyobjloader takes the faces and names, but only after a pass that checks and tidies them,
// because it accepts any text and reads nonsense as zero. That pass takes the coordinates itself,
// since tinyobjloader does not round them correctly.
#include "read/obj/obj_chunk.hpp"

#include <fmt/format.h>
#include <tiny_obj_loader.h>

#include <cmath>
#include <istream>
#include <span>

#include "read/bytes.hpp"

namespace voxelize::reading {
namespace {

constexpr std::string_view common_keywords = "v vt vn f g o s l p mtllib usemtl";
constexpr std::string_view free_form_shapes = "curv curv2 surf";
constexpr std::string_view keywords_without_effect =
    "s vp vw vc t mg cstype deg bmat step parm trim hole scrv sp end con bevel c_interp d_interp "
    "lod maplib usemap shadow_obj trace_obj ctech stech call csh";

class CheckingPass {
public:
    CheckingPass(const Source& source, std::string_view text, ObjChunk& chunk)
        : source_(source),
          scanner_(source, text, Continuation::yes),
          chunk_(chunk),
          // A statement grows by at most a space and a line end.
          tidy_(2 * text.size() + 2),
          out_(tidy_.data()) {}

    /// The faces and names as tinyobjloader wants them: one a line, in lower case, with single
    /// spaces, and without what is not asked for.
    std::span<char> run() {
        for (bool more = scanner_.next_word(); more; more = scanner_.next_line()) {
            const std::string_view keyword = scanner_.word();
            if (is_keyword(keyword, "f")) {
                face(&keyword.front());
                continue;
            }
            in_run_ = false;
            if (is_keyword(keyword, "v")) {
                vertex();
            } else if (is_keyword(keyword, "vt")) {
                if (source_.wants_appearance()) uv();
            } else if (!is_keyword(keyword, "vn")) {
                other(keyword);
            }
        }
        chunk_.commas = scanner_.commas();
        return {tidy_.data(), out_};
    }

private:
    void vertex() {
        for (int axis = 0; axis < 3; ++axis) chunk_.positions.push_back(scanner_.coordinate());
        std::array<float, 3> extra{};
        std::size_t extras = 0;
        for (; scanner_.has_word(); ++extras) {
            const double value = scanner_.number("a weight or a colour");
            if (extras < 3) extra[extras] = static_cast<float>(value);
        }
        if (extras == 2) scanner_.fail("a coordinate or a part of the colour is missing");
        if (extras >= 3 && source_.wants_color()) {
            chunk_.colors.resize(chunk_.positions.size() - 3, -1);
            chunk_.colors.insert(chunk_.colors.end(), extra.begin(), extra.end());
        }
    }

    void uv() {
        const double u = scanner_.number("a texture coordinate");
        const double v = scanner_.has_word() ? scanner_.number("a texture coordinate") : 0;
        chunk_.uvs.insert(chunk_.uvs.end(), {static_cast<float>(u), static_cast<float>(v)});
    }

    void face(const char* start) {
        char* const line = out_;
        *out_++ = 'f';
        std::size_t corners = 0;
        int first_fields = 0;
        int last_fields = 0;
        for (; scanner_.has_word(); ++corners) {
            last_fields = corner();
            if (corners == 0) first_fields = last_fields;
        }
        *out_++ = '\n';

        const bool unfinished = corners < 3 || last_fields < first_fields;
        if (unfinished &&
            scanner_.position() == source_.contents.data() + source_.contents.size()) {
            scanner_.fail_cut_short("the last face is not complete");
        }
        if (corners < 3) {
            chunk_.has_points_or_lines = true;
            in_run_ = false;
            out_ = line;
            return;
        }
        if (!in_run_) {
            chunk_.runs.push_back(
                {start, faces_, chunk_.positions.size() / 3, chunk_.uvs.size() / 2});
        }
        in_run_ = true;
        ++faces_;
        chunk_.triangles += corners - 2;
        chunk_.polygons += corners > 3 ? 1 : 0;
    }

    /// Checks and copies v, v/vt, v//vn or v/vt/vn. Returns how many numbers it has.
    int corner() {
        const char* at = scanner_.position();
        const auto at_slash = [&] { return at != scanner_.end() && *at == '/'; };
        const std::string_view vertex = take_index(at);
        const std::string_view uv = at_slash() ? take_index(++at) : std::string_view();
        const std::string_view normal = at_slash() ? take_index(++at) : std::string_view();
        if (vertex.empty() || !scanner_.ends_word(at)) scanner_.fail_expected("a vertex index");
        if (!fits_an_int(vertex)) {
            scanner_.fail(fmt::format("the vertex index {} is out of range", quote(vertex)));
        }
        scanner_.move_to(at);

        put(' ', vertex);
        if (source_.wants_appearance() && !uv.empty() && fits_an_int(uv)) put('/', uv);
        return 1 + (uv.empty() ? 0 : 1) + (normal.empty() ? 0 : 1);
    }

    std::string_view take_index(const char*& at) const {
        const char* const begin = at;
        const char* const end = scanner_.end();
        if (end - at > 1 && (*at == '-' || *at == '+') && is_digit(at[1])) ++at;
        while (at != end && is_digit(*at)) ++at;
        return {begin, at};
    }

    static bool fits_an_int(std::string_view index) {
        return index.size() < 10 || std::abs(parse_number(index)->value) <= max_mesh_elements;
    }

    void put(char separator, std::string_view text) {
        char* out = out_;
        *out++ = separator;
        for (const char c : text) *out++ = c;
        out_ = out;
    }

    void put_naming(std::string_view keyword) {
        out_ = std::ranges::copy(keyword, out_).out;
        put(' ', scanner_.name());
        *out_++ = '\n';
    }

    void other(std::string_view keyword) {
        if (is_any_keyword(keyword, "o g")) {
            if (source_.labels_by(LabelBy::object)) put_naming(lower(keyword));
        } else if (is_keyword(keyword, "usemtl")) {
            if (source_.wants_appearance() || source_.wants_materials()) put_naming("usemtl");
        } else if (is_keyword(keyword, "mtllib")) {
            if (source_.wants_appearance()) chunk_.libraries.push_back(scanner_.name());
        } else if (is_any_keyword(keyword, "l p")) {
            chunk_.has_points_or_lines = true;
        } else if (is_any_keyword(keyword, free_form_shapes)) {
            chunk_.has_free_form = true;
        } else if (!is_any_keyword(keyword, keywords_without_effect)) {
            unknown(keyword);
        }
    }

    /// Programs add statements of their own. But to pass over a damaged vertex or face would
    /// give a wrong mesh.
    void unknown(std::string_view keyword) {
        std::string_view bare = keyword;
        while (!bare.empty() && !is_letter(bare[0]) && !is_digit(bare[0])) bare.remove_prefix(1);
        const bool commented = keyword.starts_with("//") || keyword.starts_with(';');
        const bool like_data =
            !bare.empty() && (is_digit(bare[0]) || (is_any_keyword(bare.substr(0, 1), "v f") &&
                                                    (bare.size() == 1 || !is_letter(bare[1]))));
        if ((like_data && !commented) || has_binary_data(keyword)) {
            scanner_.move_to(&keyword.front());
            scanner_.fail_expected("an OBJ statement such as 'v 1 2 3'");
        }
        if (chunk_.first_unknown.empty()) chunk_.first_unknown = keyword;
    }

    const Source& source_;
    Scanner scanner_;
    ObjChunk& chunk_;
    Bytes tidy_;
    char* out_;
    std::size_t faces_ = 0;
    bool in_run_ = false;
};

struct TextBuffer : std::streambuf {
    explicit TextBuffer(std::span<char> text) {
        setg(text.data(), text.data(), text.data() + text.size());
    }
};

/// Takes what tinyobjloader finds.
struct Receiver {
    ObjChunk& chunk;
    bool wants_uvs;
    std::size_t triangles = 0;

    static void face(void* user, tinyobj::index_t* corners, int count) {
        Receiver& self = *static_cast<Receiver*>(user);
        self.chunk.face_sizes.push_back(count);
        self.triangles += count - 2;
        for (const tinyobj::index_t& corner : std::span(corners, count)) {
            self.chunk.corner_vertices.push_back(corner.vertex_index);
            if (self.wants_uvs) self.chunk.corner_uvs.push_back(corner.texcoord_index);
        }
    }

    static void object(void* user, const char* name) {
        Receiver& self = *static_cast<Receiver*>(user);
        self.chunk.objects.push_back({self.triangles, name});
    }

    static void group(void* user, const char** words, int count) {
        Receiver& self = *static_cast<Receiver*>(user);
        std::string name;
        for (int i = 0; i < count; ++i) name.append(i > 0 ? " " : "").append(words[i]);
        self.chunk.groups.push_back({self.triangles, name});
    }

    static void material(void* user, const char* name, int /*unknown_here*/) {
        Receiver& self = *static_cast<Receiver*>(user);
        self.chunk.materials.push_back({self.triangles, name});
    }
};

}  // namespace

ObjChunk parse_obj_chunk(const Source& source, std::string_view text) {
    ObjChunk chunk;
    CheckingPass pass(source, text, chunk);
    TextBuffer tidy(pass.run());
    std::istream stream(&tidy);

    chunk.face_sizes.reserve(chunk.triangles);
    chunk.corner_vertices.reserve(3 * chunk.triangles);
    Receiver receiver{chunk, source.wants_appearance()};
    tinyobj::callback_t callbacks;
    callbacks.index_cb = Receiver::face;
    callbacks.object_cb = Receiver::object;
    callbacks.group_cb = Receiver::group;
    callbacks.usemtl_cb = Receiver::material;
    tinyobj::LoadObjWithCallback(stream, callbacks, &receiver);
    return chunk;
}

bool is_obj_keyword(std::string_view word) { return is_any_keyword(word, common_keywords); }

}  // namespace voxelize::reading
