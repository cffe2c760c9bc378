// The libFuzzer targets, chosen with --target=NAME. `--seeds=FOLDER` first writes seeds there.
// Side files all count as missing. A grid is read from a file in a folder of its own.
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <map>
#include <voxelize/error.hpp>

#include "files.hpp"
#include "grid/bricks.hpp"
#include "load/sparse.hpp"
#include "mesh/cut/cut.hpp"
#include "platform/host_memory.hpp"
#include "read/assimp/assimp.hpp"
#include "read/ear_clipper.hpp"
#include "read/finish.hpp"
#include "read/formats.hpp"
#include "read/obj/mtl.hpp"
#include "seeds.hpp"

namespace voxelize {

// A small machine, so that whatever a reader allocates without asking shows as running out.
std::uint64_t free_host_memory() { return 16 << 20; }
std::string format_bytes(std::uint64_t bytes) { return std::to_string(bytes); }

// It would bring in OpenVDB.
Grid loading::read_vdb(const Request& request, const std::filesystem::path& /*file*/) {
    request.source.fail("VDB is not fuzzed");
}

namespace {

void require(bool holds, const char* what) {
    if (holds) return;
    std::fprintf(stderr, "broken promise: %s\n", what);
    std::abort();
}

template <class T>
bool is_whole(const std::vector<T>& values, std::size_t size, double low, double high) {
    return (values.empty() || values.size() == size) &&
           std::ranges::all_of(values, [&](double value) { return value >= low && value < high; });
}

void check(const Mesh& mesh, const ReadOptions& options) {
    const std::size_t triangles = mesh.triangle_count();
    const Appearance& looks = mesh.appearance;
    const auto count = [](const auto& list) { return static_cast<double>(list.size()); };
    require(triangles > 0 && is_whole(mesh.indices, 3 * triangles, 0, count(mesh.positions) / 3),
            "indices");
    require(std::ranges::all_of(mesh.positions, [](double x) { return std::isfinite(x); }),
            "positions");
    require(is_whole(looks.corner_uvs, 6 * triangles, -1e39, 1e39), "UVs");
    require(is_whole(looks.corner_colors, 9 * triangles, 0, 1.001), "colours");
    require(is_whole(looks.triangle_materials, triangles, -1, count(looks.materials)), "materials");
    require(is_whole(mesh.parts.triangle_parts, triangles, 0, count(mesh.parts.names)), "parts");
    require(mesh.parts.names.empty() != options.label_by.has_value(), "parts only if asked for");
    for (const Material& material : looks.materials) {
        require(material.texture < count(looks.textures), "textures");
    }
}

/// Reads with nothing asked for, and with colours and each kind of label.
template <class Read>
void with_each_option(const std::string& name, std::string_view bytes, const Read& read) {
    // A copy of the exact size, so that reading past its end is noticed.
    const std::vector<char> copy(bytes.begin(), bytes.end());
    const LabelBy label_by = bytes.size() % 2 == 0 ? LabelBy::object : LabelBy::material;
    for (const ReadOptions& options :
         {ReadOptions{.threads = 1}, ReadOptions{{.color = true}, label_by, 1}}) {
        reading::Source source(name, options);
        source.contents = {copy.data(), copy.size()};
        try {
            read(source);
        } catch (const Error& error) {
            const std::string_view message = error.what();
            require(message.starts_with(name) && message.find('\n') == message.npos,
                    "one-line errors");
            return;
        }
    }
}

void read_file(const std::string& name, std::string_view bytes) {
    with_each_option(name, bytes, [](reading::Source& source) {
        check(reading::read_contents(source), source.options());
    });
}

/// The slicers' notes, a zero byte, and the model.
void cut_project(std::string_view bytes) {
    const std::size_t end = std::min(bytes.find('\0'), bytes.size());
    const std::string notes(bytes.substr(0, end));
    const std::string package = test::zip_of(test::package_of(
        std::string(bytes.substr(std::min(end + 1, bytes.size()))),
        {{"Metadata/Slic3r_PE_model.config", notes}, {"Metadata/model_settings.config", notes}}));
    with_each_option("input.3mf", package, [](reading::Source& source) {
        Mesh mesh = reading::read_contents(source);
        try {
            cut_bodies(mesh, {}, {});
        } catch (const InputError&) {
            return;
        }
        check(mesh, source.options());
    });
}

/// What assimp's process sends, which a damaged file may have made anything.
void receive_scene(reading::Source& source) {
    Mesh mesh =
        reading::mesh_of_scene(source, reading::decode_reply<reading::ImportedScene>(
                                           source, reading::assimp_helper, source.contents));
    reading::finish_mesh(source, mesh);
    check(mesh, source.options());
}

struct ScratchFolder {
    ScratchFolder() { std::filesystem::create_directory(path); }
    ~ScratchFolder() { std::filesystem::remove_all(path); }

