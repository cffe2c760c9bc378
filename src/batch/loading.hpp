// What measuring a shared grid and running a job have in common: reading within a memory budget,
// and turning whatever goes wrong into one line.
#pragma once

#include <voxelize/batch.hpp>

#include "batch/budget.hpp"
#include "read/references.hpp"

namespace voxelize::batch {

/// The bytes that a batch's meshes may hold at once. Its grids may hold as much again.
std::uint64_t memory_budget();

/// A guess, from the files' sizes, at the most memory that reading them takes.
std::uint64_t reading_bytes(const Job& job);

std::uint64_t mesh_bytes(const Mesh& mesh);

struct Inputs {
    Mesh mesh{};
    reading::Paths side_files{};
    MeshFrame first_frame{};  ///< As the first file has it.
};

/// The job's inputs as one mesh, moved as `voxels` ask.
Inputs read_inputs(const Job& job, const ReadOptions& options, const Options& voxels,
                   reading::FolderListings& listings);

/// A pipe cannot be read a second time.
bool has_pipe(const Job& job);

/// What errors call the job's input.
std::string subject_of(const Job& job);

/// Runs a file's work, and again with no other file under way if it met a limit that the other
/// files' memory may have caused.
class Attempts {
public:
    explicit Attempts(std::size_t workers) : seats_(workers) {}

    /// Empty, or the failure as a line that names the file. Only `Cancelled` passes through.
    std::string error_of(const Job& job, const std::function<void(bool alone)>& work);

private:
    Budget seats_;
};

}  // namespace voxelize::batch
