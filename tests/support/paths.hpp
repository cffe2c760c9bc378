// Where tests find and put files. They run in the project's root.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace voxelize::test {

/// The closed bunny of 69,666 triangles. Use it with `doctest::skip(!exists(bunny_file()))`.
std::filesystem::path bunny_file();

/// A path in the optional folder of public meshes: $VOXELIZE_SHARED, or `../shared`.
std::filesystem::path shared_path(const std::filesystem::path& below);

/// A new empty folder that is removed with this object.
class ScratchFolder {
public:
    ScratchFolder();
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;
    ~ScratchFolder();

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }

    /// Makes a file in it, and returns its path.
    std::filesystem::path write(const std::filesystem::path& name, std::string_view bytes);

private:
    std::filesystem::path path_;
};

std::string file_bytes(const std::filesystem::path& file);

}  // namespace voxelize::test
