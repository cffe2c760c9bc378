#include "write/palette.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <random>
#include <set>

#include "write/colors.hpp"

using namespace voxelize;
using namespace voxelize::writing;

namespace {

double distance_to_its_entry(const Palette& palette, const Color& color) {
    const Color entry = palette.colors().at(palette.index_of(color));
    return std::hypot(entry[0] - color[0], entry[1] - color[1], entry[2] - color[2]);
}

}  // namespace

TEST_CASE("255 colours are kept exactly, however close they are") {
    std::vector<Color> used;
    used.reserve(3 * 254 + 1);
    for (int i = 0; i < 3 * 254; ++i)
        used.push_back({7, static_cast<std::uint8_t>(i * 5 % 254), 9});
    const Palette palette(used, true);
    used.push_back({255, 255, 255});
    CHECK(palette.colors().size() == 255);
    for (const Color& color : used) CHECK(distance_to_its_entry(palette, color) == 0);
}

TEST_CASE("a larger set of colours gets a palette that follows it") {
    // Browns in a cube of side 64, which 216 equal cells cover with a mean error of 5.1.
    std::mt19937 random(1);
    const auto from = [&](unsigned low) { return static_cast<std::uint8_t>(low + random() % 64); };
    std::vector<Color> used(20, {0, 0, 255});
    for (int i = 0; i < 20'000; ++i) used.push_back({from(140), from(80), from(20)});
    const Palette palette(used, false);
    CHECK(palette.colors().size() == 255);
    double sum = 0;
    for (const Color& color : used) sum += distance_to_its_entry(palette, color);
    CHECK(sum / static_cast<double>(used.size()) < 6);
    CHECK(distance_to_its_entry(palette, used.front()) == 0);
}

TEST_CASE("each of a palette's labels has its own colour") {
    std::set<Color> colors;
    for (std::uint16_t label = 1; label <= 255; ++label) colors.insert(label_color(label));
    CHECK(colors.size() == 255);
}
