#include "mesh/move.hpp"

#include <algorithm>
#include <numbers>
#include <utility>
#include <voxelize/error.hpp>

#include "mesh/appearance.hpp"
#include "mesh/units.hpp"

namespace voxelize {
namespace {

Transform own_transform(const MoveOptions& move) {
    if (move.transform) return to_transform(*move.transform);
    Transform all = scaling(move.scale.value_or(Vec3{1, 1, 1}));
    for (std::size_t axis = 0; move.rotate && axis < 3; ++axis) {
        all = rotation(axis, (*move.rotate)[axis]) * all;
    }
    all.offset = move.translate.value_or(Vec3{});
    return all;
}

Transform normalizing(const Bounds& box, double longest_side) {
    const double by = longest_side / std::ranges::max(difference(box.max, box.min));
    if (!std::isnormal(by)) throw InputError("the mesh has no extent that `normalize` can scale");
    Transform transform = scaling(by);
    transform.offset = scaled(sum(box.min, box.max), -by / 2);
    return transform;
}

template <class T>
void swap_last_corners(std::vector<T>& values, std::size_t width, std::size_t first,
                       std::size_t count) {
    for (std::size_t triangle = first; !values.empty() && triangle < first + count; ++triangle) {
        T* const second = &values[width * (3 * triangle + 1)];
        std::swap_ranges(second, second + width, second + width);
    }
}

}  // namespace

Transform rotation(std::size_t axis, double degrees) {
    int quarters = 0;
    const double rest = std::remquo(degrees, 90.0, &quarters) * std::numbers::pi / 180;
    double cosine = std::cos(rest);
    double sine = std::sin(rest);
    for (quarters &= 3; quarters > 0; --quarters) sine = std::exchange(cosine, -sine);
    const std::size_t u = (axis + 1) % 3;
    const std::size_t v = (axis + 2) % 3;
    Transform turn;
    turn.axes[u][u] = turn.axes[v][v] = cosine;
    turn.axes[u][v] = sine;
    turn.axes[v][u] = -sine;
    return turn;
}

void check_move(const MoveOptions& move) {
    if (move.transform && (move.scale || move.rotate || move.translate)) {
        throw OptionError("`transform` takes the place of `scale`, `rotate` and `translate`");
    }
    if (move.transform && move.transform->back() != identity_matrix.back()) {
        throw OptionError(
            "the last row of `transform` must be 0,0,0,1; give it row by row, with the "
            "translation in the last column");
    }
    for (const auto& numbers : {move.rotate, move.translate}) {
        if (numbers && !std::isfinite(norm(*numbers))) {
            throw OptionError("`rotate` and `translate` need finite numbers");
        }
    }
    if (own_transform(move).is_singular()) {
        throw OptionError(
            move.transform
                ? "`transform` is a singular matrix, which would flatten the mesh, or is not finite"
                : "`scale` is singular, which would flatten the mesh; give finite numbers, not 0");
    }
    if (move.normalize && (!std::isnormal(*move.normalize) || *move.normalize < 0)) {
        throw OptionError("`normalize` must be a finite number above 0");
    }
}

double millimetres_in(LengthUnit unit) {
    return unit_table.at(static_cast<std::size_t>(unit)).millimetres;
}

std::optional<double> wanted_unit(const Options& options) {
    if (options.move.units) return millimetres_in(*options.move.units);
    return options.placement ? options.placement->millimetres_per_unit : std::nullopt;
}

Transform turning_up(UpAxis from, UpAxis to) {
    return from == to ? Transform{} : rotation(0, to == UpAxis::z ? 90 : -90);
}

Motion::Motion(const MeshFrame& frame, const Options& options)
    : frame_(frame), longest_side_(options.move.normalize) {
    const MoveOptions& move = options.move;
    const std::optional<double> unit = wanted_unit(options);
    if (unit) first_ = scaling(frame.millimetres_per_unit.value_or(*unit) / *unit);
    // A normalized size is in no unit, unless one is asked for.
    if (unit || move.normalize) frame_.millimetres_per_unit = unit;
    const UpAxis up = options.up.value_or(frame.up.value_or(UpAxis::y));
    frame_.up = move.to_up.value_or(up);
    first_ = own_transform(move) * turning_up(up, *frame_.up) * first_;

    if (move.space) frame_.space = move.space;
    if (!options.placement) return;
    const Placement& grid = *options.placement;
    if (grid.millimetres_per_unit) {
        to_grid_ = scaling(*unit / *grid.millimetres_per_unit);
        frame_.millimetres_per_unit = grid.millimetres_per_unit;
    }
    if (grid.space) {
        if (frame_.space && frame_.space != grid.space) to_grid_ = other_patient_space * to_grid_;
        frame_.space = grid.space;
    }
}

MeshFrame Motion::apply(const std::function<void(const Transform&)>& move,
                        const std::function<Bounds()>& measure) const {
    MeshFrame frame = frame_;
    const auto take = [&](const Transform& transform) {
        if (transform == Transform{}) return;
        move(transform);
        frame.transform = to_matrix(transform * to_transform(frame.transform));
    };
    take(first_);
    if (longest_side_) take(normalizing(measure(), *longest_side_));
    take(to_grid_);
    return frame;
}

void Motion::apply_to(Mesh& mesh) const {
    mesh.frame = apply([&](const Transform& transform) { transform_mesh(mesh, transform); },
                       [&] { return mesh_bounds(mesh); });
}

Options after_move(Options options, const MeshFrame& frame) {
    options.move = {};
    options.up = frame.up;
    return options;
}

void transform_mesh(Mesh& mesh, const Transform& transform) {
    if (transform == Transform{}) return;
    for (std::size_t vertex = 0; vertex < mesh.vertex_count(); ++vertex) {
        double* const p = &mesh.positions[3 * vertex];
        std::ranges::copy(transform.point({p[0], p[1], p[2]}), p);
    }
    if (transform.mirrors()) turn_round(mesh, 0, mesh.triangle_count());
    mesh.frame.transform = to_matrix(transform * to_transform(mesh.frame.transform));
}

void turn_round(Mesh& mesh, std::size_t first, std::size_t count) {
    swap_last_corners(mesh.indices, 1, first, count);
    turn_round(mesh.appearance, first, count);
}

void turn_round(Appearance& appearance, std::size_t first, std::size_t count) {
    for_each_corner_array(
        [&](const CornerArray& kind, auto& values) {
            swap_last_corners(values, kind.width, first, count);
        },
        appearance);
}

}  // namespace voxelize
