// What the rules `auto`, `hidden` and `below` make of dirty meshes.
#include <cmath>
#include <filesystem>
#include <numbers>
#include <voxelize/read.hpp>

#include "modes/reference.hpp"
#include "support/backends.hpp"
#include "support/dirty_meshes.hpp"
#include "support/paths.hpp"

using namespace voxelize;
using namespace voxelize::test;

namespace {

constexpr std::array by_visibility{Inside::automatic, Inside::hidden};

Options on_grid(int side, Inside inside, Mode mode = Mode::solid) {
    Options options = unit_grid({side, side, side}, mode);
    options.inside = inside;
    options.up = UpAxis::z;
    return options;
}

std::uint64_t count(Voxelizer& voxelizer, const Mesh& mesh, Inside inside) {
    return voxelizer.run(mesh, on_grid(16, inside)).voxel_count();
}

Mesh first_of(const Mesh& mesh, std::size_t triangles) {
    return part_of(mesh, [&](std::size_t i) { return i < triangles; });
}

Mesh without(const Mesh& mesh, std::size_t first, std::size_t end) {
    return part_of(mesh, [&](std::size_t i) { return i < first || i >= end; });
}

Mesh town() {
    return joined(joined(sheet(2, 0, 16), without(box({4, 4, 2}, {8, 8, 10}), 8, 10)),
                  box({8, 4, 8}, {14, 8, 10}));
}

double overlap(const Grid& a, const Grid& b) {
    const std::vector<std::uint8_t> first = occupancy(a);
    const std::vector<std::uint8_t> second = occupancy(b);
    double both = 0;
    double either = 0;
    for (std::size_t i = 0; i < first.size(); ++i) {
        both += first[i] & second[i];
        either += first[i] | second[i];
    }
    return both / either;
}

Mesh damaged(const Mesh& mesh, unsigned kind, unsigned seed) {
    switch (kind) {
        case 0:
            return some_turned(mesh, 0.5, seed);
        case 1:
            return joined(first_of(mesh, mesh.triangle_count() / 3),
                          turned_inward(without(mesh, 0, mesh.triangle_count() / 3)));
        case 2:
            return some_of(mesh, 0.95, seed);
        case 3:
            return joined(mesh, turned_inward(some_of(mesh, 0.5, seed)));
        case 4:
            return joined(mesh, some_of(mesh, 0.3, seed));
        default:
            return apart(mesh, 0.02, seed);
    }
}

/// `mesh` lies within a grid of 48.
void check_damage(Voxelizer& voxelizer, const Mesh& mesh) {
    const Grid whole = voxelizer.run(mesh, on_grid(48, Inside::winding));
    for (unsigned first = 0; first < 6; ++first) {
        for (unsigned second = first; second < 6; ++second) {
            const Mesh once = damaged(mesh, first, 1);
            const Mesh dirty = first == second ? once : damaged(once, second, 2);
            INFO("damage " << first << " and " << second);
            CHECK(overlap(whole, voxelizer.run(dirty, on_grid(48, Inside::automatic))) >= 0.98);
        }
    }
}

/// Closed and open parts, sheets, a cavity and cracks, within a grid of 72.
Mesh scene() {
    const Mesh hollow = joined(ball({30, 30, 30}, 24, 14), turned_inward(box(22, 37)));
    const Mesh soup = some_turned(apart(ball({52, 50, 48}, 15, 10), 0.03, 1), 0.5, 2);
    return joined(joined(hollow, soup),
                  joined(first_of(box({3, 44, 50}, {30, 69, 70}), 8), sheet(2.3, 1, 70)));
}

}  // namespace

