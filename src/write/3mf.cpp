// 3MF of an extracted mesh: an object for each part, with z up. Colours are those of the materials
// extension.
#include <fmt/compile.h>

#include <map>
#include <pugixml.hpp>
#include <sstream>

#include "mesh/move.hpp"
#include "read/encoding.hpp"
#include "write/colors.hpp"
#include "write/mesh_files.hpp"
#include "write/zip.hpp"

namespace voxelize::writing {
namespace {

constexpr std::string_view declaration = R"(<?xml version="1.0" encoding="UTF-8"?>)";
constexpr std::string_view model_name = "3D/3dmodel.model";

constexpr std::string_view content_types =
    R"(<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">)"
    R"(<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>)"
    R"(<Default Extension="model" ContentType="application/vnd.ms-package.3dmanufacturing-3dmodel+xml"/>)"
    "</Types>";

constexpr std::string_view relationships =
    R"(<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">)"
    R"(<Relationship Target="/3D/3dmodel.model" Id="model" )"
    R"(Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/></Relationships>)";

/// The format's name for the unit, and what takes the grid's to it.
std::pair<std::string_view, double> unit_of(const Placement& grid) {
    const double millimetres = grid.millimetres_per_unit.value_or(1);
    for (const auto& [name, size] :
         {std::pair("centimeter", 10.0), {"inch", 25.4}, {"meter", 1000.0}}) {
        if (millimetres == size) return {name, 1};
    }
    return {"millimeter", millimetres};
}

/// An object's opening tag. XML cannot hold control characters.
std::string object_tag(std::size_t id, std::string name, std::optional<std::size_t> color) {
    name = reading::as_utf8(name);
    std::ranges::replace_if(
        name, [](unsigned char byte) { return byte < ' '; }, '_');
    pugi::xml_document document;
    pugi::xml_node object = document.append_child("object");
    object.append_attribute("id") = id;
    object.append_attribute("type") = "model";
    if (!name.empty()) object.append_attribute("name") = name.c_str();
    if (color) {
        object.append_attribute("pid") = 1;
        object.append_attribute("pindex") = *color;
    }
    std::ostringstream text;
    object.print(text, "", pugi::format_raw | pugi::format_no_empty_element_tags);
    return text.str().substr(0, text.str().rfind('<'));
}

/// Deflates a member in pieces, which threads make.
class DeflatedMember {
public:
    DeflatedMember(OutputFile& file, std::string_view name)
        : file_(file), entry_{name, 0, 0, 0}, offset_(file.size()) {
        file.append(ZipDirectory::local_header(entry_));
        start_ = file.size();
    }

    void add(const Bytes& text) { take(compressed(text)); }

    template <class PutRow>
    void add_rows(std::size_t first, std::size_t end, const Meter& meter, PutRow put_row) {
        constexpr std::size_t rows = 1 << 14;
        const auto make = [&](std::size_t piece) {
            Bytes text;
            for (std::size_t i = first + piece * rows;
                 i < std::min(end, first + (piece + 1) * rows); ++i)
                put_row(text, i);
            return compressed(text);
        };
        make_in_order(divide_up(end - first, rows), PieceSize::large, meter, make,
                      [&](const Piece& piece) { take(piece); });
    }

    void finish(ZipDirectory& directory) {
        file_.append(Deflater(Deflater::Framing::none, 0).finish());
        entry_.deflated_size = file_.size() - start_;
        file_.write_at(offset_, ZipDirectory::local_header(entry_));
        directory.add(entry_, offset_);
    }

private:
    struct Piece {
        Bytes deflated;
        std::uint32_t crc = 0;
        std::size_t size = 0;
    };

    static Piece compressed(const Bytes& text) {
        return {Deflater(Deflater::Framing::none, 0).pause(text), crc_of(text), text.size()};
    }

    void take(const Piece& piece) {
        file_.append(piece.deflated);
        entry_.crc = static_cast<std::uint32_t>(
            crc32_combine(entry_.crc, piece.crc, static_cast<z_off_t>(piece.size)));
        entry_.size += piece.size;
    }

    OutputFile& file_;
    ZipEntry entry_;
    std::uint64_t offset_, start_ = 0;
};

/// Each distinct colour once.
class ColorGroup {
public:
    std::size_t index_of(Color color) {
        const auto [found, is_new] = indices_.try_emplace(color, indices_.size());
        if (is_new)
            rows_ += fmt::format(R"(<m:color color="#{:02X}{:02X}{:02X}"/>)", color[0], color[1],
                                 color[2]);
        return found->second;
    }

