// Which faces share each edge, with vertices at the same position taken as one.
#pragma once

#include <span>
#include <vector>

#include "prepare/mesh_views.hpp"

namespace voxelize {

struct EdgeUse {
    u64 edge;  ///< Its lower vertex, then its higher one.
    u32 face;
    bool is_forward;
};

class Adjacency {
public:
    explicit Adjacency(const SourceMesh& mesh);

    [[nodiscard]] const SourceMesh& mesh() const { return mesh_; }
    [[nodiscard]] u32 face_count() const { return mesh_.triangle_count; }
    [[nodiscard]] u32 vertex(u32 face, u32 corner) const {
        return welded_[mesh_.vertex_of(face, corner)];
    }

    /// Its length is twice the face's area.
    [[nodiscard]] Real3 normal(u32 face) const {
        return cross(mesh_.corner(face, 1) - mesh_.corner(face, 0),
                     mesh_.corner(face, 2) - mesh_.corner(face, 0));
    }

    /// Calls `visit` with the uses of each edge. A face with a repeated vertex uses none.
    template <class Visit>
    void for_each_edge(Visit visit) const {
        for (std::size_t begin = 0, end = 0; begin < uses_.size(); begin = end) {
            while (end < uses_.size() && uses_[end].edge == uses_[begin].edge) ++end;
            visit(std::span(uses_).subspan(begin, end - begin));
        }
    }

    /// Leaves out the faces of weight zero from now on.
    void drop(const std::vector<std::int8_t>& weights) {
        std::erase_if(uses_, [&](const EdgeUse& use) { return weights[use.face] == 0; });
    }

private:
    SourceMesh mesh_;
    std::vector<u32> welded_;
    std::vector<EdgeUse> uses_;
};

/// Disjoint sets of faces, each named by its lowest. A face also knows whether it is turned
/// against that one.
class FaceSets {
public:
    struct Member {
        u32 root;
        bool is_turned;
    };

    explicit FaceSets(u32 faces) : parents_(faces) {
        for (u32 face = 0; face < faces; ++face) parents_[face] = {face, false};
    }

    Member find(u32 face) {
        bool is_turned = false;
        while (parents_[face].root != face) {
            Member& link = parents_[face];
            link = {parents_[link.root].root, link.is_turned != parents_[link.root].is_turned};
            is_turned = is_turned != link.is_turned;
            face = link.root;
        }
        return {face, is_turned};
    }

    u32 root(u32 face) { return find(face).root; }

    /// False if the two are in one set already, the other way round.
    bool join(u32 face, u32 other, bool is_turned = false) {
        const Member a = find(face);
        const Member b = find(other);
        const bool roots_differ = (a.is_turned != b.is_turned) != is_turned;
        if (a.root == b.root) return !roots_differ;
        parents_[greatest(a.root, b.root)] = {least(a.root, b.root), roots_differ};
        return true;
    }

private:
    std::vector<Member> parents_;
};

}  // namespace voxelize
