#include "python/arrays.hpp"

#include <voxelize/error.hpp>

namespace voxelize::python {
namespace {

template <class T>
bool holds(const InputArray& array) {
    return array.dtype() == nb::dtype<T>();
}

void check_rows(const InputArray& array, const std::string& name, bool on_gpu) {
    if (array.ndim() != 2 || array.shape(1) != 3) {
        throw InputError(name + " must have the shape (n, 3)");
    }
    const std::size_t rows = array.shape(0);
    if (rows > 0 && (array.stride(1) != 1 || (rows > 1 && array.stride(0) != 3))) {
        throw InputError(name + " must be contiguous, row by row; pass a copy");
    }
    const int memory = array.device_type();
    const bool is_cuda =
        memory == nb::device::cuda::value || memory == nb::device::cuda_managed::value;
    if (on_gpu ? !is_cuda : memory != nb::device::cpu::value) {
        throw InputError("vertices and faces must both be in host memory, or both on one GPU");
    }
}

void check_mesh(const InputArray& vertices, const InputArray& faces, bool on_gpu) {
    check_rows(vertices, "vertices", on_gpu);
    check_rows(faces, "faces", on_gpu);
    if (!holds<float>(vertices) && !holds<double>(vertices)) {
        throw InputError("these vertices cannot be converted here; pass float32 or float64");
    }
    // A negative index reads as a huge one, which the library refuses.
    if (!holds<std::int32_t>(faces) && !holds<std::uint32_t>(faces)) {
        throw InputError("these faces cannot be converted here; pass int32 or uint32");
    }
}

template <class T>
std::span<const T> span_of(const InputArray& array) {
    return {static_cast<const T*>(array.data()), array.size()};
}

}  // namespace

MeshView host_mesh(const InputArray& vertices, const InputArray& faces) {
    check_mesh(vertices, faces, false);
    const auto indices = span_of<std::uint32_t>(faces);
    if (holds<float>(vertices)) return {span_of<float>(vertices), indices};
    return {span_of<double>(vertices), indices};
}

DeviceMeshView device_mesh(const InputArray& vertices, const InputArray& faces) {
    check_mesh(vertices, faces, true);
    DeviceMeshView mesh{.positions = span_of<double>(vertices).data(),
                        .vertex_count = vertices.shape(0),
                        .indices = span_of<std::uint32_t>(faces).data(),
                        .triangle_count = faces.shape(0)};
    if (holds<float>(vertices)) mesh.positions = span_of<float>(vertices).data();
    return mesh;
}

}  // namespace voxelize::python
