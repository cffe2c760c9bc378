// The boundary of a solid as triangles: its faces less their buried parts, and holes' closures.
#pragma once

#include "boundary/burial.hpp"
#include "boundary/survey.hpp"
#include "bvh/build.hpp"

namespace voxelize {

class Boundary {
public:
    /// Every triangle of the mesh, until `trim` is called.
    Boundary(Backend& backend, LazyBvh& own_bvh);

    /// Uses the survey's edges up. Unless the rules are exact, a gap that holds no centre is
    /// inside.
    void trim(SolidSurvey& survey, const FaceRules& rules);

    /// The mesh's own triangles, then the pieces of those that were cut, and the closures.
    [[nodiscard]] const SnappedMesh& mesh() const { return mesh_; }

    [[nodiscard]] bool has_closures() const { return has_closures_; }

    /// Not zero for each own triangle that counts whole. Null if all do.
    [[nodiscard]] const std::int8_t* kept() const { return kept_.data(); }

    /// Over the triangles that count, and over the mesh's own. Each is built when first asked
    /// for, and the first may end the life of the second.
    [[nodiscard]] BoxBvh bvh();
    [[nodiscard]] BoxBvh own_bvh() { return own_bvh_.view(); }

    void release_bvhs();

private:
    [[nodiscard]] Buffer<Triangle> cut_buried_faces(const SolidSurvey& survey,
                                                    const FaceRules& rules);

    Backend& backend_;
    LazyBvh& own_bvh_;
    SnappedMesh mesh_;
    Buffer<std::int8_t> kept_;
    u32 dropped_ = 0;
    bool has_closures_ = false;
    Buffer<Triangle> added_;
    std::optional<OwnedBoxBvh> bvh_;
};

}  // namespace voxelize
