// Cut-outs, islands, material channels and the visible side.
#include <algorithm>
#include <cmath>
#include <random>

#include "grid/grid_data.hpp"
#include "support/backends.hpp"

using namespace voxelize;
using namespace voxelize::test;

namespace {

constexpr Color red{255, 0, 0};
constexpr Color green{0, 255, 0};
constexpr Color magenta{255, 0, 255};
constexpr Channels materials{
    .color = true, .alpha = true, .metallic = true, .roughness = true, .emissive = true};
constexpr TextureMap own_alpha{.texture = 0, .part = TexelPart::alpha};

Options sixteen(Channels channels, Mode mode = Mode::surface, double cutoff = 0) {
    Options options = unit_grid({16, 16, 16}, mode);
    options.channels = channels;
    options.alpha_cutoff = cutoff;
    return options;
}

/// It faces up.
Mesh sheet(double z, double low = 0, double high = 16) {
    return {{low, low, z, high, low, z, high, high, z, low, high, z}, {0, 1, 2, 0, 2, 3}};
}

Mesh painted(Mesh mesh, const Material& material) {
    mesh.appearance.triangle_materials.assign(mesh.triangle_count(), 0);
    mesh.appearance.materials = {material};
    return mesh;
}

Mesh painted(Mesh mesh, Color color) {
    const auto light = [&](int i) { return color[i] != 0 ? 1.0F : 0.0F; };
    return painted(std::move(mesh), Material{{light(0), light(1), light(2)}});
}

/// x and y from 0 to 16 go to the UVs from `low` to `high`.
Mesh mapped(Mesh mesh, Texture texture, const Material& material = {.texture = 0}, double low = 0,
            double high = 1) {
    mesh = painted(std::move(mesh), material);
    mesh.appearance.textures = {std::move(texture)};
    for (const std::size_t vertex : mesh.indices) {
        for (const std::size_t axis : {0, 1})
            mesh.appearance.corner_uvs.push_back(
                static_cast<float>(low + (high - low) * mesh.positions[3 * vertex + axis] / 16));
    }
    return mesh;
}

/// Opaque green where `is_island(x, y)`, and elsewhere magenta of this alpha.
template <class IsIsland>
Texture island(int side, std::uint8_t alpha, IsIsland is_island) {
    Texture texture{side, side};
    for (int i = 0; i < side * side; ++i) {
        const bool is_in = is_island(i % side, i / side);
        std::ranges::copy(is_in ? green : magenta, std::back_inserter(texture.rgb));
        texture.alpha.push_back(is_in ? 255 : alpha);
    }
    return texture;
}

Texture square_island(int side, int low, int high, std::uint8_t alpha = 255) {
    return island(side, alpha,
                  [&](int x, int y) { return std::min(x, y) >= low && std::max(x, y) < high; });
}

Mesh leaf(int low = 16, int high = 48) {
    return mapped(sheet(0.5), square_island(64, low, high, 0),
                  {.texture = 0, .alpha_map = own_alpha, .alpha_cutoff = 0.5, .is_masked = true});
}

std::size_t count_of(const Grid& grid, Color color) {
    return static_cast<std::size_t>(std::ranges::count(colors_in(grid), color));
}

Mesh ball(double radius, int cuts) {
    Mesh mesh = octahedron({0, 0, 0}, 1);
    for (; cuts > 0; --cuts) mesh = subdivided(mesh);
    for (std::size_t i = 0; i < mesh.positions.size(); i += 3) {
        double* const p = &mesh.positions[i];
        const double scale = radius / std::hypot(p[0], p[1], p[2]);
        for (int axis = 0; axis < 3; ++axis) p[axis] = 8 + p[axis] * scale;
    }
    return mesh;
}

}  // namespace

BACKEND_TEST("a cutoff leaves out what a mask hides") {
    for (const Mode mode : {Mode::surface, Mode::conservative, Mode::thin}) {
        const Grid cut =
            voxelizer.run(leaf(), sixteen({.count = true, .color = true}, mode, auto_cutoff));
        CHECK(cut.voxel_count() == 64);
        CHECK(count_of(cut, green) == 64);
        CHECK(cut.warnings().empty());
        CHECK(occupancy(voxelizer.run(leaf(), sixteen({}, mode, auto_cutoff))) == occupancy(cut));
    }
    const Grid whole = voxelizer.run(leaf(), sixteen({.color = true, .alpha = true}));
    CHECK(whole.voxel_count() == 256);
    CHECK(std::ranges::count(whole.field_bytes("alpha"), std::byte{255}) == 64);
}

