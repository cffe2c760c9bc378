// A program written against release 0.1.0, with every public name. Never edit it to make it pass.
// Structs are filled by position, so that a member put anywhere but at the end is noticed.
#include <doctest/doctest.h>

#include <voxelize/device.hpp>
#include <voxelize/voxelize.hpp>

#include "support/paths.hpp"

#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

using namespace voxelize;

namespace {

template <class... Enum>
constexpr bool count_from_zero(Enum... values) {
    int next = 0;
    return ((static_cast<int>(values) == next++) && ...);
}

static_assert(count_from_zero(Mode::surface, Mode::conservative, Mode::thin, Mode::solid,
                              Mode::filled, Mode::enclosed, Mode::sdf, Mode::udf, Mode::fraction));
static_assert(count_from_zero(Inside::automatic, Inside::winding, Inside::parity));
static_assert(count_from_zero(Format::vdb, Format::raw, Format::npy, Format::nrrd, Format::vti,
                              Format::binvox, Format::vox, Format::nvdb, Format::ply, Format::obj,
                              Format::png));
static_assert(count_from_zero(VdbType::float32, VdbType::boolean));
static_assert(count_from_zero(UpAxis::y, UpAxis::z));
static_assert(count_from_zero(LabelBy::file, LabelBy::object, LabelBy::material));
static_assert(count_from_zero(Wrap::repeat, Wrap::mirror, Wrap::clamp));
static_assert(count_from_zero(Order::x_fastest, Order::z_fastest));
static_assert(count_from_zero(Status::ok, Status::skipped, Status::failed));
static_assert(count_from_zero(Stage::searching, Stage::measuring, Stage::reading, Stage::voxelizing,
                              Stage::writing));
static_assert(max_voxels_per_axis == 65'536 && max_mesh_elements == 0x7FFF'FFFF &&
              max_parts == 65'535 && default_resolution == 256 && full_band > 1e308);
static_assert(has_values(Mode::fraction) && is_distance(Mode::udf) && is_surface(Mode::thin));
static_assert(Box{{0, 0, 0}, {1, 2, 3}}.volume() == 6 && Channels{true}.any());
static_assert(Resolution(1, 2, 3).per_axis && Resolution(4).voxels[2] == 4);
static_assert(VoxelSize(1, 2, 3).sides[1] == 2 && VoxelSize(0.5).sides[2] == 0.5);

template <class... Kind>
constexpr bool are_errors = (std::is_base_of_v<Error, Kind> && ...);
static_assert(are_errors<OptionError, InputError, OutputError, LimitError, DeviceError, Cancelled>);
static_assert(std::is_base_of_v<std::runtime_error, Error>);

constexpr std::string_view cube_obj =
    "o cube\nv 0 0 0\nv 0 0 32\nv 0 32 0\nv 0 32 32\nv 32 0 0\nv 32 0 32\nv 32 32 0\nv 32 32 32\n"
    "f 1 2 4 3\nf 5 7 8 6\nf 1 5 6 2\nf 3 4 8 7\nf 1 3 7 5\nf 2 6 8 4\n";
constexpr std::uint64_t cube_voxels = 32 * 32 * 32;
const Placement unit_grid{Vec3{0, 0, 0}, Vec3{1, 1, 1}, Index3{32, 32, 32}};
const Progress go_on = [](double) { return true; };

Mesh read_cube() {
    test::ScratchFolder folder;
    return read_mesh(folder.write("cube.obj", cube_obj),
                     ReadOptions{true, LabelBy::object, 1, go_on});
}

Voxelizer on_cpu() { return Voxelizer(DeviceOptions{"cpu", 1, 0}); }

}  // namespace

TEST_CASE("released: names and their parsers") {
    CHECK(to_string(parse_mode("enclosed")) == "enclosed");
    CHECK(to_string(parse_inside("auto")) == "auto");
    CHECK(to_string(parse_format("nvdb")) == "nvdb");
    CHECK(to_string(Status::skipped) == "skipped");
    CHECK(parse_channels("count,label") == Channels{true, false, false, true});
    CHECK(parse_channels("normal,color") == Channels{.normal = true, .color = true});
    CHECK(parse_memory_size("2K") == 2048);
    CHECK(parse_label_by("material") == LabelBy::material);
    CHECK(parse_vdb_type("bool") == VdbType::boolean);
    CHECK(parse_up_axis("z") == default_up_axis("a.STL"));
    CHECK(format_of("a.NPY") == Format::npy);
    CHECK(has_mesh_extension("a.3mf"));
    const Shard shard = parse_shard("3/8");
    CHECK(std::pair(shard.index, shard.count) == std::pair<std::uint64_t, std::uint64_t>(3, 8));
    CHECK(!version().empty());
    CHECK(!openvdb_version().empty());
}

TEST_CASE("released: options and placement") {
    const Options options{32,
                          std::nullopt,
                          Bounds{{0, 0, 0}, {32, 32, 32}},
                          std::nullopt,
                          false,
                          Mode::solid,
                          Inside::parity,
                          2.0,
                          Channels{},
                          std::nullopt,
                          go_on};
    const Options named{.resolution = options.resolution,
                        .voxel_size = options.voxel_size,
                        .bounds = options.bounds,
                        .pad = options.pad,
                        .tight = options.tight,
                        .mode = options.mode,
                        .inside = options.inside,
                        .band = options.band,
                        .channels = options.channels,
                        .placement = options.placement,
                        .progress = options.progress};
    check_options(named);
    const Placement placed = place_grid(Bounds{.min = {0, 0, 0}, .max = {1, 1, 1}}, named);
    CHECK(placed == unit_grid);
    CHECK(placed == Placement{.origin = {}, .voxel_size = {1, 1, 1}, .dims = {32, 32, 32}});
    CHECK_THROWS_AS(check_options(Options{.resolution = 8, .voxel_size = 1.0}), OptionError);
    CHECK_THROWS_AS(check_options(DeviceOptions{.device = "tpu", .threads = 0, .max_memory = 0}),
                    OptionError);
}

TEST_CASE("released: meshes") {
    Mesh mesh = read_cube();
    CHECK(mesh.vertex_count() == 8);
    CHECK(mesh.warnings.empty());
    const Appearance paint{std::vector<float>(72),
                           std::vector<float>(108, 1),
                           std::vector<std::int32_t>(12),
                           {Material{{1, 1, 1}, 0, Wrap::clamp, Wrap::mirror}},
                           {Texture{1, 1, {255, 0, 0}}}};
    const Material& material = paint.materials[0];
    CHECK((material.color[0] == 1 && material.texture == 0 && material.wrap_u != material.wrap_v));
    CHECK(paint.textures[0].rgb.size() == 3U * paint.textures[0].width * paint.textures[0].height);
    CHECK(paint.corner_uvs.size() + paint.corner_colors.size() ==
          15 * paint.triangle_materials.size());
    const Mesh painted{mesh.positions,
                       mesh.indices,
                       paint,
                       Parts{std::vector<std::uint32_t>(12), {"red"}},
                       {Warning{"code", "message"}}};
    const Grid red = on_cpu().run(painted, {.channels = {.color = true}, .placement = unit_grid});
    CHECK(red.at({0, 0, 0}).color == Color{255, 0, 0});

    append_mesh(mesh, painted);
    CHECK(mesh.triangle_count() == 24);
    CHECK(mesh.parts.names == std::vector<std::string>{"cube", "red"});
    CHECK(mesh.parts.triangle_parts.back() == 1);
    CHECK(mesh.warnings.at(0) == Warning{.code = "code", .message = "message"});

    const std::vector<float> floats(mesh.positions.begin(), mesh.positions.end());
    MeshView view(floats, mesh.indices);
    view.appearance = &mesh.appearance;
    view.parts = &mesh.parts;
    CHECK(std::get<std::span<const float>>(view.positions).size() == 48);
    CHECK(view.indices.size() == 72);
    CHECK(mesh_bounds(view) == mesh_bounds({mesh.positions, mesh.indices}));
    CHECK_THROWS_AS((void)read_mesh("no such file.obj"), InputError);
}

TEST_CASE("released: grids") {
    Voxelizer voxelizer = on_cpu();
    const Mesh mesh = read_cube();
    const Grid shell =
        voxelizer.run(mesh, {.channels = {true, true, true, true}, .placement = unit_grid});
    const std::size_t count = cube_voxels - 30 * 30 * 30;
    CHECK(voxelizer.device() == "cpu");
    CHECK(voxelizer.peak_memory() > 0);
    CHECK(shell.placement() == Placement{shell.origin(), shell.voxel_size(), shell.dims()});
    CHECK(shell.box() == Box{.begin = {}, .end = {32, 32, 32}});
    CHECK((shell.mode() == Mode::surface && shell.channels().label && shell.channels().count));
    CHECK((shell.voxel_count() == count && shell.triangles_processed() == 12));
    CHECK((shell.warnings().empty() && shell.values().empty() && shell.background() == 0));
    CHECK(shell.label_names() == std::vector<std::string>{"cube"});
    CHECK((shell.counts().size() == count && shell.normals().size() == count));
    CHECK((shell.colors().size() == count && shell.labels().size() == count));
    const Brick brick = shell.bricks().front();
    CHECK((brick.origin == Index3{} && brick.first == 0 && brick.inside == BrickMask{}));
    CHECK(brick.set[0] == ~0ULL);

    const Box box{{0, 5, 9}, {1, 6, 10}};
    Voxel voxel;
    std::uint8_t set = 0;
    shell.copy_occupancy(box, {&set, 1}, Order::x_fastest);
    shell.copy_values(box, {&voxel.value, 1}, Order::x_fastest);
    shell.copy_counts(box, {&voxel.count, 1}, Order::z_fastest);
    shell.copy_normals(box, {&voxel.normal, 1}, Order::z_fastest);
    shell.copy_colors(box, {&voxel.color, 1}, Order::z_fastest);
    shell.copy_labels(box, {&voxel.label, 1}, Order::z_fastest);
    voxel.set = set == 1;
    CHECK(voxel == Voxel{true, 1, 1, Normal{-1, 0, 0}, Color{255, 255, 255}, 1});
    CHECK(voxel == shell.at(box.begin));
    std::vector<Index3> coordinates(count);
    shell.copy_coordinates(coordinates);
    CHECK(coordinates[1] == Index3{0, 0, 1});

    const Grid sdf = voxelizer.run(mesh, {.mode = Mode::sdf, .placement = unit_grid});
    const FullBox full = sdf.full_boxes().front();
    CHECK(full == FullBox{Box{{8, 8, 8}, {16, 16, 24}}, full.label});
    CHECK(sdf.at(full.box.begin).value == -3);
    CHECK_THROWS_AS((void)voxelizer.run(mesh, {.progress = [](double) { return false; }}),
                    Cancelled);
}

TEST_CASE("released: writing") {
    const test::ScratchFolder folder;
    const Options options{.mode = Mode::solid, .placement = unit_grid};
    const Grid grid = on_cpu().run(read_cube(), options);
    const std::filesystem::path file = folder.path() / "cube.bin";
    check_format(Format::raw, options);
    check_output_fits(file, Format::raw, unit_grid, options);
    remove_leftovers(file);
    const WriteOptions raw{Format::raw, VdbType::float32, UpAxis::z, true, 1, go_on};
    const Written written = write_grid(grid, file,
                                       {.format = raw.format,
                                        .vdb_type = raw.vdb_type,
                                        .up = raw.up,
                                        .preview = raw.preview,
                                        .threads = raw.threads,
                                        .progress = raw.progress});
    CHECK(test::file_bytes(written.output) == std::string(cube_voxels, 1));
    CHECK(written.output == main_file(file, Format::raw));
    CHECK(written.companions.size() + 1 == output_files(file, Format::raw, {}, true).size());
    CHECK(written.warnings.empty());
    CHECK(render_preview(grid, UpAxis::z).at(1) == 'P');
    CHECK(render_preview(grid).at(1) == 'P');
    CHECK_THROWS_AS(write_grid(grid, folder.path()), OutputError);
}

TEST_CASE("released: batches") {
    test::ScratchFolder folder;
    const std::vector<std::string> inputs{folder.write("cube.obj", cube_obj)};
    const std::string output = folder.path() / "cube.npy";
    const BatchOptions given{{.mode = Mode::solid, .placement = unit_grid},
                             output,
                             Format::npy,
                             LabelBy::file,
                             VdbType::float32,
                             UpAxis::y,
                             false,
                             false,
                             true,
                             false,
                             Shard{0, 1},
                             1,
                             false};
    const BatchOptions options{.voxels = given.voxels,
                               .output = given.output,
                               .format = given.format,
                               .label_by = given.label_by,
                               .vdb_type = given.vdb_type,
                               .up = given.up,
                               .preview = given.preview,
                               .merge = given.merge,
                               .shared_grid = given.shared_grid,
                               .skip_existing = given.skip_existing,
                               .shard = given.shard,
                               .threads = given.threads,
                               .extra_voxelizers = given.extra_voxelizers};
    check_options(options);
    const BatchWatcher watcher = [](const BatchProgress& now) {
        return now.stage <= Stage::writing && now.stage_share <= 1 &&
               now.files + now.files_done <= 2;
    };
    const std::vector<Job> jobs = plan_jobs(inputs, options, watcher);
    const Job& job = jobs.at(0);
    CHECK(job == Job{inputs, output, Format::npy, job.placement, false, ""});
    CHECK(
        job ==
        Job{.inputs = inputs, .output = output, .format = job.format, .skip = false, .error = ""});
    CHECK(initial_report(job, options).status == Status::failed);

    Voxelizer voxelizer = on_cpu();
    std::vector<Report> reports;
    const ReportSink sink = [&](const Report& report) { reports.push_back(report); };
    run_jobs(jobs, options, voxelizer, sink);
    run_jobs(
        jobs, options, [&]() -> Voxelizer& { return voxelizer; }, sink, watcher);
    const Report& done = reports.at(1);
    CHECK((done.status == Status::ok && done.voxels == cube_voxels && done.placement == unit_grid));
    const Report copy{done.job,
                      done.input,
                      done.output,
                      done.status,
                      done.merged,
                      done.companions,
                      done.error,
                      done.warnings,
                      done.triangles,
                      done.mesh_bounds,
                      done.triangles_processed,
                      done.voxels,
                      done.mode,
                      done.device,
                      done.placement,
                      done.labels,
                      Seconds{done.seconds.read, done.seconds.voxelize, done.seconds.write}};
    CHECK(to_json(copy).find(R"("voxels":32768,"mode":"solid")") != std::string::npos);
}

TEST_CASE("released: GPUs") {
    const CudaStatus status = cuda_status();
    CHECK(status.gpus.empty() != status.problem.empty());
    for (const Gpu& gpu : status.gpus) {
        CHECK((gpu.index >= 0 && !gpu.name.empty() && gpu.memory > 0 && !status.version.empty()));
    }
    const DeviceMeshView given{static_cast<const float*>(nullptr), 0, nullptr, 0, nullptr, nullptr};
    const DeviceMeshView view{.positions = given.positions,
                              .vertex_count = given.vertex_count,
                              .indices = given.indices,
                              .triangle_count = given.triangle_count,
                              .appearance = given.appearance,
                              .parts = given.parts};
    Voxelizer voxelizer = on_cpu();
    CHECK_THROWS_AS((void)run_on_device(voxelizer, view, {}, Stream{}), DeviceError);
    CHECK_THROWS_AS((void)run_on_device(voxelizer, read_cube(), {}), DeviceError);
}

// tests/modes runs these where there is a GPU.
static_assert(requires(const DeviceGrid grid, std::uint8_t* bytes, float* floats,
                       std::int32_t* rows) {
    { grid.placement() } -> std::same_as<const Placement&>;
    { grid.mode() } -> std::same_as<Mode>;
    { grid.voxel_count() + grid.triangles_processed() } -> std::same_as<std::uint64_t>;
    { grid.warnings() } -> std::same_as<const std::vector<Warning>&>;
    { grid.gpu() } -> std::same_as<int>;
    { grid.download() } -> std::same_as<Grid>;
    grid.copy_occupancy(bytes, Order::x_fastest);
    grid.copy_occupancy(bytes, Order::x_fastest, Stream{});
    grid.copy_values(floats, Order::z_fastest);
    grid.copy_values(floats, Order::z_fastest, Stream{});
    grid.copy_coordinates(rows);
    grid.copy_coordinates(rows, Stream{});
});
