#include "shade/shader.hpp"

#include <algorithm>

#include "distance/distance.hpp"
#include "grid/mode_table.hpp"
#include "grid/placement.hpp"
#include "mesh/checks.hpp"
#include "runtime/turns.hpp"
#include "shade/claim_steps.hpp"
#include "shade/hits.hpp"
#include "shade/looks.hpp"
#include "shade/steps.hpp"
#include "shade/visible_side.hpp"

namespace voxelize {
namespace {

/// Then no voxel's label comes from a triangle.
bool only_labels_a_solid(const Options& options) {
    return options.mode == Mode::solid && options.channels == Channels{.label = true};
}

}  // namespace

Shader::Shader(Backend& backend, const LoadedMesh& mesh, const Placement& grid,
               const Options& options)
    : backend_(backend), options_(options), per_voxel_(per_voxel(grid)) {
    scale_ = is_distance(options.mode) && is_cubic(grid.voxel_size)
                 ? Real3{1, 1, 1}
                 : to_real3(grid.voxel_size) / std::ranges::min(grid.voxel_size);
    if (options.channels.label && mesh.parts() != nullptr) {
        check_parts(*mesh.parts(), mesh.source().triangle_count);
        triangle_parts_ = Buffer<u32>::view_of(backend, mesh.parts()->triangle_parts);
    }
    looks_ = std::make_unique<Looks>(backend, mesh, options);
    if (options.channels.normal || appearance_for(options.channels).any())
        visible_side_ =
            std::make_unique<VisibleSide>(backend, options.mode, mesh.source().triangle_count);
}

Shader::~Shader() = default;

bool Shader::cuts() const { return options_.alpha_cutoff != 0 && looks_->may_vanish(); }

std::vector<Warning> Shader::warnings() const {
    if (options_.alpha_cutoff != 0 || !options_.channels.color || !is_surface(options_.mode) ||
        !looks_->has_cut_outs())
        return {};
    return {{"alpha_ignored",
             "a material has cut-outs, and their invisible parts set voxels too; "
             "`alpha_cutoff=auto` leaves them out"}};
}

void Shader::claim_near(const BinnedTile& tile, const NearestSearch* search, const Packing& packing,
                        u64* claims) const {
    const Contacts& work = tile.work;
    if (search != nullptr) {
        claim_nearest(tile, *search, packing, claims);
    } else {
        run_in_turns(backend_, work.count,
                     ClaimNearVoxels{work, packing, scale_, work.rules.reach.radius, claims});
    }
}

TileNeeds Shader::needs() const {
    if (is_surface(options_.mode)) {
        constexpr u64 likely_hits = 96;
        return {.scratch_per_brick =
                    options_.channels.any() || cuts() ? likely_hits * sizeof(VoxelHit) : 0};
    }
    return only_labels_a_solid(options_) ? TileNeeds{} : TileNeeds{.reach = reach_from_centres(0)};
}

Chunk Shader::shade(const BinnedTile& tile, const NearestSearch* search, Chunk chunk) const {
    if (!options_.channels.any() && !cuts()) return chunk;
    const Scenery scenery{tile.work.mesh, scale_, per_voxel_, looks_->view()};
    const auto hits =
        is_surface(options_.mode) ? list_hits(tile, options_.mode) : Buffer<VoxelHit>();
    const bool heeds_alpha = is_surface(options_.mode) && looks_->may_vanish();
    if (cuts()) chunk.set.clear();
    if (heeds_alpha) {
        looks_->finish_textures();
        run_step(
            backend_, hits.size(),
            JudgeAlpha{scenery, tile.bricks, hits.data(), cuts() ? chunk.set.data() : nullptr});
    }
    if (!options_.channels.any()) return chunk;
    number_voxels(tile, chunk);
    PerField<std::byte*> outputs{};
    bool needs_triangles = false;
    for (const Field& field : fields_in(options_.channels)) {
        chunk.add_field(backend_, field.id);
        outputs[field.id] = chunk.fields[field.id].data();
        if (field.filled_by == FilledBy::rasterizing) chunk.fields[field.id].clear();
        needs_triangles |= field.filled_by != FilledBy::rasterizing;
    }
    const auto claims = Buffer<u64>::zeroed(backend_, needs_triangles ? chunk.packed_voxels : 0);
    // Asking for colour must not change a label.
    const bool has_own_labels = heeds_alpha && !cuts() && triangle_parts_.size() != 0;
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

    const bool is_all_inside = row_of(options_.mode).has_volume && chunk.inside.size() == 0;
    const u64* inside = (is_all_inside ? chunk.set : chunk.inside).data();
    if (is_offset(options_) || options_.invert) inside = nullptr;
    looks_->finish_textures();
    run_step(backend_, chunk.packed_voxels,
             ShadeVoxels{tile.bricks, chunk.packing(), (has_own_labels ? nearest : claims).data(),
                         claims.data(), takeovers.data(), inside, scenery, triangle_parts_.data(),
                         outputs});
    return chunk;
}

}  // namespace voxelize
