#include "read/gltf/gltf_compression.hpp"

#include <draco/compression/decode.h>
#include <draco/core/varint_decoding.h>
#include <draco/metadata/metadata_decoder.h>
#include <fmt/format.h>
#include <meshoptimizer.h>

#include <cstring>
#include <stdexcept>

namespace voxelize::reading {
namespace {

/// The library asserts what the extension requires of strides, so they are checked here first.
int decode_meshopt_mode(const Json& mode, void* to, std::size_t count, std::size_t stride,
                        std::string_view compressed) {
    const auto* const from = reinterpret_cast<const unsigned char*>(compressed.data());
    const bool index_stride = stride == 2 || stride == 4;
    if (mode.text() == "ATTRIBUTES" && stride % 4 == 0) {
        return meshopt_decodeVertexBuffer(to, count, stride, from, compressed.size());
    }
    if (mode.text() == "TRIANGLES" && index_stride && count % 3 == 0) {
        return meshopt_decodeIndexBuffer(to, count, stride, from, compressed.size());
    }
    if (mode.text() == "INDICES" && index_stride) {
        return meshopt_decodeIndexSequence(to, count, stride, from, compressed.size());
    }
    mode.fail("is unknown, or does not suit the view's count and stride");
}

void undo_meshopt_filter(const Json& filter, void* data, std::size_t count, std::size_t stride) {
    const std::string_view name = filter.text("NONE");
    if (name == "OCTAHEDRAL" && (stride == 4 || stride == 8)) {
        meshopt_decodeFilterOct(data, count, stride);
    } else if (name == "QUATERNION" && stride == 8) {
        meshopt_decodeFilterQuat(data, count, stride);
    } else if (name == "EXPONENTIAL" && stride % 4 == 0) {
        meshopt_decodeFilterExp(data, count, stride);
    } else if (name != "NONE") {
        filter.fail("is not supported, or does not suit the view's stride",
                    "export the model without meshopt compression");
    }
}

std::optional<Scalar> scalar_of(draco::DataType type) {
    if (type >= draco::DT_INT8 && type <= draco::DT_UINT32) {
        return static_cast<Scalar>(type - draco::DT_INT8);
    }
    return type == draco::DT_FLOAT32 ? std::optional(Scalar::float32) : std::nullopt;
}

/// Draco allocates for the counts at the start of its data before it reads on.
void require_room_for_draco(Source& source, std::string_view compressed) {
    constexpr std::size_t method_at = 8;
    constexpr std::size_t header_size = 11;
    constexpr std::uint64_t working_bytes_a_face = 100;
    // Versions before 2.2, which is glTF's own, lay their counts out differently.
    if (compressed.size() <= header_size || !compressed.starts_with("DRACO\2\2")) return;
    draco::DecoderBuffer buffer;
    buffer.Init(compressed.data() + header_size, compressed.size() - header_size);
    const bool has_metadata = (load<std::uint16_t>(&compressed[method_at + 1]) & 0x8000) != 0;
    draco::GeometryMetadata metadata;
    if (has_metadata && !draco::MetadataDecoder().DecodeGeometryMetadata(&buffer, &metadata))
        return;

    const bool edgebreaker = compressed[method_at] == draco::MESH_EDGEBREAKER_ENCODING;
    std::uint8_t traversal = 0;
    std::uint32_t first = 0;
    std::uint32_t second = 0;
    if ((edgebreaker && !buffer.Decode(&traversal)) || !draco::DecodeVarint(&first, &buffer) ||
        !draco::DecodeVarint(&second, &buffer)) {
        return;
    }
    const std::uint32_t faces = edgebreaker ? second : first;
    source.require_mesh(edgebreaker ? first : second, faces, working_bytes_a_face * faces);
}

std::unique_ptr<draco::Mesh> decode_draco_mesh(const Json& extension, std::string_view compressed) {
    draco::DecoderBuffer buffer;
    buffer.Init(compressed.data(), compressed.size());
    std::string reason = "a count is out of range";
    try {
        auto result = draco::Decoder().DecodeMeshFromBuffer(&buffer);
        if (result.ok()) return std::move(result).value();
        reason = result.status().error_msg_string();
    } catch (const std::length_error& error) {
        reason = error.what();
    }
    extension.fail(fmt::format("holds Draco data that cannot be decoded ({})", reason));
}

}  // namespace

Bytes decode_meshopt(Source& source, const Json& extension, std::string_view compressed) {
    constexpr std::uint64_t best_ratio = 1024;
    const std::uint64_t count = extension["count"].whole();
    const std::uint64_t stride = extension["byteStride"].whole();
    if (stride == 0 || stride > 256) extension["byteStride"].fail("is out of range");
    if (count * stride > best_ratio * compressed.size()) {
        extension.fail(fmt::format("declares {} elements, more than its {} bytes can hold", count,
                                   compressed.size()));
    }
    source.require_memory(count * stride, "the decompressed data");
    Bytes bytes(count * stride);
    if (decode_meshopt_mode(extension["mode"], bytes.data(), count, stride, compressed) != 0) {
        extension.fail("holds data that is damaged, or of a newer meshopt version",
                       "export the model again, or without meshopt compression");
    }
    undo_meshopt_filter(extension["filter"], bytes.data(), count, stride);
    return bytes;
}

DracoPrimitive decode_draco(Source& source, const Json& extension, std::string_view compressed) {
    require_room_for_draco(source, compressed);
    const std::unique_ptr<draco::Mesh> mesh = decode_draco_mesh(extension, compressed);
    source.require_mesh(mesh->num_points(), mesh->num_faces());
    DracoPrimitive primitive;
    primitive.indices.reserve(std::size_t{3} * mesh->num_faces());
    for (draco::FaceIndex face(0); face < mesh->num_faces(); ++face) {
        for (const draco::PointIndex& point : mesh->face(face)) {
            primitive.indices.push_back(point.value());
        }
    }

    for (std::int32_t i = 0; i < mesh->num_attributes(); ++i) {
        const draco::PointAttribute& attribute = *mesh->attribute(i);
        const std::optional<Scalar> type = scalar_of(attribute.data_type());
        if (!type || attribute.buffer() == nullptr) continue;
        const std::size_t components = static_cast<std::uint8_t>(attribute.num_components());
        const std::size_t size = components * size_of(*type);
        Bytes& bytes = primitive.storage.emplace_back(size * mesh->num_points());
        for (draco::PointIndex point(0); point < mesh->num_points(); ++point) {
            const bool mapped =
                attribute.is_mapping_identity() || point.value() < attribute.indices_map_size();
            const std::size_t at = mapped ? attribute.GetBytePos(attribute.mapped_index(point)) : 0;
            if (!mapped || at + size > attribute.buffer()->data_size()) {
                extension.fail("holds Draco data with an index out of range");
            }
            std::memcpy(bytes.data() + size * point.value(), attribute.buffer()->data() + at, size);
        }
        primitive.attributes[attribute.unique_id()] = {.count = mesh->num_points(),
                                                       .components = components,
                                                       .type = *type,
                                                       .data = bytes.data(),
                                                       .stride = size};
    }
    return primitive;
}

}  // namespace voxelize::reading
