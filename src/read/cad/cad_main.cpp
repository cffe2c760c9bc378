// The helper program in which Open CASCADE runs. Its argument is "step" or "iges", a tolerance in
// millimetres or 0, and the share of the model's size that stands in for 0.
#include <BRepBndLib.hxx>
#include <BRepBuilderAPI_Sewing.hxx>
#include <BRepMesh_IncrementalMesh.hxx>
#include <BRep_Builder.hxx>
#include <Bnd_Box.hxx>
#include <IGESCAFControl_Reader.hxx>
#include <STEPCAFControl_Reader.hxx>
#include <Standard_Failure.hxx>
#include <TDF_ChildIterator.hxx>
#include <TDF_Tool.hxx>
#include <TDataStd_Name.hxx>
#include <TDocStd_Document.hxx>
#include <TopExp_Explorer.hxx>
#include <TopoDS.hxx>
#include <TopoDS_Compound.hxx>
#include <TopoDS_Face.hxx>
#include <XCAFApp_Application.hxx>
#include <XCAFDoc_DocumentTool.hxx>
#include <XCAFDoc_ShapeTool.hxx>
#include <XCAFPrs.hxx>
#include <XCAFPrs_DocumentExplorer.hxx>
#include <map>
#include <sstream>

#include "platform/helper_main.hpp"
#include "read/cad/faces.hpp"
#include "read/imported_scene.hpp"

namespace voxelize::reading {
namespace {

using Document = opencascade::handle<TDocStd_Document>;
using Color = std::array<float, 3>;

std::optional<Color> color_of(const XCAFPrs_Style& style) {
    if (!style.IsSetColorSurf()) return std::nullopt;
    Vec3 srgb{};
    style.GetColorSurf().Values(srgb[0], srgb[1], srgb[2], Quantity_TOC_sRGB);
    return Color{static_cast<float>(srgb[0]), static_cast<float>(srgb[1]),
                 static_cast<float>(srgb[2])};
}

std::string name_of(const TDF_Label& label) {
    opencascade::handle<TDataStd_Name> name;
    return label.FindAttribute(TDataStd_Name::GetID(), name)
               ? TCollection_AsciiString(name->Get()).ToCString()
               : "";
}

/// A product's bodies are leaves of their own, which have no name.
std::string product_name_of(const XCAFPrs_DocumentExplorer& parts) {
    std::string name;
    for (int depth = parts.CurrentDepth(); depth >= 0 && name.empty(); --depth)
        name = name_of(parts.Current(depth).RefLabel);
    return name;
}

std::string file_of(const TDF_Label& part) {
    for (TDF_ChildIterator child(part); child.More(); child.Next()) {
        if (XCAFDoc_ShapeTool::IsExternRef(child.Value()))
            return name_of(child.Value().FindChild(1));
    }
    return "";
}

Transform transform_of(const gp_Trsf& own) {
    Matrix4 matrix = identity_matrix;
    for (int i = 0; i < 12; ++i) matrix.at(i / 4).at(i % 4) = own.Value(i / 4 + 1, i % 4 + 1);
    return to_transform(matrix);
}

/// An empty message if all is well.
std::string transfer(const std::string& file, bool is_step, Document& document, WrongLunes& lunes) {
    if (!is_step) {
        IGESCAFControl_Reader reader;
        return reader.ReadFile(file.c_str()) == IFSelect_RetDone && reader.Transfer(document)
                   ? ""
                   : "it is no valid IGES, or has no shape";
    }
    STEPCAFControl_Reader reader;
    const bool is_read = reader.ReadFile(file.c_str()) == IFSelect_RetDone;
    // It would open the files of an assembly's parts, which is for the caller to do.
    lower_limit(RLIMIT_NOFILE, 0);
    if (!is_read || !reader.Transfer(document)) return "it is no valid STEP, or has no shape";
    lunes = find_wrong_lunes(reader.ChangeReader());
    return "";
}

using ColoredFaces = std::vector<std::pair<TopoDS_Face, std::optional<Color>>>;

ColoredFaces faces_of(const XCAFPrs_DocumentNode& node) {
    const TopoDS_Shape shape = XCAFDoc_ShapeTool::GetShape(node.RefLabel);
    NCollection_IndexedDataMap<TopoDS_Shape, XCAFPrs_Style, TopTools_ShapeMapHasher> styles;
    XCAFPrs::CollectStyleSettings(node.RefLabel, {}, styles);
    // A face's own colour goes before its shell's, and that before its solid's.
    NCollection_DataMap<TopoDS_Shape, std::optional<Color>, TopTools_ShapeMapHasher> colors;
    for (int kind = TopAbs_COMPOUND; kind <= TopAbs_FACE; ++kind) {
        for (int i = 1; i <= styles.Extent(); ++i) {
            if (styles.FindKey(i).ShapeType() != kind || !styles(i).IsSetColorSurf()) continue;
            for (TopExp_Explorer face(styles.FindKey(i), TopAbs_FACE); face.More(); face.Next())
                colors.Bind(face.Current(), color_of(styles(i)));
        }
    }
    ColoredFaces faces;
    for (TopExp_Explorer face(shape, TopAbs_FACE); face.More(); face.Next())
        faces.emplace_back(TopoDS::Face(face.Current()), colors.IsBound(face.Current())
                                                             ? colors(face.Current())
                                                             : color_of(node.Style));
    return faces;
}

class Tessellator {
public:
    Tessellator(double tolerance, const WrongLunes& lunes, ImportedScene& out)
        : tolerance_(tolerance), lunes_(lunes), out_(out) {}