BACKEND_TEST("copies count once, and what is in view faces the viewer") {
    const Mesh cube = box(2, 14);
    const Mesh inner = box(5, 11);
    for (const Inside inside : by_visibility) {
        INFO(to_string(inside));
        const auto voxels = [&](const Mesh& mesh) { return count(voxelizer, mesh, inside); };
        CHECK(voxels(joined(cube, turned_inward(first_of(cube, 6)))) == 1728);
        CHECK(voxels(joined(cube, turned_inward(without(cube, 0, 1)))) == 1728);
        CHECK(voxels(joined(box(2, 10), turned_inward(box(6, 14)))) == 2 * 512 - 64);
        CHECK(voxels(joined(both_sides(box(2, 10)), both_sides(turned_inward(box(6, 14))))) == 960);
        CHECK(voxels(joined(box(2, 8), both_sides(box({8, 2, 2}, {14, 8, 8})))) == 2 * 216);
        CHECK(voxels(joined(joined(both_sides(cube), both_sides(inner)), sheet(14.2, 6, 10))) ==
              1728);
        const Mesh round = ball({8, 8, 8}, 6, 24);
        CHECK(static_cast<double>(voxels(some_turned(apart(round, 0.01, 1), 0.5, 2))) ==
              doctest::Approx(912).epsilon(0.01));
    }
}

BACKEND_TEST("a cavity stays one, but for the rule hidden") {
    const Mesh inner = box(5, 11);
    const Mesh hollow = joined(box(2, 14), turned_inward(inner));
    const Mesh one_turned =
        joined(joined(box(2, 14), first_of(inner, 1)), turned_inward(without(inner, 0, 1)));
    for (const Mesh& mesh :
         {hollow, one_turned, turned_inward(hollow), joined(hollow, box(2, 14)),
          joined(both_sides(box(2, 14)), turned_inward(inner)), apart(hollow, 0.001, 1)}) {
        CHECK(count(voxelizer, mesh, Inside::automatic) == 1728 - 216);
        CHECK(count(voxelizer, mesh, Inside::hidden) == 1728);
    }
    // Its wall passes through voxels on both sides of their centres.
    const Mesh shell = joined(box(2, 14), turned_inward(ball({8, 8, 8}, 4.3, 8)));
    CHECK(count(voxelizer, shell, Inside::hidden) == 1728);
    CHECK(voxelizer.run(shell, on_grid(16, Inside::hidden, Mode::fraction)).at({4, 7, 7}).value ==
          1);
}

BACKEND_TEST("a merged file that is inside out subtracts from no other, even out of sight") {
    Mesh merged = joined(box(2, 14), turned_inward(box(5, 11)));
    merged.parts.file_starts = {0, 12};
    CHECK(count(voxelizer, merged, Inside::automatic) == 1728);
}

BACKEND_TEST("sheets with both sides in view") {
    const Mesh round = ball({8, 8, 8}, 6, 24);
    const Mesh bowl = both_sides(without(round, 0, round.triangle_count() / 2));
    const Mesh between =
        joined(box(5, 11), joined(sheet(4, -40, 56), turned_inward(sheet(12, -40, 56))));
    for (const Inside inside : by_visibility) {
        const Grid empty = voxelizer.run(bowl, on_grid(16, inside));
        CHECK(empty.voxel_count() == 0);
        CHECK(has_warning(empty, "sheets_ignored"));
        CHECK(occupancy(voxelizer.run(bowl, on_grid(16, inside, Mode::filled))) ==
              occupancy(voxelizer.run(bowl, on_grid(16, inside, Mode::surface))));
        // Nearer sheets are in view from both sides, and would take 0.6 from the box.
        for (const Mesh& mesh :
             {between,
              joined(box(5, 11), joined(sheet(4, -2, 18), turned_inward(sheet(12, -2, 18))))}) {
            const Grid grid = voxelizer.run(mesh, on_grid(16, inside));
            for_each_voxel({6, 6, 6}, [&](const Index3& at) {
                REQUIRE(grid.at({at[0] + 5, at[1] + 5, at[2] + 5}).set);
            });
        }
    }
    const Mesh tube = first_of(box({2, 2, 6}, {14, 14, 10}), 8);
    for (const Inside inside : by_visibility) CHECK(count(voxelizer, tube, inside) == 0);
}

