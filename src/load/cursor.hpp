// Reads little-endian numbers and sized strings, and never past the end.
#pragma once

#include <utility>

#include "load/headers.hpp"

namespace voxelize::loading {

class Cursor {
public:
    explicit Cursor(std::string_view bytes) : left_(bytes) {}

    std::string_view take(std::size_t count) {
        if (count > left_.size()) fail_damaged("the file ends too soon");
        return std::exchange(left_, left_.substr(count)).substr(0, count);
    }

    template <class T>
    T next() {
        T value{};
        take(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
        return value;
    }

    std::string_view text() { return take(next<std::uint32_t>()); }

    [[nodiscard]] bool is_at_end() const { return left_.empty(); }

private:
    std::string_view left_;
};

}  // namespace voxelize::loading
