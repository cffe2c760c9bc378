// Collects a mesh's textures. One that cannot be had is a warning, never an error.
#pragma once

#include <map>

#include "read/colors.hpp"
#include "read/source.hpp"

namespace voxelize::reading {

/// Whether a PNG's own gamma counts. It does not in glTF, nor where texels are not colours.
enum class Gamma : std::uint8_t { heeded, ignored };

/// Each call returns an index into the list, or -1. The texture is empty until `decode_textures`.
class TextureLoader {
public:
    TextureLoader(Source& source, std::vector<Texture>& textures)
        : source_(source), textures_(textures) {}

    /// A side file that `named_by` names. Each file is loaded once.
    std::int32_t from_file(const Source& named_by, std::string_view name,
                           Gamma gamma = Gamma::heeded);

    /// An image within the mesh's file. A `backdrop`, in linear light, shows through its alpha.
    std::int32_t from_bytes(std::string_view bytes, std::string_view name,
                            const std::optional<Color>& backdrop = {}, Gamma gamma = Gamma::heeded);

    std::int32_t missing(std::string_view name, std::string_view why);

private:
    Source& source_;
    std::vector<Texture>& textures_;
    std::map<std::pair<std::filesystem::path, Gamma>, std::int32_t> loaded_;
};

/// Decodes the source's pending textures on all threads, and takes the damaged ones out.
void decode_textures(Source& source, Appearance& appearance);

}  // namespace voxelize::reading
