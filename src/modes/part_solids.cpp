#include "modes/part_solids.hpp"

#include <bit>
#include <map>

#include "geometry/hash.hpp"
#include "modes/recipes.hpp"
#include "runtime/compaction.hpp"

namespace voxelize {
namespace {

/// In a part's sizes. At this distance a neighbour adds under 0.004 to a winding number.
constexpr i32 spacing = 6;
constexpr i32 widest_shared_grid = 2048;  ///< In bricks.
constexpr i32 largest_sharer = 64;
constexpr std::size_t fewest_sharers = 8;

struct SolidPart {
    u16 label = 0;
    std::vector<u32> triangles{};
    RangeTally bounds{};  ///< Snapped.
    u64 odd_edges = 0;    ///< Zero if it is closed by parity.

    [[nodiscard]] Range bricks() const {
        return {bounds.range().low >> 11, bounds.range().high >> 11};
    }
};

/// Where each of some parts lies in a grid that they share.
struct PartLayout {
    Point pitch;  ///< A cell's size in bricks.
    Point counts;
    std::vector<PartCell> cells;  ///< By x, then y, then z.
};

class PartFiller {
public:
    explicit PartFiller(const Run& run)
        : mesh_(run.mesh.on_host()),
          grid_(run.lattice),
          alone_{.mode = Mode::solid, .inside = run.options.inside},
          up_(run.options.up == UpAxis::z ? 2 : 1),
          backend_(run.result.shared_backend()),
          new_indices_(mesh_.vertex_count, unused) {
        alone_.up = run.options.up;
    }

    [[nodiscard]] std::vector<SolidPart> split(const Parts& names) const {
        std::vector<SolidPart> parts(names.names.size());
        for (u32 index = 0; index < mesh_.triangle_count; ++index) {
            const auto snapped = [&](u32 corner) {
                const Real3 units = in_voxels(mesh_.corner(index, corner)) * voxel_units;
                const Real3 nearest{rint(units.x), rint(units.y), rint(units.z)};
                if (!(largest(magnitudes(nearest)) <= max_coordinate)) throw FarTriangle(index);
                return nearest.as<i32>();
            };
            const Triangle triangle{snapped(0), snapped(1), snapped(2)};
            SolidPart& part = parts[names.triangle_parts[index]];
            part.label = static_cast<u16>(names.triangle_parts[index] + 1);
            part.triangles.push_back(index);
            part.bounds.add(triangle.bounds());
            if (alone_.inside == Inside::parity)
                for_each_edge(triangle,
                              [&](Point, Point, const EdgeUse& use) { part.odd_edges ^= use.key; });
        }
        std::erase_if(parts, [](const SolidPart& part) { return part.triangles.empty(); });
        return parts;
    }

    /// The side in bricks of the cells that it would share, or 0 if it must be alone. The rays of
    /// `parity` would cross an open neighbour.
    static i32 size_class(const SolidPart& part) {
        const auto side =
            static_cast<i32>(std::bit_ceil(static_cast<u32>(largest(part.bricks().size()))));
        return side <= largest_sharer && part.odd_edges == 0 ? side : 0;
    }

    void fill_alone(const SolidPart& part, const Meter& meter) {
        Mesh own;
        add(part, own, [](Real3 position) { return position; });
        fill(own, grid_, {all_bricks(to_point(grid_.dims)).size(), {1, 1, 1}, {{{}, part.label}}},
             meter);
    }

    /// Side by side, so that none is above another.
    void fill_together(std::span<const SolidPart* const> parts, i32 side, const Meter& meter) {
        const auto per_row = static_cast<i32>(std::ceil(std::sqrt(parts.size())));
        const bool keeps_height = alone_.inside == Inside::below;
        const i32 height = keeps_height ? grid_.dims[static_cast<std::size_t>(up_)] : 8 * side;
        const Point pitch =
            from_last_axis(Point{8 * spacing * side, 8 * spacing * side, height}, up_);
        const Point counts = from_last_axis(Point{per_row, per_row, 1}, up_);
        PartLayout layout{(pitch + 7) >> 3, counts, {}};
        Mesh all;
        for_each_point({{0, 0, 0}, counts - 1}, [&](Point cell) {
            if (layout.cells.size() == parts.size()) return;
            const SolidPart& part = *parts[layout.cells.size()];
            Point shift = with_last_axis(part.bricks().low * 8 - cell * pitch, up_);
            if (keeps_height) shift.z = 0;
            shift = from_last_axis(shift, up_);
            layout.cells.push_back({shift >> 3, part.label});
            all.parts.file_starts.push_back(static_cast<u32>(all.triangle_count()));
            add(part, all,
                [&](Real3 position) { return in_voxels(position) - shift.as<double>(); });
        });
        fill(all, {.voxel_size = {1, 1, 1}, .dims = to_index3(pitch * counts)}, std::move(layout),
             meter);
    }

