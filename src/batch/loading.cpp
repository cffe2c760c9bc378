#include "batch/loading.hpp"

#include <fmt/format.h>

#include <voxelize/error.hpp>

#include "mesh/appearance.hpp"
#include "mesh/merge.hpp"
#include "mesh/move.hpp"
#include "platform/files.hpp"
#include "platform/host_memory.hpp"

namespace voxelize::batch {
namespace {

template <class T>
std::uint64_t bytes_of(const std::vector<T>& array) {
    return array.capacity() * sizeof(T);
}

std::string naming_the_file(const Job& job, std::string_view message) {
    const auto leads = [&](const std::string& input) {
        return message.starts_with(input) && message.substr(input.size()).find_first_of(":,") == 0;
    };
    if (std::ranges::any_of(job.inputs, leads)) return std::string(message);
    return fmt::format("{}: {}", subject_of(job), message);
}

}  // namespace

std::uint64_t memory_budget() { return free_host_memory() / 8; }

std::uint64_t reading_bytes(const Job& job) {
    // The file, the pieces parsed from it, and the mesh that they are joined into.
    constexpr std::uint64_t growth = 6;
    std::uint64_t bytes = 0;
    for (const std::string& input : job.inputs) bytes += facts_of(input).value_or(FileFacts{}).size;
    return growth * bytes;
}

std::uint64_t mesh_bytes(const Mesh& mesh) {
    const Appearance& looks = mesh.appearance;
    std::uint64_t bytes = bytes_of(mesh.positions) + bytes_of(mesh.indices) +
                          bytes_of(mesh.parts.triangle_parts) + bytes_of(looks.triangle_materials);
    for_each_corner_array(
        [&](const CornerArray&, const auto& values) { bytes += bytes_of(values); }, looks);
    for (const Texture& texture : looks.textures)
        bytes += bytes_of(texture.rgb) + bytes_of(texture.alpha);
    return bytes;
}

bool has_pipe(const Job& job) {
    return std::ranges::any_of(job.inputs, [](const std::string& input) {
        const auto facts = facts_of(input);
        return facts && !facts->is_regular;
    });
}

Inputs read_inputs(const Job& job, const ReadOptions& options, const Options& voxels,
                   reading::FolderListings& listings) {
    Inputs all;
    std::optional<StatedFrame> shared;
    if (job.millimetres_per_unit) shared = {*job.millimetres_per_unit, job.up.value_or(UpAxis::y)};
    Merger merger(voxels, shared);
    double files_read = 0;
    ReadOptions each = options;
    // In a merge, a pattern need match in one file only.
    std::multimap<std::string, std::string> unmatched;
    each.progress = [&](double share) {
        return options.progress((files_read + share) / static_cast<double>(job.inputs.size()));
    };
    for (const std::string& input : job.inputs) {
        if (!each.progress(0)) throw Cancelled();
        Mesh mesh = reading::read_file(input, each, &listings, &unmatched);
        all.side_files.insert(all.side_files.end(), mesh.frame.files.begin() + 1,
                              mesh.frame.files.end());
        for (Warning& warning : mesh.warnings) {
            const bool needs_name = job.inputs.size() > 1 && !warning.message.starts_with(input);
            if (needs_name) warning.message.insert(0, input + ": ");
        }
        if (files_read == 0) all.first_frame = mesh.frame;
        merger.add({std::move(mesh)});
        ++files_read;
    }
    for (const auto& [pattern, cause] : unmatched) {
        if (unmatched.count(pattern) == job.inputs.size()) throw InputError(cause);
    }
    all.mesh = merger.take();
    Motion(all.mesh.frame, voxels).apply_to(all.mesh);
    return all;
}

std::string subject_of(const Job& job) {
    if (job.inputs.size() == 1) return job.inputs.front();
    return fmt::format("{} and {} more", job.inputs.front(), job.inputs.size() - 1);
}

std::string Attempts::error_of(const Job& job, const std::function<void(bool)>& work) {
    for (std::uint64_t seats = 1;; seats = seats_.limit()) {
        const bool alone = seats == seats_.limit();
        try {
            const Budget::Reservation seat(seats_, seats);
            work(alone);
            return {};
        } catch (const Cancelled&) {
            throw;
        } catch (const LimitError& error) {
            if (alone || has_pipe(job)) return naming_the_file(job, error.what());
        } catch (const std::bad_alloc&) {
            if (alone || has_pipe(job)) {
                return naming_the_file(job,
                                       "out of memory; lower `resolution`, or give it more memory");
            }
        } catch (const std::exception& error) {
            return naming_the_file(job, error.what());
        }
    }
}

}  // namespace voxelize::batch
