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

    [[nodiscard]] Point middle() const {
        const Real3 sides = to_real3(bounds.max) - to_real3(bounds.min);
        return (sides * (half_voxel / lattice().voxel_size[0])).as<i32>();
    }
};

/// Fills in the survey's visibilities, and the neighbourhoods unless they are null.
void look(Backend& backend, const FaceSurvey& survey, const FacePatches& patches,
          Visibility* visibilities, Neighbourhood* neighbourhoods) {
    const u64 faces = survey.mesh.own_count();
    const float per_area = 1 / static_cast<float>(patches.area + 1);
    const auto counts = Buffer<u32>::zeroed(backend, faces + 1);
    const float likely_rays =
        rays_by_area + NeighbourhoodPolicy::open_rays * static_cast<float>(patches.count);
    const Workload rays{.is_short = is_one_turn(backend, static_cast<u64>(likely_rays))};
    OwnedBvh<BoxNode> bvh;
    for (u32 round = 0; round < ray_rounds; ++round) {
        run_step(backend, faces,
                 CountRays{survey, round, round == 0 ? rays_by_area * per_area : 0, counts.data()});
        const auto starts = scanned<u64>(backend, counts);
        if (round == 0) {
            if (starts.read(faces) == 0) return;
            bvh = build_bvh<BoxNode>(backend, {survey.mesh, patches.is_kept.data()},
                                     patches.kept_count);
        }
        run_persistent(
            backend, 0,
            SumByKey<VisibilityTerms>{{survey, bvh.view(), starts.data(), round}, visibilities},
            rays);
    }
    if (neighbourhoods == nullptr) return;
    const auto census = Buffer<PatchCensus>::zeroed(backend, 1);
    run_step(backend, faces, SumByKey<CensusTerms>{{survey}, census.data()});
    for (const bool in_view : {true, false}) {
        run_step(backend, faces,
                 CountLooks{survey, NeighbourhoodPolicy::rays_by_area * per_area, census.data(),
                            in_view, counts.data()});
        const auto starts = scanned<u64>(backend, counts);
        const NeighbourhoodTerms terms{survey, bvh.view(), starts.data(),
                                       in_view ? nullptr : neighbourhoods};
        run_persistent(backend, 0, SumByKey<NeighbourhoodTerms>{terms, neighbourhoods}, rays);
    }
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

/// Gives all but `is_distinct`.
Facing decide(Backend& backend, const SnappedMesh& mesh, const FacePatches& patches,
              const Request& request) {
    const u64 faces = mesh.own_count();
    // One file needs no list.
    const auto starts = request.files.starts.size() > 1
                            ? Buffer<u64>::view_of(backend, request.files.starts)
                            : Buffer<u64>::zeroed(backend, 1);
    const auto file_sums = Buffer<FileSums>::zeroed(backend, starts.size());
    const Files files{starts.data(), starts.size(), file_sums.data()};
    run_step(backend, files.count > 1 ? faces : 0,
             SumByKey<FileTerms>{{mesh, patches.faces.data(), files}, file_sums.data()});

    const auto visibilities = Buffer<Visibility>::zeroed(backend, faces);
    const auto neighbourhoods =
        Buffer<Neighbourhood>::zeroed(backend, request.rule != Inside::below ? faces : 0);
    const Judge judge{{mesh, patches.faces.data(), patches.sums.data(), files, visibilities.data(),
                       request.middle()},
                      neighbourhoods.data(),
                      request.rule,
                      request.up};
    look(backend, judge.survey, patches, visibilities.data(), neighbourhoods.data());

    const auto bodies = Buffer<BodySums>::zeroed(backend, faces);
    run_step(backend, faces, SumByKey<BodyTerms>{{judge}, bodies.data()});
    Facing facing{.weights = {backend, faces},
                  .closed_weights = {backend, faces},
                  .cavity_walls = {backend, faces}};
    const std::vector<std::string>& names = request.files.names;
    const auto by_file = Buffer<Decisions>::zeroed(backend, names.size());
    const Decisions decided = run_for_total(
        backend, faces,
        WeighFaces{judge, bodies.data(), facing.weights.data(), facing.closed_weights.data(),
                   facing.cavity_walls.data(), by_file.data(), nullptr});
    facing.counted = decided.counted;
    facing.parts = decided.parts;
    facing.has_sheets = decided.sheets_kept + decided.sheets_dropped != 0;
    if (decided.counted == faces && decided.turned == 0) facing.weights = {};
    if (decided.closed == 0 || decided.closed == decided.counted || request.rule == Inside::below)
        facing.closed_weights = {};

    if (names.empty()) warn_of_faults(decided, request.rule, "", facing.warnings);
    for (std::size_t file = 0; const Decisions& own : by_file.read_first(names.size()))
        warn_of_faults(own, request.rule, names[file++] + ": ", facing.warnings);
    return facing;
}

/// With no `rule`, it only finds copies.
Facing examine(Backend& backend, const PreparedMesh& mesh, std::optional<Inside> rule, i32 up) {
    const Request request{mesh.measure(), mesh.files(), rule.value_or(Inside::automatic), up};
    const auto work = [&](Backend& worker, const SourceMesh& source) {
        const Buffer<SnappedVertex> vertices = snap_vertices(worker, source, request.lattice());
        const SnappedMesh snapped{source, vertices.data(), nullptr, 0};
        FacePatches patches = find_patches(worker, snapped, up);
        Facing facing = rule ? decide(worker, snapped, patches, request) : Facing{};
        facing.is_distinct = std::move(patches.is_distinct);
        return facing;
    };
    try {
        return work(backend, mesh.source());
    } catch (const OutOfMemory&) {
        const std::shared_ptr<Backend> host = make_cpu_backend({});
        host->meter = backend.meter;
        Facing facing = work(*host, mesh.on_host());
        for (Buffer<std::int8_t>* weights :
             {&facing.weights, &facing.closed_weights, &facing.cavity_walls, &facing.is_distinct})
            *weights = Buffer<std::int8_t>::copy_of(backend, {weights->data(), weights->size()});
        return facing;
    }
}

}  // namespace

Facing face_mesh(Backend& backend, const PreparedMesh& mesh, Inside rule, i32 up) {
    const KnownFacing& known = mesh.known_facing;
    if (known.facing != nullptr && known.rule == rule && known.up == up)
        return known.facing->view();
    return examine(backend, mesh, rule, up);
}

Buffer<std::int8_t> find_distinct_faces(Backend& backend, const PreparedMesh& mesh) {
    return examine(backend, mesh, std::nullopt, 2).is_distinct;
}

}  // namespace voxelize
