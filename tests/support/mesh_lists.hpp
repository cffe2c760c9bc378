// Lists of small meshes, for the tests and the benchmark.
#pragma once

#include "support/dirty_meshes.hpp"

namespace voxelize::test {

/// Stretched balls of about `4 * rings * rings` triangles. In turn they are clean, have faces
/// turned, have holes, are soups, have faces doubled in reverse, and pass through a box.
inline std::vector<Mesh> assorted_meshes(unsigned count, int rings) {
    std::vector<Mesh> meshes;
    for (unsigned i = 0; i < count; ++i) {
        Mesh mesh = ball({}, 1, rings + static_cast<int>(i % 5));
        for (std::size_t at = i % 3; at < mesh.positions.size(); at += 3)
            mesh.positions[at] *= 0.4 + 0.05 * (i % 11);
        const unsigned kind = i % 6;
        if (kind == 1) mesh = some_turned(mesh, 0.3, i);
        if (kind == 2) mesh = some_of(mesh, 0.95, i);
        if (kind == 3) mesh = apart(mesh, 0.0005, i);
        if (kind == 4) mesh = joined(mesh, turned_inward(some_of(mesh, 0.5, i)));
        if (kind == 5) mesh = joined(mesh, turned_inward(box({0, 0, 0}, {1.2, 0.5, 0.7})));
        meshes.push_back(std::move(mesh));
    }
    return meshes;
}

inline std::vector<MeshView> views_of(const std::vector<Mesh>& meshes) {
    return {meshes.begin(), meshes.end()};
}

}  // namespace voxelize::test
