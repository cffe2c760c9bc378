// VTK's XML image, with every array appended as zlib blocks.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "read/encoding.hpp"
#include "write/deflate.hpp"
#include "write/dense.hpp"
#include "write/write_task.hpp"

namespace voxelize::writing {
namespace {

/// VTK spells strings as their bytes in decimal, each string ended by a 0.
std::string label_names_of(const Grid& grid) {
    if (!grid.channels().label) return {};
    std::string codes;
    for (const std::string& name : grid.label_names()) {
        for (const char letter : reading::as_utf8(name)) {
            if (letter != 0) codes += fmt::format("{} ", static_cast<std::int8_t>(letter) + 0);
        }
        codes += "0 ";
    }
    return fmt::format(
        "    <FieldData>\n"
        "      <Array type=\"String\" Name=\"labels\" NumberOfTuples=\"{}\" format=\"ascii\">"
        "{}</Array>\n"
        "      <DataArray type=\"UInt16\" Name=\"label_values\" NumberOfTuples=\"{}\" "
        "format=\"ascii\">{}</DataArray>\n"
        "    </FieldData>\n",
        grid.label_names().size(), codes, grid.label_values().size(),
        fmt::join(grid.label_values(), " "));
}

std::string direction_of(const Placement& placement) {
    if (!placement.is_turned()) return {};
    const auto& [x, y, z] = placement.directions;
    return fmt::format(R"( Direction="{} {} {} {} {} {} {} {} {}")", x[0], y[0], z[0], x[1], y[1],
                       z[1], x[2], y[2], z[2]);
}

/// Its length does not depend on the offsets, so it can be written again once they are known.
std::string header_of(const WriteTask& task, const std::vector<DenseArray>& arrays,
                      const std::vector<std::uint64_t>& offsets) {
    const Grid& grid = task.grid;
    const bool at_points = is_distance(grid.kind());
    const std::int32_t fewer = at_points ? 1 : 0;
    const Index3& dims = grid.dims();
    std::string list;
    for (std::size_t i = 0; i < arrays.size(); ++i) {
        list += fmt::format(
            "        <DataArray type=\"{}\" Name=\"{}\" NumberOfComponents=\"{}\" "
            "format=\"appended\" offset={:22}/>\n",
            arrays[i].scalar.vtk, arrays[i].name, arrays[i].components,
            fmt::format("\"{}\"", offsets[i]));
    }
    return fmt::format(
        R"(<?xml version="1.0"?>
<VTKFile type="ImageData" version="1.0" byte_order="LittleEndian" header_type="UInt64"
         compressor="vtkZLibDataCompressor">
  <!-- {8} -->
  <ImageData WholeExtent="{0}" Origin="{1}" Spacing="{2}"{7}>
{3}    <Piece Extent="{0}">
      <{4} Scalars="{5}">
{6}      </{4}>
    </Piece>
  </ImageData>
  <AppendedData encoding="raw">
_)",
        fmt::format("0 {} 0 {} 0 {}", dims[0] - fewer, dims[1] - fewer, dims[2] - fewer),
        fmt::join(world_position(grid.placement(), at_points ? 0.5 : 0), " "),
        fmt::join(grid.voxel_size(), " "), label_names_of(grid),
        at_points ? "PointData" : "CellData", arrays.front().name, list,
        direction_of(grid.placement()), task.mark());
}

void append_array(OutputFile& file, const DensePieces& pieces, std::size_t value_bytes,
                  const Meter& meter) {
    file.append(packed(std::uint64_t{pieces.count()}, pieces.piece_bytes(),
                       pieces.total_bytes() % pieces.piece_bytes()));
    const std::uint64_t sizes_at = file.size();
    file.append(Bytes(pieces.count() * sizeof(std::uint64_t), 0));
    Bytes sizes;
    compress_in_order(
        pieces, meter,
        [value_bytes](const Bytes& bytes) {
            return Deflater(Deflater::Framing::zlib, value_bytes).finish(bytes);
        },
        [&](const Bytes& block) {
            file.append(block);
            put(sizes, std::uint64_t{block.size()});
        });
    file.write_at(sizes_at, sizes);
}

}  // namespace

void write_vti(WriteTask& task) {
    const auto arrays = dense_arrays(task.grid.kind(), task.grid.channels());
    task.files.add(task.output, [&](OutputFile& file) {
        std::vector<std::uint64_t> offsets(arrays.size());
        file.append(header_of(task, arrays, offsets));
        const std::uint64_t start = file.size();
        for (std::size_t i = 0; i < arrays.size(); ++i) {
            offsets[i] = file.size() - start;
            append_array(file, DensePieces(task.grid, arrays[i], Order::x_fastest),
                         arrays[i].bytes(), task.meter.part(i, arrays.size()));
        }
        file.append("\n  </AppendedData>\n</VTKFile>\n");
        file.write_at(0, header_of(task, arrays, offsets));
    });
}

}  // namespace voxelize::writing
