// The headers of a ZIP64 archive: sections 4.3 and 4.5.3 of PKWARE's APPNOTE. libzip would want a
// file of its own, and one thread.
#pragma once

#include <optional>

#include "platform/output_files.hpp"
#include "write/deflate.hpp"

namespace voxelize::writing {

struct ZipEntry {
    std::string_view name;
    std::uint64_t size = 0;
    std::uint32_t crc = 0;
    std::optional<std::uint64_t> deflated_size{};  ///< Unless it is stored as it is.
};

class ZipDirectory {
public:
    static Bytes local_header(const ZipEntry& entry) {
        return Bytes("PK\3\4") + facts(entry, 20) + Bytes(entry.name) +
               packed(zip64_tag, std::uint16_t{16}, entry.size,
                      entry.deflated_size.value_or(entry.size));
    }

    void add(const ZipEntry& entry, std::uint64_t offset) {
        entries_ += Bytes("PK\1\2") + packed(version) + facts(entry, 28) + Bytes(10, 0) +
                    packed(elsewhere) + Bytes(entry.name) +
                    packed(zip64_tag, std::uint16_t{24}, entry.size,
                           entry.deflated_size.value_or(entry.size), offset);
        ++count_;
    }

    /// Appends a member, with no compression.
    void add_whole(OutputFile& file, std::string_view name, const Bytes& contents) {
        const ZipEntry entry{name, contents.size(), crc_of(contents)};
        add(entry, file.size());
        file.append(local_header(entry));
        file.append(contents);
    }

    [[nodiscard]] Bytes finish(std::uint64_t offset) const {
        const std::uint64_t size = entries_.size();
        const auto count = static_cast<std::uint16_t>(count_);
        return entries_ + "PK\6\6" +
               packed(std::uint64_t{44}, version, version, std::uint64_t{0}, count_, count_, size,
                      offset) +
               "PK\6\7" + packed(std::uint32_t{0}, offset + size, std::uint32_t{1}) + "PK\5\6" +
               packed(std::uint32_t{0}, count, count, static_cast<std::uint32_t>(size), elsewhere,
                      std::uint16_t{0});
    }

private:
    static constexpr std::uint16_t version = 45;
    static constexpr std::uint16_t zip64_tag = 1;
    static constexpr std::uint32_t elsewhere = 0xFFFF'FFFF;

    static Bytes facts(const ZipEntry& entry, std::uint16_t extra_bytes) {
        constexpr std::uint16_t first_day_of_1980 = 0x21;
        const std::uint16_t method = entry.deflated_size ? Z_DEFLATED : 0;
        return packed(version, std::uint16_t{0}, method, std::uint16_t{0}) +
               packed(first_day_of_1980, entry.crc, elsewhere, elsewhere,
                      static_cast<std::uint16_t>(entry.name.size()), extra_bytes);
    }

    Bytes entries_;
    std::uint64_t count_ = 0;
};

}  // namespace voxelize::writing