    [[nodiscard]] std::string xml() const {
        return rows_.empty() ? "" : R"(<m:colorgroup id="1">)" + rows_ + "</m:colorgroup>\n";
    }

private:
    std::map<Color, std::size_t> indices_;
    std::string rows_;
};

void add_model(WriteTask& task, DeflatedMember& model) {
    const Mesh& mesh = *task.mesh;
    const std::vector<MeshPart> parts = parts_of(mesh);
    const auto [unit, scale] = unit_of(task.grid.placement());
    const Transform to_file = turning_up(task.up(), UpAxis::z) * scaling(scale);
    // Vertices are 1/1024 of a voxel apart at least.
    const int decimals = std::max(
        0, static_cast<int>(
               std::ceil(-std::log10(scale * std::ranges::min(task.grid.voxel_size()) / 8192))));

    ColorGroup group;
    std::vector<std::size_t> corner_colors;
    const std::vector<float>& light = mesh.appearance.corner_colors;
    for (std::size_t i = 0; i < light.size(); i += 3)
        corner_colors.push_back(group.index_of(srgb_of({light[i], light[i + 1], light[i + 2]})));
    std::vector<std::optional<std::size_t>> part_colors(parts.size());
    for (std::size_t i = 0; i < parts.size(); ++i) {
        if (!light.empty()) part_colors[i] = corner_colors[3 * parts[i].first_triangle];
        if (light.empty() && parts.size() > 1)
            part_colors[i] = group.index_of(label_color(label_of(task.grid, parts[i])));
    }

    model.add(fmt::format(
        R"({}<model unit="{}" xmlns="http://schemas.microsoft.com/3dmanufacturing/core/2015/02" )"
        R"(xmlns:m="http://schemas.microsoft.com/3dmanufacturing/material/2015/02"><resources>{})",
        declaration, unit, group.xml()));
    std::string items;
    for (std::size_t i = 0; i < parts.size(); ++i) {
        const MeshPart& part = parts[i];
        const Meter meter = task.meter.part(i, parts.size());
        model.add(object_tag(i + 2, part.name, part_colors[i]) + "<mesh><vertices>\n");
        model.add_rows(part.first_vertex, part.end_vertex, meter.part(0, 2),
                       [&](Bytes& out, std::size_t vertex) {
                           const auto [x, y, z] = to_file.point(position_of(mesh, vertex));
                           fmt::format_to(
                               std::back_inserter(out),
                               "<vertex x=\"{0:.{3}f}\" y=\"{1:.{3}f}\" z=\"{2:.{3}f}\"/>\n", x, y,
                               z, decimals);
                       });
        model.add("</vertices><triangles>\n");
        model.add_rows(part.first_triangle, part.end_triangle, meter.part(1, 2),
                       [&](Bytes& out, std::size_t triangle) {
                           const auto vertex = [&](std::size_t corner) {
                               return mesh.indices[3 * triangle + corner] - part.first_vertex;
                           };
                           fmt::format_to(std::back_inserter(out),
                                          FMT_COMPILE(R"(<triangle v1="{}" v2="{}" v3="{}")"),
                                          vertex(0), vertex(1), vertex(2));
                           if (const std::size_t* const own =
                                   light.empty() ? nullptr : &corner_colors[3 * triangle])
                               fmt::format_to(std::back_inserter(out),
                                              FMT_COMPILE(R"( pid="1" p1="{}" p2="{}" p3="{}")"),
                                              own[0], own[1], own[2]);
                           out += "/>\n";
                       });
        model.add("</triangles></mesh></object>\n");
        items += fmt::format(R"(<item objectid="{}"/>)", i + 2);
    }
    model.add("</resources><build>" + items + "</build></model>\n");
}

}  // namespace

void write_3mf(WriteTask& task) {
    task.files.add(task.output, [&](OutputFile& file) {
        ZipDirectory directory;
        // It comes first and is not compressed, so the mark is at the file's start.
        directory.add_whole(
            file, "[Content_Types].xml",
            fmt::format("{}<!-- {} -->{}", declaration, task.mesh_comment(), content_types));
        directory.add_whole(file, "_rels/.rels", fmt::format("{}{}", declaration, relationships));
        DeflatedMember model(file, model_name);
        add_model(task, model);
        model.finish(directory);
        file.append(directory.finish(file.size()));
    });
}

}  // namespace voxelize::writing
