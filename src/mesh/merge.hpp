// Puts meshes from several files into one frame.
#pragma once

#include <voxelize/mesh.hpp>

namespace voxelize {

/// `merge_meshes`, one mesh at a time.
class Merger {
public:
    explicit Merger(const Options& options) : options_(options) {}

    void add(Mesh mesh);
    [[nodiscard]] Mesh take() { return std::move(all_); }

private:
    const Options& options_;
    Mesh all_;
    bool is_empty_ = true;
    std::optional<double> first_unit_to_scale_;
};

/// Converts a mesh that is to scale. Any other stays as it is.
void bring_to_unit(Mesh& mesh, double millimetres_per_unit);

}  // namespace voxelize
