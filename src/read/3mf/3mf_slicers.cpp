#include "read/3mf/3mf_slicers.hpp"

#include "read/encoding.hpp"

namespace voxelize::reading {
namespace {

PartRole role_named(std::string_view kind) {
    if (is_any_keyword(kind, "negativevolume negative_part")) return PartRole::negative;
    const bool is_helper = is_any_keyword(kind,
                                          "parametermodifier supportblocker supportenforcer "
                                          "modifier_part support_blocker support_enforcer");
    return is_helper ? PartRole::helper : PartRole::solid;
}

/// Early versions have only the key "modifier". Later ones set it on negative parts too.
PartRole role_of_volume(pugi::xml_node volume) {
    PartRole role = PartRole::solid;
    for (const pugi::xml_node entry : volume.children("metadata")) {
        const std::string_view key = attribute_of(entry, "key");
        const std::string_view value = attribute_of(entry, "value");
        if (key == "volume_type") return role_named(value);
        if (key == "modifier" && value == "1") role = PartRole::helper;
    }
    return role;
}

}  // namespace

SlicerParts::SlicerParts(const Package& package) {
    constexpr std::string_view prusa = "Metadata/Slic3r_PE_model.config";
    constexpr std::string_view bambu = "Metadata/model_settings.config";
    if (package.has(prusa)) read_ranges(XmlPart(package, prusa));
    if (package.has(bambu)) read_components(XmlPart(package, bambu));
}

void SlicerParts::read_ranges(const XmlPart& xml) {
    for (const pugi::xml_node object : xml.root().children("object")) {
        for (const pugi::xml_node volume : object.children("volume")) {
            const PartRole role = role_of_volume(volume);
            if (role == PartRole::solid) continue;
            const std::uint64_t first = xml.whole(volume, "firstid");
            const std::uint64_t last = xml.whole(volume, "lastid");
            if (last < first) xml.fail(volume, "'lastid' comes before 'firstid'");
            ranges_[xml.whole(object, "id")].push_back({first, last - first + 1, role});
        }
    }
}

void SlicerParts::read_components(const XmlPart& xml) {
    for (const pugi::xml_node object : xml.root().children("object")) {
        for (const pugi::xml_node part : object.children("part")) {
            components_.emplace(std::pair(xml.whole(object, "id"), xml.whole(part, "id")),
                                role_named(attribute_of(part, "subtype")));
        }
    }
}

std::span<const TriangleRange> SlicerParts::ranges_of(std::uint64_t object) const {
    const auto found = ranges_.find(object);
    if (found == ranges_.end()) return {};
    return found->second;
}

// Parts of the same shape share an id, and are listed in the order of the components.
PartRole SlicerParts::next_role(std::uint64_t object, std::uint64_t component) {
    const auto [first, end] = components_.equal_range({object, component});
    if (first == end) return PartRole::solid;
    const PartRole role = first->second;
    if (std::next(first) != end) components_.erase(first);
    return role;
}

}  // namespace voxelize::reading