BACKEND_TEST("hidden sets what sheets seal in together") {
    // Six loose walls that reach past one another.
    Mesh walls;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        for (const double at : {6.3, 9.7}) {
            Mesh wall = sheet(at, 0.2, 15.8);
            for (std::size_t i = 0; i < wall.positions.size(); i += 3)
                std::swap(wall.positions[i + axis], wall.positions[i + 2]);
            append_mesh(walls, both_sides(wall));
        }
    }
    const Grid grid = voxelizer.run(walls, on_grid(16, Inside::hidden));
    for_each_voxel({2, 2, 2}, [&](const Index3& at) {
        CHECK(grid.at({at[0] + 7, at[1] + 7, at[2] + 7}).set);
    });
    CHECK(grid.at({6, 7, 7}).set);
    CHECK(grid.voxel_count() <= 4 * 4 * 4);
}

BACKEND_TEST("below fills what lies under the ground and the roofs") {
    constexpr std::uint64_t ground_tower_and_bridge = 16 * 16 * 2 + 4 * 4 * 8 + 6 * 4 * 2;
    for (const Mesh& mesh :
         {town(), turned_inward(town()), both_sides(town()), some_turned(town(), 0.5, 1)}) {
        CHECK(count(voxelizer, mesh, Inside::below) == ground_tower_and_bridge);
        Mesh lying = mesh;
        for (std::size_t i = 0; i < lying.positions.size(); i += 3)
            std::swap(lying.positions[i + 1], lying.positions[i + 2]);
        Options y_up = on_grid(16, Inside::below);
        y_up.up = UpAxis::y;
        CHECK(voxelizer.run(lying, y_up).voxel_count() == ground_tower_and_bridge);
    }
    CHECK(count(voxelizer, sheet(99, -50, 50), Inside::below) == 16 * 16 * 16);
    CHECK(count(voxelizer, joined(box(2, 14), turned_inward(box(5, 11))), Inside::below) == 1728);
    const Grid slab =
        voxelizer.run(sheet(40.25, 3, 61), on_grid(64, Inside::below, Mode::fraction));
    CHECK(slab.voxel_count() == 58 * 58 * 41);
    CHECK(slab.at({30, 30, 40}).value == doctest::Approx(0.25));
}

BACKEND_TEST("fraction is that of the union where parts overlap") {
    const Mesh cube = moved(box(2, 14), {0.6, 0, 0});
    for (const Inside inside : by_visibility) {
        const Options options = on_grid(16, inside, Mode::fraction);
        CHECK(std::abs(voxelizer.run(joined(cube, cube), options).at({2, 8, 8}).value - 0.4) <
              0.07);
        const Grid crossed = voxelizer.run(
            joined(box({2, 2, 2}, {8.3, 14, 14}), box({2, 2, 2}, {14, 8.7, 14})), options);
        CHECK(std::abs(crossed.at({8, 8, 8}).value - (1 - 0.7 * 0.3)) < 0.07);
        CHECK(crossed.at({8, 12, 8}).value == doctest::Approx(0.3).epsilon(0.01));
    }
}

BACKEND_TEST("damage changes little of a solid") {
    check_damage(voxelizer, ball({24, 24, 24}, 21, 20));
}

BACKEND_TEST_IF(std::filesystem::exists(shared_path("meshes/spot.obj")),
                "damage changes little of real models") {
    for (const std::string name : {"meshes/spot.obj", "meshes/fandisk.obj"}) {
        INFO(name);
        check_damage(voxelizer, moved(fitted(read_mesh(shared_path(name)), 45.12), {24, 24, 24}));
    }
}

BACKEND_TEST("away from cracks and closures, auto is the winding number") {
    const Mesh mesh = without(some_of(ball({40, 40, 40}, 33, 16), 0.93, 3), 0, 90);
    const Grid grid = voxelizer.run(mesh, on_grid(80, Inside::automatic));
    const Grid strict = voxelizer.run(mesh, on_grid(80, Inside::winding));
    for_each_voxel({78, 78, 78}, [&](const Index3& corner) {
        const Index3 voxel{corner[0] + 1, corner[1] + 1, corner[2] + 1};
        if (grid.at(voxel).set == strict.at(voxel).set) return;
        bool is_by_the_boundary = false;
        for_each_voxel({3, 3, 3}, [&](const Index3& step) {
            const Index3 other{corner[0] + step[0], corner[1] + step[1], corner[2] + step[2]};
            is_by_the_boundary |= (reference::winding_number(mesh, reference::centre(other)) >=
                                   0.5) == grid.at(voxel).set;
        });
        REQUIRE(is_by_the_boundary);
    });
    CHECK(overlap(grid, strict) > 0.999);
}

