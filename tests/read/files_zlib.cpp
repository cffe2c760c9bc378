// The files that hold deflated data: ZIP with 3MF, and PNG.
#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>

#include "files.hpp"

namespace voxelize::test {
namespace {

std::string u16(std::uint64_t value) { return bytes_of({static_cast<std::uint16_t>(value)}); }
std::string u32(std::uint64_t value) { return bytes_of({static_cast<std::uint32_t>(value)}); }
std::string u64(std::uint64_t value) { return bytes_of({value}); }

std::string big_u32(std::uint64_t value) {
    const std::string bytes = u32(value);
    return {bytes.rbegin(), bytes.rend()};
}

std::uint64_t checksum_of(std::string_view bytes) {
    return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

std::string zlib_stream_of(std::string_view bytes) {
    std::vector<Bytef> stream(compressBound(bytes.size()));
    uLongf size = stream.size();
    compress(stream.data(), &size, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
    stream.resize(size);
    return bytes_of(stream);
}

/// A zlib stream has two bytes before its deflated data, and four after.
std::string deflated(std::string_view bytes) {
    const std::string stream = zlib_stream_of(bytes);
    return stream.substr(2, stream.size() - 6);
}

}  // namespace

std::string quartered_png(int scale, std::uint8_t alpha) {
    const std::array<std::string, 4> texels{
        bytes_of<std::uint8_t>({255, 0, 0, alpha}), bytes_of<std::uint8_t>({0, 255, 0, alpha}),
        bytes_of<std::uint8_t>({0, 0, 255, alpha}), bytes_of<std::uint8_t>({255, 255, 0, alpha})};
    std::string rows;
    for (int y = 0; y < 2 * scale; ++y) {
        rows += '\0';
        for (int x = 0; x < 2 * scale; ++x) rows += texels.at(y / scale * 2 + x / scale);
    }
    const auto chunk = [](const std::string& typed) {
        return big_u32(typed.size() - 4) + typed + big_u32(checksum_of(typed));
    };
    const std::string side = big_u32(2UL * scale);
    return "\x89PNG\r\n\x1A\n" + chunk("IHDR" + side + side + bytes_of<char>({8, 6, 0, 0, 0})) +
           chunk("IDAT" + zlib_stream_of(rows)) + chunk("IEND");
}

std::string zip_of(const std::vector<ZipEntry>& entries, bool zip64) {
    const auto narrow = [&](std::uint64_t value) { return u32(zip64 ? 0xFFFF'FFFF : value); };
    std::string files;
    std::string directory;
    for (const ZipEntry& entry : entries) {
        const std::string data = entry.deflate ? deflated(entry.bytes) : entry.bytes;
        const std::uint64_t size =
            entry.declared_size < 0 ? entry.bytes.size() : entry.declared_size;
        const std::string extra = zip64 ? u16(1) + u16(16) + u64(size) + u64(data.size()) : "";
        const std::string common = u16(45) + u16(0) + u16(entry.deflate ? 8 : 0) + u32(0x21'0000) +
                                   u32(checksum_of(entry.bytes)) + narrow(data.size()) +
                                   narrow(size) + u16(entry.name.size()) + u16(extra.size());
        directory.append("PK\1\2").append(u16(45)).append(common).append(10, '\0');
        directory.append(u32(files.size())).append(entry.name).append(extra);
        files.append("PK\3\4").append(common).append(entry.name).append(extra).append(data);
    }
    const std::uint64_t count = entries.size();
    const std::string end64 = "PK\6\6" + u64(44) + u16(45) + u16(45) + u64(0) + u64(count) +
                              u64(count) + u64(directory.size()) + u64(files.size()) + "PK\6\7" +
                              u32(0) + u64(files.size() + directory.size()) + u32(1);
    return files + directory + (zip64 ? end64 : "") + "PK\5\6" + u32(0) + u16(count) + u16(count) +
           narrow(directory.size()) + narrow(files.size()) + u16(0);
}

std::string mesh_xml_of(const Mesh& mesh) {
    std::string xml = "<mesh><vertices>\n";
    for (std::size_t i = 0; i < mesh.positions.size(); i += 3) {
        const double* const p = &mesh.positions[i];
        xml += fmt::format("<vertex x=\"{}\" y=\"{}\" z=\"{}\"/>\n", p[0], p[1], p[2]);
    }
    xml += "</vertices><triangles>\n";
    for (std::size_t i = 0; i < mesh.indices.size(); i += 3) {
        const std::uint32_t* const v = &mesh.indices[i];
        xml += fmt::format("<triangle v1=\"{}\" v2=\"{}\" v3=\"{}\"/>\n", v[0], v[1], v[2]);
    }
    return xml + "</triangles></mesh>";
}

std::string model_xml_of(std::string_view resources, std::string_view build,
                         std::string_view attributes) {
    return fmt::format(
        R"(<?xml version="1.0"?>
<model xmlns="{0}/core/2015/02" xmlns:m="{0}/material/2015/02" xmlns:p="{0}/production/2015/06" {1}>
<resources>{2}</resources><build>{3}</build></model>)",
        "http://schemas.microsoft.com/3dmanufacturing", attributes, resources, build);
}

std::vector<ZipEntry> package_of(std::string model, std::vector<ZipEntry> more) {
    more.push_back({"3D/root.model", std::move(model)});
    more.push_back({"_rels/.rels", R"(<Relationships><Relationship Id="r" Target="/3D/root.model"
 Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/></Relationships>)"});
    return more;
}

}  // namespace voxelize::test
