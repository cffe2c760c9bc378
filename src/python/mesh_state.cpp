#include "python/mesh_state.hpp"

#include <voxelize/error.hpp>

#include "mesh/appearance.hpp"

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

nb::tuple map_state(const TextureMap& map) {
    return nb::make_tuple(map.texture, static_cast<int>(map.wrap_u), static_cast<int>(map.wrap_v),
                          map.uv_set, static_cast<int>(map.part));
}

TextureMap map_of(nb::handle its) {
    return {nb::cast<int>(its[0]), *enum_of<Wrap>(its[1]), *enum_of<Wrap>(its[2]),
            nb::cast<std::uint8_t>(its[3]), *enum_of<TexelPart>(its[4])};
}

nb::tuple material_state(const Material& its) {
    return nb::make_tuple(its.color, its.texture, static_cast<int>(its.wrap_u),
                          static_cast<int>(its.wrap_v), its.alpha, its.metallic, its.roughness,
                          its.emissive, map_state(its.alpha_map), map_state(its.metallic_map),
                          map_state(its.roughness_map), map_state(its.emissive_map),
                          its.alpha_cutoff, its.is_masked, its.blends_in_srgb, its.needs_cutoff);
}

Material material_of(nb::handle its) {
    using Light = std::array<float, 3>;
    return {nb::cast<Light>(its[0]),  nb::cast<int>(its[1]),
            *enum_of<Wrap>(its[2]),   *enum_of<Wrap>(its[3]),
            nb::cast<float>(its[4]),  nb::cast<float>(its[5]),
            nb::cast<float>(its[6]),  nb::cast<Light>(its[7]),
            map_of(its[8]),           map_of(its[9]),
            map_of(its[10]),          map_of(its[11]),
            nb::cast<float>(its[12]), nb::cast<bool>(its[13]),
            nb::cast<bool>(its[14]),  nb::len(its) > 15 && nb::cast<bool>(its[15])};
}

nb::tuple appearance_state(const Appearance& looks) {
    const auto texture = [](const Texture& its) {
        return nb::make_tuple(its.width, its.height, packed(its.rgb), packed(its.alpha));
    };
    nb::list corners;
    for_each_corner_array(
        [&](const CornerArray&, const auto& values) { corners.append(packed(values)); }, looks);
    return nb::make_tuple(corners, packed(looks.triangle_materials),
                          to_list(looks.materials, material_state),
                          to_list(looks.textures, texture));
}

}  // namespace

Appearance appearance_from_state(nb::handle state) {
    Appearance looks{.triangle_materials = unpacked<std::int32_t>(state[1])};
    const nb::object corners = state[0];
    std::size_t next = 0;
    for_each_corner_array(
        [&](const CornerArray&, auto& values) {
            if (next < nb::len(corners)) values = unpacked<float>(corners[next++]);
        },
        looks);
    for (const nb::handle its : state[2]) looks.materials.push_back(material_of(its));
    for (const nb::handle its : state[3]) {
        looks.textures.push_back({nb::cast<int>(its[0]), nb::cast<int>(its[1]),
                                  unpacked<std::uint8_t>(its[2]), unpacked<std::uint8_t>(its[3])});
    }
    return looks;
}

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
        nb::make_tuple(frame.millimetres_per_unit, /* unused */ false, number_of(frame.up),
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
        appearance_from_state(state[3]),
        {unpacked<std::uint32_t>(state[4]), from_bytes(nb::cast<std::vector<nb::bytes>>(state[5])),
         unpacked<std::uint32_t>(state[9])}};
    for (const nb::handle its : state[6]) {
        mesh.warnings.push_back({nb::cast<std::string>(its[0]), nb::cast<std::string>(its[1])});
    }
    const nb::object frame = state[7];
    mesh.frame = {nb::cast<std::optional<double>>(frame[0]), enum_of<UpAxis>(frame[2]),
                  enum_of<PatientSpace>(frame[3]), nb::cast<Matrix4>(frame[4])};
    for (const nb::handle its : state[8]) {
        CutBody& body = mesh.cut_bodies.emplace_back(
            CutBody{nb::cast<std::uint32_t>(its[0]), nb::cast<std::uint32_t>(its[1])});
        for (const nb::handle part : its[2])
            body.negative_parts.push_back(unpacked<std::uint32_t>(part));
    }
    return mesh;
}

}  // namespace voxelize::python
