#include "read/vtk/poly_data.hpp"

#include <fmt/format.h>

#include <cmath>

#include "read/colors.hpp"
#include "read/polygons.hpp"
#include "read/scanner.hpp"

namespace voxelize::reading {

std::optional<Scalar> vtk_scalar(std::string_view name) {
    // In the order of `Scalar`. A legacy file's ids have 32 bits.
    constexpr std::array<std::string_view, 9> names{
        "int8 char signed_char",
        "uint8 unsigned_char",
        "int16 short",
        "uint16 unsigned_short",
        "int32 int vtkidtype vtktypeint32",
        "uint32 unsigned_int vtktypeuint32",
        "float32 float",
        "float64 double",
        "int64 uint64 long unsigned_long vtktypeint64 vtktypeuint64"};
    const auto found = std::ranges::find_if(
        names, [&](std::string_view each) { return is_any_keyword(name, each); });
    return found != names.end() ? std::optional(static_cast<Scalar>(found - names.begin()))
                                : std::nullopt;
}

std::vector<double> decoded_numbers(std::string_view bytes, Scalar type, bool is_big_endian) {
    std::vector<double> numbers(bytes.size() / size_of(type));
    for (std::size_t i = 0; i < numbers.size(); ++i)
        numbers[i] = load(type, &bytes[i * size_of(type)], is_big_endian);
    return numbers;
}

Mesh mesh_of(Source& source, const PolyData& data) {
    const auto fail = [&](std::string_view cause) {
        source.fail(fmt::format("{}; {}", cause, advice_if_wrong));
    };
    source.require_mesh(data.points.size() / 3,
                        data.polygons.indices.size() + data.strips.indices.size());
    Mesh mesh{.positions = data.points};
    if (mesh.positions.size() % 3 != 0 ||
        !std::ranges::all_of(mesh.positions, [](double x) { return std::isfinite(x); }))
        fail("a point lacks a coordinate, or has one that is not a finite number");
    std::vector<Fan> fans;
    std::vector<std::uint32_t> corners;
    for (const PolyData::Cells* cells : {&data.polygons, &data.strips}) {
        std::size_t next = 0;
        for (const double end : cells->ends) {
            if (!is_index(end, cells->indices.size() + 1) || end < static_cast<double>(next))
                fail("a cell's offset is out of range");
            for (corners.clear(); next < static_cast<std::size_t>(end); ++next) {
                if (!is_index(cells->indices[next], mesh.vertex_count()))
                    fail(index_out_of_range(cells->indices[next], mesh.vertex_count()));
                corners.push_back(static_cast<std::uint32_t>(cells->indices[next]));
            }
            if (cells == &data.polygons && corners.size() >= 3) append_face(mesh, fans, corners);
            for (std::size_t i = 2; cells == &data.strips && i < corners.size(); ++i)
                mesh.indices.insert(mesh.indices.end(),
                                    {corners[i - 2 + i % 2], corners[i - 1 - i % 2], corners[i]});
        }
    }
    const std::size_t width = data.colors.size() / std::max<std::size_t>(mesh.vertex_count(), 1);
    if (source.wants_color() && width >= 3) {
        for (const std::uint32_t vertex : mesh.indices) {
            for (const double code : std::span(data.colors).subspan(width * vertex, 3))
                mesh.appearance.corner_colors.push_back(
                    linear_from_srgb(code >= 0 ? std::min(code / 255, 1.0) : 0));
        }
    }
    triangulate(source, mesh, fans);
    return mesh;
}

}  // namespace voxelize::reading
