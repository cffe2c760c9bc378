#include "platform/staging.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <ctime>
#include <fstream>
#include <map>
#include <mutex>
#include <random>
#include <vector>

namespace voxelize {
namespace fs = std::filesystem;
namespace {

// A lock file is `<boot>-<random>`, and its temporary files add `.0`, `.1` and so on.
constexpr std::size_t boot_length = 8;
constexpr std::size_t owner_length = boot_length + 17;

/// Some network file systems keep locks from other machines' sight, so age must agree with them.
constexpr std::time_t foreign_grace_seconds = 3600;

fs::path hidden_folder(const fs::path& folder) {
    return folder / fmt::format(".voxelize-{}.tmp", geteuid());
}

/// The same for all processes that share this kernel's locks.
std::string boot_tag() {
    std::string tag;
    std::ifstream("/proc/sys/kernel/random/boot_id") >> tag;
    tag.resize(boot_length, '0');
    return tag;
}

std::uint64_t random_bits() {
    std::random_device source;
    return std::uint64_t{source()} << 32 | source();
}

fs::path numbered(const fs::path& lock_file, std::size_t number) {
    return fmt::format("{}.{}", lock_file.native(), number);
}

bool changed_lately(const fs::path& file) {
    struct stat status {};
    return stat(file.c_str(), &status) == 0 &&
           std::time(nullptr) - status.st_mtime < foreign_grace_seconds;
}

void remove_if_abandoned(const fs::path& lock_file, const std::vector<fs::path>& files,
                         const std::string& boot) {
    if (!lock_file.filename().native().starts_with(boot)) {
        for (const fs::path& file : files) {
            if (changed_lately(file)) return;
        }
    }
    const int lock = open(lock_file.c_str(), O_RDWR | O_CLOEXEC | O_NOFOLLOW);
    if (lock < 0 ? errno == ENOENT : flock(lock, LOCK_EX | LOCK_NB) == 0) {
        for (const fs::path& file : files) unlink(file.c_str());
    }
    if (lock >= 0) close(lock);
}

void sweep(const fs::path& hidden, const std::string& boot) {
    std::error_code error;
    if (!fs::is_directory(fs::symlink_status(hidden, error))) return;
    std::map<std::string, std::vector<fs::path>> files_by_owner;
    for (fs::directory_iterator entry(hidden, error), end; !error && entry != end;
         entry.increment(error)) {
        const std::string owner = entry->path().stem();
        if (owner.size() == owner_length && owner[boot_length] == '-') {
            files_by_owner[owner].push_back(entry->path());
        }
    }
    for (const auto& [owner, files] : files_by_owner) {
        remove_if_abandoned(hidden / owner, files, boot);
    }
}

/// Creates and locks the file, or gives -1 if another writer's tidying got in between.
int try_to_lock(const fs::path& lock_file) {
    const fs::path hidden = lock_file.parent_path();
    if (mkdir(hidden.c_str(), 0777) != 0 && errno != EEXIST) {
        throw std::system_error(errno, std::generic_category());
    }
    const int lock = open(lock_file.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (lock < 0 && errno == ENOENT) return -1;
    if (lock < 0) {
        const int cause = errno;
        rmdir(hidden.c_str());
        throw std::system_error(cause, std::generic_category());
    }
    // Where the file system has no locks, nobody else can take this one either.
    while (flock(lock, LOCK_EX) != 0 && errno == EINTR) {
    }
    if (access(lock_file.c_str(), F_OK) == 0) return lock;
    close(lock);
    return -1;
}

class OpenStagings {
public:
    std::shared_ptr<Staging> find(const fs::path& folder) {
        const Key key = key_of(folder);
        const std::scoped_lock lock(mutex_);
        const auto found = by_folder_.find(key);
        return found != by_folder_.end() ? found->second.lock() : nullptr;
    }

    void add(const fs::path& folder, const std::shared_ptr<Staging>& staging) {
        const Key key = key_of(folder);
        const std::scoped_lock lock(mutex_);
        std::erase_if(by_folder_, [](const auto& entry) { return entry.second.expired(); });
        by_folder_[key] = staging;
    }

private:
    /// A forked child must not go on with its parent's numbers.
    using Key = std::pair<pid_t, std::string>;
    static Key key_of(const fs::path& folder) { return {getpid(), folder.native()}; }

    std::mutex mutex_;
    std::map<Key, std::weak_ptr<Staging>> by_folder_;
};

OpenStagings& open_stagings() {
    static OpenStagings all;
    return all;
}

}  // namespace

Staging::Staging(const fs::path& folder) {
    if (!folder.empty()) fs::create_directories(folder);
    const fs::path hidden = hidden_folder(folder);
    const std::string boot = boot_tag();
    sweep(hidden, boot);
    for (int tries = 0; lock_ < 0; ++tries) {
        if (tries == 1000) throw std::system_error(ENOENT, std::generic_category());
        lock_file_ = hidden / fmt::format("{}-{:016x}", boot, random_bits());
        lock_ = try_to_lock(lock_file_);
    }
}

Staging::~Staging() {
    unlink(lock_file_.c_str());
    close(lock_);
    rmdir(lock_file_.parent_path().c_str());  // Fails, as it should, while others write.
}

fs::path Staging::next_file() { return numbered(lock_file_, files_++); }

std::shared_ptr<Staging> shared_staging(const fs::path& folder) {
    if (auto open = open_stagings().find(folder)) return open;
    auto made = std::make_shared<Staging>(folder);
    open_stagings().add(folder, made);
    return made;
}

bool has_open_staging(const fs::path& folder) { return open_stagings().find(folder) != nullptr; }

void remove_abandoned_files(const fs::path& folder) {
    const fs::path hidden = hidden_folder(folder);
    if (access(hidden.c_str(), F_OK) != 0) return;
    sweep(hidden, boot_tag());
    rmdir(hidden.c_str());
}

}  // namespace voxelize
