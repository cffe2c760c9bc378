#include "read/fbx/fbx_objects.hpp"

#include <fmt/format.h>

#include <cmath>

#include "read/scene.hpp"

namespace voxelize::reading {
namespace {

Transform shift(const Vec3& by) { return {.offset = by}; }

Vec3 product(const Vec3& a, const Vec3& b) { return scaling(a).point(b); }

/// `order` is a `RotationOrder`.
Transform euler(const Vec3& degrees, double order = 0) {
    constexpr std::array<std::string_view, 6> orders{"012", "021", "120", "102", "201", "210"};
    Transform all;
    for (const char axis : orders.at(order >= 0 && order < 6 ? static_cast<std::size_t>(order) : 0))
        all = rotation(axis - '0', degrees.at(axis - '0')) * all;
    return all;
}

}  // namespace

const FbxRecord* FbxObject::property(std::string_view name) const {
    for (const FbxRecord* const holder : {&record, defaults}) {
        if (holder == nullptr) continue;
        const std::vector<FbxRecord>& rows = (*holder)["Properties70"].children;
        // Of two with one name, the later counts.
        const auto found = std::find_if(rows.rbegin(), rows.rend(), [&](const FbxRecord& row) {
            return row.value().text == name;
        });
        if (found != rows.rend()) return &*found;
    }
    return nullptr;
}

double FbxObject::number(std::string_view name, double otherwise) const {
    const FbxRecord* const row = property(name);
    return row != nullptr && std::isfinite(row->value(4).number) ? row->value(4).number : otherwise;
}

Vec3 FbxObject::vector(std::string_view name, double otherwise) const {
    const FbxRecord* const row = property(name);
    if (row == nullptr) return {otherwise, otherwise, otherwise};
    return {row->value(4).number, row->value(5).number, row->value(6).number};
}

std::vector<const FbxObject*> FbxObject::sources_of(std::string_view kind,
                                                    std::string_view type) const {
    std::vector<const FbxObject*> found;
    for (const auto& [object, property] : sources) {
        if (property.empty() && object->record.name == kind &&
            (type.empty() || object->record.value(2).text == type))
            found.push_back(object);
    }
    return found;
}

FbxObjects::FbxObjects(Source& source) : source(source), tree(source), root_{tree.root()} {
    std::map<std::string_view, const FbxRecord*> templates;
    for (const FbxRecord& type : tree.root()["Definitions"].children)
        templates.try_emplace(type.value().text, &type["PropertyTemplate"]);
    for (const FbxRecord& record : tree.root()["Objects"].children) {
        if (!all.try_emplace(record.value().whole, FbxObject{record, templates[record.name]})
                 .second &&
            record.name == "Model")
            source.fail(fmt::format("two objects have one id; {}", advice_if_wrong));
    }
    for (const FbxRecord& link : tree.root()["Connections"].children) {
        const std::string_view kind = link.value().text;
        const auto from = all.find(link.value(1).whole);
        const auto to = all.find(link.value(2).whole);
        const bool is_to_root = link.value(2).whole == 0;
        if ((kind != "OO" && kind != "OP") || from == all.end() || (to == all.end() && !is_to_root))
            continue;
        FbxObject& target = is_to_root ? root_ : to->second;
        FbxObject& object = from->second;
        if (kind == "OO" && object.record.name == "Model" &&
            (is_to_root || target.record.name == "Model")) {
            if (object.parent != nullptr) continue;
            object.parent = &target;
        }
        target.sources.push_back({&object, link.value(3).text});
    }
}

Transform FbxObjects::geometric_of(const FbxObject& model) {
    return shift(model.vector("GeometricTranslation")) * euler(model.vector("GeometricRotation")) *
           scaling(model.vector("GeometricScaling", 1));
}

std::vector<const FbxObject*> FbxObjects::visible_models() const {
    std::vector<const FbxObject*> found;
    for (std::vector<std::pair<const FbxObject*, bool>> waiting{{&root_, true}};
         !waiting.empty();) {
        const auto [model, has_shown_parent] = waiting.back();
        waiting.pop_back();
        const bool is_shown = model->number("Visibility", 1) != 0 &&
                              (has_shown_parent || model->number("Visibility Inheritance", 1) == 0);
        if (is_shown && model != &root_) found.push_back(model);
        const std::vector<const FbxObject*> children = model->sources_of("Model");
        for (auto child = children.rbegin(); child != children.rend(); ++child)
            waiting.emplace_back(*child, is_shown);
    }
    return found;
}

const FbxObjects::Placed& FbxObjects::placed(const FbxObject& model, std::size_t depth) {
    if (const auto known = placed_.find(&model); known != placed_.end()) return known->second;
    if (depth > deepest_nesting) refuse_nesting(source, "the scene");
    const Placed parent = model.parent == nullptr || model.parent == &root_
                              ? Placed{}
                              : placed(*model.parent, depth + 1);

    Transform turn = euler(model.vector("Lcl Rotation"));
    if (model.number("RotationActive", 1) != 0 &&
        model.number("RotationSpaceForLimitOnly", 0) == 0) {
        turn = euler(model.vector("PreRotation")) *
               euler(model.vector("Lcl Rotation"), model.number("RotationOrder", 0)) *
               euler(scaled(model.vector("PostRotation"), -1), 5);
    }
    const auto about = [&](const char* pivot, const Transform& transform) {
        return shift(model.vector(pivot)) * transform * shift(scaled(model.vector(pivot), -1));
    };
    Placed own{.scale = model.vector("Lcl Scaling", 1)};
    turn.offset = (shift(sum(model.vector("Lcl Translation"), model.vector("RotationOffset"))) *
                   about("RotationPivot", turn) * shift(model.vector("ScalingOffset")) *
                   about("ScalingPivot", scaling(own.scale)))
                      .offset;

    // 0 takes the parent's scale along its own axes, 1 is the usual product, and 2 ignores that
    // scale.
    const double inherit = model.number("InheritType", 1);
    if (inherit == 0 || inherit == 2) {
        own.passed_scale = inherit == 0 ? parent.scale : parent.passed_scale;
        own.scale = product(own.scale, own.passed_scale);
        turn.offset = product(turn.offset, parent.scale);
    }
    own.unscaled = (inherit == 0 || inherit == 2 ? parent.unscaled : parent.world) * turn;
    own.world = own.unscaled * scaling(own.scale);
    return placed_[&model] = own;
}

}  // namespace voxelize::reading
