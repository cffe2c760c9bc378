#include "orientation/orientation.hpp"

#include <fmt/format.h>

#include "bvh/build.hpp"
#include "orientation/weight_steps.hpp"
#include "runtime/compaction.hpp"
#include "runtime/persistent_threads.hpp"
#include "topology/patches.hpp"

namespace voxelize {
namespace {

constexpr float rays_by_area = 16'384;

struct Request {
    Bounds bounds;
    MergedFiles files;
    Inside rule;
    i32 up;

    /// Its longest side is `shape_units`.
    [[nodiscard]] Placement lattice() const {
        const double side = largest(to_real3(bounds.max) - to_real3(bounds.min));
        const double voxel = side > 0 ? side / (double{shape_units} / voxel_units) : 1;
        return {.origin = bounds.min, .voxel_size = {voxel, voxel, voxel}};
    }
};

/// Fills in the survey's visibilities. It returns the BVH, which is empty if no ray was needed.
OwnedBvh<BoxNode> look(Backend& backend, const FaceSurvey& survey, const FacePatches& patches,
                       Visibility* visibilities) {
    const u64 faces = survey.mesh.own_count();
    const auto counts = Buffer<u32>::zeroed(backend, faces + 1);
    OwnedBvh<BoxNode> bvh;
    for (u32 round = 0; round < ray_rounds; ++round) {
        const float per_area = round == 0 ? rays_by_area / static_cast<float>(patches.area + 1) : 0;
        run_step(backend, faces, CountRays{survey, round, per_area, counts.data()});
        const auto starts = scanned<u64>(backend, counts);
        const u64 rays = starts.read(faces);
        if (rays == 0) break;
        if (round == 0)
            bvh = build_bvh<BoxNode>(backend, {survey.mesh, patches.is_kept.data()},
                                     patches.kept_count);
        run_persistent(
            backend, rays,
            SumByKey<VisibilityTerms>{{survey, bvh.view(), starts.data(), round}, visibilities});
    }
    return bvh;
}

/// The share of the sky that the inside sees, on average.
double sky_from_inside(Backend& backend, const SnappedMesh& mesh, const Facing& facing,
                       const BoxBvh& bvh, const Request& request) {
    const auto windings =
        build_bvh<WindingNode>(backend, {mesh, facing.weights.data()}, facing.counted);
    const Real3 sides = (to_real3(request.bounds.max) - to_real3(request.bounds.min)) *
                        per_voxel(request.lattice()) * voxel_units;
    const auto total = Buffer<ProbeInside::Counts>::zeroed(backend, 1);
    const Buffer<u8> is_inside(backend, ScatteredPoints::count);
    const ScatteredPoints points{sides.as<float>(), is_inside.data()};
    run_persistent(backend, is_inside.size(), FindInnerPoints{points, {.bvh = windings.view()}});
    run_persistent(backend, is_inside.size() * ProbeInside::rays_per_point,
                   ProbeInside{points, bvh, total.data()});
    const ProbeInside::Counts found = total.read();
    return found.rays < 64 ? 0
                           : static_cast<double>(found.escapes) / static_cast<double>(found.rays);
}

/// `prefix` names the file of a merge.
void warn_of_faults(const Decisions& decided, Inside rule, const std::string& prefix,
                    std::vector<Warning>& warnings) {
    const auto warn = [&](const char* code, u64 count, fmt::format_string<u64&> text) {
        if (count == 0) return;
        warnings.push_back({code, prefix + fmt::format(text, count) +
                                      "; `inside=winding` takes them as they are"});
    };
    if (rule == Inside::below) {
        warn("faces_turned", decided.turned, "turned {} triangles to face outward or up");
    } else {
        warn("faces_turned", decided.turned,
             "turned {} triangles that faced inward or against their neighbours");
    }
    warn("double_sided", decided.two_sided, "ignored one side of {} double-sided triangles");
    warn("faces_repeated", decided.repeated, "ignored the copies of {} repeated triangles");
    warn("sheets_ignored", decided.sheets_dropped,
         "{} triangles enclose nothing, as sheets with both sides in view");
}

void warn_of_opening(double sky, std::vector<Warning>& warnings) {
    if (sky < 0.1) return;
    warnings.push_back(
        {"wide_opening",
         fmt::format("much of the solid is in plain view, behind wide openings: it sees "
                     "{:.0f}% of the sky; `inside=hidden` leaves such space empty",
                     100 * sky)});
}

Facing decide(Backend& backend, const SourceMesh& source, const Request& request) {
    const u64 faces = source.triangle_count;
    const Buffer<SnappedVertex> vertices = snap_vertices(backend, source, request.lattice());
    const SnappedMesh mesh{source, vertices.data(), nullptr, 0};
    const FacePatches patches = find_patches(backend, mesh, request.up);

    const auto starts = Buffer<u64>::view_of(backend, request.files.starts);
    const auto file_sums = Buffer<FileSums>::zeroed(backend, starts.size());
    const Files files{starts.data(), starts.size(), file_sums.data()};
    run_step(backend, faces,
             SumByKey<FileTerms>{{mesh, patches.faces.data(), files}, file_sums.data()});

    const auto visibilities = Buffer<Visibility>::zeroed(backend, faces);
    const Judge judge{{mesh, patches.faces.data(), patches.sums.data(), files, visibilities.data()},
                      request.rule};
    const OwnedBvh<BoxNode> bvh = look(backend, judge.survey, patches, visibilities.data());

    const auto bodies = Buffer<BodySums>::zeroed(backend, faces);
    run_step(backend, faces, SumByKey<BodyTerms>{{judge}, bodies.data()});
    Facing facing{.weights = {backend, faces}, .closed_weights = {backend, faces}};
    const std::vector<std::string>& names = request.files.names;
    const auto by_file = Buffer<Decisions>::zeroed(backend, names.size());
    const Decisions decided =
        run_for_total(backend, faces,
                      WeighFaces{judge, bodies.data(), facing.weights.data(),
                                 facing.closed_weights.data(), by_file.data(), nullptr});
    facing.counted = decided.counted;
    facing.parts = decided.parts;
    if (decided.closed == 0 || decided.seen_open == 0 || request.rule == Inside::below)
        facing.closed_weights = {};

    if (names.empty()) warn_of_faults(decided, request.rule, "", facing.warnings);
    for (std::size_t file = 0; const Decisions& own : by_file.read_first(names.size()))
        warn_of_faults(own, request.rule, names[file++] + ": ", facing.warnings);
    if (request.rule == Inside::automatic && decided.sheets_kept != 0)
        warn_of_opening(sky_from_inside(backend, mesh, facing, bvh.view(), request),
                        facing.warnings);
    return facing;
}

}  // namespace

Facing face_mesh(Backend& backend, const PreparedMesh& mesh, Inside rule, i32 up) {
    const Request request{mesh.measure(), mesh.files(), rule, up};
    try {
        return decide(backend, mesh.source(), request);
    } catch (const OutOfMemory&) {
        const std::shared_ptr<Backend> host = make_cpu_backend({});
        host->meter = backend.meter;
        Facing facing = decide(*host, mesh.on_host(), request);
        for (Buffer<std::int8_t>* weights : {&facing.weights, &facing.closed_weights})
            *weights = Buffer<std::int8_t>::copy_of(backend, {weights->data(), weights->size()});
        return facing;
    }
}

}  // namespace voxelize
