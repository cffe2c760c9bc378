// An FBX file's records, which are the same in its text and its binary form.
#pragma once

#include "read/source.hpp"

namespace voxelize::reading {

struct FbxValue {
    double number = 0;
    std::int64_t whole = 0;  ///< Exact, for an id.
    std::string_view text{};
    char array = 0;  ///< For a binary array in `text`: its type's letter.
    std::uint32_t count = 0;
    bool is_deflated = false;
};

struct FbxRecord {
    std::string_view name;
    std::vector<FbxValue> values{};
    std::vector<FbxRecord> children{};

    /// The first child of that name, or an empty record.
    const FbxRecord& operator[](std::string_view child) const;

    /// An empty one if there are too few.
    [[nodiscard]] FbxValue value(std::size_t index = 0) const {
        return index < values.size() ? values[index] : FbxValue{};
    }

    explicit operator bool() const { return !name.empty(); }
};

class FbxTree {
public:
    explicit FbxTree(Source& source);

    [[nodiscard]] const FbxRecord& root() const { return root_; }

    /// Arrays are decoded only when they are asked for. Each number is finite.
    [[nodiscard]] std::vector<double> numbers(const FbxRecord& array) const;

    /// An embedded file.
    [[nodiscard]] std::string bytes(const FbxRecord& content) const;

    /// Without its class.
    [[nodiscard]] std::string name_of(const FbxRecord& object) const;

private:
    Source& source_;
    FbxRecord root_{};
    bool is_binary_;
    bool is_big_endian_ = false;
};

}  // namespace voxelize::reading
