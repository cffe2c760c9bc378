// What the benchmark's tables share. docs/speed.md gives the method.
#pragma once

#include <algorithm>
#include <chrono>
#include <voxelize/grid.hpp>
#include <voxelize/options.hpp>

#include "bench/workloads.hpp"

namespace voxelize::bench {

struct Settings {
    std::vector<std::string> only;  ///< Rows whose name holds one of these; all if there are none.
    int repeats = 15;
    bool bare = false;  ///< No checks, baselines or peers, for a profiler.
    std::filesystem::path program;
    std::filesystem::path cuda_voxelizer;
};

struct Bench {
    Settings settings;
    Workloads workloads;
    int wrong = 0;

    [[nodiscard]] bool wants(const std::string& row) const {
        const auto is_in_name = [&](const std::string& part) {
            return (row + ",").find(part) != std::string::npos;
        };
        return settings.only.empty() || std::ranges::any_of(settings.only, is_in_name);
    }

    /// The word for a row's check, which also counts those that failed.
    const char* verdict(bool is_right) {
        wrong += is_right ? 0 : 1;
        return is_right ? "ok" : "WRONG";
    }
};

template <class Work>
double milliseconds(Work work) {
    using Clock = std::chrono::steady_clock;
    const Clock::time_point start = Clock::now();
    work();
    return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

inline double median(std::vector<double> times) {
    std::ranges::sort(times);
    return times[times.size() / 2];
}

/// The median wall time of `work`, after one call that is not timed. Slow work runs three times.
template <class Work>
double median_milliseconds(int repeats, Work work) {
    work();
    std::vector<double> times;
    for (int i = 0; i < repeats && (i < 3 || times.back() < 500); ++i)
        times.push_back(milliseconds(work));
    return median(times);
}

/// From a mesh in device memory to its sparse result there.
void device_rows(Bench& bench);

/// The same for wide bands, offsets and meshes.
void distance_rows(Bench& bench);

/// Operations on grids, and simplifying.
void grid_rows(Bench& bench);

/// Point queries and training sets.
void point_rows(Bench& bench);

/// Lists of small meshes.
void list_rows(Bench& bench);

/// The CPU back end, and the reader.
void cpu_rows(Bench& bench);

/// From a result to a closed file, and back.
void save_rows(Bench& bench);

/// The whole command.
void command_rows(Bench& bench);

/// OpenVDB's `meshToLevelSet` with a band of 3, on all cores.
double openvdb_milliseconds(const Workload& workload, const Placement& grid);

/// The first three are as in `Boolean`.
enum class GridWork : std::uint8_t {
    unite,
    subtract,
    intersect,
    offset,
    close,
    smooth,
    components,
    resample
};

/// In the first grid's voxels.
inline constexpr double resampled_size = 1.3;

/// Its nearest tool to that work on level sets, on all cores.
double openvdb_milliseconds(GridWork work, const Grid& first, const Grid& second);

double meshoptimizer_milliseconds(const Mesh& mesh, std::size_t faces);

/// The active voxels that OpenVDB finds in the first grid of a file.
std::uint64_t openvdb_voxel_count(const std::filesystem::path& file);

/// The time that an installed cuda_voxelizer prints for voxelizing alone, if it does.
std::optional<double> cuda_voxelizer_milliseconds(const Bench& bench, const Mesh& mesh,
                                                  int resolution, const std::string& flags);

}  // namespace voxelize::bench
