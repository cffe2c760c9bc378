// MetaImage: a text header and one compressed stream.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "grid/segmentation.hpp"
#include "write/gzip.hpp"
#include "write/json.hpp"
#include "write/names.hpp"

namespace voxelize::writing {
namespace {

std::string_view type_of(const Scalar& type) {
    return type == scalar::uint8    ? "MET_UCHAR"
           : type == scalar::uint16 ? "MET_USHORT"
           : type == scalar::uint32 ? "MET_UINT"
                                    : "MET_FLOAT";
}

/// Its length does not depend on `bytes`.
std::string header_of(const WriteTask& task, const DenseArray& array, bool is_main,
                      std::uint64_t bytes) {
    const Placement grid = in_millimetres(task.grid.placement());
    const auto [axes, origin] = centres_in(PatientSpace::lps, grid);
    const auto direction = [&, &axes = axes](std::size_t axis) {
        return fmt::format("{}", fmt::join(scaled(axes[axis], 1 / grid.voxel_size[axis]), " "));
    };
    // ITK saves unknown keys again, and the mark must not outlive an edit. So it follows a flag, of
    // which readers take the first letter.
    return fmt::format(
        "ObjectType = Image\nNDims = 3\nBinaryData = True {}\nBinaryDataByteOrderMSB = "
        "False\nCompressedData = True\n"
        "CompressedDataSize = {:<20}\nTransformMatrix = {} {} {}\nOffset = {}\nElementSpacing = "
        "{}\nDimSize = {}\n"
        "ElementNumberOfChannels = {}\nElementType = {}\nmode = {}\ngrid_description = "
        "{}\nElementDataFile = LOCAL\n",
        task.mark(is_main), bytes, direction(0), direction(1), direction(2), fmt::join(origin, " "),
        fmt::join(grid.voxel_size, " "), fmt::join(grid.dims, " "), array.components,
        type_of(array.scalar), to_string(task.grid.mode()), description_text(task));
}

}  // namespace

void write_mha(WriteTask& task) {
    const Grid& grid = task.grid;
    const auto arrays = array_files(task.output, Format::mha, grid.kind(), grid.channels());
    for (std::size_t i = 0; i < arrays.size(); ++i) {
        const DenseArray& array = arrays[i].array;
        const Grid source = arrays[i].is_segmentation ? segmentation_of(grid) : grid;
        task.files.add(arrays[i].file, [&](OutputFile& file) {
            file.append(header_of(task, array, i == 0, 0));
            const std::uint64_t start = file.size();
            append_gzip(file, "", "",
                        DensePieces(source, array, Order::x_fastest,
                                    grid.millimetres_per_unit().value_or(1)),
                        array.bytes(), task.meter.part(i, arrays.size()));
            file.write_at(0, header_of(task, array, i == 0, file.size() - start));
        });
    }
}

}  // namespace voxelize::writing