BACKEND_TEST("with no option, a mask cuts the surface of filled, and never its solid") {
    Options options = unit_grid({16, 16, 16}, Mode::filled);
    const Mesh mesh = joined(moved(leaf(), {0, 0, 0.25}), box({0, 0, 4}, {4, 4, 8}));
    CHECK(voxelizer.run(mesh, options).voxel_count() == 64 + 64);
    options.hollow = 1.5;
    CHECK(voxelizer.run(mesh, options).voxel_count() == 64 + 64);
    options.hollow = 0;
    options.channels.color = true;
    CHECK(count_of(voxelizer.run(mesh, options), green) == 64);
    options.alpha_cutoff = 0;
    CHECK(voxelizer.run(mesh, options).voxel_count() == 256 + 64);
}

BACKEND_TEST("alpha is filtered over the voxel, and weighs the colour") {
    // The leaf covers a quarter of the voxels along its sides, and a sixteenth at its corners.
    const Mesh mesh = leaf(15, 49);
    for (const auto& [cutoff, voxels] :
         {std::pair{auto_cutoff, 64U}, {0.26, 64U}, {0.25, 96U}, {0.06, 100U}}) {
        const Grid grid = voxelizer.run(mesh, sixteen({.color = true}, Mode::surface, cutoff));
        CHECK(grid.voxel_count() == voxels);
        CHECK(count_of(grid, green) == voxels);
    }
    const Mesh lace =
        mapped(sheet(0.5), island(1024, 0, [](int x, int y) { return (x | y) % 2 == 0; }),
               {.texture = 0, .alpha_map = own_alpha});
    const Grid grid = voxelizer.run(lace, sixteen(materials));
    CHECK(count_of(grid, green) == 256);
    CHECK(std::ranges::count(grid.field_bytes("alpha"), std::byte{64}) == 256);
}

BACKEND_TEST("glass stays unless a number says otherwise") {
    const Mesh glass = painted(sheet(0.5), Material{.alpha = 0.2F});
    CHECK(
        voxelizer.run(glass, sixteen(materials, Mode::surface, auto_cutoff)).at({3, 3, 0}).alpha ==
        51);
    CHECK(voxelizer.run(glass, sixteen(materials)).warnings().empty());
    CHECK(has_warning(voxelizer.run(glass, sixteen({}, Mode::surface, 0.5)), "empty_result",
                      "alpha_cutoff"));
    CHECK_THROWS_AS(check_options(sixteen({}, Mode::solid, 0.5)), OptionError);
    CHECK_THROWS_AS(check_options(sixteen({}, Mode::surface, 1.5)), OptionError);

    Mesh fading = sheet(0.5);
    fading.appearance.corner_alphas = {0, 1, 1, 0, 1, 0};
    Options mirrored = sixteen({}, Mode::surface, 0.75);
    mirrored.move = {.scale = Vec3{-1, 1, 1}, .translate = Vec3{16, 0, 0}};
    const Grid grid = voxelizer.run(fading, mirrored);
    CHECK(grid.voxel_count() == 64);
    CHECK(grid.at({3, 9, 0}).set);
}

BACKEND_TEST("an invisible decal hides no colour, and changes no label") {
    Mesh decal = leaf();
    Mesh wall = painted(sheet(0.3), red);
    decal.parts.names = wall.parts.names = {"part"};
    const Grid grid = voxelizer.run(joined(wall, decal), sixteen({.color = true, .label = true}));
    CHECK(count_of(grid, green) == 64);
    CHECK(count_of(grid, red) == 192);
    CHECK(std::ranges::count(labels_in(grid), 2) == 256);
}

