// Every `uri` of a glTF, in buffers, images and extensions alike.
#include <nlohmann/json.hpp>

#include "read/encoding.hpp"
#include "read/formats.hpp"
#include "read/gltf/gltf_data.hpp"
#include "read/side_files.hpp"

namespace voxelize::reading {
namespace {

constexpr std::size_t glb_json_start = 20;

/// It keeps nothing else, and has the names before a fault when the parser stops at one.
class UriFinder final : public nlohmann::json::json_sax_t {
public:
    UriFinder(const Source& source, Paths& found) : source_(source), found_(found) {}

    bool key(std::string& name) override {
        in_uri_ = name == "uri";
        return true;
    }

    bool string(std::string& uri) override {
        if (!in_uri_ || uri.starts_with("data:")) return true;
        if (auto file = find_side_file(source_, file_name_in_uri(source_, uri))) {
            found_.push_back(std::move(*file));
        }
        return true;
    }

    bool null() override { return true; }
    bool boolean(bool) override { return true; }
    bool number_integer(number_integer_t) override { return true; }
    bool number_unsigned(number_unsigned_t) override { return true; }
    bool number_float(number_float_t, const std::string&) override { return true; }
    bool binary(binary_t&) override { return true; }
    bool start_object(std::size_t) override { return true; }
    bool end_object() override { return true; }
    bool start_array(std::size_t) override { return true; }
    bool end_array() override { return true; }
    bool parse_error(std::size_t, const std::string&, const nlohmann::json::exception&) override {
        return false;
    }

private:
    const Source& source_;
    Paths& found_;
    bool in_uri_ = false;
};

std::size_t glb_json_length(std::string_view bytes) { return load<std::uint32_t>(&bytes[12]); }

}  // namespace

void gltf_references(Source& source, Paths& found) {
    UriFinder finder(source, found);
    nlohmann::json::sax_parse(as_utf8(source.contents), &finder,
                              nlohmann::json::input_format_t::json, /*strict=*/false,
                              /*ignore_comments=*/true);
}

bool has_glb_json(std::string_view start) {
    return start.size() >= glb_json_start &&
           start.size() - glb_json_start >= glb_json_length(start);
}

void glb_references(Source& source, Paths& found) {
    if (source.contents.size() < glb_json_start) return;
    source.contents = source.contents.substr(glb_json_start, glb_json_length(source.contents));
    gltf_references(source, found);
}

}  // namespace voxelize::reading
