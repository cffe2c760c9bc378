#include "write/doomed.hpp"

#include <fmt/format.h>

#include <voxelize/error.hpp>

namespace voxelize::writing {

namespace fs = std::filesystem;

void DoomedFiles::add(const EarlierWrite& earlier, std::span<const fs::path> files) {
    for (const fs::path& file : earlier.files()) {
        if (const auto facts = facts_of(file)) names_.emplace(facts->id, file);
    }
    for (const fs::path& file : files) {
        // A folder that is yet to be made may lead back to one that is there.
        const std::string real = spelling_(file);
        const auto facts = facts_of(real);
        if (!facts || !names_.emplace(facts->id, file).second) continue;
        if (!foreign_ && earlier.is_foreign(facts_of(file) ? file : fs::path(real)))
            foreign_ = file;
    }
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

void DoomedFiles::check_none_is_foreign() const {
    if (!foreign_) return;
    throw OptionError(fmt::format(
        "{} is there already, and has no mark of voxelize; choose another `output`, or add `force` "
        "to replace it",
        foreign_->native()));
}

}  // namespace voxelize::writing
