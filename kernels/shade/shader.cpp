#include "shade/shader.hpp"

#include <algorithm>

#include "distance/distance.hpp"
#include "grid/mode_table.hpp"
#include "grid/placement.hpp"
#include "mesh/checks.hpp"
#include "runtime/persistent_threads.hpp"
#include "shade/claim_steps.hpp"
#include "shade/dual_steps.hpp"
#include "shade/hits.hpp"
#include "shade/materials.hpp"
#include "shade/steps.hpp"
#include "shade/visible_side.hpp"
#include "surface/surface.hpp"
#include "topology/boundary_edges.hpp"

namespace voxelize {
namespace {

/// Then parts hold nearly every voxel, and no label need come from a triangle.
bool only_labels_a_solid(const Options& options) {
    return options.mode == Mode::solid && options.channels == Channels{.label = true} &&
           !is_offset(options);
}

}  // namespace

Shader::Shader(Backend& backend, const PreparedMesh& mesh, LazyBvh& bvh, const Placement& grid,
               const Options& options)
    : backend_(backend), options_(options), per_voxel_(per_voxel(grid)) {
    scale_ = is_distance(options.mode) && is_cubic(grid.voxel_size)
                 ? Real3{1, 1, 1}
                 : to_real3(grid.voxel_size) / std::ranges::min(grid.voxel_size);
    if (options.channels.label && mesh.parts() != nullptr) {
        check_parts(*mesh.parts(), mesh.source().triangle_count);
        if (mesh.parts()->names.size() > 1)
            triangle_parts_ = Buffer<u32>::view_of(backend, mesh.parts()->triangle_parts);
    }
    if (options.channels.dual) {
        faces_ = bvh.view();
        const Buffer<Triangle> rims =
            find_boundary_edges(backend, {bvh.mesh(), {nullptr, nullptr, 1}, true});
        const SnappedMesh alone{{}, nullptr, rims.data(), static_cast<u32>(rims.size())};
        rims_ = build_bvh<BoxNode>(backend, {alone, nullptr}, rims.size());
    }
    shading_ = std::make_unique<Materials>(backend, mesh, options);
    if (options.channels.normal || appearance_for(options.channels).any())
        visible_side_ = std::make_unique<VisibleSide>(backend, options.mode, bvh);
}

Shader::~Shader() = default;

bool Shader::cuts() const { return cuts_by_alpha(options_) && shading_->may_vanish(); }

Scenery Shader::scenery_of(const BinnedTile& tile) const {
    return {tile.work.mesh, scale_, per_voxel_, shading_->view()};
}

Chunk Shader::visible_surface(const BinnedTile& tile) const {
    if (!cuts()) return surface(tile);
    Chunk chunk = blank_chunk(tile);
    const Buffer<VoxelHit> hits = list_hits(tile, Mode::surface);
    shading_->finish_textures();
    run_step(backend_, hits.size(),
             JudgeAlpha{scenery_of(tile), tile.bricks, hits.data(), chunk.set.data()});
    return chunk;
}

void Shader::claim_near(const BinnedTile& tile, const NearestSearch* search, const Packing& packing,
                        u64* claims) const {
    const Contacts& work = tile.work;
    if (search != nullptr) {
        claim_nearest(backend_, tile.bricks, work.mesh, *search, packing, claims);
    } else {
        run_persistent(backend_, work.count,
                       ClaimNearVoxels{work, packing, scale_, work.rules.reach.radius, claims});
    }
}

TileNeeds Shader::needs() const {
    constexpr u64 likely_hits = 96;
    const bool lists_hits = cuts() || (is_surface(options_.mode) && options_.channels.any());
    TileNeeds needs{.scratch_per_brick = lists_hits ? likely_hits * sizeof(VoxelHit) : 0};
    if (!is_surface(options_.mode) && options_.channels.any() && !only_labels_a_solid(options_))
        needs.reach = reach_from_centres(0);
    return needs;
}

Chunk Shader::shade(const BinnedTile& tile, const NearestSearch* search, Chunk chunk) const {
    const bool cuts_here = cuts() && is_surface(options_.mode);
    if (!options_.channels.any() && !cuts_here) return chunk;
    const Scenery scenery = scenery_of(tile);
    const auto hits =
        is_surface(options_.mode) ? list_hits(tile, options_.mode) : Buffer<VoxelHit>();
    const bool judges_alpha = is_surface(options_.mode) && shading_->may_vanish();
    if (cuts_here) chunk.set.clear();
    if (judges_alpha) {
        shading_->finish_textures();
        run_step(
            backend_, hits.size(),
            JudgeAlpha{scenery, tile.bricks, hits.data(), cuts() ? chunk.set.data() : nullptr});
    }
    if (!options_.channels.any()) return chunk;
    number_voxels(tile.backend, chunk);
    PerField<std::byte*> outputs{};
    bool needs_triangles = false;
    for (const Field& field : fields_in(options_.channels)) {
        chunk.add_field(backend_, field.id);
        outputs[field.id] = chunk.fields[field.id].data();
        if (field.filled_by == FilledBy::rasterizing) chunk.fields[field.id].clear();
        needs_triangles |= field.filled_by != FilledBy::rasterizing;
    }
    if (options_.channels.dual) {
        run_persistent(backend_, chunk.packed_voxels,
                       PlaceDualVertices{tile.bricks, chunk.packing(), faces_, rims_.view(),
                                         chunk.field<u32>(FieldId::dual)});
    }
    const auto claims = Buffer<u64>::zeroed(backend_, needs_triangles ? chunk.packed_voxels : 0);
    // Asking for colour must not change a label.
    const bool has_own_labels = judges_alpha && !cuts() && triangle_parts_.size() != 0;
    const auto nearest = Buffer<u64>::zeroed(backend_, has_own_labels ? chunk.packed_voxels : 0);
    if (is_surface(options_.mode)) {
        run_step(
            backend_, hits.size(),
            ClaimSetVoxels{scenery.mesh, scale_, tile.bricks, chunk.packing(), hits.data(), cuts(),
                           chunk.field<u32>(FieldId::count), claims.data(), nearest.data()});
    } else if (!only_labels_a_solid(options_)) {
        claim_near(tile, search, chunk.packing(), claims.data());
    }
    if (!needs_triangles) return chunk;
    const Buffer<u64> takeovers =
        visible_side_ ? visible_side_->takeovers(tile, chunk, scenery, claims.data(), hits)
                      : Buffer<u64>();

    shading_->finish_textures();
    run_step(
        backend_, chunk.packed_voxels,
        ShadeVoxels{tile.bricks, chunk.packing(), (has_own_labels ? nearest : claims).data(),
                    claims.data(), takeovers.data(), scenery, triangle_parts_.data(), outputs});
    return chunk;
}

}  // namespace voxelize