BACKEND_TEST("a long rim hardly moves the inside, and keeps its bits in a crop") {
    // Some 7,000 voxels of open edges: holes, and then cracks alone.
    const Mesh whole = ball({64, 64, 64}, 58, 24);
    for (const Mesh& mesh : {some_of(whole, 0.85, 5), apart(whole, 0.1, 5)}) {
        const Grid grid = voxelizer.run(mesh, on_grid(128, Inside::automatic));
        const Grid strict = voxelizer.run(mesh, on_grid(128, Inside::winding));
        CHECK(overlap(grid, strict) > 0.997);
        std::size_t astray = 0;
        for_each_voxel({128, 128, 128}, [&](const Index3& at) {
            const double radius = std::hypot(at[0] - 63.5, at[1] - 63.5, at[2] - 63.5);
            if (std::abs(radius - 58) > 5) astray += grid.at(at).set != (radius < 58) ? 1 : 0;
        });
        CHECK(astray == 0);
        Options options = on_grid(32, Inside::automatic);
        options.placement->origin = {16, 24, 16};
        const Grid crop = voxelizer.run(mesh, options);
        for_each_voxel({32, 32, 32}, [&](const Index3& at) {
            REQUIRE(crop.at(at).set == grid.at({at[0] + 16, at[1] + 24, at[2] + 16}).set);
        });
    }
}

BACKEND_TEST("a dirty mesh has the same bits in tiles, in a crop and on one thread") {
    const Mesh mesh = scene();
    Voxelizer alone({.device = "cpu", .threads = 1, .max_memory = 3 << 20});
    for (const Inside inside :
         {Inside::automatic, Inside::hidden, Inside::below, Inside::winding}) {
        INFO(to_string(inside));
        const Grid whole = voxelizer.run(mesh, on_grid(72, inside));
        CHECK(identical(whole, alone.run(mesh, on_grid(72, inside))));
        if (inside != Inside::winding) {
            const Options fraction = on_grid(40, inside, Mode::fraction);
            CHECK(identical(voxelizer.run(mesh, fraction), alone.run(mesh, fraction)));
        }
        Options options = on_grid(24, inside);
        options.placement->origin = {24, 32, 24};
        const Grid crop = voxelizer.run(mesh, options);
        for_each_voxel({24, 24, 24}, [&](const Index3& at) {
            REQUIRE(crop.at(at).set == whole.at({at[0] + 24, at[1] + 32, at[2] + 24}).set);
        });
    }
}

BACKEND_TEST("an open cone of so many slivers that rays give up keeps its inside") {
    constexpr std::uint32_t sides = 20'000;
    Mesh cone{.positions = {16, 16, 30, 16, 16, 2}};
    for (std::uint32_t i = 0; i < sides; ++i) {
        const double angle = 2 * std::numbers::pi * i / sides;
        cone.positions.insert(cone.positions.end(),
                              {16 + 14 * std::cos(angle), 16 + 14 * std::sin(angle), 2});
        const std::uint32_t next = 2 + (i + 1) % sides;
        cone.indices.insert(cone.indices.end(), {0, 2 + i, next, 1, next, 2 + i});
    }
    const Grid grid = voxelizer.run(without(cone, 0, 20), on_grid(32, Inside::automatic));
    CHECK(static_cast<double>(grid.voxel_count()) ==
          doctest::Approx(std::numbers::pi * 14 * 14 * 28 / 3).epsilon(0.01));
}

