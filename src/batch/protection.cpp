#include "batch/protection.hpp"

#include <fmt/format.h>

#include <charconv>
#include <set>
#include <voxelize/error.hpp>

#include "batch/budget.hpp"
#include "batch/crew.hpp"
#include "batch/loading.hpp"
#include "read/references.hpp"

namespace voxelize::batch {
namespace {

namespace fs = std::filesystem;

/// The most layers that the options give any mesh.
std::int32_t most_layers(const Options& options) {
    if (options.voxel_size && !options.bounds && !options.placement) return max_voxels_per_axis;
    Options whole = options;
    whole.tight = false;
    return place_grid({{}, {1, 1, 1}}, whole).dims[2];
}

/// For `<stem>_0012.png`, that stem, if the number is that of one of `layers`.
std::optional<std::string> stem_of_layer(const fs::path& file, std::int32_t layers) {
    const std::string stem = file.stem();
    const std::size_t mark = stem.find_last_not_of("0123456789");
    if (mark == std::string::npos || stem[mark] != '_' || stem.size() - mark < 5) return {};
    std::int32_t number = layers;
    std::from_chars(&stem[mark + 1], stem.data() + stem.size(), number);
    return number < layers ? std::optional(stem.substr(0, mark)) : std::nullopt;
}

/// The files that are there now under the names of the jobs' `png` layers.
std::vector<std::string> existing_layers(std::span<const Job> jobs, const Options& options) {
    std::map<std::string, std::set<std::string>> stems_by_folder;
    Speller spelling;
    for (const Job& job : jobs) {
        if (job.format != Format::png || job.output.empty()) continue;
        // A channel's layers are named as its file is in `raw`.
        for (const fs::path& file :
             output_files(job.output, Format::raw, options.channels, false)) {
            stems_by_folder[fs::path(spelling(file)).parent_path()].insert(file.stem());
        }
    }
    std::vector<std::string> layers;
    const std::int32_t count = stems_by_folder.empty() ? 0 : most_layers(options);
    for (const auto& [folder, stems] : stems_by_folder) {
        std::error_code error;
        for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
             entry.increment(error)) {
            if (entry->path().extension() != ".png") continue;
            const auto stem = stem_of_layer(entry->path(), count);
            if (stem && stems.contains(*stem)) layers.push_back(entry->path());
        }
    }
    return layers;
}

}  // namespace

std::vector<fs::path> files_of(const Job& job, const BatchOptions& options) {
    if (job.output.empty()) return {};
    return output_files(job.output, job.format, options.voxels.channels, options.preview,
                        options.voxels.mode);
}

DoomedFiles::DoomedFiles(std::span<const Job> jobs, const BatchOptions& options) {
    Speller spelling;
    const auto add = [&](const std::string& file) {
        if (const auto facts = facts_of(spelling(file))) names_.emplace(facts->id, file);
    };
    for (const Job& job : jobs) std::ranges::for_each(files_of(job, options), add);
    std::ranges::for_each(existing_layers(jobs, options.voxels), add);
}

const std::string* DoomedFiles::name_of(const std::string& file) const {
    const auto facts = empty() ? std::nullopt : facts_of(file);
    const auto found = facts ? names_.find(facts->id) : names_.end();
    return found == names_.end() ? nullptr : &found->second;
}

void DoomedFiles::check_input(const std::string& input) const {
    if (const std::string* output = name_of(input)) {
        throw OptionError(fmt::format(
            "writing {} would overwrite the input {}; choose another output", *output, input));
    }
}

void DoomedFiles::check_references(const std::string& input,
                                   std::span<const fs::path> references) const {
    for (const fs::path& file : references) {
        if (const std::string* output = name_of(file)) {
            throw OptionError(
                fmt::format("writing {} would overwrite {}, which the input {} refers to; choose "
                            "another output",
                            *output, file.native(), input));
        }
    }
}

void find_references(std::span<const std::string> inputs, int threads, const BatchWatcher& watcher,
                     const ReferenceSink& sink) {
    Crew crew(inputs.size(), threads, Stage::searching);
    Budget memory(memory_budget());
    reading::FolderListings listings;
    const auto task = [&](std::size_t i, Crew::Worker& /*worker*/) -> Crew::Delivery {
        const Budget::Reservation held(memory, 2 * facts_of(inputs[i]).value_or(FileFacts{}).size);
        reading::Paths found;
        try {
            found = reading::references_of(inputs[i], listings);
        } catch (const LimitError&) {
            return [] {};  // It is too large to read, so its own job will fail.
        }
        return [&sink, i, found = std::move(found)] { sink(i, found); };
    };
    // To the watcher this is more of the search, in which the number of files is not yet known.
    crew.run(task, [&](const BatchProgress& now) {
        return !watcher || watcher({.files_done = now.files_done});
    });
}

}  // namespace voxelize::batch
