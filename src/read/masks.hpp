// The alpha of a colour texture, in formats that do not say whether it is an opacity.
#pragma once

#include "read/source.hpp"

namespace voxelize::reading {

/// By the header of the side file of that name. False if there is none.
bool file_may_have_alpha(const Source& named_by, std::string_view name);

/// Gives the material that alpha, for `settle_implied_masks` to judge.
void imply_mask(Material& material, TextureMap colors);

/// Once the textures are decoded: an alpha that is nearly all 0 or 255 cuts at a half, unless
/// it would hide many painted triangles whole. Any other `needs_cutoff`.
void settle_implied_masks(Appearance& appearance);

}  // namespace voxelize::reading
