#include "modes/extract.hpp"

#include <fmt/format.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_invoke.h>

#include <algorithm>
#include <voxelize/error.hpp>

#include "base/srgb.hpp"
#include "contour/host_grid.hpp"
#include "dense/on_stream.hpp"
#include "filters/filters.hpp"
#include "grid/bricks.hpp"
#include "grid/chunked_grid.hpp"
#include "grid/placement.hpp"
#include "modes/device_choice.hpp"
#include "modes/filtering.hpp"
#include "modes/run_mesh.hpp"
#include "platform/host_memory.hpp"
#include "platform/large_array.hpp"
#include "platform/large_pages.hpp"
#include "remesh/remesh.hpp"
#include "remesh/wall_steps.hpp"
#include "runtime/cpu/for_each.hpp"

namespace voxelize {
namespace {

constexpr double usual_tolerance = 0.1;

/// With fewer bricks, a mesh is sure to fit and need not be counted first.
constexpr u64 least_bricks_to_count = 1 << 15;

/// At most, while it is simplified.
constexpr u64 working_bytes_per_triangle = 110;

/// What it takes to make a mesh, and to turn that into a `Mesh`.
struct MeshLayout {
    VertexFrame frame{};
    RemeshPlan plan{};
    std::vector<std::string> part_names{};

