#include "batch/protection.hpp"

#include <charconv>
#include <voxelize/error.hpp>

#include "batch/budget.hpp"
#include "batch/crew.hpp"
#include "batch/defaults.hpp"
#include "batch/grid_input.hpp"
#include "batch/loading.hpp"
#include "load/read_grid.hpp"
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

/// The files that are there now under the names of `png` layers. It lists each folder once.
class ExistingLayers {
public:
    explicit ExistingLayers(const Options& options) : options_(options) {}

    void add_of(const Job& job, std::vector<fs::path>& files) {
        // A channel's layers are named as its file is in `raw`.
        for (const fs::path& file :
             output_files(job.output, Format::raw, options_.channels, false)) {
            const std::vector<fs::path>& layers =
                in_folder(fs::path(spelling_(file)).parent_path())[file.stem()];
            for (const fs::path& layer : layers) files.push_back(file.parent_path() / layer);
        }
    }

private:
    using ByStem = std::map<std::string, std::vector<fs::path>>;

    ByStem& in_folder(const fs::path& folder) {
        const auto [known, is_new] = folders_.try_emplace(folder);
        if (!is_new) return known->second;
        const std::int32_t count = most_layers(options_);
        std::error_code error;
        for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
             entry.increment(error)) {
            if (entry->path().extension() != ".png") continue;
            if (const auto stem = stem_of_layer(entry->path(), count))
                known->second[*stem].push_back(entry->path().filename());
        }
        return known->second;
    }

    const Options& options_;
    Speller spelling_;
    std::map<fs::path, ByStem> folders_;
};

}  // namespace

std::vector<fs::path> files_of(const Job& job, const BatchOptions& options) {
    if (job.output.empty()) return {};
    const Options voxels = options_for(job, options);
    return output_files(job.output, job.format, voxels.channels, options.preview, voxels.mode);
}

writing::DoomedFiles doomed_by(std::span<const Job> jobs, const BatchOptions& options) {
    writing::DoomedFiles doomed;
    ExistingLayers layers(options.voxels);
    for (const Job& job : jobs) {
        if (job.output.empty()) continue;
        std::vector<fs::path> files = files_of(job, options);
        if (job.format == Format::png) layers.add_of(job, files);
        doomed.add(writing::EarlierWrite(job.output, job.format), files);
    }
    return doomed;
}

void find_references(std::span<const std::string> inputs, int threads, const BatchWatcher& watcher,
                     const ReferenceSink& sink) {
    Crew crew(inputs.size(), threads, Stage::searching);
    Budget memory(memory_budget());
    reading::FolderListings listings;
    const auto task = [&](std::size_t i, Crew::Worker& /*worker*/) -> Crew::Delivery {
        if (is_grid_file(inputs[i]))
            return [&sink, i, found = loading::side_files_of(inputs[i])] { sink(i, found); };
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
