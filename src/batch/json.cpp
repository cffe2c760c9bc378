#include <nlohmann/json.hpp>
#include <voxelize/batch.hpp>

namespace voxelize {
namespace {

using Json = nlohmann::ordered_json;

Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

template <class T>
Json or_null(const std::optional<T>& value) {
    return value ? Json(*value) : Json();
}

template <class T, class Member>
Json or_null(const std::optional<T>& value, Member T::*member) {
    return value ? Json(*value.*member) : Json();
}

}  // namespace

std::string_view to_string(Status status) {
    constexpr std::array<std::string_view, 3> names{"ok", "skipped", "failed"};
    return names.at(static_cast<std::size_t>(status));
}

std::string to_json(const Report& report) {
    Json line;
    line["input"] = report.input;
    line["output"] = or_null(report.output);
    line["status"] = to_string(report.status);
    line["merged"] = report.merged;
    line["companions"] = report.companions;
    line["error"] = or_null(report.error);
    line["warnings"] = Json::array();
    for (const Warning& warning : report.warnings) {
        line["warnings"].push_back({{"code", warning.code}, {"message", warning.message}});
    }
    line["triangles"] = or_null(report.triangles);
    line["mesh_min"] = or_null(report.mesh_bounds, &Bounds::min);
    line["mesh_max"] = or_null(report.mesh_bounds, &Bounds::max);
    line["triangles_processed"] = or_null(report.triangles_processed);
    line["voxels"] = or_null(report.voxels);
    line["mode"] = to_string(report.mode);
    line["device"] = or_null(report.device);
    line["dims"] = or_null(report.placement, &Placement::dims);
    line["origin"] = or_null(report.placement, &Placement::origin);
    line["voxel_size"] = or_null(report.placement, &Placement::voxel_size);
    line["directions"] = or_null(report.placement, &Placement::directions);
    const auto space = report.placement ? report.placement->space : std::nullopt;
    line["space"] = space ? Json(to_string(*space)) : Json();
    line["transform"] = or_null(report.transform);
    line["labels"] = or_null(report.labels);
    line["label_values"] = or_null(report.label_values);
    line["label_voxels"] = or_null(report.label_voxels);
    line["mesh"] = report.mesh ? Json{{"triangles", report.mesh->triangles},
                                      {"shells", report.mesh->shells},
                                      {"volume", report.mesh->volume}}
                               : Json();
    line["seconds"] = {{"read", or_null(report.seconds.read)},
                       {"voxelize", or_null(report.seconds.voxelize)},
                       {"write", or_null(report.seconds.write)}};
    return line.dump(-1, ' ', true, Json::error_handler_t::replace);
}

}  // namespace voxelize