GPU_TEST("sums over so many faces that a thread gives up are finished by its warp") {
    // The copies wind far more than a half around every point that is not in their plane.
    const auto stack = [](int side, int copies) {
        const double z = side / 2.0 - 0.5;
        const Mesh mesh =
            stacked(triangle({0, 0, z}, {1.0 * side, 0, z}, {0, 1.0 * side, z}), copies);
        // A flat mesh would have no inside.
        return joined(mesh, triangle({0, 0, 0}, {1, 0, 0}, {0, 1, 0}));
    };
    const auto astray = [](const Grid& grid, int side) {
        std::size_t wrong = 0;
        for_each_voxel({side, side, side}, [&](const Index3& at) {
            const bool is_level = at[2] == side / 2 - 1;
            if (!is_level || at[0] + at[1] > side) wrong += grid.at(at).set == is_level ? 1 : 0;
        });
        return wrong;
    };
    Voxelizer& gpu = voxelizer_on("cuda");
    CHECK(astray(gpu.run(stack(64, 17'000), on_grid(64, Inside::winding)), 64) == 0);
    const Mesh small = stack(16, 5000);
    const std::vector<MeshView> list(3, small);
    for (const Grid& grid : gpu.run_many(list, on_grid(16, Inside::winding)))
        CHECK(astray(grid, 16) == 0);
}

BACKEND_TEST("a solid with crowded faces inside is not thin") {
    Mesh crowded = box(1, 15);
    for (int i = 0; i < 60; ++i) append_mesh(crowded, box(1.5 + i / 64.0, 14 + i / 64.0));
    CHECK(voxelizer.run(crowded, on_grid(16, Inside::automatic)).warnings().empty());
}

BACKEND_TEST("labels of many parts, which overlap, are closed or not, and leave the grid") {
    Mesh mesh;
    std::vector<Box> boxes;
    for_each_voxel({5, 5, 4}, [&](const Index3& at) {
        const int side = 4 + (at[0] + 2 * at[1] + at[2]) % 7;
        const Index3 low{7 * at[0] - 2, 7 * at[1] + 1, 9 * at[2] - 1};
        const Box& own =
            boxes.emplace_back(Box{low, {low[0] + side, low[1] + side, low[2] + side}});
        const auto real = [](const Index3& p) { return Vec3{1.0 * p[0], 1.0 * p[1], 1.0 * p[2]}; };
        Mesh part = box(real(own.begin), real(own.end));
        if (boxes.size() % 5 == 0) part = without(part, 0, 1);
        part.parts.names = {"part"};
        append_mesh(mesh, boxes.size() % 3 == 0 ? turned_inward(part) : part);
    });
    for (const LabelPriority priority :
         {LabelPriority::last, LabelPriority::first, LabelPriority::smallest}) {
        Options options = on_grid(32, Inside::automatic);
        options.channels.label = true;
        options.label_priority = priority;
        const Grid grid = voxelizer.run(mesh, options);
        const auto rank = [&](std::size_t part) {
            std::int64_t voxels = 1;
            for (std::size_t axis = 0; axis < 3; ++axis)
                voxels *=
                    std::min(boxes[part].end[axis], 32) - std::max(boxes[part].begin[axis], 0);
            const auto number = static_cast<std::int64_t>(part);
            return std::pair(priority == LabelPriority::smallest ? -voxels : 0,
                             priority == LabelPriority::first ? -number : number);
        };
        for_each_voxel({32, 32, 32}, [&](const Index3& at) {
            std::size_t label = 0;
            for (std::size_t part = 0; part < boxes.size(); ++part) {
                const auto holds = [&](std::size_t axis) {
                    return boxes[part].begin[axis] <= at[axis] && at[axis] < boxes[part].end[axis];
                };
                if (holds(0) && holds(1) && holds(2) &&
                    (label == 0 || rank(part) > rank(label - 1)))
                    label = part + 1;
            }
            if (label != 0 && grid.at(at).set) REQUIRE(grid.at(at).label == label);
        });
        CHECK(grid.voxel_count() > 10'000);
    }
}
