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

#include <cstring>
#include <span>
#include <voxelize/types.hpp>

namespace voxelize::python {

namespace nb = nanobind;

void bind_batch(nb::module_& module);
void bind_extract(nb::module_& module);
void bind_grid(nb::module_& module);
void bind_grid_input(nb::module_& module);
void bind_many(nb::module_& module);
void bind_mesh(nb::module_& module);
void bind_operations(nb::module_& module);
void bind_placement(nb::module_& module);
void bind_shape(nb::module_& module);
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

/// Origin, voxel size, dims, directions, patient space and unit.
using PlacementTuple = std::tuple<Vec3, Vec3, Index3, AxisDirections, std::optional<std::string>,
                                  std::optional<double>>;

PlacementTuple to_tuple(const Placement& placement);
std::optional<Placement> to_placement(const std::optional<PlacementTuple>& tuple);

/// Items that can be copied as bytes, for a pickle, and back.
template <class Items>
nb::bytes packed(const Items& items) {
    return nb::bytes(items.data(), std::span(items).size_bytes());
}

template <class T, class Array = std::vector<T>>
Array unpacked(nb::handle object) {
    const auto bytes = nb::cast<nb::bytes>(object);
    Array items(bytes.size() / sizeof(T));
    if (!items.empty()) std::memcpy(items.data(), bytes.data(), items.size() * sizeof(T));
    return items;
}

}  // namespace voxelize::python
