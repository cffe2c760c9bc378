#include <cmath>

#include "prepare/prepared_mesh.hpp"
#include "support/backends.hpp"
#include "support/random_meshes.hpp"

using namespace voxelize;
using namespace voxelize::test;

BACKEND_TEST("vertices at and beside ties snap as the division says") {
    Backend& backend = *BackendAccess::of(voxelizer);
    RandomMeshes random(3);
    for (const double h : {0.1, 0.3, 1.0 / 3, 49.0, 0x1p-7, 1e-9}) {
        const double origin = h * random.whole(-3, 3);
        Mesh mesh{.indices = {0, 1, 2}};
        for (int i = 0; i < 1000; ++i) {
            const double units = std::round(random.real(-1, 1) * std::pow(2, random.real(0, 29)));
            const double tie = origin + (units + 0.5) / 256 * h;
            mesh.positions.insert(mesh.positions.end(),
                                  {tie, origin, origin,                        //
                                   origin, std::nextafter(tie, 1e99), origin,  //
                                   origin, origin, std::nextafter(tie, -1e99)});
        }
        std::vector<SnappedVertex> snapped;
        backend.enter([&] {
            const PreparedMesh loaded(backend, mesh);
            const Placement grid{{origin, origin, origin}, {h, h, h}, {1, 1, 1}};
            snapped = snap_vertices(backend, loaded.source(), grid).read_first(mesh.vertex_count());
        });
        std::vector<double> found;
        std::vector<double> expected;
        for (std::size_t i = 0; i < mesh.positions.size(); ++i) {
            found.push_back(snapped[i / 3].point[static_cast<int>(i % 3)]);
            expected.push_back(std::rint((mesh.positions[i] - origin) / h * 256));
        }
        CHECK(found == expected);
    }
}