    std::vector<Buffer<PartBrick>> solids;

private:
    static constexpr u32 unused = ~0U;

    [[nodiscard]] Real3 in_voxels(Real3 position) const {
        const Real3 offset = position - to_real3(grid_.origin);
        return {offset.x / grid_.voxel_size[0], offset.y / grid_.voxel_size[1],
                offset.z / grid_.voxel_size[2]};
    }

    template <class Move>
    void add(const SolidPart& part, Mesh& to, Move move) {
        const auto first = static_cast<u32>(to.vertex_count());
        std::vector<u32> used;
        for (const u32 triangle : part.triangles) {
            for (u32 corner = 0; corner < 3; ++corner) {
                const u32 vertex = mesh_.vertex_of(triangle, corner);
                if (new_indices_[vertex] == unused) {
                    new_indices_[vertex] = first + static_cast<u32>(used.size());
                    used.push_back(vertex);
                }
                to.indices.push_back(new_indices_[vertex]);
            }
        }
        for (const u32 vertex : used) {
            const Real3 position = move(mesh_.vertex(vertex));
            to.positions.insert(to.positions.end(), {position.x, position.y, position.z});
            new_indices_[vertex] = unused;
        }
    }

    void fill(const Mesh& mesh, const Placement& grid, PartLayout layout, const Meter& meter) {
        alone_.placement = grid;
        Backend& backend = *backend_;
        ChunkedGrid filled(backend_, backend.is_gpu());
        {
            const PreparedMesh loaded(backend, mesh);
            Run run(loaded, alone_, meter, filled, layout.cells.size() == 1);
            follow_recipe(run);
        }
        layout.cells.resize(Range{{0, 0, 0}, layout.counts - 1}.volume());
        const OutsideBudget outside(backend);
        const auto cells = Buffer<PartCell>::view_of(backend, layout.cells);
        for (const Chunk& chunk : filled.take_chunks()) {
            const PlacedBricks placed{chunk.accessor(to_point(grid.dims)), layout.pitch,
                                      layout.counts, cells.data()};
            solids.push_back(list_items(backend, chunk.keys.size(), placed));
        }
    }

    SourceMesh mesh_;
    Placement grid_;
    Options alone_;
    i32 up_;
    std::shared_ptr<Backend> backend_;
    std::vector<u32> new_indices_;
};

}  // namespace

Buffer<PartBrick> fill_parts(const Run& run, const Meter& meter) {
    PartFiller filler(run);
    const std::vector<SolidPart> parts = filler.split(*run.mesh.parts());
    std::map<i32, std::vector<const SolidPart*>> classes;
    for (const SolidPart& part : parts) classes[PartFiller::size_class(part)].push_back(&part);

    std::size_t done = 0;
    const auto meter_for = [&](std::size_t count) {
        const auto from = static_cast<double>(std::exchange(done, done + count));
        const auto all = static_cast<double>(parts.size());
        return meter.slice(from / all, static_cast<double>(done) / all);
    };
    for (const auto& [side, members] : classes) {
        if (side == 0 || members.size() < fewest_sharers) {
            for (const SolidPart* part : members) filler.fill_alone(*part, meter_for(1));
            continue;
        }
        const auto per_row = static_cast<std::size_t>(widest_shared_grid / (spacing * side));
        for (std::size_t first = 0; first < members.size(); first += per_row * per_row) {
            const std::size_t count = least(per_row * per_row, members.size() - first);
            filler.fill_together(std::span(members).subspan(first, count), side, meter_for(count));
        }
    }
    return concatenated(run.backend, std::move(filler.solids));
}

}  // namespace voxelize
