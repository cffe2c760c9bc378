#include "python/mesh_state.hpp"

#include <voxelize/error.hpp>

namespace voxelize::python {
namespace {

/// Every later version reads it, so new items go at the end of each tuple.
constexpr int format_1 = 1;

template <class Enum>
std::optional<int> number_of(const std::optional<Enum>& value) {
    return value ? std::optional(static_cast<int>(*value)) : std::nullopt;
}

template <class Enum>
std::optional<Enum> enum_of(nb::handle number) {
    return number.is_none() ? std::nullopt
                            : std::optional(static_cast<Enum>(nb::cast<int>(number)));
}

nb::tuple appearance_state(const Appearance& looks) {
    const auto material = [](const Material& its) {
        return nb::make_tuple(its.color, its.texture, static_cast<int>(its.wrap_u),
                              static_cast<int>(its.wrap_v));
    };
    const auto texture = [](const Texture& its) {
        return nb::make_tuple(its.width, its.height, packed(its.rgb));
    };
    return nb::make_tuple(packed(looks.corner_uvs), packed(looks.corner_colors),
                          packed(looks.triangle_materials), to_list(looks.materials, material),
                          to_list(looks.textures, texture));
}

Appearance appearance_of(nb::handle state) {
    Appearance looks{unpacked<float>(state[0]), unpacked<float>(state[1]),
                     unpacked<std::int32_t>(state[2])};
    for (const nb::handle its : state[3]) {
        looks.materials.push_back({nb::cast<std::array<float, 3>>(its[0]), nb::cast<int>(its[1]),
                                   *enum_of<Wrap>(its[2]), *enum_of<Wrap>(its[3])});
    }
    for (const nb::handle its : state[4]) {
        looks.textures.push_back(
            {nb::cast<int>(its[0]), nb::cast<int>(its[1]), unpacked<std::uint8_t>(its[2])});
    }
    return looks;
}

}  // namespace

nb::tuple mesh_state(const Mesh& mesh) {
    const MeshFrame& frame = mesh.frame;
    const auto body = [](const CutBody& its) {
        return nb::make_tuple(its.first_triangle, its.triangle_count,
                              to_list(its.negative_parts, packed<std::vector<std::uint32_t>>));
    };
    return nb::make_tuple(
        format_1, packed(mesh.positions), packed(mesh.indices), appearance_state(mesh.appearance),
        packed(mesh.parts.triangle_parts), to_list(mesh.parts.names, to_bytes),
        to_list(mesh.warnings),
        nb::make_tuple(frame.millimetres_per_unit, frame.is_to_scale, number_of(frame.up),
                       number_of(frame.space), frame.transform),
        to_list(mesh.cut_bodies, body), packed(mesh.parts.file_starts));
}

Mesh mesh_from_state(const nb::tuple& state) {
    if (nb::cast<int>(state[0]) != format_1) {
        throw InputError("this mesh was pickled by a later version; upgrade voxelize");
    }
    Mesh mesh{
        unpacked<double>(state[1]),
        unpacked<std::uint32_t>(state[2]),
        appearance_of(state[3]),
        {unpacked<std::uint32_t>(state[4]), from_bytes(nb::cast<std::vector<nb::bytes>>(state[5])),
         unpacked<std::uint32_t>(state[9])}};
    for (const nb::handle its : state[6]) {
        mesh.warnings.push_back({nb::cast<std::string>(its[0]), nb::cast<std::string>(its[1])});
    }
    const nb::object frame = state[7];
    mesh.frame = {nb::cast<std::optional<double>>(frame[0]), nb::cast<bool>(frame[1]),
                  enum_of<UpAxis>(frame[2]), enum_of<PatientSpace>(frame[3]),
                  nb::cast<Matrix4>(frame[4])};
    for (const nb::handle its : state[8]) {
        CutBody& body = mesh.cut_bodies.emplace_back(
            CutBody{nb::cast<std::uint32_t>(its[0]), nb::cast<std::uint32_t>(its[1])});
        for (const nb::handle part : its[2])
            body.negative_parts.push_back(unpacked<std::uint32_t>(part));
    }
    return mesh;
}

}  // namespace voxelize::python
