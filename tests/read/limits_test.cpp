// Each file is refused for what it declares. Had a reader tried, it would have run out of memory,
// which has another message.
#include <sys/resource.h>
#include <unistd.h>

#include <fstream>

#include "reading.hpp"

namespace voxelize::test {
namespace {

/// Leaves the process a gigabyte more than it has.
class MemoryCap {
public:
    MemoryCap() {
        rlim_t pages = 0;
        std::ifstream("/proc/self/statm") >> pages;
        getrlimit(RLIMIT_AS, &before_);
        const rlimit capped{std::min(before_.rlim_cur, pages * getpagesize() + (1 << 30)),
                            before_.rlim_max};
        REQUIRE(setrlimit(RLIMIT_AS, &capped) == 0);
    }
    MemoryCap(const MemoryCap&) = delete;
    MemoryCap& operator=(const MemoryCap&) = delete;
    ~MemoryCap() { setrlimit(RLIMIT_AS, &before_); }

private:
    rlimit before_{};
};

/// Each level holds `copies` of the next, and the last holds a tetrahedron.
std::string nested_gltf(int levels, int copies) {
    std::string nodes;
    for (int level = 1; level < levels; ++level) {
        nodes += R"({"children":[)";
        for (int i = 0; i < copies; ++i) nodes.append(i > 0 ? "," : "") += std::to_string(level);
        nodes += "]},";
    }
    return gltf_data_of(lopsided())
        .gltf(std::string(one_mesh) + R"(,"nodes":[)" + nodes + R"({"mesh":0}])");
}

std::string nested_model(int levels, int copies, const Mesh& last = lopsided()) {
    std::string objects;
    for (int level = 1; level < levels; ++level) {
        objects += "<object id=\"" + std::to_string(level) + "\"><components>";
        for (int i = 0; i < copies; ++i)
            objects += "<component objectid=\"" + std::to_string(level + 1) + "\"/>";
        objects += "</components></object>";
    }
    return model_xml_of(objects + "<object id=\"" + std::to_string(levels) + "\">" +
                            mesh_xml_of(last) + "</object>",
                        R"(<item objectid="1"/>)");
}

std::string error_of_model(const std::string& model) {
    return error_of("a.3mf", zip_of(package_of(model)));
}

}  // namespace

TEST_CASE_FIXTURE(MemoryCap, "limits: four billion declared triangles") {
    check_contains(
        error_of("a.stl", binary_stl_of(lopsided()).replace(80, 4, bytes_of({4'000'000'000U}))),
        {"declares 4000000000 triangles"});
    for (const SampleFile& file : in_every_format(lopsided())) {
        if (file.name.ends_with("ply") || file.name.ends_with("off")) {
            const std::string bytes = replaced(replaced(file.bytes, "face 4", "face 4000000000"),
                                               "4 4 0", "4 4000000000 0");
            check_contains(error_of(file.name, bytes), {"4 of its 4000000000"});
        }
    }
    const std::string gltf = gltf_data_of(lopsided()).gltf(one_mesh);
    check_contains(error_of("a.gltf", replaced(gltf, R"("count":12)", R"("count":12000000000)")),
                   {"LimitError", "2,147,483,647 triangles"});
    check_contains(
        error_of("a.gltf", replaced(gltf, R"("count":12,"bufferView":1)", R"("count":3000000)")),
        {"no data"});

    const auto [meshopt_json, meshopt] = meshopt_gltf_of(lopsided());
    check_contains(error_of("a.glb", glb_of(replaced(meshopt_json, R"(12,"byteStride")",
                                                     R"(12000000000,"byteStride")"),
                                            meshopt)),
                   {"can hold"});
    auto [draco_json, draco] = draco_gltf_of(lopsided());
    check_contains(
        error_of("a.glb", glb_of(draco_json, draco.replace(13, 5, "\x80\xD0\xAC\xF3\x0E"))),
        {"LimitError", "2,147,483,647 triangles"});
}

TEST_CASE_FIXTURE(MemoryCap, "limits: a file larger than memory") {
    ScratchFolder folder;
    const std::filesystem::path file = folder.write("a.stl", binary_stl_of(lopsided()));
    std::filesystem::resize_file(file, 3ULL << 30);
    check_contains(error_of(file), {"LimitError", "needs 3.0 GiB", "is free"});
}

TEST_CASE_FIXTURE(MemoryCap, "limits: cycles") {
    for (const char* child : {"[0]", "[1]"}) {
        check_contains(error_of("a.gltf", replaced(nested_gltf(3, 1), "[2]", child)),
                       {"InputError", "cycle"});
    }
    check_contains(
        error_of_model(replaced(nested_model(3, 1), R"(objectid="3")", R"(objectid="1")")),
        {"InputError", "cycle"});
}

TEST_CASE_FIXTURE(MemoryCap, "limits: instancing that multiplies") {
    CHECK(read_bytes("a.gltf", nested_gltf(4, 10)).triangle_count() == 4000);
    for (const int levels : {11, 200}) {
        check_contains(error_of("a.gltf", nested_gltf(levels, 10)),
                       {"LimitError", "2,147,483,647"});
        check_contains(error_of_model(nested_model(levels, 10)), {"LimitError", "2,147,483,647"});
    }
    check_contains(error_of("a.gltf", nested_gltf(9, 10)),
                   {"LimitError", "400000000 triangles needs"});
    check_contains(error_of_model(nested_model(200, 10, {})), {"no triangles"});
    check_contains(error_of("a.gltf", nested_gltf(17, 2), {.label_by = LabelBy::object}),
                   {"LimitError", "65536 parts"});
}

TEST_CASE_FIXTURE(MemoryCap, "limits: nesting stops at 256") {
    CHECK(error_of("a.gltf", nested_gltf(256, 1)) == "no error");
    CHECK(error_of_model(nested_model(256, 1)) == "no error");
    for (const int levels : {257, 20'000}) {
        std::string elements;
        for (int i = 1; i < levels; ++i) elements += "<a>";
        elements += replaced(elements, "<", "</");
        for (const std::string& error :
             {error_of("a.gltf", nested_gltf(levels, 1)), error_of_model(nested_model(levels, 1)),
              error_of("a.gltf", R"({"extras":)" + std::string(levels - 1, '[')),
              error_of_model(
                  replaced(nested_model(1, 1), "<resources>", elements + "<resources>"))}) {
            check_contains(error, {"LimitError", "256 levels"});
        }
    }
}

TEST_CASE_FIXTURE(MemoryCap, "limits: a 3MF that inflates without end") {
    const auto error = [](std::int64_t declared) {
        return error_of(
            "a.3mf",
            zip_of({{"3D/3dmodel.model", std::string(1 << 20, ' '), true, declared}}, true));
    };
    check_contains(error(1000), {"inflates past"});
    check_contains(error(50 << 20), {"can hold"});
    check_contains(error(std::int64_t{1} << 40), {"LimitError", "1.0 TiB"});
}

}  // namespace voxelize::test
