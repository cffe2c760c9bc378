// binvox: a text header, then runs of equal voxels, y fastest, then z, then x.
#include <sstream>

#include "load/headers.hpp"
#include "load/image.hpp"

namespace voxelize::loading {

Image binvox_image(std::string_view start) {
    std::istringstream text(std::string(start.substr(0, 1 << 16)));
    text.imbue(std::locale::classic());
    std::array<std::int64_t, 3> dims{};
    Vec3 origin{};
    double scale = 1;
    for (std::string line, word; word != "data";) {
        if (!std::getline(text, line) || text.eof()) fail_damaged("it has no line 'data'");
        std::istringstream words(line);
        words.imbue(std::locale::classic());
        if (!(words >> word)) continue;
        if (word == "dim") words >> dims[0] >> dims[2] >> dims[1];
        if (word == "translate") words >> origin[0] >> origin[1] >> origin[2];
        if (word == "scale") words >> scale;
        if (!words) fail_damaged("its '" + word + "' lacks a number");
    }
    Placement placement = plain_placement(dims);
    placement.origin = origin;
    placement.voxel_size.fill(scale / std::ranges::max(placement.dims));
    return {.description = {.header = {.placement = placement}, .meaning = {.is_integer = true}},
            .array = {.dims = placement.dims,
                      .order = {1, 2, 0},
                      .encoding = Encoding::runs,
                      .offset = text.tellg()}};
}

}  // namespace voxelize::loading