    /// Instances share them.
    std::vector<std::uint32_t> meshes_of(const XCAFPrs_DocumentNode& node) {
        TCollection_AsciiString entry;
        TDF_Tool::Entry(node.RefLabel, entry);
        const auto [known, is_new] = meshes_.try_emplace({entry.ToCString(), color_of(node.Style)});
        if (is_new)
            known->second = meshes_of(XCAFDoc_ShapeTool::GetShape(node.RefLabel), faces_of(node));
        return known->second;
    }

    std::vector<std::uint32_t> meshes_of(const ColoredFaces& loose) {
        TopoDS_Compound all;
        BRep_Builder().MakeCompound(all);
        for (const auto& [face, color] : loose) BRep_Builder().Add(all, face);
        return meshes_of(all, loose);
    }

private:
    /// One for each colour.
    std::vector<std::uint32_t> meshes_of(TopoDS_Shape shape, ColoredFaces faces) {
        // Loose faces would each get other points on an edge that they share.
        if (!TopExp_Explorer(shape, TopAbs_SOLID).More() && faces.size() > 1) {
            BRepBuilderAPI_Sewing sewing(tolerance_ / 4);
            sewing.Add(shape);
            sewing.Perform();
            shape = sewing.SewedShape();
            for (auto& [face, color] : faces) {
                const TopoDS_Shape sewn = sewing.ModifiedSubShape(face);
                if (!sewn.IsNull() && sewn.ShapeType() == TopAbs_FACE) face = TopoDS::Face(sewn);
            }
        }
        const BRepMesh_IncrementalMesh cut(shape, tolerance_, false, most_radians);
        std::map<std::optional<Color>, ImportedMesh> by_color;
        for (const auto& [face, color] : faces) add_face(face, by_color[color]);
        std::vector<std::uint32_t> meshes;
        for (auto& [color, mesh] : by_color) {
            mesh.material = color ? material_of(*color) : UINT32_MAX;
            meshes.push_back(static_cast<std::uint32_t>(out_.meshes.size()));
            out_.meshes.push_back(std::move(mesh));
        }
        return meshes;
    }

