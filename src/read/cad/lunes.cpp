#include "read/cad/lunes.hpp"

#include <BRepAdaptor_Surface.hxx>
#include <BRep_Tool.hxx>
#include <StepShape_FaceSurface.hxx>
#include <TopExp_Explorer.hxx>
#include <TopoDS.hxx>
#include <TransferBRep.hxx>
#include <Transfer_TransientProcess.hxx>
#include <XSControl_TransferReader.hxx>
#include <XSControl_WorkSession.hxx>
#include <map>
#include <vector>

namespace voxelize::reading {
namespace {

bool is_lune(const TopoDS_Face& face) {
    int poles = 0;
    for (TopExp_Explorer edge(face, TopAbs_EDGE); edge.More(); edge.Next()) {
        if (BRep_Tool::IsClosed(TopoDS::Edge(edge.Current()), face)) return false;
        poles += BRep_Tool::Degenerated(TopoDS::Edge(edge.Current())) ? 1 : 0;
    }
    return poles == 2 && BRepAdaptor_Surface(face, false).IsUPeriodic();
}

/// Whether the file has each face look the way that its surface does.
std::map<const void*, bool> stated_senses(STEPControl_Reader& reader) {
    std::map<const void*, bool> senses;
    const auto results = reader.WS()->TransferReader()->TransientProcess();
    for (int i = 1; i <= results->NbMapped(); ++i) {
        const auto face = opencascade::handle<StepShape_FaceSurface>::DownCast(results->Mapped(i));
        if (face.IsNull()) continue;
        senses[TransferBRep::ShapeResult(results->MapItem(i)).TShape().get()] = face->SameSense();
    }
    return senses;
}

}  // namespace

WrongLunes find_wrong_lunes(STEPControl_Reader& reader) {
    const std::map<const void*, bool> senses = stated_senses(reader);
    WrongLunes wrong;
    for (TopExp_Explorer solid(reader.OneShape(), TopAbs_SOLID); solid.More(); solid.Next()) {
        for (TopExp_Explorer shell(solid.Current(), TopAbs_SHELL); shell.More(); shell.Next()) {
            std::set<bool> are_others_turned;
            std::vector<const void*> faces;
            std::map<const void*, bool> lunes;
            for (TopExp_Explorer each(shell.Current(), TopAbs_FACE); each.More(); each.Next()) {
                const TopoDS_Face& face = TopoDS::Face(each.Current());
                const auto stated = senses.find(faces.emplace_back(face.TShape().get()));
                if (stated == senses.end()) continue;
                const bool is_turned = stated->second != (face.Orientation() == TopAbs_FORWARD);
                if (is_lune(face)) {
                    lunes[faces.back()] = is_turned;
                } else {
                    are_others_turned.insert(is_turned);
                }
            }
            // If the others disagree, the file's senses cannot be trusted.
            if (are_others_turned.size() != 1) continue;
            for (const auto& [lune, is_turned] : lunes) {
                if (are_others_turned.contains(is_turned)) continue;
                wrong.lunes.insert(lune);
                if (!is_turned && solid.Current().NbChildren() == 1)
                    wrong.turned.insert(faces.begin(), faces.end());
            }
        }
    }
    return wrong;
}

}  // namespace voxelize::reading
