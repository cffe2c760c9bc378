#include "modes/device_choice.hpp"
#include "modes/prepared_shape.hpp"
#include "modes/staged_rows.hpp"

namespace voxelize {
namespace {

template <class View>
std::shared_ptr<const PreparedShape> prepared(const Voxelizer& voxelizer,
                                              const std::shared_ptr<Backend>& backend,
                                              const View& mesh, const ShapeOptions& options,
                                              Stream stream) {
    const InUse in_use(voxelizer);
    const auto destroy = [backend](const PreparedShape* shape) {
        try {
            backend->enter([&] { delete shape; });
        } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a lost GPU holds no memory
        }
    };
    std::shared_ptr<PreparedShape> shape;
    run_query(*backend, {stream, options.progress}, [&](const Meter& meter) {
        const OutsideBudget outside(*backend);
        shape = {new PreparedShape(backend, mesh, options, meter), destroy};
        backend->wait();
    });
    tell_of_device(voxelizer, shape->warnings);
    return shape;
}

template <class Work>
void query(const PreparedShape& shape, Reals points, const QueryOptions& how, Work work) {
    run_query(*shape.backend, how,
              [&](const Meter& meter) { in_batches(*shape.backend, points.size, meter, work); });
}

void measure(const PreparedShape& shape, NearestOf of, Reals points, RealsOut distances,
             RealsOut gradients, const QueryOptions& how) {
    query(shape, points, how, [&](StagedRows& rows) {
        find_nearest(*shape.backend, shape.view(), shape.facing(), of, rows.input(points),
                     rows.count,
                     {rows.output(distances, 1), rows.output(gradients, 3), {}, {}, nullptr});
    });
}

bool draw(const PreparedShape& shape, std::optional<double> degrees, RealsOut points,
          RealsOut normals, u64 seed, const QueryOptions& how) {
    bool has_any = true;
    run_query(*shape.backend, how, [&](const Meter& meter) {
        const BoundarySampler sampler = shape.sampler(degrees);
        in_batches(*shape.backend, points.size, meter, [&](StagedRows& rows) {
            has_any = has_any && sampler.draw(seed, rows.first, rows.count, rows.output(points, 3),
                                              rows.output(normals, 3));
        });
    });
    return has_any;
}

}  // namespace

Shape::Shape(Voxelizer& voxelizer, const MeshView& mesh, const ShapeOptions& options)
    : prepared_(prepared(voxelizer, working_backend(voxelizer), mesh, options, nullptr)) {}

Shape::Shape(Voxelizer& voxelizer, const DeviceMeshView& mesh, const ShapeOptions& options,
             Stream stream)
    : prepared_(prepared(voxelizer, working_gpu(voxelizer), mesh, options, stream)) {}

const Bounds& Shape::bounds() const { return prepared_->bounds; }
const MeshFrame& Shape::frame() const { return prepared_->frame; }
const std::vector<Warning>& Shape::warnings() const { return prepared_->warnings; }
int Shape::gpu() const { return prepared_->backend->gpu(); }

void Shape::contains(Reals points, std::span<std::uint8_t> inside, const QueryOptions& how) const {
    query(*prepared_, points, how, [&](StagedRows& rows) {
        if (u8* const out = rows.output(inside))
            test_points(*prepared_->backend, prepared_->view(), rows.input(points), rows.count,
                        out);
    });
}

void Shape::distance(Reals points, RealsOut distances, RealsOut gradients,
                     const QueryOptions& how) const {
    measure(*prepared_, NearestOf::signed_boundary, points, distances, gradients, how);
}

void Shape::unsigned_distance(Reals points, RealsOut distances, RealsOut gradients,
                              const QueryOptions& how) const {
    measure(*prepared_, NearestOf::boundary, points, distances, gradients, how);
}

void Shape::closest(Reals points, RealsOut nearest, std::span<std::int32_t> faces,
                    RealsOut barycentric, const QueryOptions& how) const {
    const PreparedShape& shape = *prepared_;
    query(shape, points, how, [&](StagedRows& rows) {
        find_nearest(*shape.backend, shape.view(), shape.facing(), NearestOf::faces,
                     rows.input(points), rows.count,
                     {{},
                      {},
                      rows.output(nearest, 3),
                      rows.output(barycentric, 3),
                      rows.output(faces),
                      shape.is_mirrored});
    });
}

bool Shape::sample_surface(RealsOut points, RealsOut normals, std::uint64_t seed,
                           const QueryOptions& how) const {
    return draw(*prepared_, {}, points, normals, seed, how);
}

bool Shape::sample_edges(RealsOut points, RealsOut normals, double degrees, std::uint64_t seed,
                         const QueryOptions& how) const {
    if (!(degrees >= 0 && degrees <= 180))
        throw OptionError("the angle must be from 0 to 180 degrees");
    return draw(*prepared_, degrees, points, normals, seed, how);
}

}  // namespace voxelize
