#include "write/json.hpp"

#include <nlohmann/json.hpp>

#include "write/names.hpp"

namespace voxelize::writing {
namespace {

using Json = nlohmann::ordered_json;

std::string text_of(const Json& value, Alphabet alphabet, int indent = -1) {
    return value.dump(indent, ' ', alphabet == Alphabet::ascii, Json::error_handler_t::replace);
}

}  // namespace

void add_sidecar(WriteTask& task, std::string_view order, std::string_view dtype,
                 std::optional<std::uint64_t> bytes) {
    const Grid& grid = task.grid;
    Json sidecar;
    sidecar["format_version"] = format_version;
    sidecar["mark"] = task.mark();
    sidecar["dims"] = grid.dims();
    sidecar["origin"] = grid.origin();
    sidecar["voxel_size"] = grid.voxel_size();
    sidecar["directions"] = grid.placement().directions;
    if (const auto space = grid.placement().space) sidecar["space"] = to_string(*space);
    if (const auto unit = grid.millimetres_per_unit()) sidecar["millimetres_per_unit"] = *unit;
    sidecar["up"] = to_string(task.up());
    sidecar["transform"] = grid.transform();
    sidecar["dtype"] = dtype;
    sidecar["order"] = order;
    if (bytes) sidecar["bytes"] = *bytes;
    sidecar["mode"] = to_string(grid.mode());
    if (is_distance(grid.mode())) sidecar["background"] = grid.background();
    for (const DenseArray& array : dense_arrays(grid.mode(), grid.channels())) {
        if (array.flag == nullptr) continue;
        Json& channel = sidecar["channels"][std::string(array.name)];
        channel["dtype"] = array.scalar.numpy;
        channel["components"] = array.components;
    }
    if (grid.channels().label) {
        sidecar["labels"] = grid.label_names();
        sidecar["label_values"] = grid.label_values();
    }
    task.files.add(sidecar_file(task.output), text_of(sidecar, Alphabet::utf8, 2) + '\n');
}

std::string json_list(const std::vector<std::string>& names, Alphabet alphabet) {
    return text_of(names, alphabet);
}

std::string json_list(const std::vector<std::uint16_t>& numbers) { return Json(numbers).dump(); }

std::string json_string(const std::string& name, Alphabet alphabet) {
    return text_of(name, alphabet);
}

}  // namespace voxelize::writing
