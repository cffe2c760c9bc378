// The readable formats. A new one is a reader and a row of the table in formats.cpp.
#pragma once

#include "read/references.hpp"

namespace voxelize::reading {

/// The start of a file, from which its format is told.
struct Opening {
    std::string_view bytes;  ///< The whole file.
    std::string extension;   ///< In lower case, with its dot.
    std::string text;        ///< The first few thousand characters, in UTF-8 and lower case.
    std::string first_word;  ///< After any comments, in lower case.
};

struct Format {
    std::string_view extension;
    bool is_text;  ///< Whether `read` wants its contents decoded.
    bool (*recognises)(const Opening&);
    Mesh (*read)(Source&);
    /// Adds the side files that it names. It goes on past faults where it can.
    void (*references)(Source&, Paths&) = nullptr;
    /// Whether a file that starts so names no side file further on. Without it, all is searched.
    bool (*names_end_within)(std::string_view start) = nullptr;
};

/// What errors and labels call a mesh that is read from memory.
inline constexpr std::string_view name_in_memory = "mesh";

/// Throws `OptionError` unless `ReadOptions::format` may be this.
void check_format_name(std::string_view name);

/// Goes by the contents, and by the extension only if they leave it open.
/// Fails with the name of whatever else the file is.
const Format& format_of(const Source& source);

/// Reads and checks `source.contents`, in whichever format it is.
Mesh read_contents(Source& source);

/// Why the file cannot be read, if it is a kind of file that is often taken for a readable mesh.
std::optional<std::string> foreign_by_contents(const Opening& opening);
std::optional<std::string> foreign_by_extension(std::string_view extension);

/// Whether the name is that of a 3D file of a kind that cannot be read.
bool is_unreadable_model(const std::filesystem::path& file);

/// A binary STL's header may say anything.
bool is_named_stl(const Opening& opening);

/// `tag` is such as "<robot".
bool has_xml_root(const Opening& opening, std::string_view tag);

bool is_3ds(const Opening& opening);
bool is_3mf(const Opening& opening);
bool is_binary_fbx(const Opening& opening);
bool is_binary_stl(const Opening& opening);
bool is_dae(const Opening& opening);
bool is_glb(const Opening& opening);
bool is_gltf(const Opening& opening);
bool is_iges(const Opening& opening);
bool is_obj(const Opening& opening);
bool is_off(const Opening& opening);
bool is_ply(const Opening& opening);
bool is_step(const Opening& opening);
bool is_text_fbx(const Opening& opening);
bool is_text_stl(const Opening& opening);
bool is_urdf(const Opening& opening);
bool is_vtk(const Opening& opening);
bool is_vtp(const Opening& opening);

bool has_glb_json(std::string_view start);
bool has_ply_header(std::string_view start);

void assimp_references(Source& source, Paths& found);
void fbx_references(Source& source, Paths& found);
void glb_references(Source& source, Paths& found);
void gltf_references(Source& source, Paths& found);
void obj_references(Source& source, Paths& found);
void ply_references(Source& source, Paths& found);
void step_references(Source& source, Paths& found);
void urdf_references(Source& source, Paths& found);

Mesh read_3mf(Source& source);
Mesh read_binary_stl(Source& source);
Mesh read_cad(Source& source);
Mesh read_fbx(Source& source);
Mesh read_glb(Source& source);
Mesh read_gltf(Source& source);
Mesh read_obj(Source& source);
Mesh read_off(Source& source);
Mesh read_ply(Source& source);
Mesh read_text_stl(Source& source);
Mesh read_urdf(Source& source);
Mesh read_vtk(Source& source);
Mesh read_vtp(Source& source);
Mesh read_with_assimp(Source& source);

}  // namespace voxelize::reading