    std::filesystem::path path =
        std::filesystem::temp_directory_path() / ("voxelize-fuzz-" + std::to_string(getpid()));
};

/// `sidecar` is left out if it is empty.
void read_as_grid(const std::string& name, std::string_view bytes, std::string_view sidecar = {}) {
    static const ScratchFolder folder;
    const std::string file = folder.path / name;
    std::ofstream(file, std::ios::binary) << bytes;
    if (!sidecar.empty()) std::ofstream(file + ".json", std::ios::binary) << sidecar;
    const auto expect_no_other_fault = [&](const auto& work) {
        try {
            work();
        } catch (const Error& error) {
            require(std::string_view(error.what()).find('\n') == std::string_view::npos,
                    "one-line errors");
        }
    };
    expect_no_other_fault([&] { static_cast<void>(read_placement(file)); });
    expect_no_other_fault([&] {
        const auto threshold = bytes.size() % 4 == 3 ? std::optional(0.5) : std::nullopt;
        const Grid grid = read_grid(file, {.threshold = threshold, .threads = 1});
        std::uint64_t voxels = 0;
        for (const Brick& brick : grid.bricks()) {
            const BrickMask within = mask_within(brick.origin, grid.dims());
            for (std::size_t x = 0; x < brick_words; ++x)
                require(((brick.set[x] | brick.inside[x]) & ~within[x]) == 0, "voxels in the grid");
            voxels += bit_count(brick.set);
        }
        for (const Field& field : fields_in(grid.kind(), grid.channels()))
            require(grid.field_bytes(field.name).size() == voxels * field.bytes(), "whole fields");
    });
}

/// The arrays of an archive, each after its name and a colon, and before a line of two dashes.
void read_as_npz(std::string_view bytes) {
    std::vector<test::ZipEntry> entries;
    while (!bytes.empty()) {
        const std::string_view entry = bytes.substr(0, bytes.find("\n--\n"));
        const std::size_t colon = std::min(entry.find(':'), entry.size());
        entries.push_back({std::string(entry.substr(0, colon)) + ".npy",
                           std::string(entry.substr(std::min(colon + 1, entry.size())))});
        bytes.remove_prefix(std::min(entry.size() + 4, bytes.size()));
    }
    read_as_grid("input.npz", test::zip_of(entries));
}

/// Each byte is a corner on a small lattice. Whatever the outline, each of its edges must be that
/// of one triangle, and every other edge must be run both ways.
void clip_polygon(std::string_view bytes) {
    if (bytes.size() < 3) return;
    std::vector<reading::Point> outline;
    for (const unsigned char byte : bytes) outline.push_back({byte % 16, byte / 16});
    reading::EarClipper clipper;
    const std::span<const std::uint32_t> corners = clipper.clip(outline);
    require(corners.size() == 3 * (outline.size() - 2), "n - 2 triangles");

    std::map<std::pair<std::size_t, std::size_t>, int> balance;
    const auto run = [&](std::size_t a, std::size_t b) {
        balance[std::minmax(a, b)] += a < b ? 1 : -1;
    };
    for (std::size_t i = 0; i < corners.size(); ++i)
        run(corners[i], corners[i - i % 3 + (i + 1) % 3]);
    for (std::size_t i = 0; i < outline.size(); ++i) run((i + 1) % outline.size(), i);
    for (const auto& edge : balance) require(edge.second == 0, "the outline's edges");
}

std::string target;

}  // namespace
}  // namespace voxelize

extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
    using namespace voxelize;
    for (const std::string_view argument : std::span(*arguments, *count)) {
        const std::string value(argument.substr(argument.find('=') + 1));
        if (argument.starts_with("--target=")) target = value;
        if (!argument.starts_with("--seeds=")) continue;
        int number = 0;
        for (const std::string& seed : test::seeds_for(target)) {
            std::ofstream(value + "/seed" + std::to_string(++number), std::ios::binary) << seed;
        }
    }
    require(!target.empty() && !test::seeds_for(target).empty(), "--target names a target");
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace voxelize;
    const std::string_view bytes(reinterpret_cast<const char*>(data), size);
    if (target == "polygon") {
        clip_polygon(bytes);
    } else if (target == "mtl") {
        with_each_option("input.mtl", bytes, reading::parse_mtl);
    } else if (target == "dae") {
        with_each_option("input.dae", bytes, reading::plainer_collada);
    } else if (target == "3mf-slicer") {
        cut_project(bytes);
    } else if (target == "assimp-scene") {
        with_each_option("input.dae", bytes, receive_scene);
    } else if (target == "nii" || target == "nrrd" || target == "npy" || target == "binvox" ||
               target == "vox" || target == "mha") {
        read_as_grid("input." + target, bytes);
    } else if (target == "npz") {
        read_as_npz(bytes);
    } else if (target == "sidecar") {
        read_as_grid("input.raw", std::string(120, 1), bytes);
    } else if (target == "gltf-scene") {
        // These two are wrapped here, so that mutations get past the lengths and checksums.
        const std::size_t end = std::min(bytes.find('\0'), size);
        const std::string binary(bytes.substr(std::min(end + 1, size)));
        read_file("input.glb", test::glb_of(std::string(bytes.substr(0, end)), binary));
    } else if (target == "3mf-model") {
        static const std::string png = test::quartered_png(1, 128);
        read_file("input.3mf",
                  test::zip_of(test::package_of(std::string(bytes), {{"t.png", png}})));
    } else {
        read_file("input." + target, bytes);
    }
    return 0;
}
