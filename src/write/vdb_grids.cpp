#include "write/vdb_grids.hpp"

#include "write/colors.hpp"

namespace voxelize::writing {
namespace {

template <class Source>
auto reader_of(std::span<const Source> values) {
    return [values](std::uint64_t first, auto out) {
        std::copy_n(values.data() + first, out.size(), out.data());
    };
}

auto linear_reader_of(std::span<const Color> colors) {
    return [colors, linear = linear_table()](std::uint64_t first, std::span<Normal> out) {
        for (Normal& value : out) {
            const Color& color = colors[first++];
            value = {linear[color[0]], linear[color[1]], linear[color[2]]};
        }
    };
}

AnyVdbGrid main_grid(const Grid& grid, VdbType type) {
    constexpr TreeOf contents = TreeOf::main_values;
    const Mode mode = grid.mode();
    if (!has_values(mode) && type == VdbType::boolean) {
        // NanoVDB rejects a fog volume that is not of floats.
        return VdbGrid<Flag>{&grid, "density", contents, GridClass::none, 0, 1};
    }
    VdbGrid<float> main{&grid, "density", contents, GridClass::fog_volume, grid.background(), 1};
    if (has_values(mode)) main.read = reader_of(grid.values());
    if (mode == Mode::sdf) {
        main.name = "surface";
        main.grid_class = GridClass::level_set;
        main.full = -grid.background();
    } else if (mode == Mode::udf) {
        main.name = "distance";
        main.grid_class = GridClass::none;
    }
    return main;
}

}  // namespace

std::vector<AnyVdbGrid> vdb_grids(const Grid& grid, VdbType type) {
    using Integers = VdbGrid<std::int32_t>;
    using Vectors = VdbGrid<Normal>;
    std::vector<AnyVdbGrid> grids{main_grid(grid, type)};
    const Channels channels = grid.channels();
    if (channels.count) {
        grids.emplace_back(
            Integers{.source = &grid, .name = "count", .read = reader_of(grid.counts())});
    }
    if (channels.normal) {
        grids.emplace_back(
            Vectors{.source = &grid, .name = "normal", .read = reader_of(grid.normals())});
    }
    if (channels.color) {
        grids.emplace_back(Vectors{.source = &grid,
                                   .name = "color",
                                   .full = {1, 1, 1},
                                   .read = linear_reader_of(grid.colors())});
    }
    if (channels.label) {
        grids.emplace_back(Integers{.source = &grid,
                                    .name = "label",
                                    .contents = TreeOf::labels,
                                    .read = reader_of(grid.labels())});
    }
    return grids;
}

Vec3 vdb_scale(const Grid& grid) {
    const Vec3& sides = grid.voxel_size();
    const auto [least, most] = std::ranges::minmax(sides);
    return most <= least * (1 + 1e-9) ? Vec3{sides[0], sides[0], sides[0]} : sides;
}

}  // namespace voxelize::writing
