#include "modes/extract.hpp"

#include <fmt/format.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_invoke.h>

#include <algorithm>
#include <voxelize/error.hpp>

#include "base/srgb.hpp"
#include "contour/dual_contouring.hpp"
#include "contour/host_grid.hpp"
#include "contour/owned_volume.hpp"
#include "dense/on_stream.hpp"
#include "grid/bricks.hpp"
#include "grid/chunked_grid.hpp"
#include "grid/placement.hpp"
#include "modes/device_choice.hpp"
#include "modes/run_mesh.hpp"
#include "operations/relist.hpp"
#include "platform/host_memory.hpp"
#include "platform/large_array.hpp"
#include "platform/large_pages.hpp"
#include "runtime/cpu/for_each.hpp"

namespace voxelize {
namespace {

/// What it takes to turn pieces into a `Mesh`.
struct MeshLayout {
    VertexFrame frame{};
    bool is_smooth = false, is_mirrored = false, has_colors = false;
    MeshSize size{};
    std::vector<std::string> part_names{};
    std::vector<u64> part_ends{};  ///< In triangles.
};

MeshLayout layout_of(const GridHeader& header, const ExtractOptions& options) {
    const Placement& grid = header.placement;
    const Transform to_world = voxels_to_world(grid);
    const auto& [x, y, z] = to_world.axes;
    const bool has_levels = is_level_set(header.kind()) || header.kind() == GridKind::fraction;
    return {.frame = {to_real3(to_world.offset), {to_real3(x), to_real3(y), to_real3(z)}},
            .is_smooth = options.style ? options.style == MeshStyle::smooth : has_levels,
            .is_mirrored = Transform{grid.directions}.mirrors(),
            .has_colors = header.channels.color};
}

/// Meshes each label in turn, and notes the parts and the size in the layout.
void mesh_parts(Backend& backend, const GridHeader& header, const OwnedVolume& volume,
                MeshLayout& layout, const Meter& meter, Mesher::Sink sink) {
    Mesher mesher(backend, layout.is_smooth, layout.is_mirrored, std::move(sink));
    layout.part_names.clear();
    layout.part_ends.clear();
    volume.for_each_part([&](std::size_t part, const Volume& own, const Range& bricks) {
        const u64 before = mesher.counts().quads;
        mesher.add(own, bricks,
                   meter.part(part, greatest<std::size_t>(header.label_names.size(), 1)));
        if (!header.channels.label || mesher.counts().quads == before) return;
        layout.part_names.push_back(header.label_names[part]);
        layout.part_ends.push_back(2 * mesher.counts().quads);
    });
    layout.size = {mesher.counts().vertices, 2 * mesher.counts().quads};
}

/// What a GPU must hold of the grid.
u64 meshing_bytes(const Grid& grid) {
    return values_in(grid).size_bytes() + colors_in(grid).size_bytes() +
           labels_in(grid).size_bytes() +
           (grid.bricks().size() + grid.full_boxes().size()) * 4 * sizeof(BrickMask);
}

u64 host_bytes(const MeshLayout& layout) {
    const u64 per_triangle = (3 + (layout.has_colors ? 9 : 0) + (layout.part_ends.empty() ? 0 : 1));
    return layout.size.vertices * sizeof(Real3) + layout.size.triangles * 4 * per_triangle;
}

/// One thread would spend longer on its page faults than the GPU does on the mesh.
template <class T>
void make_room(std::vector<T>& items, std::size_t count) {
    items.reserve(count);
    const std::span<char> pages = use_large_pages(items.data(), count * sizeof(T));
    tbb::parallel_for(std::size_t{0}, pages.size() / large_page,
                      [&](std::size_t page) { touch_page(pages, page); });
    items.resize(count);
}

/// Gathers pieces in host memory.
class MeshBuilder {
public:
    explicit MeshBuilder(const MeshLayout& layout) : layout_(layout) {
        tbb::parallel_invoke([&] { make_room(mesh_.positions, 3 * layout.size.vertices); },
                             [&] { make_room(mesh_.indices, 3 * layout.size.triangles); });
        colors_.resize(layout.has_colors ? layout.size.vertices : 0);
    }

    void add(Backend& backend, const MeshPiece& piece) {
        LargeArray<MeshVertex> copied(backend.is_gpu() ? piece.vertex_count() : 0);
        if (backend.is_gpu())
            backend.copy(copied.data(), piece.own_vertices(), copied.size() * sizeof(MeshVertex));
        if (piece.triangles.size() != 0)
            backend.copy(&mesh_.indices[3 * done_.triangles], piece.triangles.data(),
                         piece.triangles.bytes());
        backend.wait();
        const MeshVertex* vertices = backend.is_gpu() ? copied.data() : piece.own_vertices();
        auto* const positions = reinterpret_cast<Real3*>(mesh_.positions.data()) + done_.vertices;
        cpu::for_each(piece.vertex_count(),
                      CopyPositions<double>{vertices, layout_.frame, positions}, {});
        if (layout_.has_colors)
            cpu::for_each(piece.vertex_count(), CopyColors{vertices, &colors_[done_.vertices]}, {});
        done_ = {done_.vertices + piece.vertex_count(), done_.triangles + piece.triangles.size()};
    }

