// What holds for every format, and for files that are in none.
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <thread>

#include "reading.hpp"

namespace voxelize::test {

TEST_CASE("formats: each gives the same triangles, whatever the file is called") {
    for (const SampleFile& file : in_every_format(lopsided())) {
        CHECK(has_mesh_extension(file.name));
        for (const std::string name :
             {file.name.c_str(), "a.obj", "a.STL", "a.glb", "a.fbx", "a"}) {
            INFO(file.name, " as ", name);
            const Mesh mesh = read_bytes(name, file.bytes);
            CHECK(corners_of(mesh) == corners_of(lopsided()));
            CHECK(mesh.warnings.empty());
            CHECK(mesh.parts.names.empty());
        }
        const Parts parts = read_bytes(file.name, file.bytes, {.label_by = LabelBy::file}).parts;
        CHECK(parts.names == Names{file.name});
        CHECK(parts.triangle_parts == Indices(4, 0));
    }
    CHECK(has_mesh_extension("A.GLB"));
    CHECK_FALSE(has_mesh_extension("a.mtl"));
    CHECK_FALSE(has_mesh_extension("obj"));
    CHECK(parse_label_by("material") == LabelBy::material);
    CHECK_THROWS_AS((void)parse_label_by("colour"), OptionError);
}

TEST_CASE("formats: a file cut at any byte is an error or a whole mesh") {
    std::vector<SampleFile> files = in_every_format(lopsided());
    const auto [json, binary] = draco_gltf_of(lopsided());
    files.push_back({"draco.glb", glb_of(json, binary), false, true});
    ScratchFolder folder;
    for (const SampleFile& file : files) {
        const std::filesystem::path path = folder.write(file.name, file.bytes);
        const Doubles whole = corners_of(read_mesh(path));
        for (std::size_t size = file.bytes.size(); size-- > 0;) {
            INFO(file.name, " cut at ", size);
            std::filesystem::resize_file(path, size);
            const std::string error =
                error_of(path, {.channels = {.color = true}, .label_by = LabelBy::object});
            if (error != "no error") {
                REQUIRE(error.starts_with("InputError " + path.string() + ": "));
                REQUIRE(error.find('\n') == std::string::npos);
                continue;
            }
            const Doubles corners = corners_of(read_mesh(path));
            REQUIRE((corners.size() == whole.size() || !file.shows_a_cut));
            REQUIRE(std::equal(corners.begin(), corners.end(), whole.begin()));
        }
    }
}

TEST_CASE("formats: other files are called what they are") {
    using namespace std::string_literals;
    const std::vector<std::pair<std::string, std::string>> files{
        {"Git LFS", "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n"},
        {"web page", "\n\n<!DOCTYPE html>\n<html>"},
        {"web page", "<?xml version=\"1.0\"?><HTML lang=\"en\">"},
        {"USD", "#usda 1.0\n"},
        {"USD", zip_of({{"scene.usdc", "PXR-USDC"}})},
        {"gzip", "\x1F\x8B\x08\0"s},
        {"empty", ""}};
    for (const auto& [what, bytes] : files) {
        for (const char* name : {"a.obj", "a.stl", "a.glb", "a.ply", "a"}) {
            check_contains(error_of(name, bytes), {"InputError", what});
        }
    }
    check_contains(error_of("a.USD", "?"), {"USD", "glTF"});
    check_contains(error_of("a.txt", "Dear reader"), {"not a mesh", "OBJ"});
}

TEST_CASE("files: missing, a folder, unreadable") {
    ScratchFolder folder;
    check_contains(error_of(folder.path() / "new\nline.obj"),
                   {"InputError", "new?line.obj", "No such file"});
    check_contains(error_of(folder.path()), {"InputError", "folder"});
    const std::filesystem::path locked = folder.write("a.obj", obj_of(lopsided()));
    std::filesystem::permissions(locked, std::filesystem::perms::none);
    if (geteuid() == 0) {
        MESSAGE("skipped the unreadable file: root may read anything");
    } else {
        check_contains(error_of(locked), {"InputError", "Permission denied"});
    }
}

TEST_CASE("files: a pipe is read to its end") {
    ScratchFolder folder;
    const std::filesystem::path pipe = folder.path() / "pipe";
    REQUIRE(mkfifo(pipe.c_str(), 0600) == 0);
    const std::jthread writer(
        [&] { std::ofstream(pipe) << std::string(3 << 20, '\n') << obj_of(lopsided()); });
    CHECK(corners_of(read_mesh(pipe)) == corners_of(lopsided()));
}

TEST_CASE("files: one that is shortened while it is read is an error") {
    ScratchFolder folder;
    const auto file = folder.write("a.obj", obj_of(lopsided()) + std::string(9 << 20, '\n'));
    const auto shorten = [&](double) { return std::filesystem::resize_file(file, 40), true; };
    check_contains(error_of(file, {.threads = 1, .progress = shorten}), {"changed while"});
}

TEST_CASE("progress: on the calling thread, never back, up to 1, and it can cancel") {
    Mesh mesh = lopsided();
    for (int i = 0; i < 6; ++i) mesh = subdivided(mesh);
    for (const SampleFile& file : in_every_format(mesh)) {
        INFO(file.name);
        Doubles shares;
        const auto note = [&, caller = std::this_thread::get_id()](double share) {
            shares.push_back(std::this_thread::get_id() == caller ? share : -1);
            return true;
        };
        CHECK(read_bytes(file.name, file.bytes, {.progress = note}).triangle_count() ==
              mesh.triangle_count());
        REQUIRE(shares.size() > 2);
        CHECK(std::ranges::is_sorted(shares));
        CHECK(shares.back() == 1);
        const auto stop = [](double share) { return share < 0.3; };
        CHECK_THROWS_AS(read_bytes(file.name, file.bytes, {.progress = stop}), Cancelled);
    }
}

}  // namespace voxelize::test
