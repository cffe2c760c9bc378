// Device memory of our own, for a DLPack consumer whose allocator we cannot ask.
#pragma once

#include <nanobind/ndarray.h>

#include "python/bindings.hpp"

namespace voxelize::python {

/// An uninitialised array of "uint8", "uint16", "uint32", "int32", "float32" or "float64".
nb::ndarray<nb::array_api> gpu_array(int gpu, const std::vector<std::size_t>& shape,
                                     std::string_view dtype);

/// Calls `work` with a stream that waits for no other, and returns when that is idle.
void finish_on_own_stream(int gpu, const nb::callable& work);

}  // namespace voxelize::python