    Mesh finish() {
        mesh_.parts.names = layout_.part_names;
        for (u32 part = 0; part < layout_.part_ends.size(); ++part)
            mesh_.parts.triangle_parts.resize(layout_.part_ends[part], part);
        if (!layout_.has_colors) return std::move(mesh_);
        std::array<float, 256> linear{};
        for (int code = 0; code < 256; ++code) linear.at(code) = linear_from_srgb(code / 255.0);
        std::vector<float>& light = mesh_.appearance.corner_colors;
        make_room(light, 3 * mesh_.indices.size());
        tbb::parallel_for(std::size_t{0}, mesh_.indices.size(), [&](std::size_t corner) {
            for (i32 i = 0; i < 3; ++i)
                light[3 * corner + i] = linear.at(colors_[mesh_.indices[corner]][i]);
        });
        return std::move(mesh_);
    }

private:
    const MeshLayout& layout_;
    Mesh mesh_;
    std::vector<Vector<u8>> colors_;
    MeshSize done_{};
};

/// Runs `work` as a voxelizer's run is run: with its threads, its progress and its errors.
template <class Work>
void run_meshing(Backend& backend, const Progress& progress, Work work) {
    try {
        backend.enter([&] { run_watched(backend, progress, work); });
    } catch (const std::bad_alloc&) {
        throw LimitError("this machine's memory ran out while meshing; try a lower `resolution`");
    }
}

}  // namespace

class MeshPieces {
public:
    MeshPieces(std::shared_ptr<Backend> backend, MeshLayout layout)
        : backend(std::move(backend)), layout(std::move(layout)) {}
    MeshPieces(const MeshPieces&) = delete;
    MeshPieces& operator=(const MeshPieces&) = delete;
    ~MeshPieces() {
        try {
            backend->enter([&] { pieces.clear(); });
        } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a lost GPU holds no memory
        }
    }

    /// Calls `copy(piece, where)` for each, of which the caller's array takes `count(piece)` rows.
    template <class Row, class Count, class Copy>
    void copy_rows(void* out, Stream stream, Count count, Copy copy) const {
        if (pieces.empty()) return;
        as_if_on(stream, *backend, [&] {
            check_output(*backend, out);
            auto* next = static_cast<Row*>(out);
            for (const MeshPiece& piece : pieces) {
                if (count(piece) != 0) copy(piece, next);
                next += count(piece);
            }
        });
    }

    template <class T>
    void copy_positions(T* out, Stream stream) const {
        copy_rows<Vector<T>>(out, stream, std::mem_fn(&MeshPiece::vertex_count),
                             [&](const MeshPiece& piece, Vector<T>* rows) {
                                 launch(*backend, piece.vertex_count(),
                                        CopyPositions<T>{piece.own_vertices(), layout.frame, rows});
                             });
    }

    std::shared_ptr<Backend> backend;
    MeshLayout layout;
    std::vector<MeshPiece> pieces;
};

void check_mesh_fits(const Grid& grid, double needed, double room, std::string_view problem) {
    if (needed <= room) return;
    const double side = std::ranges::max(grid.dims()) * std::sqrt(0.9 * room / needed);
    throw LimitError(fmt::format("{}; `resolution={:.0f}` would fit", problem, std::floor(side)));
}

