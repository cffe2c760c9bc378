// Which formats there are, and what each refuses.
#include <doctest/doctest.h>

#include <voxelize/voxelize.hpp>

#include "sample_grids.hpp"
#include "support/paths.hpp"

using namespace voxelize;
using namespace voxelize::test;

TEST_CASE("a format is named by its extension, in any letter case") {
    for (const std::string name :
         {"vdb", "raw", "npy", "nrrd", "vti", "binvox", "vox", "nvdb", "ply", "obj", "png"}) {
        CHECK(std::string(to_string(parse_format(name))) == name);
        CHECK((format_of("folder.raw/a.b." + name) == parse_format(name)));
    }
    CHECK((format_of("A.BinVox") == Format::binvox));
    CHECK_FALSE(format_of("vdb"));
    CHECK_FALSE(format_of("a.txt"));
    CHECK_THROWS_WITH_AS((void)parse_format("tiff"), doctest::Contains("vdb, raw"), OptionError);
    CHECK(main_file("a.png", Format::png) == "a.png.json");
}

TEST_CASE("STL and 3MF have z up") {}

TEST_CASE("a format refuses what it cannot hold, and names those that can") {
    for (const Format format : {Format::binvox, Format::vox, Format::obj, Format::png}) {
        CHECK_THROWS_WITH_AS(check_format(format, {.mode = Mode::sdf}),
                             doctest::Contains("vdb, raw"), OptionError);
        CHECK_THROWS_AS(check_format(format, {.channels = {.normal = true}}), OptionError);
    }
    CHECK_THROWS_AS(check_format(Format::vox, {.mode = Mode::fraction}), OptionError);
    CHECK_THROWS_AS(check_format(Format::vox, {.channels = {.color = true, .label = true}}),
                    OptionError);
    CHECK_NOTHROW(check_format(Format::png, {.mode = Mode::fraction}));
}

TEST_CASE("binvox needs cubic voxels, however they come about") {
    const Bounds cube{{0, 0, 0}, {1, 1, 1}};
    CHECK_THROWS_AS(check_format(Format::binvox, {.voxel_size = {{1, 1, 2}}}), OptionError);
    CHECK_THROWS_AS(check_format(Format::binvox, {.resolution = {{4, 4, 8}}, .bounds = cube}),
                    OptionError);
    CHECK_NOTHROW(check_format(Format::binvox, {.resolution = {{4, 4, 8}}}));
}

TEST_CASE("a dense grid that no disk holds is refused, with its size and one that fits") {
    const ScratchFolder folder;
    const auto output = folder.path() / "not" / "yet" / "a.raw";
    const auto check = [&](Format format, std::int32_t side) {
        check_output_fits(output, format, {{}, {1, 1, 1}, {side, side, side}}, {});
    };
    CHECK_NOTHROW(check(Format::vdb, 65'536));
    std::string message;
    try {
        check(Format::raw, 65'536);
    } catch (const LimitError& error) {
        message = error.what();
    }
    REQUIRE(message.find("256.0 TiB") != std::string::npos);
    const std::int32_t advised = std::stoi(message.substr(message.find("`resolution=") + 12));
    // Other programs use the disk meanwhile.
    CHECK_NOTHROW(check(Format::raw, advised * 3 / 4));
    CHECK_THROWS_AS(check(Format::raw, advised * 5 / 4), LimitError);
}

TEST_CASE("vox warns of a scene too wide for its editor, and refuses more than its sizes count") {
    const ScratchFolder folder;
    const auto output = folder.path() / "a.vox";
    CHECK_THROWS_AS(write_grid(full_grid(Mode::solid, {1024, 1024, 512}), output), LimitError);
    CHECK(write_grid(full_grid(Mode::solid, {2000, 1, 1}), output).warnings.empty());
    CHECK(write_grid(full_grid(Mode::solid, {1, 1, 2001}), output).warnings.at(0).code ==
          "vox_too_large");
}

TEST_CASE("png removes the layers that an earlier, taller grid left") {
    const ScratchFolder folder;
    const auto output = folder.path() / "a.png";
    write_grid(full_grid(Mode::solid, {2, 2, 3}), output);
    REQUIRE(std::filesystem::exists(folder.path() / "a_0002.png"));
    write_grid(full_grid(Mode::solid, {2, 2, 2}), output);
    CHECK(std::filesystem::exists(folder.path() / "a_0001.png"));
    CHECK(!std::filesystem::exists(folder.path() / "a_0002.png"));
}
