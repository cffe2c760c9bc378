// One file being read: its contents, and the errors, warnings, limits and threads of its reader.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <thread>
#include <vector>
#include <voxelize/read.hpp>

#include "base/meter.hpp"

namespace voxelize::reading {

class FolderListings;
class GivenFiles;

/// An image that is yet to be decoded into the mesh's texture of this index.
struct PendingTexture {
    std::int32_t index;
    std::string bytes, name;
    std::optional<std::array<float, 3>> backdrop;
    bool heeds_gamma;
};

class Source {
public:
    Source(std::filesystem::path file, const ReadOptions& options);

    /// The file's bytes, or for a text format its text in UTF-8.
    std::string_view contents;

    /// Where side files are looked for. With none, they all count as missing.
    std::optional<std::filesystem::path> folder;

    /// If set, where a folder is listed only once, for a search that spans many files.
    FolderListings* listings = nullptr;

    /// If set, it stands in for the file system, and `folder` is a folder within it.
    GivenFiles* given = nullptr;

    std::vector<PendingTexture> pending_textures;

    /// If set, it gets each pattern of `exclude` that matches nothing, with the error that it would
    /// be.
    std::multimap<std::string, std::string>* unmatched = nullptr;

    /// The side files that it names, if its reader has found them all on its way.
    std::optional<std::vector<std::filesystem::path>> references;

    [[nodiscard]] const std::filesystem::path& file() const { return file_; }
    [[nodiscard]] const ReadOptions& options() const { return options_; }
    /// The channels that `Mesh::appearance` is wanted for.
    [[nodiscard]] Channels appearance_channels() const { return appearance_channels_; }
    [[nodiscard]] bool wants_appearance() const { return appearance_channels_.any(); }
    [[nodiscard]] bool wants_color() const { return appearance_channels_.color; }
    /// Whether a reader that finds cut-outs is to call `load_alpha`, before it reads the rest.
    [[nodiscard]] bool asks_for_cut_outs() const {
        return options_.cut_outs && !appearance_channels_.alpha;
    }
    void load_alpha() { appearance_channels_.alpha = true; }
    [[nodiscard]] bool labels_by(LabelBy what) const { return options_.label_by == what; }
    [[nodiscard]] bool wants_materials() const {
        return wants_color() || labels_by(LabelBy::material);
    }

    /// These throw `InputError`. `where` points into `contents`.
    [[noreturn]] void fail(std::string_view cause) const;
    [[noreturn]] void fail_at_line(const char* where, std::string_view cause) const;
    [[noreturn]] void fail_at_byte(const char* where, std::string_view cause) const;

    /// Throws `LimitError`.
    [[noreturn]] void refuse(std::string_view cause) const;

    /// Counts from the start, so that readers need not keep count.
    [[nodiscard]] std::uint64_t line_of(const char* where) const;

    void warn(std::string_view code, std::string message);
    void warn_of_points_and_lines();
    [[nodiscard]] std::vector<Warning> take_warnings() { return std::move(warnings_); }

    /// Refuses the file unless `bytes` more are free. `what` is such as "the file".
    void require_memory(std::uint64_t bytes, std::string_view what);

    /// Refuses a mesh past the limits, or one that memory cannot hold beside `more_bytes`.
    void require_mesh(std::uint64_t vertices, std::uint64_t triangles,
                      std::uint64_t more_bytes = 0);

    /// Runs `task` for 0 to `count` - 1 in parallel, and throws what the first to fail threw.
    /// Progress moves on to `until` meanwhile. Tasks may call only the `const` members.
    void for_each(std::size_t count, double until, const std::function<void(std::size_t)>& task);

    /// The same for the ranges [begin, end) that make up `count` small items.
    void for_ranges(std::size_t count, double until,
                    const std::function<void(std::size_t, std::size_t)>& task);

    /// Reports progress, which never goes back, and throws `Cancelled` if the caller says so.
    void report(double share);

    /// Reports that a reader that goes through `contents` in order has come to `where`.
    void report_at(const char* where);

private:
    [[nodiscard]] std::string message(std::string_view cause) const;

    std::filesystem::path file_;
    const ReadOptions& options_;
    Channels appearance_channels_;
    std::vector<Warning> warnings_;
    std::thread::id caller_ = std::this_thread::get_id();
    std::uint64_t unchecked_bytes_ = 0;
    Meter meter_{options_.progress};
    double share_ = 0;
};

/// The share of the work that is done after each stage.
namespace done {
inline constexpr double loading = 0.15;
inline constexpr double parsing = 0.75;
inline constexpr double assembling = 0.9;
}  // namespace done

/// What to try, for the end of a message.
inline constexpr std::string_view advice_if_cut = "copy or download the file again";
inline constexpr std::string_view advice_if_wrong = "correct the file or export it again";

/// Text from a file in single quotes, made short and fit for a one-line message.
std::string quote(std::string_view text);

}  // namespace voxelize::reading