BACKEND_TEST("a voxel takes no texel from beside its island") {
    std::mt19937 random(1);
    for (int round = 0; round < 24; ++round) {
        const int side = round == 0 ? 256 : 40 + static_cast<int>(random() % 600);
        const int low = round == 0 ? 37 : 1 + static_cast<int>(random() % 15);
        const int high = side - low;
        Mesh mesh = sheet(0.5, 0.25 * (round % 3), 16);
        for (int cuts = round % 6; cuts > 0; --cuts) mesh = subdivided(mesh);
        const double first = 1.0 * low / side;
        const Grid grid = voxelizer.run(
            mapped(mesh, square_island(side, low, high), {.texture = 0}, first, 1 - first),
            sixteen({.color = true}));
        INFO("round " << round);
        CHECK(count_of(grid, green) == 256);
    }
}

BACKEND_TEST("nor from beside a slanted shore, or from an island that touches its own") {
    for (const int cuts : {0, 2, 4}) {
        Mesh half = triangle({0, 0, 0.5}, {16, 0, 0.5}, {16, 16, 0.5});
        Mesh other = triangle({0, 0, 4.5}, {16, 16, 4.5}, {0, 16, 4.5});
        Mesh both = joined(half, other);
        for (int i = 0; i < cuts; ++i) both = subdivided(both);
        const Grid grid =
            voxelizer.run(mapped(both, island(500, 255, [](int x, int y) { return x >= y; })),
                          sixteen({.color = true}));
        CHECK(count_of(grid, green) == 136);
        CHECK(count_of(grid, magenta) == 136);
    }
}

BACKEND_TEST("small triangles of one island are filtered together") {
    Mesh fine = sheet(0.5);
    for (int i = 0; i < 6; ++i) fine = subdivided(fine);
    const Texture checks = island(96, 255, [](int x, int y) { return (x + y) % 2 == 0; });
    const Grid grid = voxelizer.run(mapped(fine, checks, {.texture = 0}, 1.0 / 6, 5.0 / 6),
                                    sixteen({.color = true}));
    CHECK(count_of(grid, {188, 188, 188}) == 256);
}

BACKEND_TEST("material channels multiply factors by linear texels, on their own UVs") {
    const Material material{.alpha = 0.5F,
                            .metallic = 0.5F,
                            .roughness = 1,
                            .emissive = {1, 0.5F, 0},
                            .metallic_map = {.texture = 0, .part = TexelPart::blue},
                            .roughness_map = {.texture = 0, .uv_set = 2, .part = TexelPart::green},
                            .emissive_map = {.texture = 0}};
    Mesh mesh = mapped(sheet(0.5), {2, 1, {100, 255, 200, 0, 30, 0}}, material);
    for (const float uv : mesh.appearance.corner_uvs) mesh.appearance.more_uvs[1].push_back(1 - uv);
    const Voxel voxel = voxelizer.run(joined(sheet(9.5), mesh), sixteen(materials)).at({2, 5, 0});
    CHECK(voxel == Voxel{.set = true,
                         .value = 1,
                         .color = white,
                         .alpha = 128,
                         .metallic = 100,
                         .roughness = 30,
                         .emissive = {100, 188, 0}});

    Options solid = unit_grid({40, 40, 40}, Mode::solid);
    solid.channels = materials;
    const Grid grid =
        voxelizer.run(painted(box(0, 40), Material{.metallic = 1, .roughness = 0}), solid);
    CHECK(grid.at({20, 20, 0}).metallic == 255);
    for (const int z : {4, 20})
        CHECK(grid.at({20, 20, z}) ==
              Voxel{.set = true, .value = 1, .color = white, .alpha = 255, .roughness = 255});
    CHECK(!grid.full_boxes().empty());

    mesh.appearance.materials[0].emissive_map.uv_set = 5;
    CHECK_THROWS_AS(static_cast<void>(voxelizer.run(mesh, sixteen(materials))), InputError);
}

