#include "batch/search.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <deque>
#include <set>
#include <unordered_set>
#include <voxelize/error.hpp>

#include "batch/crew.hpp"
#include "load/read_grid.hpp"
#include "platform/files.hpp"
#include "read/encoding.hpp"
#include "read/formats.hpp"

namespace voxelize::batch {
namespace {

namespace fs = std::filesystem;

std::string missing(const std::string& path) {
    const std::string cause = std::generic_category().message(errno);
    std::error_code ignored;
    return fmt::format("{}: cannot open it ({}); check {}", path, cause,
                       fs::is_symlink(path, ignored) ? "where the link leads" : "the path");
}

class Search {
public:
    Search(const BatchOptions& options, const IsOwnOutput& is_own_output,
           const BatchWatcher& watcher)
        : only_(options.only),
          output_(facts_of(options.output)),
          is_own_output_(is_own_output),
          watcher_(watcher) {}

    void add(const std::string& path) {
        const auto facts = facts_of(path);
        if (facts && facts->is_folder) return add_tree(path);
        std::string error = facts ? "" : missing(path);
        found_.push_back({path, fs::path(path).filename(), std::move(error), path.ends_with('/')});
    }

    [[nodiscard]] std::uint64_t unreadable_files() const { return unreadable_files_; }
    std::vector<Input> take() { return std::move(found_); }

private:
    /// Searches each folder once. Those behind links come last, so that a real name wins.
    void add_tree(const std::string& root) {
        const std::size_t before = found_.size();
        close_off_surroundings(root);
        for (list({root, ""}); !real_.empty() || !linked_.empty();) {
            std::deque<Input>& queue = real_.empty() ? linked_ : real_;
            const Input folder = std::move(queue.front());
            queue.pop_front();
            const auto facts = facts_of(folder.path);
            if (!facts || visited_.insert(facts->id).second) list(folder);
        }
        if (found_.size() == before) {
            add_failed_folder({root, ""}, only_.empty()
                                              ? "it holds no mesh file; name a file itself if its "
                                                "extension is unusual, or give `only` for grids"
                                              : "it holds no file with an extension of `only`");
        }
        std::ranges::sort(std::span(found_).subspan(before), {}, &Input::below);
    }

    /// A link to the root or above it is a loop too, and would bring in the root's neighbours.
    void close_off_surroundings(const std::string& root) {
        visited_.clear();
        if (output_) visited_.insert(output_->id);
        std::error_code ignored;
        for (fs::path folder = fs::canonical(root, ignored);; folder = folder.parent_path()) {
            if (const auto facts = facts_of(folder)) visited_.insert(facts->id);
            if (!folder.has_relative_path()) break;
        }
    }

    void list(const Input& folder) {
        const std::size_t links_before = linked_.size();
        std::error_code error;
        for (fs::directory_iterator entry(folder.path, error), end; !error && entry != end;
             entry.increment(error)) {
            add_entry(*entry, fs::path(folder.below) / entry->path().filename());
            tell_watcher();
        }
        if (error) {
            add_failed_folder(folder, fmt::format("cannot search it ({}); check its permissions",
                                                  error.message()));
        }
        // Which link to a folder wins must not depend on the order that the system lists them in.
        if (linked_.size() > links_before) std::ranges::sort(linked_, {}, &Input::below);
    }

    [[nodiscard]] bool is_wanted(const fs::path& file) const {
        if (only_.empty()) return has_mesh_extension(file);
        const std::string name = reading::lower(file.filename().native());
        return std::ranges::any_of(only_, [&](const std::string& extension) {
            return name.ends_with('.' + reading::lower(extension));
        });
    }

    void add_entry(const fs::directory_entry& entry, const fs::path& below) {
        Input input{entry.path(), below};
        std::error_code ignored;
        if (entry.is_directory(ignored)) {
            return (entry.is_symlink(ignored) ? linked_ : real_).push_back(std::move(input));
        }
        // macOS keeps a file's attributes under such a name on other systems' disks.
        if (below.filename().native().starts_with("._")) return;
        if (!is_wanted(below)) {
            unreadable_files_ += only_.empty() && reading::is_unreadable_model(below) ? 1 : 0;
            return;
        }
        if (is_own_output_(input) || loading::is_channel_file(input.path)) return;
        if (!entry.is_regular_file(ignored)) {
            // Reading a pipe that nothing writes to would never end.
            input.error = facts_of(input.path)
                              ? input.path + ": not a regular file; name it itself to read it"
                              : missing(input.path);
        }
        found_.push_back(std::move(input));
    }

    void add_failed_folder(const Input& folder, const std::string& cause) {
        found_.push_back({folder.path, folder.below, folder.path + ": " + cause, true});
    }

    void tell_watcher() {
        if (watcher_ && ticker_.is_due() && !watcher_({.files_done = found_.size()})) {
            throw Cancelled();
        }
    }

    const std::vector<std::string>& only_;
    std::optional<FileFacts> output_;
    const IsOwnOutput& is_own_output_;
    const BatchWatcher& watcher_;
    std::uint64_t unreadable_files_ = 0;
    Ticker ticker_;
    std::vector<Input> found_;
    std::set<FileId> visited_;
    std::deque<Input> real_;
    std::deque<Input> linked_;
};

}  // namespace

std::vector<Input> find_inputs(std::span<const std::string> asked, const BatchOptions& options,
                               const IsOwnOutput& is_own_output, const BatchWatcher& watcher,
                               std::uint64_t* unreadable_files) {
    Search search(options, is_own_output, watcher);
    for (const std::string& path : asked) search.add(path);
    if (unreadable_files != nullptr) *unreadable_files = search.unreadable_files();
    std::vector<Input> found = search.take();
    if (asked.size() > 1) {
        Speller spelling;
        std::unordered_set<std::string> seen;
        std::erase_if(
            found, [&](const Input& input) { return !seen.insert(spelling(input.path)).second; });
    }
    return found;
}

}  // namespace voxelize::batch
