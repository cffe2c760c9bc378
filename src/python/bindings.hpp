// The parts of the extension module voxelize._core. The Python files beside it are the public API.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <voxelize/types.hpp>

namespace voxelize::python {

namespace nb = nanobind;

void bind_batch(nb::module_& module);
void bind_grid(nb::module_& module);
void bind_mesh(nb::module_& module);
void bind_voxelizer(nb::module_& module);

/// Paths cross as bytes, since they need not be UTF-8.
inline std::string from_bytes(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }
inline nb::bytes to_bytes(std::string_view text) { return nb::bytes(text.data(), text.size()); }
std::vector<std::string> from_bytes(const std::vector<nb::bytes>& list);

/// Text that may quote a file, with U+FFFD for what is not UTF-8.
nb::str to_text(std::string_view text);

/// A list of (code, message).
nb::list to_list(const std::vector<Warning>& warnings);

template <class Items, class Convert>
nb::list to_list(const Items& items, Convert convert) {
    nb::list list;
    for (const auto& item : items) list.append(convert(item));
    return list;
}

/// Origin, voxel size and dims.
using PlacementTuple = std::tuple<Vec3, Vec3, Index3>;

inline PlacementTuple to_tuple(const Placement& placement) {
    return {placement.origin, placement.voxel_size, placement.dims};
}

inline std::optional<Placement> to_placement(const std::optional<PlacementTuple>& tuple) {
    if (!tuple) return std::nullopt;
    return Placement{std::get<0>(*tuple), std::get<1>(*tuple), std::get<2>(*tuple)};
}

}  // namespace voxelize::python
