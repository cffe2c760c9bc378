// Our own sidecar, or a line of the JSON report, which has the same keys.
#include <nlohmann/json.hpp>

#include "load/headers.hpp"

namespace voxelize::loading {

Placement sidecar_grid(std::string_view text) {
    const auto json = nlohmann::json::parse(text, nullptr, false);
    if (json.is_discarded()) fail_damaged("it is not valid JSON");
    const auto three = [&](const char* key) -> const nlohmann::json& {
        if (json.contains(key) && json[key].size() == 3) return json[key];
        throw InputError(std::string("this is not a sidecar of a 3D grid: it lacks three '") + key +
                         "' values");
    };
    try {
        Placement grid{.origin = three("origin").get<Vec3>(),
                       .voxel_size = three("voxel_size").get<Vec3>()};
        const auto dims = three("dims").get<Vec3>();
        for (std::size_t axis = 0; axis < 3; ++axis) {
            if (dims[axis] != std::floor(dims[axis])) fail_damaged("its 'dims' are not whole");
            grid.dims[axis] = static_cast<std::int32_t>(std::clamp(dims[axis], 0.0, 1e9));
        }
        if (json.contains("directions"))
            grid.directions = three("directions").get<AxisDirections>();
        if (json.contains("space") && !json["space"].is_null()) {
            grid.space = parse_patient_space(json["space"].get<std::string>());
        }
        if (json.contains("millimetres_per_unit"))
            grid.millimetres_per_unit = json["millimetres_per_unit"].get<double>();
        return grid;
    } catch (const nlohmann::json::exception&) {
        fail_damaged("a value has the wrong type");
    }
}

}  // namespace voxelize::loading
