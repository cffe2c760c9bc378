#include "grid/fields.hpp"

#include "grid/grid_data.hpp"
#include "grid/mode_table.hpp"
#include "support/backends.hpp"

using namespace voxelize;
using namespace voxelize::test;

TEST_CASE("the tables are in the order of their enums") {
    for (const Field& field : fields) {
        CHECK(&field_of(field.id) == &field);
        CHECK(field.bytes() <= sizeof(Element));
    }
    for (const ModeRow& row : mode_table) CHECK(&row_of(row.mode) == &row);
}

TEST_CASE("any field is copied by its name") {
    Options options = unit_grid({32, 32, 32}, Mode::solid);
    options.channels = {.color = true, .label = true};
    const Grid grid = voxelizer_on("cpu").run(box(2, 30), options);
    const auto copied = [&](std::string_view name, std::size_t bytes) {
        // One voxel outside, and then the way in through a partial brick to a full box.
        std::vector<std::uint8_t> row(16 * bytes);
        grid.copy_field_bytes(name, {{12, 12, 1}, {13, 13, 17}},
                              std::as_writable_bytes(std::span(row)), Order::z_fastest);
        return row;
    };
    const auto expected = [](std::vector<std::uint8_t> inside) {
        std::vector<std::uint8_t> row(inside.size());
        for (int i = 0; i < 15; ++i) row.insert(row.end(), inside.begin(), inside.end());
        return row;
    };
    CHECK(copied("occupancy", 1) == expected({1}));
    CHECK(copied("color", 3) == expected({255, 255, 255}));
    CHECK(copied("label", 2) == expected({1, 0}));
    CHECK(copied("count", 4) == expected({0, 0, 0, 0}));
    CHECK(grid.field_bytes("color").size() == 3 * colors_in(grid).size());
    CHECK_THROWS_AS(copied("color", 4), OptionError);
    CHECK_THROWS_AS(copied("colour", 3), OptionError);
}
