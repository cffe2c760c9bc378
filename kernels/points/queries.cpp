#include "points/queries.hpp"

#include "runtime/persistent_threads.hpp"

namespace voxelize {
namespace {

/// Fewer are not worth a sort.
constexpr u64 least_to_sort = 1 << 14;

Pairs morton_order(Backend& backend, const ShapeView& shape, RealColumns points, u64 count) {
    if (count < least_to_sort) return {};
    // Points often fill the cube around the shape.
    const double side = 1.25 * largest(shape.side) * shape.unit;
    Pairs order(backend, count);
    run_step(backend, count,
             KeyPoints{points, shape.world(shape.side / 2) - side / 2,
                       (1 << KeyPoints::levels) / side, order.arrays()});
    order.sort(backend);
    return order;
}

}  // namespace

void test_points(Backend& backend, const ShapeView& shape, RealColumns points, u64 count,
                 u8* inside) {
    const Pairs order = morton_order(backend, shape, points, count);
    run_persistent(backend, count, TestPoints{shape, {points, order.view().values}, inside});
}

void find_nearest(Backend& backend, const ShapeView& shape, const Facing& facing, NearestOf of,
                  RealColumns points, u64 count, const NearestOutputs& out) {
    const Pairs order = morton_order(backend, shape, points, count);
    const QueryPoints query{points, order.view().values};
    const BoxBvh& bvh = of == NearestOf::faces ? shape.own : shape.boundary;
    const Buffer<u32> leaves(backend, count);
    run_persistent(backend, count, FindNearest{shape, bvh, query, leaves.data()});
    const Buffer<u8> inside(backend, of == NearestOf::signed_boundary ? count : 0);
    run_persistent(backend, inside.size(), TestPoints{shape, query, inside.data()});
    run_step(backend, count,
             FinishNearest{shape, bvh, points, leaves.data(), inside.data(), facing.weights.data(),
                           out});
}

BoundarySampler::BoundarySampler(Backend& backend, const ShapeView& shape, const SnappedMesh& mesh,
                                 const Facing& facing, bool is_clean, std::optional<double> degrees)
    : backend_(backend), shape_(shape), is_clean_(is_clean) {
    const std::int8_t* const is_distinct = facing.is_distinct.data();
    if (!degrees) {
        weights_ =
            number_items(backend, shape.boundary.count, WeighByArea{shape, is_distinct, nullptr});
        return;
    }
    const u64 corners = u64{3} * mesh.own_count();
    if (corners >= UINT32_MAX) throw OutOfMemory{24 * corners};
    edge_uses_ = {backend, corners};
    run_step(backend, corners, KeyEdgeUses{mesh, is_distinct, edge_uses_.arrays()});
    edge_uses_.sort(backend);
    // An angle that is exactly the limit is not over it.
    const double most_cosine = std::cos(*degrees * pi / 180) - 1e-12;
    weights_ = number_items(
        backend, corners,
        WeighSharpEdges{shape.source, edge_uses_.view(), shape.per_unit, most_cosine, nullptr});
}

bool BoundarySampler::draw(u64 seed, u64 first_row, u64 count, RealColumns points,
                           RealColumns normals) const {
    if (weights_.total == 0) return false;
    const auto has_failed = Buffer<u32>::zeroed(backend_, 1);
    const Lottery lottery{weights_.offsets.data(), static_cast<u32>(weights_.offsets.size() - 1)};
    run_persistent(backend_, count,
                   SampleBoundary{shape_, lottery, edge_uses_.view().values, is_clean_, seed,
                                  first_row, points, normals, has_failed.data()});
    return has_failed.read() == 0;
}

}  // namespace voxelize
