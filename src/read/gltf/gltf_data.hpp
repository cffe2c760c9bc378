// The binary data of a glTF file: buffers, buffer views and accessors, each loaded on first use.
#pragma once

#include <map>

#include "read/bytes.hpp"
#include "read/gltf/json.hpp"

namespace voxelize::reading {

/// Elements of a few numbers each, all of which are known to lie within their buffer.
struct Accessor {
    std::size_t count = 0;
    std::size_t components = 0;
    Scalar type = Scalar::float32;
    bool normalized = false;
    const char* data = nullptr;  ///< With none, the elements are zero.
    std::size_t stride = 0;
    std::vector<std::pair<std::size_t, const char*>> sparse{};  ///< Sorted.

    [[nodiscard]] double operator()(std::size_t element, std::size_t component = 0) const {
        const char* const at = sparse.empty() && data ? data + element * stride : locate(element);
        const double value = at ? load(type, at + component * size_of(type)) : 0;
        return normalized ? normalize(value) : value;
    }

    [[nodiscard]] Vec3 vec3(std::size_t element) const {
        return {(*this)(element, 0), (*this)(element, 1), (*this)(element, 2)};
    }

private:
    [[nodiscard]] const char* locate(std::size_t element) const;
    [[nodiscard]] double normalize(double value) const;
};

class GltfData {
public:
    /// `binary_chunk` is that of a GLB file.
    GltfData(Source& source, const Json& root, std::optional<std::string_view> binary_chunk)
        : source_(source), root_(root), binary_chunk_(binary_chunk) {}

    [[nodiscard]] Source& source() const { return source_; }
    [[nodiscard]] const Json& root() const { return root_; }

    /// Each takes the JSON value that refers to it.
    std::string_view view(const Json& index);

    /// Fails unless it has at least so many elements and components.
    const Accessor& accessor(const Json& index, std::size_t components, std::size_t count = 0);

    /// Fails if an accessor whose count sizes the mesh declares more than the data can hold.
    void check_is_stored(const Json& index, const Accessor& accessor) const;

private:
    std::string_view buffer(const Json& index);
    std::string_view load_buffer(const Json& index, const Json& buffer);
    std::string_view range_of(const Json& view);
    const char* elements_in(const Json& holder, std::size_t count, std::size_t size,
                            std::size_t stride);
    Accessor load_accessor(const Json& json);

    Source& source_;
    Json root_;
    std::optional<std::string_view> binary_chunk_;
    std::vector<Bytes> storage_;
    std::map<std::size_t, std::string_view> buffers_;
    std::map<std::size_t, std::string_view> decompressed_views_;
    std::map<std::size_t, Accessor> accessors_;
};

/// The bytes of a "data:" URI. None if it is another kind, and it fails if they are damaged.
std::optional<Bytes> data_uri_bytes(const Json& uri);

/// The side file's name in a URI, which should be percent-encoded but often is not.
std::string file_name_in_uri(const Source& source, std::string_view uri);

}  // namespace voxelize::reading
