#include <algorithm>
#include <cmath>

#include "grid/grid_data.hpp"
#include "modes/reference.hpp"
#include "support/backends.hpp"
#include "support/random_meshes.hpp"

using namespace voxelize;
using namespace voxelize::test;

namespace {

constexpr Color red{255, 0, 0};
constexpr Color green{0, 255, 0};
constexpr Color blue{0, 0, 255};

Options with(Options options, Channels channels) {
    options.channels = channels;
    return options;
}

Mesh part(Mesh mesh, const std::string& name) {
    mesh.parts.names = {name};
    return mesh;
}

/// The square from 0 to 8 in layer 0, showing the texture `repeats` times, upright seen from above.
Mesh textured_square(Texture texture, float repeats = 1, Wrap wrap = Wrap::repeat) {
    const float r = repeats;
    return {.positions = {0, 0, .5, 8, 0, .5, 8, 8, .5, 0, 8, .5},
            .indices = {0, 1, 2, 0, 2, 3},
            .appearance = {.corner_uvs = {0, r, r, r, r, 0, 0, r, r, 0, 0, 0},
                           .triangle_materials = {0, 0},
                           .materials = {{.texture = 0, .wrap_u = wrap, .wrap_v = wrap}},
                           .textures = {std::move(texture)}}};
}

template <class Paint>
Texture texture_of(int width, int height, Paint paint) {
    Texture texture{width, height};
    for (int i = 0; i < width * height; ++i) {
        const Color color = paint(i % width, i / width);
        texture.rgb.insert(texture.rgb.end(), color.begin(), color.end());
    }
    return texture;
}

std::size_t count_label(const Grid& grid, std::uint16_t label) {
    std::vector<std::uint16_t> labels(grid.box().volume());
    copy_elements(grid, FieldId::label, grid.box(), labels, Order::x_fastest);
    return static_cast<std::size_t>(std::ranges::count(labels, label));
}

}  // namespace

BACKEND_TEST("each quarter of a texture lands in its quarter") {
    for (const int side : {2, 6, 256}) {
        const auto quarter = [](bool right, bool bottom) {
            return bottom ? (right ? white : blue) : (right ? green : red);
        };
        const Texture texture = texture_of(
            side, side, [&](int x, int y) { return quarter(2 * x >= side, 2 * y >= side); });
        const Grid grid = voxelizer.run(textured_square(texture), with(eight(), {.color = true}));
        for_each_voxel({8, 8, 1}, [&](const Index3& voxel) {
            CHECK(grid.at(voxel).color == quarter(voxel[0] >= 4, voxel[1] < 4));
        });
    }
}

BACKEND_TEST("a fine texture is filtered in linear light") {
    // Half of full light is 188 in sRGB.
    for (const auto& [side, repeats] : {std::pair{512, 1.0F}, {333, 1.0F}, {2, 4000.0F}}) {
        const Texture checks =
            texture_of(side, side, [](int x, int y) { return (x + y) % 2 == 0 ? white : Color{}; });
        const Grid grid =
            voxelizer.run(textured_square(checks, repeats), with(eight(), {.color = true}));
        for (const Color& color : colors_in(grid)) CHECK(std::abs(color[0] - 188) <= 1);
    }
}

BACKEND_TEST("textures repeat, mirror or clamp") {
    const Texture halves = texture_of(2, 1, [](int x, int) { return x == 0 ? red : green; });
    using Row = std::array<Color, 4>;
    for (const auto& [wrap, row] : {std::pair{Wrap::repeat, Row{red, green, red, green}},
                                    {Wrap::mirror, Row{red, green, green, red}},
                                    {Wrap::clamp, Row{red, green, green, green}}}) {
        Mesh square = textured_square(halves, 2, wrap);
        const Grid grid = voxelizer.run(square, with(eight(), {.color = true}));
        for (int x = 0; x < 8; ++x) CHECK(grid.at({x, 3, 0}).color == row[x / 2]);
        for (float& uv : square.appearance.corner_uvs) uv -= 6;
        CHECK(voxelizer.run(square, with(eight(), {.color = true})).at({2, 3, 0}).color ==
              (wrap == Wrap::clamp ? red : green));
    }
}

BACKEND_TEST("texture, vertex and material colours multiply") {
    Mesh square = textured_square(texture_of(1, 1, [](int, int) { return Color{255, 255, 0}; }));
    square.appearance.materials[0].color = {1, 0.5, 1};
    for (const std::uint32_t vertex : square.indices) {
        square.appearance.corner_colors.insert(
            square.appearance.corner_colors.end(),
            {static_cast<float>(square.positions[3 * vertex] / 8), 1, 1});
    }
    // 3.5 / 8 of full light is 177 in sRGB.
    CHECK(voxelizer.run(square, with(eight(), {.color = true})).at({3, 6, 0}).color ==
          Color{177, 188, 0});
    CHECK(voxelizer.run(box(0, 8), with(eight(), {.color = true})).at({0, 0, 0}).color == white);
}