Mesh extract_mesh(Voxelizer& voxelizer, const Grid& grid, const ExtractOptions& options,
                  const std::function<void(const MeshSize&)>& check) {
    const InUse in_use(voxelizer);
    const GridHeader& header = GridAccess::data_of(grid);
    MeshLayout layout = layout_of(header, options);
    Mesh mesh;
    const auto work = [&](Backend& backend, const Meter& meter) {
        const Chunk whole = chunk_for_meshing(backend, grid);
        const OwnedVolume volume(backend, header, whole);
        mesh_parts(backend, header, volume, layout, meter.slice(0, 0.2), {});
        if (check) check(layout.size);
        const u64 elements = greatest(layout.size.vertices, layout.size.triangles);
        check_mesh_fits(grid, static_cast<double>(elements), max_mesh_elements,
                        fmt::format("the mesh has {} triangles, and the limit is {}",
                                    layout.size.triangles, max_mesh_elements));
        // The pieces and the writers need room beside it.
        if (const u64 bytes = host_bytes(layout) * 3 / 2; bytes >> 27 != 0) {
            const u64 room = free_host_memory();
            check_mesh_fits(grid, static_cast<double>(bytes), static_cast<double>(room),
                            fmt::format("the mesh needs about {} of memory, and {} is free",
                                        format_bytes(bytes), format_bytes(room)));
        }
        MeshBuilder builder(layout);
        mesh_parts(backend, header, volume, layout, meter.slice(0.2, 1),
                   [&](const MeshPiece& piece) { builder.add(backend, piece); });
        mesh = builder.finish();
    };
    Backend& backend = *working_backend(voxelizer);
    run_meshing(backend, options.progress, [&](const Meter& meter) {
        try {
            if (!backend.is_gpu() || meshing_bytes(grid) <= backend.budget.left() / 2)
                return work(backend, meter);
        } catch (const OutOfMemory&) {
            if (!backend.is_gpu()) throw;
        }
        // The GPU has no room for the whole grid, and the CPU gives the same mesh.
        work(*make_cpu_backend({}), meter);
    });
    return mesh;
}

Mesh extract_mesh(Voxelizer& voxelizer, const Grid& grid, const ExtractOptions& options) {
    return extract_mesh(voxelizer, grid, options, {});
}

Mesh extract_mesh(const Grid& grid, const ExtractOptions& options) {
    Voxelizer cpu({.device = "cpu"});
    return extract_mesh(cpu, grid, options);
}

DeviceMesh extract_mesh(Voxelizer& voxelizer, const DeviceGrid& grid,
                        const ExtractOptions& options) {
    const InUse in_use(voxelizer);
    Backend& backend = *BackendAccess::of(voxelizer);
    if (backend.gpu() != grid.gpu()) {
        throw DeviceError(fmt::format("the grid is on cuda:{}, but the voxelizer on {}", grid.gpu(),
                                      voxelizer.device()));
    }
    const ChunkedGrid& result = ChunkedGrid::of(grid);
    const GridHeader& header = result.header;
    const auto mesh =
        std::make_shared<MeshPieces>(BackendAccess::of(voxelizer), layout_of(header, options));
    const auto keep = [&](MeshPiece piece) {
        piece.vertices.leave_budget();
        piece.triangles.leave_budget();
        mesh->pieces.push_back(std::move(piece));
    };
    run_meshing(backend, options.progress, [&](const Meter& meter) {
        const Chunk whole = [&] {
            const OutsideBudget outside(backend);
            return concatenated(backend, result.chunks());
        }();
        mesh_parts(backend, header, OwnedVolume(backend, header, whole), mesh->layout, meter, keep);
        backend.wait();
    });
    return DeviceMesh(mesh);
}

DeviceMesh::DeviceMesh(std::shared_ptr<const MeshPieces> pieces) : pieces_(std::move(pieces)) {}

std::size_t DeviceMesh::vertex_count() const { return pieces_->layout.size.vertices; }
std::size_t DeviceMesh::triangle_count() const { return pieces_->layout.size.triangles; }
int DeviceMesh::gpu() const { return pieces_->backend->gpu(); }

void DeviceMesh::copy_positions(float* out, Stream stream) const {
    pieces_->copy_positions(out, stream);
}

void DeviceMesh::copy_positions(double* out, Stream stream) const {
    pieces_->copy_positions(out, stream);
}

void DeviceMesh::copy_colors(std::uint8_t* out, Stream stream) const {
    pieces_->copy_rows<Vector<u8>>(
        out, stream, std::mem_fn(&MeshPiece::vertex_count),
        [&](const MeshPiece& piece, auto* rows) {
            launch(*pieces_->backend, piece.vertex_count(), CopyColors{piece.own_vertices(), rows});
        });
}

void DeviceMesh::copy_indices(std::uint32_t* out, Stream stream) const {
    pieces_->copy_rows<Vector<u32>>(
        out, stream, [](const MeshPiece& piece) { return piece.triangles.size(); },
        [&](const MeshPiece& piece, auto* rows) {
            pieces_->backend->copy(rows, piece.triangles.data(), piece.triangles.bytes());
        });
}

Mesh DeviceMesh::download() const {
    try {
        MeshBuilder builder(pieces_->layout);
        pieces_->backend->enter([&] {
            for (const MeshPiece& piece : pieces_->pieces) builder.add(*pieces_->backend, piece);
        });
        return builder.finish();
    } catch (const std::bad_alloc&) {
        throw LimitError(
            "the mesh does not fit in this machine's memory; use a lower `resolution`");
    }
}

}  // namespace voxelize
