#include "read/cad/faces.hpp"

#include <BRepAdaptor_Curve.hxx>
#include <BRepAdaptor_Curve2d.hxx>
#include <BRepAdaptor_Surface.hxx>
#include <BRep_Tool.hxx>
#include <GCPnts_TangentialDeflection.hxx>
#include <Poly_PolygonOnTriangulation.hxx>
#include <Poly_Triangulation.hxx>
#include <Precision.hxx>
#include <ShapeAnalysis_Wire.hxx>
#include <ShapeAnalysis_WireOrder.hxx>
#include <ShapeExtend_WireData.hxx>
#include <TopExp.hxx>
#include <TopExp_Explorer.hxx>
#include <TopoDS.hxx>
#include <TopoDS_Edge.hxx>
#include <TopoDS_Vertex.hxx>
#include <TopoDS_Wire.hxx>
#include <algorithm>
#include <optional>
#include <set>

namespace voxelize::reading {
namespace {

using opencascade::handle;

Vec3 to_vec3(const gp_Pnt& point) { return {point.X(), point.Y(), point.Z()}; }

/// Its points by their parameters: those that any face beside it has, and otherwise new ones.
std::vector<std::pair<double, gp_Pnt>> points_of(const TopoDS_Edge& edge, double tolerance) {
    std::vector<std::pair<double, gp_Pnt>> points;
    handle<Poly_PolygonOnTriangulation> line;
    handle<Poly_Triangulation> triangles;
    TopLoc_Location place;
    BRep_Tool::PolygonOnTriangulation(edge, line, triangles, place);
    if (!line.IsNull() && line->HasParameters()) {
        for (int i = 1; i <= line->NbNodes(); ++i)
            points.emplace_back(line->Parameter(i),
                                triangles->Node(line->Node(i)).Transformed(place));
    } else {
        const GCPnts_TangentialDeflection cut(BRepAdaptor_Curve(edge), most_radians, tolerance / 2);
        for (int i = 1; i <= cut.NbPoints(); ++i)
            points.emplace_back(cut.Parameter(i), cut.Value(i));
    }
    points.at(0).second = BRep_Tool::Pnt(TopExp::FirstVertex(edge));
    points.back().second = BRep_Tool::Pnt(TopExp::LastVertex(edge));
    if (BRep_Tool::Degenerated(edge)) {
        for (auto& [parameter, point] : points) point = points[0].second;
    }
    return points;
}

/// The mesher's triangles, if they end just where the face does.
std::optional<FaceMesh> whole_mesh_of(const TopoDS_Face& face, double tolerance) {
    TopLoc_Location place;
    const handle<Poly_Triangulation>& triangles = BRep_Tool::Triangulation(face, place);
    if (triangles.IsNull()) return std::nullopt;
    FaceMesh mesh;
    for (int i = 1; i <= triangles->NbNodes(); ++i)
        mesh.points.push_back(to_vec3(triangles->Node(i).Transformed(place)));
    std::set<std::pair<Vec3, Vec3>> unpaired;
    const auto add_side = [&](int from, int to) {
        const Vec3& a = mesh.points.at(from - 1);
        const Vec3& b = mesh.points.at(to - 1);
        if (a != b && unpaired.erase(std::minmax(a, b)) == 0) unpaired.insert(std::minmax(a, b));
    };
    for (int i = 1; i <= triangles->NbTriangles(); ++i) {
        const Poly_Triangle& triangle = triangles->Triangle(i);
        auto& corners = mesh.triangles.emplace_back();
        for (const int corner : {1, 2, 3}) {
            corners.at(corner - 1) = triangle(corner) - 1;
            add_side(triangle(corner), triangle(corner % 3 + 1));
        }
    }
    // Each face keeps its points in a frame of its own, which rounds them.
    std::vector<Vec3> shared = mesh.points;
    for (TopExp_Explorer each(face, TopAbs_EDGE); each.More(); each.Next()) {
        const TopoDS_Edge& edge = TopoDS::Edge(each.Current());
        const auto& line = BRep_Tool::PolygonOnTriangulation(edge, triangles, place);
        if (edge.Orientation() > TopAbs_REVERSED || line.IsNull()) continue;
        const auto points = points_of(edge, tolerance);
        if (std::ssize(points) != line->NbNodes()) return std::nullopt;
        for (int i = 1; i <= line->NbNodes(); ++i) {
            shared.at(line->Node(i) - 1) = to_vec3(points[i - 1].second);
            if (i > 1) add_side(line->Node(i - 1), line->Node(i));
        }
    }
    mesh.points = std::move(shared);
    return unpaired.empty() ? std::optional(std::move(mesh)) : std::nullopt;
}

/// The runs of a wire from each pole to the next, in the surface's own parameters.
std::vector<SurfaceLoop> runs_of(const TopoDS_Wire& wire, const TopoDS_Face& face,
                                 double tolerance) {
    std::vector<SurfaceLoop> runs(1);
    ShapeAnalysis_Wire analysis(wire, face, Precision::Confusion());
    ShapeAnalysis_WireOrder order;
    analysis.CheckOrder(order, /*isClosed=*/true, /*mode3d=*/false);
    const auto edge_at = [&](int i) {
        return analysis.WireData()->Edge(order.Ordered(i % order.NbEdges() + 1));
    };
    for (int i = 0; i < order.NbEdges(); ++i) {
        const TopoDS_Edge edge = edge_at(i);
        if (BRep_Tool::Degenerated(edge)) {
            runs.emplace_back();
            continue;
        }
        auto points = points_of(edge, tolerance);
        if (edge.Orientation() == TopAbs_REVERSED) std::ranges::reverse(points);
        if (!BRep_Tool::Degenerated(edge_at(i + 1))) points.pop_back();
        const BRepAdaptor_Curve2d curve(edge, face);
        for (const auto& [parameter, point] : points) {
            const gp_Pnt2d at = curve.Value(parameter);
            runs.back().push_back({{at.X(), at.Y(), 0}, to_vec3(point)});
        }
    }
    if (runs.size() == 1) return runs;
    runs[0].insert(runs[0].begin(), runs.back().begin(), runs.back().end());
    runs.pop_back();
    std::erase_if(runs, [](const SurfaceLoop& run) { return run.empty(); });
    return runs;
}

/// Moves one side of a lune by a turn, past the other.
void take_other_side(SurfaceLoop& moved, const SurfaceLoop& other, double period) {
    const bool is_lower = moved[moved.size() / 2].position[0] < other[other.size() / 2].position[0];
    for (SurfacePoint& node : moved) node.position[0] += is_lower ? period : -period;
}

/// A pole is a line in the parameters, and needs several nodes for triangles to fan out from it.
SurfaceLoop joined(const std::vector<SurfaceLoop>& runs) {
    constexpr int steps = 12;
    SurfaceLoop loop;
    for (std::size_t i = 0; i < runs.size(); ++i) {
        loop.insert(loop.end(), runs[i].begin(), runs[i].end());
        if (loop.empty()) continue;
        const SurfacePoint from = loop.back();
        const SurfacePoint& to = runs[(i + 1) % runs.size()].front();
        const Vec3 step = scaled(difference(to.position, from.position), 1.0 / steps);
        for (int k = 1; k < steps && from.point == to.point; ++k)
            loop.push_back({sum(from.position, scaled(step, k)), from.point});
    }
    return loop;
}

FaceMesh cut_anew(const TopoDS_Face& face, double tolerance, bool is_wrong_lune) {
    const BRepAdaptor_Surface surface(face, false);
    std::vector<SurfaceLoop> loops;
    for (TopExp_Explorer wire(face, TopAbs_WIRE); wire.More(); wire.Next()) {
        std::vector<SurfaceLoop> runs = runs_of(TopoDS::Wire(wire.Current()), face, tolerance);
        if (is_wrong_lune && runs.size() == 2) take_other_side(runs[0], runs[1], surface.UPeriod());
        loops.push_back(joined(runs));
    }
    // Delaunay's rule needs parameters that measure about alike.
    double u_unit = tolerance;
    double v_unit = tolerance;
    for (const SurfaceLoop& loop : loops) {
        for (const auto& [at, point] : loop) {
            u_unit = std::max(u_unit, surface.DN(at[0], at[1], 1, 0).Magnitude());
            v_unit = std::max(v_unit, surface.DN(at[0], at[1], 0, 1).Magnitude());
        }
    }
    for (SurfaceLoop& loop : loops) {
        for (auto& [at, point] : loop) at = {at[0] * u_unit, at[1] * v_unit, 0};
    }
    return mesh_of_region(
        std::move(loops),
        [&](const Vec3& at) { return to_vec3(surface.Value(at[0] / u_unit, at[1] / v_unit)); },
        tolerance);
}

}  // namespace

FaceMesh mesh_of_face(const TopoDS_Face& face, double tolerance, const WrongLunes& wrong) {
    const bool is_wrong_lune = wrong.lunes.contains(face.TShape().get());
    const TopoDS_Face forward = TopoDS::Face(face.Oriented(TopAbs_FORWARD));
    std::optional<FaceMesh> whole =
        is_wrong_lune ? std::nullopt : whole_mesh_of(forward, tolerance);
    FaceMesh mesh = whole ? std::move(*whole) : cut_anew(forward, tolerance, is_wrong_lune);
    const std::array turns{face.Orientation() == TopAbs_REVERSED,
                           face.Location().Transformation().IsNegative(), is_wrong_lune,
                           wrong.turned.contains(face.TShape().get())};
    if (std::ranges::count(turns, true) % 2 != 0) {
        for (auto& [a, b, c] : mesh.triangles) std::swap(b, c);
    }
    // At a pole, two corners are one point.
    std::erase_if(mesh.triangles, [&at = mesh.points](const auto& triangle) {
        const auto [a, b, c] = triangle;
        return at[a] == at[b] || at[b] == at[c] || at[c] == at[a];
    });
    return mesh;
}

}  // namespace voxelize::reading
