// Kavan et al., "Skinning with Dual Quaternions", 2007.
#include "read/fbx/fbx_deformers.hpp"

#include <cmath>

#include "read/scanner.hpp"

namespace voxelize::reading {
namespace {

/// How much of each shape a channel shows. Those in between are reached one after another.
std::vector<double> shape_weights(double percent, std::vector<double> full, std::size_t count) {
    full.resize(count, 100);
    std::vector<std::pair<double, std::size_t>> keys{{0, count}};
    for (std::size_t i = 0; i < count; ++i) keys.emplace_back(full[i], i);
    std::ranges::sort(keys);
    std::size_t high = 1;
    while (high < count && keys[high].first < percent) ++high;
    const double span = keys[high].first - keys[high - 1].first;
    std::vector<double> weights(count + 1);
    weights[keys[high].second] = span > 0 ? (percent - keys[high - 1].first) / span : 0;
    weights[keys[high - 1].second] = span > 0 ? 1 - weights[keys[high].second] : 0;
    return weights;
}

struct Quaternion {
    Vec3 axis{};
    double real = 0;

    void add(const Quaternion& other, double weight) {
        axis = sum(axis, scaled(other.axis, weight));
        real += other.real * weight;
    }
};

/// From a matrix whose axes are unit vectors.
Quaternion quaternion_of(const AxisDirections& m) {
    const std::array<std::array<double, 4>, 4> products{
        {{1 + m[0][0] - m[1][1] - m[2][2], m[0][1] + m[1][0], m[0][2] + m[2][0], m[1][2] - m[2][1]},
         {m[0][1] + m[1][0], 1 - m[0][0] + m[1][1] - m[2][2], m[1][2] + m[2][1], m[2][0] - m[0][2]},
         {m[0][2] + m[2][0], m[1][2] + m[2][1], 1 - m[0][0] - m[1][1] + m[2][2], m[0][1] - m[1][0]},
         {m[1][2] - m[2][1], m[2][0] - m[0][2], m[0][1] - m[1][0],
          1 + m[0][0] + m[1][1] + m[2][2]}}};
    std::size_t best = 0;
    for (std::size_t i = 1; i < 4; ++i) best = products[i][i] > products[best][best] ? i : best;
    const auto [x, y, z, w] = products[best];
    const double size = std::sqrt(x * x + y * y + z * z + w * w);
    return {{x / size, y / size, z / size}, w / size};
}

/// A bone's motion as a scale and then a dual quaternion, or a weighted sum of them.
struct Screw {
    Vec3 scale{};
    Quaternion turn{}, dual{};

    static Screw of(const Transform& motion) {
        Screw screw;
        AxisDirections axes = motion.axes;
        for (std::size_t i = 0; i < 3; ++i) {
            screw.scale[i] = norm(axes[i]) * (i == 0 && motion.mirrors() ? -1 : 1);
            axes[i] = scaled(axes[i], 1 / screw.scale[i]);
        }
        const Quaternion& turn = screw.turn = quaternion_of(axes);
        const Vec3 half = scaled(motion.offset, 0.5);
        screw.dual = {sum(scaled(half, turn.real), cross(half, turn.axis)), -dot(half, turn.axis)};
        return screw;
    }

    void add(const Screw& other, double weight) {
        scale = sum(scale, scaled(other.scale, weight));
        // A quaternion and its negative are one turn.
        if (dot(turn.axis, other.turn.axis) + turn.real * other.turn.real < 0) weight = -weight;
        turn.add(other.turn, weight);
        dual.add(other.dual, weight);
    }

