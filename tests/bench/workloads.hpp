// The benchmark's meshes, by name.
#pragma once

#include <algorithm>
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

/// These are centred and scaled to 0.94 of `dirty_bounds`.
inline constexpr std::array dirty_names{"house", "ribs", "panda-link6", "xarm-base",
                                        "car",   "park", "soup",        "foliage"};
inline constexpr Bounds dirty_bounds{{-0.5, -0.5, -0.5}, {0.5, 0.5, 0.5}};

inline bool is_dirty(std::string_view name) { return std::ranges::count(dirty_names, name) != 0; }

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
