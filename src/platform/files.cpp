#include "platform/files.hpp"

#include <sys/stat.h>

namespace voxelize {

namespace fs = std::filesystem;

namespace {

FileFacts facts_in(const struct stat& status) {
    return {.id = {status.st_dev, status.st_ino},
            .is_folder = S_ISDIR(status.st_mode),
            .is_regular = S_ISREG(status.st_mode),
            .is_pipe = S_ISFIFO(status.st_mode),
            .size = static_cast<std::uint64_t>(status.st_size),
            .modified = {status.st_mtim.tv_sec, status.st_mtim.tv_nsec}};
}

}  // namespace

std::optional<FileFacts> facts_of(const std::string& path) {
    struct stat status {};
    return stat(path.c_str(), &status) == 0 ? std::optional(facts_in(status)) : std::nullopt;
}

std::optional<FileFacts> facts_of(int descriptor) {
    struct stat status {};
    return fstat(descriptor, &status) == 0 ? std::optional(facts_in(status)) : std::nullopt;
}

std::string Speller::operator()(const fs::path& path) {
    const fs::path folder = path.has_parent_path() ? path.parent_path() : ".";
    const auto [known, is_new] = folders_.try_emplace(folder.native());
    if (is_new) {
        std::error_code error;
        fs::path real = fs::weakly_canonical(fs::absolute(folder, error), error);
        // A folder that is yet to be made may lead back through "..", to links not yet followed.
        if (!error) real = fs::weakly_canonical(real, error);
        known->second = (error ? folder : real) / "";
    }
    return known->second + path.filename().native();
}

}  // namespace voxelize