BACKEND_TEST("a normal is the nearest triangle's, the lowest on a tie") {
    const Grid surface = voxelizer.run(box(0, 8), with(eight(), {.normal = true}));
    CHECK(surface.at({4, 7, 4}).normal == Normal{0, 1, 0});
    CHECK(surface.at({7, 0, 0}).normal == Normal{1, 0, 0});
    CHECK(surface.at({3, 0, 7}).normal == Normal{0, -1, 0});
    for (const Mode mode : {Mode::solid, Mode::filled, Mode::enclosed, Mode::fraction}) {
        const Grid grid = voxelizer.run(
            box(0, 40),
            with(unit_grid({40, 40, 40}, mode), {.normal = true, .color = true, .label = true}));
        CHECK(grid.voxel_count() == 64'000);
        CHECK(grid.at({20, 20, 1}).normal == Normal{0, 0, -1});
        for (const int z : {2, 20})
            CHECK(grid.at({20, 20, z}) ==
                  Voxel{.set = true, .value = 1, .color = white, .label = 1});
    }
    const Mesh slope = triangle({0, 0, 0}, {4, 0, 3}, {0, 4, 0});
    const Grid stretched =
        voxelizer.run(slope, {.voxel_size = VoxelSize{1, 2, 0.25}, .channels = {.normal = true}});
    CHECK(elements_of<Normal>(stretched, FieldId::normal)[0] == Normal{-0.6F, 0, 0.8F});
}

BACKEND_TEST("each voxel's triangle is the nearest that may claim it") {
    for (unsigned seed = 0; seed < seeds(18); ++seed) {
        RandomMeshes random(seed);
        const Index3 dims = random.dims(9, 20);
        Mesh mesh;
        std::vector<std::vector<std::uint32_t>> setters;
        for (int i = 0; i < 6; ++i) {
            const Mesh one = random.triangles(
                seed % 2 == 0 ? TriangleKind::medium : TriangleKind::on_lattice, dims, 1);
            setters.push_back(reference::surface_counts(one, dims, Mode::conservative));
            append_mesh(mesh, part(one, "one"));
        }
        Options options =
            with(unit_grid(dims, seed % 3 == 0 ? Mode::conservative : Mode::udf), {.label = true});
        options.band = seed % 3 == 1 ? 3 : 9;
        const Grid grid = voxelizer.run(mesh, options);
        for_each_voxel(dims, [&](const Index3& voxel) {
            std::size_t label = 0;
            double nearest = HUGE_VAL;
            for (std::size_t i = 0; i < 6 && grid.at(voxel).set; ++i) {
                const double distance = reference::distance(mesh, i, reference::centre(voxel));
                if (distance > nearest - 1e-9 ||
                    (is_surface(grid.mode()) && setters[i][offset_of(voxel, dims)] == 0))
                    continue;
                nearest = distance;
                label = i + 1;
            }
            INFO("seed " << seed);
            REQUIRE(grid.at(voxel).label == label);
        });
    }
}

BACKEND_TEST("touching solids share out their voxels") {
    const Mesh mesh = joined(part(box({0, 0, 0}, {40, 40, 18.5}), "lower"),
                             part(box({0, 0, 18.5}, {40, 40, 45}), "upper"));
    for (const Mode mode : {Mode::solid, Mode::filled, Mode::enclosed, Mode::fraction}) {
        const Grid grid = voxelizer.run(mesh, with(unit_grid({41, 40, 45}, mode), {.label = true}));
        CHECK(grid.label_names() == std::vector<std::string>{"lower", "upper"});
        CHECK(count_label(grid, 1) == 40 * 40 * 18);
        CHECK(count_label(grid, 2) == 40 * 40 * 27);
        CHECK(!grid.full_boxes().empty());
    }
}

BACKEND_TEST("inside a solid the label is the smallest part that holds the centre") {
    const Options options =
        with(unit_grid({50, 50, 50}, Mode::solid), {.normal = true, .label = true});
    const Mesh outer = part(box(0, 50), "outer");
    const Mesh inner = part(box(13, 38), "inner");
    CHECK(count_label(voxelizer.run(joined(outer, inner), options), 2) == 25 * 25 * 25);
    CHECK(count_label(voxelizer.run(joined(inner, outer), options), 1) == 25 * 25 * 25);

    // An open part ends where it has no triangle, within the full bricks of the other.
    Mesh cup = part(box(4, 44), "cup");
    cup.indices.resize(30);
    CHECK(count_label(voxelizer.run(joined(outer, cup), options), 2) == 40 * 40 * 40);
}

BACKEND_TEST("broken colours and too many parts are refused") {
    Mesh mesh = box(0, 8);
    mesh.parts.names.resize(65'536);
    mesh.appearance.triangle_materials.assign(12, 3);
    CHECK_THROWS_AS(static_cast<void>(voxelizer.run(mesh, with(eight(), {.label = true}))),
                    LimitError);
    CHECK_THROWS_AS(static_cast<void>(voxelizer.run(mesh, with(eight(), {.color = true}))),
                    InputError);
    CHECK(voxelizer.run(mesh, eight()).voxel_count() == 296);
}
