// A file or pipe that is open for reading.
#pragma once

#include <voxelize/error.hpp>

#include "platform/files.hpp"

namespace voxelize {

/// It gives the cause, but not the file's name.
class FileError : public InputError {
public:
    using InputError::InputError;
};

class InputFile {
public:
    explicit InputFile(const std::filesystem::path& path);
    InputFile(const InputFile&) = delete;
    InputFile& operator=(const InputFile&) = delete;
    ~InputFile();

    [[nodiscard]] FileFacts facts() const;

    /// Reads `size` bytes, or fewer at the file's end. A pipe has no `offset`.
    std::size_t fill(char* to, std::size_t size, std::optional<std::size_t> offset) const;

private:
    int descriptor_;
};

}  // namespace voxelize
