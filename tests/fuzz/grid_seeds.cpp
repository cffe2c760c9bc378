// Small grids of 4x5x6 voxels, which use as much of each format as they can.
#include "files.hpp"
#include "seeds.hpp"

namespace voxelize::test {
namespace {

constexpr std::string_view sidecar = R"({"dims":[4,5,6],"origin":[0,0,1],"voxel_size":[1,1,1],
"directions":[[0,1,0],[1,0,0],[0,0,1]],"space":"ras","mode":"solid","dtype":"uint8","up":"z",
"order":"x-fastest","channels":{"label":{}},"labels":["a"],"label_values":[7],"background":1})";

constexpr std::string_view segments = R"(NRRD0004
type: uchar
dimension: 4
sizes: 2 4 5 3
kinds: list domain domain space
space: right-anterior-superior
space directions: none (1,0,0) (0, 2, 1) (0,0,-3)
space origin: (1,2,3)
encoding: raw
byte skip: -1
Segment0_Name:=a
Segment0_Layer:=1
Segment0_LabelValue:=1
Segment1_Name:=b

)";

constexpr std::string_view numbers = R"(NRRD0001
type: short
endian: big
dimension: 3
sizes: 2 1 2
spacings: 1 2 nan
axis mins: 0 0 1
centerings: cell node cell
encoding: text

0 1 2 3)";

std::vector<std::string> nifti_files() {
    std::string first(352, '\0');
    first.replace(0, 4, bytes_of<std::int32_t>({348}));
    first.replace(40, 8, bytes_of<std::int16_t>({3, 4, 5, 6}));
    first.replace(70, 4, bytes_of<std::int16_t>({2, 8}));
    first.replace(108, 4, bytes_of<float>({368}));
    first.replace(252, 4, bytes_of<std::int16_t>({1, 2}));
    first.replace(280, 48, bytes_of<float>({1, 0, 0, 1, 0, 1, 0, 2, 0, 0, 1, 3}));
    first.replace(344, 5, std::string("n+1\0\1", 5));
    first += bytes_of<std::int32_t>({16, 6}) + "{\"a\": 1}";
    std::string second(544, '\0');
    second.replace(0, 7, bytes_of<std::int32_t>({540}) + "n+2");
    second.replace(12, 4, bytes_of<std::int16_t>({4, 16}));
    second.replace(16, 32, bytes_of<std::int64_t>({3, 4, 5, 6}));
    second.replace(168, 8, bytes_of<std::int64_t>({544}));
    return {first + std::string(120, 2), second + std::string(240, 1)};
}

std::string npy_of(const std::string& type, const std::string& shape, const std::string& bytes) {
    const std::string text =
        "{'descr': '" + type + "', 'fortran_order': False, 'shape': (" + shape + ")}\n";
    return std::string("\x93NUMPY\1\0", 8) +
           bytes_of<std::uint16_t>({static_cast<std::uint16_t>(text.size())}) + text + bytes;
}

std::string npz_entries() {
    return "coord:" + npy_of("<u2", "2, 3", bytes_of<std::uint16_t>({1, 2, 3, 9, 0, 20})) +
           "\n--\nvalues:" + npy_of("<f4", "2,", bytes_of<float>({-1, 1})) +
           "\n--\nlabel:" + npy_of("<u2", "2,", bytes_of<std::uint16_t>({1, 5})) +
           "\n--\nbackground:" + npy_of("<f4", "", bytes_of<float>({3})) +
           "\n--\ninside:" + npy_of("<u2", "1, 4", bytes_of<std::uint16_t>({1, 1, 0, 17}));
}

std::string chunk_of(const std::string& id, const std::string& content) {
    return id + bytes_of<std::size_t>({content.size()}) + content;
}

std::string vox_of(const std::string& more) {
    const auto ints = [](const std::vector<std::int32_t>& numbers) { return bytes_of(numbers); };
    const std::string chunks =
        chunk_of("SIZE", ints({4, 5, 6})) + chunk_of("XYZI", ints({2, 0x01020303, 0x05000000})) +
        chunk_of("nTRN", ints({0, 0, 1, -1, 0, 1, 2, 2}) + "_r" + ints({2}) + "17" + ints({2}) +
                             "_t" + ints({5}) + "0 1 0") +
        chunk_of("nGRP", ints({1, 0, 2, 2, 2})) + chunk_of("nSHP", ints({2, 0, 1, 0, 0})) +
        chunk_of("LAYR", ints({0, 0, -1})) + more;
    return "VOX " + ints({150}) + "MAIN" + ints({0, static_cast<std::int32_t>(chunks.size())}) +
           chunks;
}

}  // namespace

std::vector<std::string> grid_seeds_for(std::string_view target) {
    const std::string dense = npy_of(">i2", "4, 5, 6", std::string(240, 1));
    if (target == "nii") return nifti_files();
    if (target == "nrrd")
        return {std::string(segments) + std::string(120, 1), std::string(numbers)};
    if (target == "mha") {
        return {
            "ObjectType = Image\nNDims = 3\nBinaryData = True\nCompressedData = False\nOffset = 1 "
            "2 3\n"
            "TransformMatrix = 0 1 0 1 0 0 0 0 1\nElementSpacing = 1 2 1\nDimSize = 4 5 "
            "6\nHeaderSize = 0\nmode = solid\n"
            "ElementNumberOfChannels = 1\nElementType = MET_UCHAR\nElementDataFile = LOCAL\n" +
            std::string(120, 1)};
    }
    if (target == "npy") return {dense};
    if (target == "npz") return {npz_entries(), "any:" + dense};
    if (target == "sidecar") return {std::string(sidecar)};
    if (target == "vox") return {vox_of(""), vox_of(chunk_of("vxlz", std::string(sidecar)))};
    if (target == "binvox")
        return {"#binvox 1\ndim 4 5 6\ntranslate 1 2 3\nscale 2\ndata\n\1\x70\1\x08"};
    return scene_seeds_for(target);
}

}  // namespace voxelize::test
