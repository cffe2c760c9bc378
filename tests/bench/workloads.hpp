// The benchmark's meshes, by name.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <voxelize/mesh.hpp>

namespace voxelize::bench {

/// Coordinates are rounded to float, which is how the peers take them.
struct Workload {
    Mesh mesh;
    std::vector<float> positions;

    [[nodiscard]] MeshView view() const {
        MeshView floats(positions, mesh.indices);
        floats.appearance = &mesh.appearance;
        return floats;
    }
};

class Workloads {
public:
    /// `folder` holds the public meshes that cannot be made here.
    explicit Workloads(std::filesystem::path folder) : folder_(std::move(folder)) {}

    /// Null if its file is missing.
    const Workload* find(const std::string& name);

private:
    std::optional<Mesh> make(const std::string& name);

    std::filesystem::path folder_;
    std::map<std::string, Workload> made_;
};

/// Turned about z, then about x. Angles are in degrees.
Mesh turned(Mesh mesh, double about_z, double about_x);

void save_obj(const Mesh& mesh, const std::filesystem::path& file);

}  // namespace voxelize::bench