    [[nodiscard]] bool simplifies() const { return plan.faces != 0 || plan.tolerance > 0; }
};

MeshLayout layout_of(const GridHeader& header, const ExtractOptions& options) {
    check_simplification(options.simplify);
    const Placement& grid = header.placement;
    const Transform to_world = voxels_to_world(grid);
    const auto& [x, y, z] = to_world.axes;
    const bool has_levels = is_level_set(header.kind()) || header.kind() == GridKind::fraction;
    const double unit = longest_side(grid.voxel_size);
    const Length tolerance = options.simplify.tolerance.value_or(Length::voxels(usual_tolerance));
    return {.frame = {to_real3(to_world.offset), {to_real3(x), to_real3(y), to_real3(z)}},
            .plan = {.sides = (to_real3(grid.voxel_size) / unit).as<float>(),
                     .is_smooth = options.style ? options.style == MeshStyle::smooth : has_levels,
                     .is_mirrored = Transform{grid.directions}.mirrors(),
                     .has_colors = header.channels.color,
                     .tolerance = static_cast<float>(
                         least(tolerance.value / (tolerance.in_voxels ? 1 : unit), 1e6)),
                     .faces = options.simplify.faces}};
}

/// Contours each label in turn, notes the names of those that have a surface, and gives the number
/// of vertices at the end of each.
std::vector<u64> contour_parts(Mesher& mesher, const GridHeader& header, const OwnedVolume& volume,
                               MeshLayout& layout, const Meter& meter) {
    std::vector<u64> ends;
    layout.part_names.clear();
    volume.for_each_part([&](std::size_t part, const Volume& own, const Range& bricks) {
        const u64 before = mesher.counts().quads;
        mesher.add(own, bricks,
                   meter.part(part, greatest<std::size_t>(header.label_names.size(), 1)));
        if (!header.channels.label || mesher.counts().quads == before) return;
        layout.part_names.push_back(header.label_names[part]);
        ends.push_back(mesher.counts().vertices);
    });
    return ends;
}

IndexedMesh contour(Backend& backend, const WholeGrid& given, MeshLayout& layout,
                    const Meter& meter) {
    const WholeGrid grid =
        layout.plan.is_smooth ? with_thin_parts(backend, given.view()) : given.view();
    Mesher mesher(backend, layout.plan.is_smooth, layout.plan.is_mirrored, true);
    const std::vector<u64> ends = contour_parts(
        mesher, grid.header, OwnedVolume(backend, grid.header, grid.chunk), layout, meter);
    IndexedMesh mesh = mesher.take();
    if (ends.size() <= 1) return mesh;
    mesh.parts = outside_budget<u16>(backend, mesh.vertices.size());
    const auto uploaded = Buffer<u64>::view_of(backend, ends);
    run_step(backend, mesh.parts.size(),
             NumberParts{uploaded.data(), static_cast<u32>(ends.size()), mesh.parts.data()});
    return mesh;
}

IndexedMesh finished_mesh(Backend& backend, const WholeGrid& grid, MeshLayout& layout,
                          const Meter& meter) {
    IndexedMesh mesh = contour(backend, grid, layout, meter.slice(0, 0.2));
    backend.meter = meter.slice(0.2, 0.2);
    if (layout.plan.is_smooth && mesh.triangles.size() != 0) fair(backend, mesh, layout.plan);
    if (layout.simplifies() && mesh.triangles.size() > layout.plan.faces)
        mesh = simplified(backend, std::move(mesh), layout.plan, meter.slice(0.3, 1));
    if (layout.plan.faces != 0 && mesh.triangles.size() > layout.plan.faces) {
        throw InputError(
            fmt::format("this shape needs {} triangles to stay closed and whole, and `faces` is "
                        "{}; raise it, or use a lower `resolution`",
                        mesh.triangles.size(), layout.plan.faces));
    }
    mesh.vertices.leave_budget();
    mesh.triangles.leave_budget();
    mesh.tags.leave_budget();
    mesh.parts.leave_budget();
    backend.wait();
    return mesh;
}

/// Fairing and simplifying need the whole mesh at once, as a result does. So they go past the limit
/// on working memory if they must.
IndexedMesh finished_past_limit(Backend& backend, const WholeGrid& grid, MeshLayout& layout,
                                const Meter& meter) {
    try {
        return finished_mesh(backend, grid, layout, meter);
    } catch (const OutOfMemory&) {
        const OutsideBudget outside(backend);
        return finished_mesh(backend, grid, layout, meter);
    }
}

/// What a GPU must hold of the grid.
u64 meshing_bytes(const Grid& grid) {
    return values_in(grid).size_bytes() + colors_in(grid).size_bytes() +
           labels_in(grid).size_bytes() +
           (grid.bricks().size() + grid.full_boxes().size()) * 4 * sizeof(BrickMask);
}

/// Refuses a mesh that is too large before any of it is made.
void check_size(Backend& backend, const Grid& grid, const WholeGrid& whole, MeshLayout layout,
                const std::function<void(const MeshSize&)>& check) {
    if (whole.chunk.keys.size() < least_bricks_to_count) return;
    Mesher mesher(backend, layout.plan.is_smooth, false, false);
    contour_parts(mesher, whole.header, OwnedVolume(backend, whole.header, whole.chunk), layout,
                  backend.meter);
    const MeshSize size{mesher.counts().vertices, 2 * mesher.counts().quads};
    if (check && !layout.simplifies()) check(size);
    constexpr u64 most_triangles = UINT32_MAX / 3;
    check_mesh_fits(grid, static_cast<double>(size.triangles), most_triangles,
                    fmt::format("the mesh has {} triangles, and the limit is {}", size.triangles,
                                most_triangles));
    if (backend.is_gpu() && layout.simplifies()) return;
    const u64 bytes = size.triangles * working_bytes_per_triangle;
    const u64 room = free_host_memory();
    check_mesh_fits(grid, static_cast<double>(bytes), static_cast<double>(room),
                    fmt::format("the mesh needs about {} of memory, and {} is free",
                                format_bytes(bytes), format_bytes(room)));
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

/// The array in host memory, which is a copy only from a GPU.
template <class T>
class OnHost {
public:
    OnHost(Backend& backend, const Buffer<T>& items)
        : copy_(backend.is_gpu() ? items.size() : 0), data_(items.data()) {
        if (copy_.empty()) return;
        backend.copy(copy_.data(), data_, items.bytes());
        backend.wait();
        data_ = copy_.data();
    }

    [[nodiscard]] const T* data() const { return data_; }

private:
    LargeArray<T> copy_;
    const T* data_;
};

Mesh to_mesh(Backend& backend, const IndexedMesh& made, const MeshLayout& layout) {
    Mesh mesh;
    if (made.triangles.size() == 0) return mesh;
    tbb::parallel_invoke([&] { make_room(mesh.positions, 3 * made.vertices.size()); },
                         [&] { make_room(mesh.indices, 3 * made.triangles.size()); });
    backend.copy(mesh.indices.data(), made.triangles.data(), made.triangles.bytes());
    const OnHost vertices(backend, made.vertices);
    cpu::for_each(made.vertices.size(),
                  CopyPositions<double>{vertices.data(), layout.frame,
                                        reinterpret_cast<Real3*>(mesh.positions.data())},
                  {});

    const OnHost parts(backend, made.parts);
    mesh.parts.names = layout.part_names;
    mesh.parts.triangle_parts.resize(layout.part_names.empty() ? 0 : mesh.triangle_count());
    for (std::size_t i = 0; parts.data() != nullptr && i < mesh.triangle_count(); ++i)
        mesh.parts.triangle_parts[i] = parts.data()[mesh.indices[3 * i]];
    if (!layout.plan.has_colors) return mesh;

    const OnHost tags(backend, made.tags);
    std::array<float, 256> linear{};
    for (int code = 0; code < 256; ++code) linear.at(code) = linear_from_srgb(code / 255.0);
    std::vector<float>& light = mesh.appearance.corner_colors;
    make_room(light, 3 * mesh.indices.size());
    tbb::parallel_for(std::size_t{0}, mesh.indices.size(), [&](std::size_t corner) {
        const Vector<u8> color = tags.data() != nullptr
                                     ? tags.data()[corner / 3].color
                                     : vertices.data()[mesh.indices[corner]].color;
        for (i32 i = 0; i < 3; ++i) light[3 * corner + i] = linear.at(color[i]);
    });
    return mesh;
}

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
            backend->enter([&] { mesh = {}; });
        } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a lost GPU holds no memory
        }
    }

    /// Runs a step that fills the caller's array, in the order of the caller's stream.
    template <class Step>
    void copy(u64 count, const Step& step, Stream stream) const {
        if (count == 0) return;
        as_if_on(stream, *backend, [&] {
            check_output(*backend, step.out);
            launch(*backend, count, step);
        });
    }

    template <class T>
    void copy_positions(T* out, Stream stream) const {
        copy(
            mesh.vertices.size(),
            CopyPositions<T>{mesh.vertices.data(), layout.frame, reinterpret_cast<Vector<T>*>(out)},
            stream);
    }

    template <class Colored>
    void copy_colors(const Buffer<Colored>& items, u8* out, Stream stream) const {
        copy(items.size(), CopyColors<Colored>{items.data(), reinterpret_cast<Vector<u8>*>(out)},
             stream);
    }

    std::shared_ptr<Backend> backend;
    MeshLayout layout;
    IndexedMesh mesh;
};