    void add_face(const TopoDS_Face& face, ImportedMesh& mesh) const {
        const FaceMesh own = mesh_of_face(face, tolerance_, lunes_);
        const auto first = static_cast<std::uint32_t>(mesh.positions.size() / 3);
        for (const Vec3& point : own.points)
            mesh.positions.insert(mesh.positions.end(), point.begin(), point.end());
        for (const auto& [a, b, c] : own.triangles)
            mesh.corners.insert(mesh.corners.end(), {first + a, first + b, first + c});
        mesh.face_sizes.resize(mesh.corners.size() / 3, 3);
    }

    std::uint32_t material_of(const Color& color) {
        ImportedMaterial& material = out_.materials.emplace_back();
        material.color = color;
        material.name =
            Quantity_Color::ColorToHex({color[0], color[1], color[2], Quantity_TOC_sRGB})
                .ToCString();
        return static_cast<std::uint32_t>(out_.materials.size() - 1);
    }

    double tolerance_;
    const WrongLunes& lunes_;
    ImportedScene& out_;
    std::map<std::pair<std::string, std::optional<Color>>, std::vector<std::uint32_t>> meshes_;
};

double longest_side(const Document& document) {
    NCollection_Sequence<TDF_Label> roots;
    XCAFDoc_DocumentTool::ShapeTool(document->Main())->GetFreeShapes(roots);
    Bnd_Box box;
    for (const TDF_Label& root : roots) {
        for (TopExp_Explorer face(XCAFDoc_ShapeTool::GetShape(root), TopAbs_FACE); face.More();
             face.Next())
            BRepBndLib::Add(face.Current(), box);
    }
    if (box.IsVoid()) return 1;
    const gp_XYZ sides = box.CornerMax().XYZ() - box.CornerMin().XYZ();
    return std::max({sides.X(), sides.Y(), sides.Z()});
}

ImportedScene import_cad(std::string_view bytes, const std::string& request) {
    std::string format;
    double tolerance = 0;
    double share = 0;
    std::istringstream(request) >> format >> tolerance >> share;
    ImportedScene out;
    out.millimetres_per_unit = 1;
    out.up = {0, 0, 1};
    try {
        XCAFDoc_ShapeTool::SetAutoNaming(false);
        Document document;
        XCAFApp_Application::GetApplication()->NewDocument("MDTV-XCAF", document);
        WrongLunes lunes;
        out.error = transfer(as_file(bytes), format == "step", document, lunes);
        if (!out.error.empty()) return out;
        // No grid is finer than the least of these.
        const double size = longest_side(document);
        Tessellator tessellator(
            std::clamp(tolerance > 0 ? tolerance : share * size, 2e-6 * size, 0.01 * size), lunes,
            out);
        ColoredFaces loose;
        for (XCAFPrs_DocumentExplorer parts(document, XCAFPrs_DocumentExplorerFlags_OnlyLeafNodes);
             parts.More(); parts.Next()) {
            const XCAFPrs_DocumentNode& node = parts.Current();
            if (!node.Style.IsVisible()) continue;
            const TopAbs_ShapeEnum kind = XCAFDoc_ShapeTool::GetShape(node.RefLabel).ShapeType();
            // Most IGES files list a solid's faces one by one.
            if (format == "iges" && (kind == TopAbs_FACE || kind == TopAbs_SHELL)) {
                for (const auto& [face, color] : faces_of(node))
                    loose.emplace_back(TopoDS::Face(face.Moved(node.Location)), color);
            } else {
                out.objects.push_back({product_name_of(parts), transform_of(node.Location),
                                       tessellator.meshes_of(node), file_of(node.RefLabel)});
            }
        }
        if (!loose.empty()) out.objects.push_back({"", Transform(), tessellator.meshes_of(loose)});
    } catch (const Standard_Failure& failure) {
        std::ostringstream text;
        text << "it failed with " << failure;
        out.error = text.str();
    }
    return out;
}

}  // namespace
}  // namespace voxelize::reading

int main(int count, char** words) {
    return voxelize::serve(count, words, voxelize::reading::import_cad);
}
