// Puts meshes from several files into one frame.
#pragma once

#include <voxelize/mesh.hpp>

namespace voxelize {

/// The unit and the up axis that a file states.
struct StatedFrame {
    double millimetres_per_unit;
    UpAxis up;
};

std::optional<StatedFrame> stated_frame(const MeshFrame& frame);

/// `merge_meshes`, one mesh at a time.
class Merger {
public:
    /// `common` takes the place of the first frame that is stated.
    explicit Merger(const Options& options, std::optional<StatedFrame> common = {})
        : options_(options), common_(common) {}

    void add(Part part);
    [[nodiscard]] Mesh take() { return std::move(all_); }

private:
    void bring_to_common_frame(Mesh& mesh, const StatedFrame& own);

    const Options& options_;
    std::optional<StatedFrame> common_;
    Mesh all_;
    bool is_empty_ = true;
};

/// Whether the mesh was merged from several files, each of which has a name.
bool has_named_files(const Parts* parts);

}  // namespace voxelize