    [[nodiscard]] Vec3 moved(const Vec3& point, double weight) const {
        const Vec3 own = scaling(scaled(scale, 1 / weight)).point(point);
        const Vec3 swing = cross(turn.axis, sum(cross(turn.axis, own), scaled(own, turn.real)));
        const Vec3 slide =
            sum(difference(scaled(dual.axis, turn.real), scaled(turn.axis, dual.real)),
                cross(turn.axis, dual.axis));
        return sum(own, scaled(sum(swing, slide),
                               2 / (dot(turn.axis, turn.axis) + turn.real * turn.real)));
    }
};

/// Calls `visit(point, place in the list)` for each of a deformer's indices that names a point.
template <class Visit>
void for_each_index(const FbxObjects& objects, const FbxRecord& record, std::size_t points,
                    std::size_t most, Visit visit) {
    const std::vector<double> indices = objects.tree.numbers(record["Indexes"]);
    for (std::size_t i = 0; i < std::min(indices.size(), most); ++i) {
        if (is_index(indices[i], points)) visit(static_cast<std::size_t>(indices[i]), i);
    }
}

/// For each point, from 0 for linear to 1 for dual quaternions. Empty if all are linear.
std::vector<double> dual_shares(const FbxObjects& objects, const FbxRecord& skin,
                                std::size_t points) {
    const std::string_view type = skin["SkinningType"].value().text;
    std::vector<double> shares(type == "Blend" || type == "DualQuaternion" ? points : 0,
                               type == "Blend" ? 0 : 1);
    const std::vector<double> listed = objects.tree.numbers(skin["BlendWeights"]);
    for_each_index(objects, skin, shares.size(), listed.size(),
                   [&](std::size_t point, std::size_t i) { shares[point] = listed[i]; });
    return shares;
}

}  // namespace

void apply_blend_shapes(FbxObjects& objects, const FbxObject& geometry, std::vector<Vec3>& points) {
    const auto add = [&](const FbxRecord& shape, double weight,
                         const std::vector<double>& percents) {
        if (weight == 0) return;
        const std::vector<double> moves = objects.tree.numbers(shape["Vertices"]);
        for_each_index(
            objects, shape, points.size(), moves.size() / 3, [&](std::size_t point, std::size_t i) {
                const double own = weight * (i < percents.size() ? percents[i] / 100 : 1);
                points[point] = sum(
                    points[point], scaled({moves[3 * i], moves[3 * i + 1], moves[3 * i + 2]}, own));
            });
    };
    // Before version 7.2 they are part of the geometry.
    for (const FbxRecord& shape : geometry.record.children) {
        if (shape.name == "Shape") add(shape, geometry.number(shape.value().text, 0) / 100, {});
    }
    for (const FbxObject* blend : geometry.sources_of("Deformer", "BlendShape")) {
        for (const FbxObject* channel : blend->sources_of("Deformer")) {
            const std::vector<const FbxObject*> shapes = channel->sources_of("Geometry");
            const double percent =
                channel->number("DeformPercent", channel->record["DeformPercent"].value().number);
            if (shapes.empty() || percent == 0) continue;
            const std::vector<double> full = objects.tree.numbers(channel->record["FullWeights"]);
            // Blender keeps a weight for each point there.
            if (shapes.size() == 1 && full.size() > 1) {
                add(shapes[0]->record, percent / 100, full);
                continue;
            }
            const std::vector<double> weights = shape_weights(percent, full, shapes.size());
            for (std::size_t i = 0; i < shapes.size(); ++i) add(shapes[i]->record, weights[i], {});
        }
    }
}

void apply_skin(FbxObjects& objects, const FbxObject& model, const FbxObject& skin,
                std::vector<Vec3>& points) {
    const std::vector<double> shares = dual_shares(objects, skin.record, points.size());
    std::vector<Vec3> sums(points.size());
    std::vector<double> totals(points.size());
    std::vector<Screw> screws(shares.size());
    const Transform geometric = FbxObjects::geometric_of(model);
    for (const FbxObject* cluster : skin.sources_of("Deformer")) {
        const std::vector<const FbxObject*> bones = cluster->sources_of("Model");
        const std::vector<double> m = objects.tree.numbers(cluster->record["Transform"]);
        if (bones.empty() || m.size() < 16) continue;
        const Transform to_bone{{{{m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}}},
                                {m[12], m[13], m[14]}};
        const Transform motion = objects.world_of(*bones[0]) * to_bone * geometric;
        const Screw screw = shares.empty() ? Screw{} : Screw::of(motion);
        const std::vector<double> weights = objects.tree.numbers(cluster->record["Weights"]);
        for_each_index(objects, cluster->record, points.size(), weights.size(),
                       [&](std::size_t point, std::size_t i) {
                           sums[point] =
                               sum(sums[point], scaled(motion.point(points[point]), weights[i]));
                           totals[point] += weights[i];
                           if (!shares.empty()) screws[point].add(screw, weights[i]);
                       });
    }
    const Transform unbound = objects.world_of(model) * geometric;
    for (std::size_t i = 0; i < points.size(); ++i) {
        Vec3 moved = totals[i] > 0 ? scaled(sums[i], 1 / totals[i]) : unbound.point(points[i]);
        if (totals[i] > 0 && !shares.empty() && shares[i] > 0)
            moved = sum(scaled(moved, 1 - shares[i]),
                        scaled(screws[i].moved(points[i], totals[i]), shares[i]));
        points[i] = moved;
    }
}

}  // namespace voxelize::reading
