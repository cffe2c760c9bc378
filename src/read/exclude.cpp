#include "read/exclude.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <fnmatch.h>

#include <set>

#include "mesh/subset.hpp"
#include "read/encoding.hpp"

namespace voxelize::reading {
namespace {

/// A reader gives one kind of name at a time.
Parts parts_by(const Source& source, const Format& format, LabelBy kind) {
    ReadOptions options = source.options();
    options.channels = {};
    options.label_by = kind;
    options.cut_outs = false;
    Source again(source.file(), options);
    again.contents = source.contents;
    again.folder = source.folder;
    again.given = source.given;
    return format.read(again).parts;
}

void keep_only(Mesh& mesh, const std::vector<bool>& is_dropped) {
    Mesh kept;
    std::vector<std::uint32_t> places{0};
    for (std::size_t triangle = 0; triangle < is_dropped.size(); ++triangle) {
        places.push_back(places.back() + (is_dropped[triangle] ? 0 : 1));
        if (is_dropped[triangle]) continue;
        for (std::size_t i = 0; i < 3; ++i) kept.indices.push_back(mesh.indices[3 * triangle + i]);
        append_attributes(kept, mesh, triangle);
    }
    mesh.indices = std::move(kept.indices);
    mesh.parts.triangle_parts = std::move(kept.parts.triangle_parts);
    kept.appearance.materials = std::move(mesh.appearance.materials);
    kept.appearance.textures = std::move(mesh.appearance.textures);
    mesh.appearance = std::move(kept.appearance);
    for (std::uint32_t& start : mesh.parts.file_starts) start = places[start];
    for (CutBody& body : mesh.cut_bodies) {
        body.triangle_count =
            places[body.first_triangle + body.triangle_count] - places[body.first_triangle];
        body.first_triangle = places[body.first_triangle];
    }
    std::erase_if(mesh.cut_bodies, [](const CutBody& body) { return body.triangle_count == 0; });
}

}  // namespace

void exclude_by_name(Source& source, const Format& format, Mesh& mesh) {
    const std::vector<std::string>& patterns = source.options().scene.exclude;
    if (patterns.empty()) return;
    std::vector<bool> is_dropped(mesh.triangle_count());
    std::set<std::string> names;
    std::set<std::string> unmatched(patterns.begin(), patterns.end());
    for (const LabelBy kind : {LabelBy::object, LabelBy::material}) {
        const Parts parts = source.labels_by(kind) ? mesh.parts : parts_by(source, format, kind);
        std::vector<std::optional<bool>> matches(parts.names.size());
        for (std::size_t triangle = 0; triangle < parts.triangle_parts.size(); ++triangle) {
            std::optional<bool>& is_match = matches[parts.triangle_parts[triangle]];
            if (!is_match) {
                const std::string name = as_utf8(parts.names[parts.triangle_parts[triangle]]);
                if (!name.empty()) names.insert(quote(name));
                is_match = false;
                for (const std::string& pattern : patterns) {
                    if (name.empty() ||
                        (pattern != name && fnmatch(pattern.c_str(), name.c_str(), 0) != 0))
                        continue;
                    is_match = true;
                    unmatched.erase(pattern);
                }
            }
            if (*is_match) is_dropped[triangle] = true;
        }
    }
    constexpr std::size_t most_listed = 100;
    std::vector<std::string> listed(names.begin(), names.end());
    if (listed.size() > most_listed)
        listed[most_listed] = fmt::format("and {} more", listed.size() - most_listed);
    listed.resize(std::min(listed.size(), most_listed + 1));
    for (const std::string& pattern : unmatched) {
        const std::string cause = fmt::format(
            "`exclude` {} matches no object or material; the names are {}", quote(pattern),
            listed.empty() ? "none" : fmt::format("{}", fmt::join(listed, ", ")));
        if (source.unmatched == nullptr) source.fail(cause);
        source.unmatched->emplace(pattern, cause);
    }
    keep_only(mesh, is_dropped);
    if (mesh.indices.empty()) source.fail("`exclude` leaves nothing of it");
}

}  // namespace voxelize::reading
