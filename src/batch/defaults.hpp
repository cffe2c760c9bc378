// What an output calls for, where the options leave it open.
#pragma once

#include <voxelize/batch.hpp>

namespace voxelize::batch {

/// For an output whose name and options give none.
Format usual_format(const BatchOptions& options);

/// What the engine is to do for one job, but for colours that come unasked.
Options options_for(const Job& job, const BatchOptions& options);

/// The one that is asked for, or `smooth` if a mesh is to be simplified further than blocks can be.
std::optional<MeshStyle> style_of(const BatchOptions& options);

/// Whether the format is an image that labels the anatomy of a scan.
bool is_segmentation(Format format, const BatchOptions& options);

/// Whether the parts of a merge get labels though no channel is asked for.
bool labels_unasked(Format format, const BatchOptions& options);

/// Whether the output is to have the model's colours, if that has any.
bool colors_unasked(Format format, const BatchOptions& options);

bool has_colors(const Appearance& appearance);

}  // namespace voxelize::batch
