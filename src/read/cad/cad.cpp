// STEP and IGES, which Open CASCADE cuts into triangles in a helper program.
#include <fmt/format.h>

#include "read/encoding.hpp"
#include "read/formats.hpp"
#include "read/helper.hpp"
#include "read/imported.hpp"
#include "read/scanner.hpp"
#include "read/scene.hpp"

namespace voxelize::reading {
namespace {

/// Unlike the others it is a file of its own, since most builds lack it.
constexpr Helper cad_helper{"Open CASCADE", "libTKernel", "voxelize_cad", nullptr,
                            "export the model again, or as STL"};

ImportedScene import_file(Source& source) {
    const bool is_step = format_of(source).extension.starts_with(".st");
    const std::string_view text = trimmed(without_padding(source.contents));
    // An IGES file's last line is its section T.
    if (is_step ? text.rfind("END-ISO-10303-21") == std::string_view::npos
                : text.size() < 80 || text[text.size() - 8] != 'T')
        source.fail(fmt::format("the file is cut short, or is no {}; {}", is_step ? "STEP" : "IGES",
                                advice_if_cut));
    const ReadOptions& options = source.options();
    const std::string request = fmt::format("{} {} {}", is_step ? "step" : "iges",
                                            options.tolerance, 0.1 / options.resolution);
    // A few bytes of curved faces take as long as many of triangles.
    const std::uint64_t as_large_as = 32 * source.contents.size() + (64 << 20);
    return decode_reply<ImportedScene>(source, cad_helper,
                                       run_helper(source, cad_helper, request, as_large_as));
}

template <class Work>
auto with_part(const Source& source, const std::filesystem::path& file, Work work) {
    const ReadOptions options{.tolerance = source.options().tolerance,
                              .resolution = source.options().resolution};
    return with_side_model(source, file, options, [&](Source& part) {
        if (format_of(part).read != read_cad)
            part.fail("a part of an assembly must be STEP or IGES");
        std::string decoded;
        decode_contents(part, decoded);
        return work(part);
    });
}

/// Makes one scene of a file and those that hold its parts. Each is read once.
class Assembly {
public:
    Mesh read(Source& source) {
        whole_.objects = objects_in(source, 0);
        Mesh mesh = mesh_of_scene(source, whole_);
        source.references = files_;
        return mesh;
    }

private:
    using Objects = std::vector<ImportedObject>;

    Objects objects_in(Source& source, std::size_t depth) {
        if (depth > deepest_nesting) refuse_nesting(source, "the assembly");
        ImportedScene own = import_file(source);
        whole_.millimetres_per_unit = own.millimetres_per_unit;
        whole_.up = own.up;
        const auto first_mesh = static_cast<std::uint32_t>(whole_.meshes.size());
        for (ImportedMesh& mesh : own.meshes) {
            if (mesh.material < own.materials.size())
                mesh.material = index_of(own.materials[mesh.material]);
            whole_.meshes.push_back(std::move(mesh));
        }
        Objects objects;
        for (ImportedObject& object : own.objects) {
            for (std::uint32_t& mesh : object.meshes) mesh += first_mesh;
            if (!object.meshes.empty()) {
                objects.push_back(std::move(object));
            } else if (!object.file.empty()) {
                const Objects& parts = objects_named(source, object.file, depth);
                // A lone part's own file may call it only "MASTER", or the like.
                for (const auto& [name, world, meshes, file] : parts)
                    objects.push_back(
                        {parts.size() == 1 ? object.name : name, object.world * world, meshes});
            }
            if (objects.size() > 1'000'000)
                source.refuse("the assembly has over 1,000,000 parts; split it");
        }
        return objects;
    }

    const Objects& objects_named(const Source& source, const std::string& name, std::size_t depth) {
        const auto file = find_side_file(source, name);
        if (!file)
            source.fail(
                fmt::format("the part {} is missing; put it beside the assembly", quote(name)));
        const auto [known, is_new] = read_.try_emplace(file->lexically_normal());
        if (is_new) {
            files_.push_back(*file);
            known->second =
                with_part(source, *file, [&](Source& part) { return objects_in(part, depth + 1); });
        }
        if (!known->second)
            source.fail(fmt::format("the part {} holds itself; {}", quote(name), advice_if_wrong));
        return *known->second;
    }

    /// Each is a colour, and named for it.
    std::uint32_t index_of(const ImportedMaterial& material) {
        const auto [known, is_new] = materials_.try_emplace(material.name, whole_.materials.size());
        if (is_new) whole_.materials.push_back(material);
        return known->second;
    }

    Paths files_;
    ImportedScene whole_;
    std::map<std::filesystem::path, std::optional<Objects>> read_;  ///< Empty while it is open.
    std::map<std::string, std::uint32_t> materials_;
};

}  // namespace

bool is_step(const Opening& opening) {
    return trimmed(opening.text).starts_with("iso-10303-21") && !is_named_stl(opening);
}

bool is_iges(const Opening& opening) {
    // A line's last eight columns have its section and its number.
    const std::string_view line = std::string_view(opening.text).substr(0, 80);
    return line.size() == 80 && line[72] == 's' && line[79] == '1' &&
           line.substr(73, 6).find_first_not_of(" 0") == std::string_view::npos &&
           !is_named_stl(opening);
}

Mesh read_cad(Source& source) { return Assembly().read(source); }

void step_references(Source& source, Paths& found) {
    // Each way to name a file takes an entity with this word in its name.
    if (source.contents.find("DOCUMENT") == std::string_view::npos) return;
    for (const ImportedObject& object : import_file(source).objects) {
        const auto file = object.file.empty() ? std::nullopt : find_side_file(source, object.file);
        if (!file || std::ranges::count(found, file->lexically_normal()) != 0) continue;
        found.push_back(file->lexically_normal());
        try {
            with_part(source, *file, [&](Source& part) { step_references(part, found); });
        } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): reading it will say so
        }
    }
}

}  // namespace voxelize::reading
