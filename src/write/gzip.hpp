// A dense array as one gzip stream, whose pieces are compressed in parallel.
#pragma once

#include "write/dense.hpp"

namespace voxelize::writing {

/// `prefix` goes into the stream before the array, and `comment` into its header.
void append_gzip(OutputFile& file, std::string_view comment, std::string_view prefix,
                 const DensePieces& pieces, std::size_t value_bytes, const Meter& meter);

}  // namespace voxelize::writing