void check_simplification(const Simplification& simplify) {
    if (simplify.tolerance && simplify.faces != 0)
        throw OptionError("give `tolerance` or `faces`, not both");
    if (simplify.tolerance &&
        !(simplify.tolerance->value >= 0 && std::isfinite(simplify.tolerance->value)))
        throw OptionError("`tolerance` must be a finite length, or 0 to keep every triangle");
}

ClosedMesh closed_mesh(Backend& backend, WholeGrid grid, const Meter& meter) {
    grid.header.channels = {};
    grid.header.label_names = {};
    grid.header.label_values = {};
    for (const Field& field : fields_in(every_channel())) grid.chunk.fields[field.id] = {};
    MeshLayout layout = layout_of(grid.header, {MeshStyle::smooth});
    IndexedMesh mesh = finished_mesh(backend, grid, layout, meter);
    Buffer<Real3> positions(backend, mesh.vertices.size());
    run_step(backend, positions.size(),
             CopyPositions<double>{mesh.vertices.data(), layout.frame, positions.data()});
    return {std::move(positions), std::move(mesh.triangles)};
}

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
        const WholeGrid whole{header, chunk_of(backend, grid)};
        check_size(backend, grid, whole, layout, check);
        const IndexedMesh made =
            (backend.is_gpu() ? finished_mesh : finished_past_limit)(backend, whole, layout, meter);
        if (check) check({made.vertices.size(), made.triangles.size()});
        mesh = to_mesh(backend, made, layout);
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
    const auto mesh = std::make_shared<MeshPieces>(BackendAccess::of(voxelizer),
                                                   layout_of(result.header, options));
    run_meshing(backend, options.progress, [&](const Meter& meter) {
        mesh->mesh =
            finished_past_limit(backend, whole_grid_of(backend, result), mesh->layout, meter);
    });
    return DeviceMesh(mesh);
}

DeviceMesh::DeviceMesh(std::shared_ptr<const MeshPieces> pieces) : pieces_(std::move(pieces)) {}

std::size_t DeviceMesh::vertex_count() const { return pieces_->mesh.vertices.size(); }
std::size_t DeviceMesh::triangle_count() const { return pieces_->mesh.triangles.size(); }
MeshStyle DeviceMesh::style() const {
    return pieces_->layout.plan.is_smooth ? MeshStyle::smooth : MeshStyle::blocks;
}
int DeviceMesh::gpu() const { return pieces_->backend->gpu(); }

void DeviceMesh::copy_positions(float* out, Stream stream) const {
    pieces_->copy_positions(out, stream);
}

void DeviceMesh::copy_positions(double* out, Stream stream) const {
    pieces_->copy_positions(out, stream);
}

void DeviceMesh::copy_colors(std::uint8_t* out, Stream stream) const {
    pieces_->copy_colors(pieces_->mesh.vertices, out, stream);
}

void DeviceMesh::copy_face_colors(std::uint8_t* out, Stream stream) const {
    if (style() != MeshStyle::blocks)
        throw OptionError("a smooth mesh has its colours at its vertices");
    pieces_->copy_colors(pieces_->mesh.tags, out, stream);
}

void DeviceMesh::copy_indices(std::uint32_t* out, Stream stream) const {
    const Buffer<Vector<u32>>& triangles = pieces_->mesh.triangles;
    if (triangles.size() == 0) return;
    as_if_on(stream, *pieces_->backend, [&] {
        check_output(*pieces_->backend, out);
        pieces_->backend->copy(out, triangles.data(), triangles.bytes());
    });
}

Mesh DeviceMesh::download() const {
    try {
        Mesh mesh;
        pieces_->backend->enter(
            [&] { mesh = to_mesh(*pieces_->backend, pieces_->mesh, pieces_->layout); });
        return mesh;
    } catch (const std::bad_alloc&) {
        throw LimitError(
            "the mesh does not fit in this machine's memory; use a lower `resolution`");
    }
}

}  // namespace voxelize
