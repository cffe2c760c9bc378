#include "batch/shard.hpp"

#include <fmt/format.h>

#include <charconv>
#include <voxelize/error.hpp>

#include "base/fnv.hpp"

namespace voxelize {
namespace {

bool parse_whole(std::string_view text, std::uint64_t& number) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    return error == std::errc() && end == text.data() + text.size();
}

}  // namespace

bool batch::is_in_shard(std::string_view below, const Shard& shard) {
    return fnv1a(below) % shard.count == shard.index;
}

Shard parse_shard(std::string_view text) {
    Shard shard;
    const std::size_t slash = text.find('/');
    if (slash != std::string_view::npos && parse_whole(text.substr(0, slash), shard.index) &&
        parse_whole(text.substr(slash + 1), shard.count) && shard.index < shard.count) {
        return shard;
    }
    throw OptionError(
        fmt::format("'{}' is not a shard; write I/N with I from 0 to N - 1, such as 0/8", text));
}

}  // namespace voxelize
