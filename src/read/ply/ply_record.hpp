// Steps through the records of one element in binary PLY data.
#pragma once

#include "read/ply/ply_header.hpp"

namespace voxelize::reading {

/// Lists cut a record into stretches, within which each property's offset is fixed.
class PlyRecord {
public:
    struct Field {
        std::size_t stretch;
        std::size_t offset;  ///< Of the value, or of the list's first item.
        Scalar type;
    };

    PlyRecord(const PlyElement& element, bool big_endian)
        : element_(&element), stretches_(1), big_endian_(big_endian) {
        for (const PlyProperty& property : element.properties) {
            Stretch& stretch = stretches_.back();
            stretch.size += size_of(property.count_type.value_or(property.type));
            const std::size_t offset =
                stretch.size - (property.count_type ? 0 : size_of(property.type));
            fields_.push_back({stretches_.size() - 1, offset, property.type});
            if (!property.count_type) continue;
            stretch.count_type = *property.count_type;
            stretch.item_size = size_of(property.type);
            stretches_.emplace_back();
        }
    }

    /// Of every record, if there are no lists.
    [[nodiscard]] std::optional<std::size_t> fixed_size() const {
        return stretches_.size() == 1 ? std::optional(stretches_[0].size) : std::nullopt;
    }

    [[nodiscard]] std::optional<Field> field(const PlyProperty* property) const {
        if (property == nullptr) return std::nullopt;
        return fields_[property - element_->properties.data()];
    }

    /// Takes up the record at `at`. Returns its end, or null if it does not fit before `end`.
    const char* take(const char* at, const char* end) {
        for (Stretch& stretch : stretches_) {
            if (static_cast<std::size_t>(end - at) < stretch.size) return nullptr;
            stretch.start = at;
            at += stretch.size;
            if (stretch.item_size == 0) break;
            stretch.length = list_length(stretch.count_type, at);
            const std::uint64_t bytes = stretch.length * stretch.item_size;
            if (static_cast<std::uint64_t>(end - at) < bytes) return nullptr;
            at += bytes;
        }
        return at;
    }

    [[nodiscard]] std::size_t length(const Field& list) const {
        return stretches_[list.stretch].length;
    }

    [[nodiscard]] const char* address(const Field& field, std::size_t item = 0) const {
        return stretches_[field.stretch].start + field.offset + item * size_of(field.type);
    }

    [[nodiscard]] double value(const Field& field, std::size_t item = 0) const {
        return load(field.type, address(field, item), big_endian_);
    }

private:
    /// Single values, and then a list's length unless the record ends here.
    struct Stretch {
        std::size_t size = 0;
        Scalar count_type = Scalar::uint8;
        std::size_t item_size = 0;
        const char* start = nullptr;
        std::uint64_t length = 0;
    };

    /// A length that makes no sense comes back as one that no file holds.
    [[nodiscard]] std::uint64_t list_length(Scalar type, const char* items) const {
        if (type == Scalar::uint8) return load<std::uint8_t>(items - 1);
        const double length = load(type, items - size_of(type), big_endian_);
        return length >= 0 && length < 0x1p32 ? static_cast<std::uint32_t>(length) : 1ULL << 56;
    }

    const PlyElement* element_;
    std::vector<Field> fields_;
    std::vector<Stretch> stretches_;
    bool big_endian_;
};

}  // namespace voxelize::reading
