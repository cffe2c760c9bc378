#include "grid/sizing.hpp"

namespace voxelize {
namespace {

/// One piece of advice, in the order of `Sizing`.
using Wordings = std::array<std::string_view, 4>;

constexpr auto advice = std::to_array<Wordings>({
    {"a lower `resolution`", "a larger `voxel_size`", "a coarser grid for `like`",
     "a coarser input"},
    {"a higher `resolution`", "a smaller `voxel_size`", "a finer grid for `like`", "a finer input"},
    {"lower `resolution`", "raise `voxel_size`", "give `like` a coarser grid",
     "take a coarser input"},
    {"`bounds`", "`bounds`", "`like`", "the input"},
});

}  // namespace

Sizing sizing_of(const Options& options) {
    if (options.voxel_size) return Sizing::voxel_size;
    const bool is_fitted = !options.placement || options.resolution || options.bounds;
    return is_fitted ? Sizing::resolution : Sizing::like;
}

std::string advice_for(Sizing sizing, std::string message) {
    if (sizing == Sizing::resolution) return message;
    for (const Wordings& wordings : advice) {
        if (const std::size_t at = message.find(wordings[0]); at != std::string::npos)
            message.replace(at, wordings[0].size(), wordings.at(static_cast<std::size_t>(sizing)));
    }
    constexpr std::string_view with_value = "`resolution=";
    if (const std::size_t at = message.find(with_value); at != std::string::npos) {
        message.replace(message.find('`', at + 1), 1, " voxels a side");
        message.erase(at, with_value.size());
    }
    return message;
}

}  // namespace voxelize
