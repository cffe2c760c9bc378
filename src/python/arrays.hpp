// Checks on the arrays that come in through DLPack or the buffer protocol.
#pragma once

#include <nanobind/ndarray.h>

#include <span>
#include <voxelize/device.hpp>

#include "platform/process_bound.hpp"
#include "python/bindings.hpp"

namespace voxelize::python {

using InputArray = nb::ndarray<nb::ro>;
using OutputArray = nb::ndarray<nb::c_contig>;

template <class T>
using HostArray = nb::ndarray<const T, nb::c_contig, nb::device::cpu>;

/// Both throw `InputError` unless the arrays are contiguous rows of three, float32 or float64
/// vertices and int32 or uint32 faces, in the right kind of memory.
MeshView host_mesh(const InputArray& vertices, const InputArray& faces);
DeviceMeshView device_mesh(const InputArray& vertices, const InputArray& faces);

/// The array's memory, which must be `count` elements on the host or else on the given GPU.
template <class T>
std::span<T> elements(const OutputArray& array, std::uint64_t count, std::optional<int> gpu = {}) {
    const bool on_host = array.device_type() == nb::device::cpu::value;
    if (array.nbytes() != count * sizeof(T) || on_host == gpu.has_value() ||
        (gpu && array.device_id() != *gpu)) {
        throw nb::value_error("the output array has the wrong size or device");
    }
    return {static_cast<T*>(array.data()), count};
}

/// Rows that take the vector over.
template <class Element, class T>
nb::ndarray<nb::numpy, Element> to_rows(std::vector<T> numbers, std::size_t columns = 3) {
    auto* held = new std::vector<T>(std::move(numbers));
    const nb::capsule owner(held,
                            [](void* own) noexcept { delete static_cast<std::vector<T>*>(own); });
    return {held->data(), {held->size() / columns, columns}, owner};
}

// NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): Python holds the grid
inline const Grid& grid_in(const Grid& grid) { return grid; }
inline const DeviceGrid& grid_in(const ProcessBound<DeviceGrid>& grid) { return *grid; }

/// Python holds a CUDA stream as its address.
inline Stream to_stream(std::uintptr_t address) {
    return reinterpret_cast<Stream>(address);  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace voxelize::python
