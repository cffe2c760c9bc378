// A lune is a face that runs from pole to pole of a closed surface, such as a sphere. Its outline
// fits the rest of the surface too, and Open CASCADE sometimes takes that. It then turns the face
// to suit its neighbours, and perhaps the whole shell, which is how the fault shows.
#pragma once

#include <STEPControl_Reader.hxx>
#include <set>

namespace voxelize::reading {

/// Faces, by their `TShape`.
struct WrongLunes {
    std::set<const void*> lunes;
    std::set<const void*> turned;  ///< Those that face inward once the lunes are put right.
};

WrongLunes find_wrong_lunes(STEPControl_Reader& reader);

}  // namespace voxelize::reading
