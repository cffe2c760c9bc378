#include "contour/cell_cases.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

namespace voxelize {
namespace {

u32 edge_at(u32 corner, u32 axis) { return 8 * axis + (corner & ~(4U >> axis)); }

bool is_crossed(u32 inside, u32 edge) {
    const u32 corner = edge % 8;
    return ((inside >> corner ^ inside >> (corner | 4U >> edge / 8)) & 1) != 0;
}

/// The pairs of a face's edges that the surface joins.
std::vector<std::pair<u32, u32>> segments_on(u32 face, u32 inside, bool joins_corners) {
    const u32 axis = face / 2;
    std::vector<u32> crossed;
    std::vector<std::pair<u32, u32>> around_corners;
    for (u32 corner = 0; corner < 8; ++corner) {
        if (((corner & 4U >> axis) != 0) != (face % 2 != 0)) continue;
        const std::pair own{edge_at(corner, (axis + 1) % 3), edge_at(corner, (axis + 2) % 3)};
        const bool is_inside = (inside >> corner & 1) != 0;
        if (is_inside != joins_corners) around_corners.push_back(own);
        for (const u32 edge : {own.first, own.second}) {
            if (is_inside && is_crossed(inside, edge)) crossed.push_back(edge);
        }
    }
    if (crossed.size() == 4) return around_corners;
    return crossed.empty() ? decltype(around_corners){}
                           : std::vector{std::pair(crossed[0], crossed[1])};
}

CellCase make_case(u32 inside, u32 joined_face) {
    std::array<u32, 24> group{};
    std::iota(group.begin(), group.end(), 0);
    for (u32 face = 0; face < 6; ++face) {
        for (const auto& [from, to] : segments_on(face, inside, face + 1 == joined_face))
            std::ranges::replace(group, u32{group.at(from)}, u32{group.at(to)});
    }
    CellCase result{};
    std::vector<u32> loops;
    for (u32 edge = 0; edge < group.size(); ++edge) {
        if (!is_crossed(inside, edge)) continue;
        if (std::ranges::count(loops, group.at(edge)) == 0) loops.push_back(group.at(edge));
        result.loops |= static_cast<u64>(std::ranges::find(loops, group.at(edge)) - loops.begin())
                        << 2 * edge;
    }
    result.loop_count = static_cast<u8>(loops.size());
    for (u32 face = 0; face < 6; ++face) {
        const auto segments = segments_on(face, inside, false);
        if (segments.size() == 2 && group.at(segments[0].first) == group.at(segments[1].first))
            result.doubled_face = static_cast<u8>(face + 1);
    }
    return result;
}

}  // namespace

const CellCases& cell_cases() {
    static const CellCases all = [] {
        CellCases cases{};
        for (u32 inside = 0; inside < 256; ++inside) {
            cases.at(inside) = make_case(inside, 0);
            cases.at(256 + inside) = make_case(inside, cases.at(inside).doubled_face);
        }
        return cases;
    }();
    return all;
}

}  // namespace voxelize
