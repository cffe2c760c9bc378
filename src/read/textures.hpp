// Collects a mesh's textures. One that cannot be had is a warning, never an error.
#pragma once

#include <map>

#include "read/colors.hpp"
#include "read/source.hpp"

namespace voxelize::reading {

/// Each call returns an index into the list, or -1.
class TextureLoader {
public:
    TextureLoader(Source& source, std::vector<Texture>& textures)
        : source_(source), textures_(textures) {}

    [[nodiscard]] const Source& source() const { return source_; }

    /// A side file that `named_by` names. Each file is loaded once.
    std::int32_t from_file(const Source& named_by, std::string_view name);

    /// An image within the mesh's file. Alpha is ignored unless there is a `backdrop`, in linear
    /// light, to show through it.
    std::int32_t from_bytes(std::string_view bytes, std::string_view name,
                            const std::optional<Color>& backdrop = {});

    std::int32_t missing(std::string_view name, std::string_view why);

private:
    Source& source_;
    std::vector<Texture>& textures_;
    std::map<std::filesystem::path, std::int32_t> loaded_;
};

}  // namespace voxelize::reading
