// What the assimp program hands back, and how it crosses the socket between the two processes.
#pragma once

#include <string>
#include <vector>

#include "mesh/transform.hpp"

namespace voxelize::reading {

/// The program reads the file from this descriptor, and writes the scene to it.
inline constexpr int importer_socket = 3;
inline constexpr int importer_out_of_memory = 3;  ///< An exit status.

struct ImportedMesh {
    std::vector<double> positions;
    std::vector<float> uvs;     ///< Two a vertex, from the bottom left, or none.
    std::vector<float> colors;  ///< Three a vertex, in sRGB, or none.
    std::vector<std::uint32_t> face_sizes;
    std::vector<std::uint32_t> corners;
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

    void transfer(auto& each) { each(name, world, meshes); }
};

struct ImportedScene {
    std::string error;  ///< assimp's, if it refused the file.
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

/// Goes through a scene in one order for both sides. `Wire::move` sends or receives some bytes, and
/// `Wire::expect` may refuse a list's length before memory is taken for it.
template <class Wire>
class Transfer {
public:
    explicit Transfer(Wire& wire) : wire_(wire) {}

    void operator()(auto&... values) { (one(values), ...); }

private:
    template <class T>
    void one(T& value) {
        if constexpr (std::is_trivially_copyable_v<T>) {
            wire_.move(&value, sizeof value);
        } else if constexpr (requires { value.size(); }) {
            list(value);
        } else {
            value.transfer(*this);
        }
    }

    template <class List>
    void list(List& items) {
        using Item = typename List::value_type;
        std::uint64_t count = items.size();
        one(count);
        wire_.expect(count, sizeof(Item));
        items.resize(count);
        if constexpr (std::is_trivially_copyable_v<Item>) {
            if (count > 0) wire_.move(items.data(), count * sizeof(Item));
        } else {
            for (Item& item : items) one(item);
        }
    }

    Wire& wire_;
};

}  // namespace voxelize::reading
