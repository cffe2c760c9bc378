// Keeps outputs from replacing an input, a file that an input refers to, or another program's file.
#pragma once

#include <map>

#include "platform/files.hpp"
#include "write/earlier.hpp"

namespace voxelize::writing {

/// The files that are there now and that some writes would replace or remove. The checks throw
/// `OptionError`.
class DoomedFiles {
public:
    /// `files` are those that a write is to make.
    void add(const EarlierWrite& earlier, std::span<const std::filesystem::path> files);

    [[nodiscard]] bool empty() const { return names_.empty(); }

    void check_input(const std::string& input) const;
    void check_references(const std::string& input,
                          std::span<const std::filesystem::path> references) const;
    void check_none_is_foreign() const;

private:
    [[nodiscard]] const std::string* name_of(const std::string& file) const;

    Speller spelling_;
    std::map<FileId, std::string> names_;
    std::optional<std::filesystem::path> foreign_;
};

}  // namespace voxelize::writing
