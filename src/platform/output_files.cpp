#include "platform/output_files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <limits>
#include <utility>
#include <voxelize/error.hpp>

namespace voxelize {
namespace fs = std::filesystem;
namespace {

std::string_view advice_for(int error) {
    switch (error) {
        case ENOSPC:
        case EDQUOT:
            return "free some space, or write to another disk";
        case EFBIG:
            return "raise the limit on file size (ulimit -f), or lower `resolution`";
        case ENAMETOOLONG:
            return "choose a shorter name";
        case EISDIR:
        case ENOTDIR:
        case EEXIST:
            return "move what is in the way, or choose another output";
        default:
            return "check the folder and its permissions, or choose another output";
    }
}

[[noreturn]] void fail(const fs::path& name, int error) {
    throw OutputError(fmt::format("{}: cannot write: {}; {}", name.native(),
                                  std::generic_category().message(error), advice_for(error)));
}

/// Writing through a link replaces the file that it leads to, as opening it would.
fs::path follow_links(fs::path name) {
    std::error_code not_a_link;
    for (int hops = 0; hops < 40; ++hops) {
        const fs::path target = fs::read_symlink(name, not_a_link);
        if (not_a_link) break;
        name = name.parent_path() / target;
    }
    return name;
}

void keep_permissions(const fs::path& earlier, const fs::path& temporary) {
    std::error_code error;
    const fs::file_status status = fs::status(earlier, error);
    if (!error) fs::permissions(temporary, status.permissions() & fs::perms::all, error);
}

}  // namespace

OutputFile::OutputFile(const fs::path& temporary, fs::path name) : name_(std::move(name)) {
    descriptor_ = open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor_ < 0) fail(name_, errno);
    rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_FSIZE, &limit);
    size_limit_ = limit.rlim_cur;
}

OutputFile::~OutputFile() {
    if (descriptor_ >= 0) ::close(descriptor_);
}

// The kernel would answer with SIGXFSZ, which ends a program that has not prepared for it.
void OutputFile::check_size_limit(std::uint64_t end) const {
    if (end > size_limit_) fail(name_, EFBIG);
}

void OutputFile::write_at(std::uint64_t offset, std::string_view bytes) {
    check_size_limit(offset + bytes.size());
    while (!bytes.empty()) {
        const auto written =
            pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
        if (written < 0 && errno == EINTR) continue;
        if (written <= 0) fail(name_, written < 0 ? errno : ENOSPC);
        bytes.remove_prefix(static_cast<std::size_t>(written));
        offset += static_cast<std::uint64_t>(written);
    }
}

void OutputFile::append(std::string_view bytes) {
    write_at(size_, bytes);
    size_ += bytes.size();
}

void OutputFile::append_zeros(std::uint64_t count) {
    size_ += count;
    check_size_limit(size_);
    while (ftruncate(descriptor_, static_cast<off_t>(size_)) != 0) {
        if (errno != EINTR) fail(name_, errno);
    }
}

void OutputFile::close() {
    if (::close(std::exchange(descriptor_, -1)) != 0) fail(name_, errno);
}

OutputFiles::~OutputFiles() {
    for (const fs::path& temporary : temporaries_) unlink(temporary.c_str());
}

fs::path OutputFiles::next_temporary(const fs::path& name, const fs::path& folder) {
    std::shared_ptr<Staging>& staging = staging_by_folder_[folder];
    try {
        if (!staging) staging = shared_staging(folder);
    } catch (const std::system_error& error) {
        fail(name, error.code().value());
    }
    return *temporaries_.insert(staging->next_file()).first;
}

void OutputFiles::add(const fs::path& name, const std::function<void(OutputFile&)>& fill) {
    check_target(name);
    Staged staged{name, follow_links(name), {}};
    staged.temporary = next_temporary(name, staged.target.parent_path());
    OutputFile file(staged.temporary, name);
    keep_permissions(staged.target, staged.temporary);
    fill(file);
    file.close();
    staged_.push_back(std::move(staged));
}

void OutputFiles::add(const fs::path& name, std::string_view bytes) {
    add(name, [bytes](OutputFile& file) { file.append(bytes); });
}

std::vector<fs::path> OutputFiles::commit(const fs::path& main, const fs::path& sidecar,
                                          const std::set<fs::path>& earlier) {
    std::vector<fs::path> companions;
    std::set<fs::path> stale = earlier;
    for (const Staged& file : staged_) {
        stale.erase(file.name);
        if (file.name != main) companions.push_back(file.name);
    }
    std::vector<Staged> old = staged_;
    for (const fs::path& file : stale) old.push_back({file, file, {}});
    const auto turn = [&](const Staged& file) {
        return file.name == main ? 2 : file.name == sidecar ? 0 : 1;
    };
    std::ranges::stable_sort(old, std::greater{}, turn);
    std::ranges::stable_sort(staged_, {}, turn);

    std::vector<Move> moves;
    // A lone file is replaced in one step.
    for (const Staged& file : old.size() > 1 ? old : std::vector<Staged>()) {
        if (std::error_code error; !fs::is_regular_file(file.target, error)) continue;
        moves.push_back(
            {file.name, file.target, next_temporary(file.name, file.target.parent_path()), true});
    }
    for (const Staged& file : staged_) moves.push_back({file.name, file.temporary, file.target});
    rename_all(moves);
    for (const Staged& file : staged_) temporaries_.erase(file.temporary);
    return companions;
}

void OutputFiles::rename_all(std::span<const Move> moves) {
    for (std::size_t done = 0; done < moves.size(); ++done) {
        if (rename(moves[done].from.c_str(), moves[done].to.c_str()) == 0) continue;
        const int cause = errno;
        // Another writer of the same output has set that file aside.
        if (cause == ENOENT && moves[done].is_earlier) continue;
        for (std::size_t i = done; i-- > 0;) rename(moves[i].to.c_str(), moves[i].from.c_str());
        fail(moves[done].name, cause);
    }
}

void check_target(const fs::path& name) {
    std::error_code error;
    const fs::file_status status = fs::status(name, error);
    if (!name.has_filename() || fs::is_directory(status)) fail(name, EISDIR);
    if (error && error.value() != ENOENT) fail(name, error.value());
    if (name.filename().native().size() > NAME_MAX) fail(name, ENAMETOOLONG);
    if (!error && !fs::is_regular_file(status)) {
        throw OutputError(
            fmt::format("{}: cannot write: it is a device, pipe or socket; choose an ordinary file",
                        name.native()));
    }
}

void check_writable(const fs::path& file) {
    check_target(file);
    fs::path folder = follow_links(file).parent_path();
    for (std::error_code error; folder.has_relative_path() && !fs::exists(folder, error);) {
        folder = folder.parent_path();
    }
    try {
        const Staging trial(folder);
    } catch (const std::system_error& error) {
        fail(file, error.code().value());
    }
}

std::uint64_t free_disk_space(const fs::path& file) {
    struct statvfs disk {};
    for (fs::path folder = follow_links(file).parent_path();
         statvfs((folder / ".").c_str(), &disk) != 0 && folder.has_relative_path();) {
        folder = folder.parent_path();
    }
    // Some file systems do not say, and then the writes themselves will.
    if (disk.f_blocks == 0) return std::numeric_limits<std::uint64_t>::max();
    return std::uint64_t{disk.f_bavail} * disk.f_frsize;
}

}  // namespace voxelize
