#include "write/json.hpp"

#include <nlohmann/json.hpp>

#include "write/names.hpp"

namespace voxelize::writing {
namespace {

using Json = nlohmann::ordered_json;

std::string text_of(const Json& value, Alphabet alphabet, int indent = -1) {
    return value.dump(indent, ' ', alphabet == Alphabet::ascii, Json::error_handler_t::replace);
}

Json description_of(const WriteTask& task) {
    const Grid& grid = task.grid;
    Json facts;
    facts["dims"] = grid.dims();
    facts["origin"] = grid.origin();
    facts["voxel_size"] = grid.voxel_size();
    facts["directions"] = grid.placement().directions;
    if (const auto space = grid.placement().space) facts["space"] = to_string(*space);
    if (const auto unit = grid.millimetres_per_unit()) facts["millimetres_per_unit"] = *unit;
    facts["up"] = to_string(task.up());
    facts["transform"] = grid.transform();
    facts["mode"] = to_string(grid.mode());
    facts["voxels"] = grid.voxel_count();
    if (is_distance(grid.kind())) facts["background"] = grid.background();
    for (const Field& field : fields_in(grid.channels())) {
        Json& channel = facts["channels"][std::string(field.name)];
        channel["dtype"] = field.scalar.numpy;
        channel["components"] = field.components;
    }
    if (grid.channels().label) {
        facts["labels"] = grid.label_names();
        facts["label_values"] = grid.label_values();
    }
    return facts;
}

}  // namespace

std::string description_text(const WriteTask& task) {
    return text_of(description_of(task), Alphabet::ascii);
}

void add_sidecar(WriteTask& task, std::string_view order, std::string_view dtype,
                 std::optional<std::uint64_t> bytes) {
    Json sidecar{{"format_version", format_version},
                 {"mark", task.mark()},
                 {"dtype", dtype},
                 {"order", order}};
    if (bytes) sidecar["bytes"] = *bytes;
    sidecar.update(description_of(task));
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
