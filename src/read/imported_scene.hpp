// A scene as a helper program or the FBX reader gives it.
#pragma once

#include <string>
#include <vector>

#include "mesh/transform.hpp"

namespace voxelize::reading {

struct ImportedMesh {
    std::vector<double> positions{};
    std::vector<float> uvs{};     ///< Two a vertex, from the bottom left, or none.
    std::vector<float> colors{};  ///< Three a vertex, in sRGB, or none.
    std::vector<std::uint32_t> face_sizes{};
    std::vector<std::uint32_t> corners{};
    std::uint32_t material = 0;

    void transfer(auto& each) { each(positions, uvs, colors, face_sizes, corners, material); }
};

struct ImportedMaterial {
    std::string name;
    std::array<float, 3> color{1, 1, 1};  ///< sRGB.
    std::string texture;                  ///< Its file's name.
    std::int32_t embedded = -1;           ///< Index into `ImportedScene::images`.
    std::array<std::uint8_t, 2> wraps{};  ///< As `Wrap`.

    void transfer(auto& each) { each(name, color, texture, embedded, wraps); }
};

struct ImportedObject {
    std::string name;
    Transform world;
    std::vector<std::uint32_t> meshes;
    std::string file{};  ///< Of a STEP part that is in another file.

    void transfer(auto& each) { each(name, world, meshes, file); }
};

struct ImportedScene {
    std::string error;  ///< The library's, if it refused the file.
    double millimetres_per_unit = 0;
    Vec3 up{};
    std::vector<ImportedMesh> meshes;
    std::vector<ImportedMaterial> materials;
    std::vector<ImportedObject> objects;
    std::vector<std::string> images;
    std::vector<std::string> named_files;  ///< Of every kind of texture.

    void transfer(auto& each) {
        each(error, millimetres_per_unit, up, meshes, materials, objects, images, named_files);
    }
};

}  // namespace voxelize::reading
