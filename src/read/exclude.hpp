// Leaving objects and materials out by name.
#pragma once

#include "read/formats.hpp"

namespace voxelize::reading {

/// `mesh` is as `format` has just read it. A pattern that matches nothing fails, or else is noted
/// in `source.unmatched`.
void exclude_by_name(Source& source, const Format& format, Mesh& mesh);

}  // namespace voxelize::reading
