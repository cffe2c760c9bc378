// NanoVDB files, as NanoVDB's own headers see them.
#include <doctest/doctest.h>

#include <voxelize/write.hpp>

#include "sample_grids.hpp"
#include "support/paths.hpp"

#if __has_include(<nanovdb/util/IO.h>)
#include <nanovdb/util/IO.h>

using namespace voxelize;
using namespace voxelize::test;

namespace {

/// `agree` is given NanoVDB's value and our voxel.
template <class T, class Agree>
void check_grid(const std::string& file, const std::string& name, const Grid& ours, Agree agree) {
    INFO(name);
    const auto handle = nanovdb::io::readGrid(file, name);
    const auto* theirs = handle.template grid<T>();
    REQUIRE(theirs != nullptr);
    CHECK(theirs->activeVoxelCount() == ours.voxel_count());
    const auto accessor = theirs->getAccessor();
    int wrong = 0;
    for (const Index3& index : probes(ours)) {
        const nanovdb::Coord at(index[0], index[1], index[2]);
        const Voxel voxel = ours.at(index);
        T value{};
        if (accessor.probeValue(at, value) != voxel.set || !agree(value, voxel)) ++wrong;
        if (voxel.set && !theirs->indexBBox().isInside(at)) ++wrong;
    }
    CHECK(wrong == 0);
}

bool same_value(float value, const Voxel& voxel) { return value == voxel.value; }
bool same_label(int label, const Voxel& voxel) { return label == (voxel.set ? voxel.label : 0); }

bool near(const nanovdb::Vec3f& a, const Normal& b) {
    return (a - nanovdb::Vec3f(b[0], b[1], b[2])).length() < 1e-5F;
}

}  // namespace

TEST_CASE("every kind of grid reaches NanoVDB") {
    const ScratchFolder folder;
    const std::string file = folder.path() / "a.nvdb";
    for (const Mode mode : {Mode::solid, Mode::sdf}) {
        const Grid ours = two_parts(mode);
        write_grid(ours, file);
        check_grid<float>(file, mode == Mode::sdf ? "surface" : "density", ours, same_value);
        check_grid<std::int32_t>(file, "label", ours, same_label);
        check_grid<nanovdb::Vec3f>(file, "normal", ours,
                                   [](auto v, Voxel voxel) { return near(v, voxel.normal); });
        check_grid<nanovdb::Vec3f>(file, "color", ours, [](auto v, Voxel voxel) {
            return near(v, in_linear_light(voxel.color));
        });
    }
    const Grid ours = two_parts(Mode::solid);
    write_grid(ours, file, {.vdb_type = VdbType::boolean});
    check_grid<bool>(file, "density", ours, [](bool on, Voxel voxel) { return on == voxel.set; });
}

TEST_CASE("NanoVDB finds tiles at every level, and the range of the values") {
    const ScratchFolder folder;
    const std::string file = folder.path() / "a.nvdb";
    for (const Index3& dims : {Index3{4096 + 128, 4096, 4096}, Index3{131, 260, 135}}) {
        const Grid ours = full_grid(Mode::solid, dims, 128);
        write_grid(ours, file);
        check_grid<float>(file, "density", ours, same_value);
        check_grid<std::int32_t>(file, "label", ours, same_label);
        const auto handle = nanovdb::io::readGrid(file, "label");
        const auto& root = handle.grid<std::int32_t>()->tree().root();
        CHECK(root.minimum() == 1);
        CHECK(root.maximum() == 2);
        CHECK(root.bbox().max() == nanovdb::Coord(dims[0] - 1, dims[1] - 1, dims[2] - 1));
    }
}

#else
TEST_CASE("NanoVDB's headers are installed" * doctest::skip()) { FAIL("they are not"); }
#endif
