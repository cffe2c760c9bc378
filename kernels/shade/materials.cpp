#include "shade/materials.hpp"

#include <algorithm>
#include <voxelize/error.hpp>

#include "base/srgb.hpp"
#include "grid/fields.hpp"
#include "mesh/appearance.hpp"
#include "mesh/checks.hpp"
#include "runtime/compaction.hpp"

namespace voxelize {
namespace {

const Appearance no_appearance;

const std::array<Coding, 2>& codings() {
    static const auto tables = [] {
        std::array<Coding, 2> made{};
        for (int code = 0; code < 256; ++code) {
            made[0].linear[code] = linear_from_srgb(code / 255.0);
            made[0].threshold[code] = linear_from_srgb((code - 0.5) / 255);
            made[1].linear[code] = static_cast<float>(code / 255.0);
            made[1].threshold[code] = static_cast<float>((code - 0.5) / 255);
        }
        return made;
    }();
    return tables;
}

float cutoff_for(const Material& material, double asked) {
    // A mean of texels that are all at the cutoff must not fall short of it by rounding.
    constexpr double slack = 1 - 1e-5;
    constexpr double faintest = 0.5 / 255;
    if (asked > 0) return static_cast<float>(asked * slack);
    const double own = material.alpha_cutoff;
    return static_cast<float>((material.is_masked ? own : std::max(own, faintest)) * slack);
}

}  // namespace

bool has_cut_outs(const Appearance& appearance) {
    return !appearance.corner_alphas.empty() ||
           std::ranges::any_of(appearance.materials, [](const Material& material) {
               return (material.alpha_map.texture >= 0 && !material.needs_cutoff) ||
                      material.alpha < cutoff_for(material, auto_cutoff);
           });
}

Materials::Materials(Backend& backend, const PreparedMesh& mesh, const Options& options)
    : backend_(backend),
      appearance_(mesh.appearance() != nullptr ? *mesh.appearance() : no_appearance),
      wanted_(appearance_for(options)),
      cutoff_(options.alpha_cutoff) {
    if (!wanted_.any()) return;
    check_appearance(appearance_, mesh.source().triangle_count);
    codings_ = Buffer<Coding>::view_of(backend, codings());
    triangle_materials_ = Buffer<i32>::view_of(backend, appearance_.triangle_materials);
    if (wanted_.color) corner_colors_ = Buffer<float>::view_of(backend, appearance_.corner_colors);
    if (wanted_.alpha) corner_alphas_ = Buffer<float>::view_of(backend, appearance_.corner_alphas);
    may_vanish_ = corner_alphas_.size() != 0;

    std::vector<u8> are_used(appearance_.materials.size() + 1);
    for (const i32 material : appearance_.triangle_materials) are_used[material + 1] = 1;
    std::vector<MaterialView> materials{load_material({}, false)};
    for (const Material& material : appearance_.materials)
        materials.push_back(load_material(material, are_used[materials.size()] != 0));
    materials_ = Buffer<MaterialView>::copy_of(backend, materials);
    load_uv_sets(mesh.source(), std::span(materials).subspan(1));
    // Last of all, since other uploads would wait for them.
    backend.upload_aside(uploads_);
}

Materials::~Materials() {
    try {
        backend_.join_uploads();
    } catch (const DeviceError&) {  // NOLINT(bugprone-empty-catch): the next call tells of it
    }
}

void Materials::finish_textures() {
    if (std::exchange(are_textures_finished_, true)) return;
    backend_.join_uploads();
    for (const auto& [key, first] : textures_) {
        for (TextureLevel level = first; !level.is_last(); level = level.next())
            run_step(backend_, level.next().texels(), ShrinkTexture{level});
    }
}

MaterialsView Materials::view() const {
    return {uv_sets_.data(),
            reinterpret_cast<const Float3*>(corner_colors_.data()),
            reinterpret_cast<const Float3*>(corner_alphas_.data()),
            triangle_materials_.data(),
            materials_.data(),
            codings_.data()};
}

MaterialView Materials::load_material(Material material, bool is_used) {
    if (material.needs_cutoff && cutoff_ <= 0) material.alpha_map = {};
    MaterialView view{.color = bits_as<Float3>(material.color),
                      .emissive = bits_as<Float3>(material.emissive),
                      .alpha = material.alpha,
                      .metallic = material.metallic,
                      .roughness = material.roughness,
                      .cutoff = cutoff_for(material, cutoff_),
                      .is_masked = material.is_masked,
                      .blends_in_srgb = material.blends_in_srgb};
    if (!is_used) return view;
    const auto number_map = [&](const TextureMap& map) {
        return load_map(map, map.part == TexelPart::alpha ? Planes::alpha : Planes::numbers);
    };
    const TextureMap base{material.texture, material.wrap_u, material.wrap_v, 0, TexelPart::alpha};
    const bool is_weighed = material.alpha_map.texture >= 0 &&
                            material.alpha_map.part == TexelPart::alpha &&
                            material.alpha_map.uv_set == 0;
    const Planes planes = is_weighed ? Planes::color_and_alpha : Planes::color;
    if (wanted_.color) view.color_map = load_map(base, planes);
    if (wanted_.alpha) {
        const bool is_shared =
            wanted_.color && is_weighed && material.alpha_map.texture == base.texture;
        view.alpha_map =
            is_shared ? load_map(material.alpha_map, planes) : number_map(material.alpha_map);
        const bool varies =
            view.alpha_map.texture.width != 0 &&
            (view.alpha_map.part != TexelPart::alpha || view.alpha_map.texture.alpha != nullptr);
        if (!varies) view.alpha_map = {};
        may_vanish_ |= varies || view.alpha < view.cutoff;
    }
    if (wanted_.metallic) view.metallic_map = number_map(material.metallic_map);
    if (wanted_.roughness) view.roughness_map = number_map(material.roughness_map);
    if (wanted_.emissive) view.emissive_map = load_map(material.emissive_map, Planes::color);
    return view;
}

MapView Materials::load_map(const TextureMap& map, Planes planes) {
    if (map.texture < 0) return {};
    const Texture& texture = appearance_.textures[map.texture];
    if (texture.alpha.empty() && planes == Planes::alpha) return {};
    if (texture.alpha.empty() && planes == Planes::color_and_alpha) planes = Planes::color;
    TextureLevel& loaded = textures_[{map.texture, planes}];
    if (loaded.width == 0) loaded = load_texture(texture, planes);
    return {loaded, map.wrap_u, map.wrap_v, map.uv_set, map.part};
}

TextureLevel Materials::load_texture(const Texture& texture, Planes planes) {
    TextureLevel first{nullptr, nullptr, codings_.data() + (planes == Planes::numbers ? 1 : 0),
                       texture.width, texture.height};
    u64 texels = 1;
    for (TextureLevel level = first; !level.is_last(); level = level.next())
        texels += level.texels();
    const auto load = [&](const std::vector<u8>& plane, u64 bytes_a_texel) {
        u8* const pyramid = planes_.emplace_back(backend_, bytes_a_texel * texels).data();
        uploads_.push_back({pyramid, plane.data(), plane.size()});
        return pyramid;
    };
    if (planes != Planes::alpha) first.rgb = load(texture.rgb, 3);
    if (planes == Planes::alpha || planes == Planes::color_and_alpha)
        first.alpha = load(texture.alpha, 1);
    return first;
}

void Materials::load_uv_sets(const SourceMesh& mesh, std::span<const MaterialView> materials) {
    if (textures_.empty()) return;
    std::array<UvSet, uv_set_count> sets{};
    for (u32 set = 0; set < uv_set_count; ++set) {
        const auto is_on_set = [&](const MapView& map) {
            return map.texture.width != 0 && map.uv_set == set;
        };
        std::vector<u8> are_mapped;
        for (const MaterialView& its : materials) {
            are_mapped.push_back(
                std::ranges::any_of(std::array{its.color_map, its.alpha_map, its.metallic_map,
                                               its.roughness_map, its.emissive_map},
                                    is_on_set)
                    ? 1
                    : 0);
        }
        const std::vector<float>& uvs = uvs_of(appearance_, set);
        if (uvs.empty() || std::ranges::count(are_mapped, 1) == 0) continue;
        Islands& islands = islands_[set];
        islands.uvs = Buffer<float>::view_of(backend_, uvs);
        find_islands(mesh, are_mapped, islands);
        sets[set] = {islands.uvs.data(), islands.numbers.data(), islands.clearances.data(),
                     islands.shores.data(), islands.bvh.view()};
    }
    uv_sets_ = Buffer<UvSet>::copy_of(backend_, sets);
}

void Materials::find_islands(const SourceMesh& mesh, std::span<const u8> are_mapped,
                             Islands& islands) {
    const u64 faces = mesh.triangle_count;
    const auto parents = Buffer<u32>::zeroed(backend_, faces);
    const auto counts = Buffer<u32>::zeroed(backend_, faces + 1);
    const Buffer<u8> shore_edges(backend_, faces);
    {
        const auto mapped = Buffer<u8>::view_of(backend_, are_mapped);
        const auto slots = Buffer<UvEdge>::zeroed(backend_, 4 * faces);
        const UvEdges edges{mesh,          islands.uvs.data(), triangle_materials_.data(),
                            mapped.data(), slots.data(),       slots.size()};
        run_step(backend_, faces, ListUvEdges{edges});
        run_step(backend_, faces,
                 JoinIslands{edges, {parents.data()}, shore_edges.data(), counts.data()});
    }
    const auto offsets = scanned<u64>(backend_, counts);
    const u64 shores = offsets.read(faces);
    if (shores > max_mesh_elements)
        throw LimitError("the mesh's UV islands have too many edges; split it");
    islands.numbers = {backend_, faces};
    islands.shores = {backend_, shores};
    const Buffer<Triangle> outlines(backend_, shores);
    run_step(backend_, faces,
             ListShores{islands.uvs.data(),
                        {parents.data()},
                        shore_edges.data(),
                        offsets.data(),
                        islands.numbers.data(),
                        islands.shores.data(),
                        outlines.data()});
    const SnappedMesh as_mesh{{}, nullptr, outlines.data(), static_cast<u32>(shores)};
    islands.bvh = build_bvh<BoxNode>(backend_, {as_mesh, nullptr}, shores);
    islands.clearances = {backend_, faces};
    run_step(backend_, faces,
             MeasureClearances{islands.uvs.data(), islands.numbers.data(), islands.bvh.view(),
                               islands.clearances.data()});
}

}  // namespace voxelize
