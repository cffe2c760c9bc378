#include "read/gltf/gltf_data.hpp"

#include <fmt/format.h>

#include "read/encoding.hpp"
#include "read/gltf/gltf_compression.hpp"
#include "read/scanner.hpp"
#include "read/side_files.hpp"

namespace voxelize::reading {
namespace {

Scalar component_type(const Json& json) {
    constexpr std::uint64_t gl_byte = 5120;  // OpenGL's types follow in the order of `Scalar`.
    const std::uint64_t type = json.whole() - gl_byte;
    if (type > static_cast<std::uint64_t>(Scalar::float32)) json.fail("is not a component type");
    return static_cast<Scalar>(type);
}

std::size_t component_count(const Json& json) {
    const std::map<std::string_view, std::size_t> counts{
        {"SCALAR", 1}, {"VEC2", 2}, {"VEC3", 3}, {"VEC4", 4}, {"MAT4", 16}};
    const auto found = counts.find(json.text());
    if (found == counts.end()) json.fail("is not a type that a mesh can use");
    return found->second;
}

Bytes from_base64(const Json& uri, std::string_view text) {
    const std::optional<std::string> decoded = reading::from_base64(text);
    if (!decoded) uri.fail("is not valid base64");
    Bytes bytes(decoded->size());
    std::ranges::copy(*decoded, bytes.data());
    return bytes;
}

}  // namespace

const char* Accessor::locate(std::size_t element) const {
    const auto found = std::ranges::lower_bound(sparse, element, {},
                                                [](const auto& entry) { return entry.first; });
    if (found != sparse.end() && found->first == element) return found->second;
    return data ? data + element * stride : nullptr;
}

double Accessor::normalize(double value) const {
    constexpr std::array<double, 6> largest{127, 255, 32767, 65535, 2147483647, 4294967295};
    return is_integer(type) ? std::max(value / largest[static_cast<std::size_t>(type)], -1.0)
                            : value;
}

std::optional<Bytes> data_uri_bytes(const Json& uri) {
    const std::string_view text = uri.text();
    if (!is_keyword(text.substr(0, 5), "data:")) return std::nullopt;
    const std::size_t comma = text.find(',');
    if (comma == std::string_view::npos) uri.fail("is a data URI with no data");
    const std::string_view payload = text.substr(comma + 1);
    const bool escaped = payload.find('%') != std::string_view::npos;
    const std::string unescaped = escaped ? percent_decoded(payload) : "";
    const std::string_view plain = escaped ? unescaped : payload;
    if (text.substr(0, comma).ends_with("base64")) return from_base64(uri, plain);
    Bytes bytes(plain.size());
    std::ranges::copy(plain, bytes.data());
    return bytes;
}

std::string file_name_in_uri(const Source& source, std::string_view uri) {
    std::string decoded = percent_decoded(uri);
    return decoded == uri || find_side_file(source, decoded) ? decoded : std::string(uri);
}

std::string_view GltfData::load_buffer(const Json& index, const Json& buffer) {
    const Json uri = buffer["uri"];
    if (!uri && binary_chunk_ && index.whole() == 0) return *binary_chunk_;
    if (auto bytes = data_uri_bytes(uri)) return storage_.emplace_back(std::move(*bytes)).view();
    if (is_url(uri.text())) {
        uri.fail(fmt::format("is the URL {}, which is never followed", quote(uri.text())),
                 "download the buffer and name its local file");
    }
    const auto file = find_side_file(source_, file_name_in_uri(source_, uri.text()));
    if (!file) {
        uri.fail(fmt::format("names {}, which is missing or not a regular file", quote(uri.text())),
                 "put it beside the glTF file");
    }
    return storage_.emplace_back(load_side_file(source_, *file)).view();
}

std::string_view GltfData::buffer(const Json& index) {
    const Json json = index.item_of(root_["buffers"]);
    const auto [entry, is_new] = buffers_.try_emplace(index.whole());
    if (is_new) entry->second = load_buffer(index, json);
    // The padding at a buffer's end may be counted and yet not be stored.
    const std::uint64_t declared = json["byteLength"].whole(0);
    if (entry->second.size() + 3 < declared) {
        json.fail(
            fmt::format("is cut short: it has {} of its {} bytes", entry->second.size(), declared),
            advice_if_cut);
    }
    return entry->second;
}

std::string_view GltfData::range_of(const Json& view) {
    const std::string_view bytes = buffer(view["buffer"]);
    const std::uint64_t offset = view["byteOffset"].whole(0);
    const std::uint64_t length = view["byteLength"].whole();
    if (offset + length > bytes.size()) {
        view.fail(fmt::format("ends at byte {} of a buffer that is cut short at {}",
                              offset + length, bytes.size()));
    }
    return bytes.substr(offset, length);
}

std::string_view GltfData::view(const Json& index) {
    const Json json = index.item_of(root_["bufferViews"]);
    Json meshopt = json.extension("EXT_meshopt_compression");
    if (!meshopt) meshopt = json.extension("KHR_meshopt_compression");
    if (!meshopt) return range_of(json);
    const auto [entry, is_new] = decompressed_views_.try_emplace(index.whole());
    if (is_new) {
        Bytes bytes = decode_meshopt(source_, meshopt, range_of(meshopt));
        entry->second = storage_.emplace_back(std::move(bytes)).view();
    }
    return entry->second;
}

const char* GltfData::elements_in(const Json& holder, std::size_t count, std::size_t size,
                                  std::size_t stride) {
    const std::string_view bytes = view(holder["bufferView"]);
    const std::uint64_t offset = holder["byteOffset"].whole(0);
    if (offset + (count == 0 ? 0 : (count - 1) * stride + size) > bytes.size()) {
        holder.fail(fmt::format("declares {} elements, more than the {} bytes of its view can hold",
                                count, bytes.size()));
    }
    return bytes.data() + offset;
}

Accessor GltfData::load_accessor(const Json& json) {
    Accessor accessor{.count = json["count"].whole(),
                      .components = component_count(json["type"]),
                      .type = component_type(json["componentType"]),
                      .normalized = json["normalized"].flag(false)};
    const std::size_t size = accessor.components * size_of(accessor.type);
    if (const Json view = json["bufferView"]) {
        const Json stride = view.item_of(root_["bufferViews"])["byteStride"];
        accessor.stride = stride.whole(0) == 0 ? size : stride.whole();
        if (accessor.stride < size || accessor.stride > 4096) stride.fail("is out of range");
        accessor.data = elements_in(json, accessor.count, size, accessor.stride);
    }

    const Json sparse = json["sparse"];
    if (!sparse) return accessor;
    const std::size_t count = sparse["count"].whole();
    const Scalar type = component_type(sparse["indices"]["componentType"]);
    const char* const indices = elements_in(sparse["indices"], count, size_of(type), size_of(type));
    const char* const values = elements_in(sparse["values"], count, size, size);
    source_.require_memory(count * sizeof(accessor.sparse[0]), "a sparse accessor");
    accessor.sparse.reserve(count);
    for (std::size_t i = 0; i < count; ++i) {
        const double element = load(type, indices + i * size_of(type));
        if (!is_index(element, accessor.count)) {
            sparse.fail("has an index out of range");
        }
        accessor.sparse.emplace_back(static_cast<std::size_t>(element), values + i * size);
    }
    std::ranges::sort(accessor.sparse);
    return accessor;
}

const Accessor& GltfData::accessor(const Json& index, std::size_t components, std::size_t count) {
    const Json json = index.item_of(root_["accessors"]);
    const auto [entry, is_new] = accessors_.try_emplace(index.whole());
    if (is_new) entry->second = load_accessor(json);
    if (entry->second.components < components || entry->second.count < count) {
        index.fail("names an accessor with too few elements or components");
    }
    return entry->second;
}

void GltfData::check_is_stored(const Json& index, const Accessor& accessor) const {
    constexpr std::size_t zeros_allowed = 1 << 16;
    if (accessor.data != nullptr) return;
    if (accessor.sparse.empty()) index.fail("names an accessor that has no data");
    if (accessor.count > zeros_allowed + 16 * accessor.sparse.size()) {
        index.fail("names an accessor that declares more elements than its data can hold");
    }
}

}  // namespace voxelize::reading
