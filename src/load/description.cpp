#include "load/description.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <numeric>

#include "load/headers.hpp"

namespace voxelize::loading {
namespace {

using Json = nlohmann::json;

Placement placement_in(const Json& json) {
    const auto three = [&](const char* key) -> const Json& {
        if (json.contains(key) && json[key].size() == 3) return json[key];
        throw InputError(std::string("this is not a sidecar of a 3D grid: it lacks three '") + key +
                         "' values");
    };
    Placement grid{.origin = three("origin").get<Vec3>(),
                   .voxel_size = three("voxel_size").get<Vec3>()};
    const auto dims = three("dims").get<Vec3>();
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (dims[axis] != std::floor(dims[axis])) fail_damaged("its 'dims' are not whole");
        grid.dims[axis] = static_cast<std::int32_t>(std::clamp(dims[axis], 0.0, 1e9));
    }
    if (json.contains("directions")) grid.directions = three("directions").get<AxisDirections>();
    if (json.contains("space") && !json["space"].is_null()) {
        grid.space = parse_patient_space(json["space"].get<std::string>());
    }
    if (json.contains("millimetres_per_unit"))
        grid.millimetres_per_unit = json["millimetres_per_unit"].get<double>();
    return grid;
}

/// Throws a JSON exception, having changed nothing, if a value has the wrong type.
void take_label_lists(const Json& json, GridHeader& header) {
    if (!json.contains("labels") || json["labels"].is_null()) return;
    const auto names = json["labels"].get<std::vector<std::string>>();
    std::vector<double> values(names.size());
    std::iota(values.begin(), values.end(), 1);
    values = json.value("label_values", values);
    const auto is_label = [](double value) { return value >= 1 && value <= max_parts; };
    if (values.size() != names.size() || !std::ranges::all_of(values, is_label)) return;
    header.label_names = names;
    header.label_values.assign(values.begin(), values.end());
}

/// From an index to millimetres in LPS.
Transform to_patient(const Placement& grid) {
    return (grid.space == PatientSpace::ras ? other_patient_space : Transform{}) *
           scaling(grid.millimetres_per_unit.value_or(1)) * centres_to_world(grid);
}

}  // namespace

Description parse_description(std::string_view text) try {
    const auto json = Json::parse(text, nullptr, false);
    if (json.is_discarded()) fail_damaged("it is not valid JSON");
    Description description{.header = {.placement = placement_in(json)},
                            .dtype = json.value("dtype", ""),
                            .order = json.value("order", "")};
    const auto has = [&](const char* key) { return json.contains(key) && !json[key].is_null(); };
    GridHeader& header = description.header;
    check_options(Options{.placement = header.placement});
    if (has("mode")) take_mode(json["mode"].get<std::string>(), description);
    if (json.value("up", "y") == "z") header.up = UpAxis::z;
    if (has("transform")) header.transform = json["transform"].get<Matrix4>();
    for (const Field& field : fields_in(every_channel()))
        header.channels.*field.flag = has("channels") && json["channels"].contains(field.name);
    take_label_lists(json, header);
    description.meaning.background =
        static_cast<float>(std::clamp(json.value("background", 0.0), 0.0, 1e38));
    description.meaning.is_all_active =
        has("voxels") && json["voxels"] == Box{{}, header.placement.dims}.volume();
    return description;
} catch (const Json::exception&) {
    fail_damaged("a value has the wrong type");
} catch (const OptionError& error) {
    fail_damaged(error.what());
}

void take_mode(std::string_view name, Description& description) {
    const auto row = std::ranges::find(mode_table, name, &ModeRow::name);
    if (row != mode_table.end()) description.meaning.mode = row->mode;
}

void take_labels(std::string_view object, Description& description) try {
    take_label_lists(Json::parse(object, nullptr, false), description.header);
} catch (const Json::exception&) {  // NOLINT(bugprone-empty-catch): it is another program's text
}

void take_labels(std::string_view names, std::string_view values, Description& description) {
    take_labels(fmt::format(R"({{"labels":{}{}{}}})", names,
                            values.empty() ? "" : R"(,"label_values":)", values),
                description);
}

std::optional<Description> embedded_description(std::string_view text,
                                                const Placement& stored) try {
    Description description = parse_description(text);
    if (!are_equivalent(description.header.placement, stored)) return std::nullopt;
    return description;
} catch (const InputError&) {
    return std::nullopt;
}

bool are_equivalent(const Placement& a, const Placement& b) {
    const Transform first = to_patient(a);
    const Transform second = to_patient(b);
    // NIfTI keeps its matrix in floats.
    const auto are_near = [&](const Vec3& p, const Vec3& q) {
        return norm(difference(p, q)) <= 1e-5 * (norm(p) + norm(first.axes[0]));
    };
    return a.dims == b.dims && are_near(first.offset, second.offset) &&
           std::ranges::equal(first.axes, second.axes, are_near);
}

Placement plain_placement(const std::array<std::int64_t, 3>& dims) {
    return placement_of_centres({.offset = {0.5, 0.5, 0.5}}, dims, std::nullopt);
}

}  // namespace voxelize::loading
