// What a file says of its grid, beside the voxels. Ours say it in JSON: in a sidecar, or embedded.
#pragma once

#include "grid/classifier.hpp"

namespace voxelize::loading {

struct Description {
    GridHeader header{};  ///< Its channels are those that the file should come with.
    Meaning meaning{};
    std::string dtype{}, order{};  ///< As in a sidecar.
};

/// A sidecar, an embedded description, or a line of the JSON report.
Description parse_description(std::string_view text);

/// Takes the mode of that name, if there is one.
void take_mode(std::string_view name, Description& description);

/// Takes `labels` and `label_values`, if the JSON object has them.
void take_labels(std::string_view object, Description& description);

/// The same for the two lists, of which the second may be empty.
void take_labels(std::string_view names, std::string_view values, Description& description);

/// The description in `text`, if that still places the voxels where `stored` does. A program may
/// have moved the image and kept the text.
std::optional<Description> embedded_description(std::string_view text, const Placement& stored);

/// Whether both put the same voxels in the same places, whatever their units and patient spaces.
bool are_equivalent(const Placement& a, const Placement& b);

/// Unit voxels from the origin.
Placement plain_placement(const std::array<std::int64_t, 3>& dims);

}  // namespace voxelize::loading