BACKEND_TEST("a skin beats its lining, and of two coats the one that faces out") {
    const Channels wanted{.normal = true, .color = true};
    const Mesh coats = joined(painted(turned_inward(box(5, 11)), white), painted(box(5, 11), red));
    const Mesh lined =
        joined(painted(turned_inward(box(5.3, 10.7)), white), painted(box(5.1, 10.9), red));
    for (const Mesh& mesh : {coats, lined, turned_inward(lined)}) {
        const Grid grid = voxelizer.run(mesh, sixteen(wanted));
        const Grid solid = voxelizer.run(mesh, sixteen(wanted, Mode::filled));
        CHECK(count_of(grid, red) == grid.voxel_count());
        CHECK(solid.at({8, 8, 10}).color == red);
    }
    const Grid grid = voxelizer.run(lined, sixteen(wanted));
    CHECK(grid.voxel_count() == 152);
    CHECK(grid.at({8, 8, 10}).normal == Normal{0, 0, 1});
    for (const double band : {3.0, full_band}) {
        Options options = sixteen(wanted, Mode::sdf);
        options.band = band;
        CHECK(voxelizer.run(coats, options).at({8, 8, 12}).color == red);
    }
}

BACKEND_TEST("every voxel of a curved skin shows it, whatever lies just under") {
    for (const auto& [gap, cuts] : {std::pair{0.0, 3}, {0.01, 3}, {0.2, 3}, {0.05, 5}}) {
        const Mesh skin = painted(ball(7, cuts), red);
        const Grid alone = voxelizer.run(skin, sixteen({}));
        const Grid grid =
            voxelizer.run(joined(painted(turned_inward(ball(7 - gap, cuts)), white), skin),
                          sixteen({.color = true}));
        int wrong = 0;
        for_each_voxel({16, 16, 16}, [&](const Index3& voxel) {
            wrong += alone.at(voxel).set != (grid.at(voxel).color == red) ? 1 : 0;
        });
        INFO("gap " << gap);
        CHECK(wrong == 0);
    }
}

BACKEND_TEST("a decal shows on its wall, however close, and a slab shows its nearer face") {
    for (const double lift : {0.001, 0.3}) {
        const Mesh wall = painted(box({0, 0, 0}, {16, 16, 8.6}), white);
        const Grid grid = voxelizer.run(joined(wall, painted(sheet(8.6 + lift, 4, 12), red)),
                                        sixteen({.color = true}));
        CHECK(count_of(grid, red) == 64);
    }
    const Grid slab = voxelizer.run(box({0, 0, 3.4}, {16, 16, 3.9}), sixteen({.normal = true}));
    CHECK(slab.at({8, 8, 3}).normal == Normal{0, 0, -1});
}

BACKEND_TEST("looks are the same in tiles, and on the CPU") {
    Mesh mesh = joined(
        painted(turned_inward(ball(6.99, 3)), white),
        mapped(ball(7, 3), square_island(100, 20, 70, 40),
               {.texture = 0, .alpha_map = own_alpha, .metallic_map = {0}, .emissive_map = {0}}));
    mesh = joined(mesh, painted(box(3, 12), red));
    Options options{.resolution = 200, .channels = materials};
    options.channels.normal = true;
    for (const auto& [mode, cutoff] :
         {std::pair{Mode::surface, 0.5}, {Mode::thin, 0.0}, {Mode::solid, 0.0}}) {
        options.mode = mode;
        options.alpha_cutoff = cutoff;
        options.resolution = mode == Mode::solid ? 100 : 200;
        Voxelizer small({.device = "cpu", .max_memory = 3 << 20});
        CHECK(identical(voxelizer.run(mesh, options), small.run(mesh, options)));
    }
}

GPU_TEST("large textures are whole when they are read, though they go up beside other work") {
    for (const int threads : {0, 1}) {
        Voxelizer gpu({.device = "cuda", .threads = threads});
        // Each run's texels land where the last one's were.
        for (const int stripe : {90, 70, 50}) {
            const Texture stripes =
                island(1800, 0, [&](int x, int) { return x / stripe % 2 == 0; });
            const Mesh mesh = mapped(ball(7, 2), stripes, {.texture = 0, .alpha_map = own_alpha});
            const Options options{.resolution = 40,
                                  .channels = {.color = true},
                                  .alpha_cutoff = stripe == 70 ? 0.5 : 0};
            // This one ends with its textures on their way.
            Mesh faulty = mesh;
            faulty.positions[0] = std::nan("");
            CHECK_THROWS_AS(static_cast<void>(gpu.run(faulty, sixteen({.color = true}))),
                            InputError);
            CHECK(identical(gpu.run(mesh, options), voxelizer_on("cpu").run(mesh, options)));
        }
    }
}
