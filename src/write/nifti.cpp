// NIfTI-1 in one file: its header, the grid's description as an extension, and the array.
#include <fmt/format.h>

#include "grid/segmentation.hpp"
#include "write/gzip.hpp"
#include "write/json.hpp"
#include "write/names.hpp"

namespace voxelize::writing {
namespace {

constexpr std::int32_t header_bytes = 348;
constexpr std::int16_t scanner_coordinates = 1;
constexpr std::int16_t label_intent = 1002;
constexpr std::int32_t comment_extension = 6;
constexpr char millimetres = 2;

using Floats = std::array<float, 3>;

Floats to_floats(const Vec3& v) {
    return {static_cast<float>(v[0]), static_cast<float>(v[1]), static_cast<float>(v[2])};
}

std::int16_t datatype_of(const DenseArray& array) {
    if (array.components == 3) return 128;  // RGB24
    if (array.scalar == scalar::uint8) return 2;
    if (array.scalar == scalar::uint16) return 512;
    return array.scalar == scalar::uint32 ? 768 : 16;
}

/// The b, c and d of the rotation's quaternion whose a is not negative.
Vec3 quaternion_of(const AxisDirections& axes) {
    const auto& [x, y, z] = axes;
    // Each row is the quaternion times four times one of its own parts. The longest is the surest.
    const std::array<std::array<double, 4>, 4> rows{
        {{1 + x[0] + y[1] + z[2], y[2] - z[1], z[0] - x[2], x[1] - y[0]},
         {y[2] - z[1], 1 + x[0] - y[1] - z[2], x[1] + y[0], x[2] + z[0]},
         {z[0] - x[2], x[1] + y[0], 1 - x[0] + y[1] - z[2], y[2] + z[1]},
         {x[1] - y[0], x[2] + z[0], y[2] + z[1], 1 - x[0] - y[1] + z[2]}}};
    std::size_t best = 0;
    for (std::size_t i = 1; i < 4; ++i) best = rows[i][i] > rows[best][best] ? i : best;
    const auto [a, b, c, d] = rows[best];
    return scaled({b, c, d}, (a < 0 ? -1 : 1) / std::sqrt(a * a + b * b + c * c + d * d));
}

/// The four bytes that say whether extensions follow, and those.
Bytes extensions_of(const WriteTask& task) {
    Bytes extension = packed(std::int32_t{0}, comment_extension) + description_text(task);
    extension.resize(divide_up(extension.size(), 16) * 16, ' ');
    extension.replace(0, 4, packed(static_cast<std::int32_t>(extension.size())));
    return packed(std::int32_t{1}) + extension;
}

Bytes header_of(const WriteTask& task, const DenseArray& array, const std::string& mark) {
    const Grid& grid = task.grid;
    const Placement placement = in_millimetres(grid.placement());
    Bytes header(header_bytes, 0);
    const auto store = [&](std::size_t at, const Bytes& bytes) {
        header.replace(at, bytes.size(), bytes);
    };
    const Bytes extensions = extensions_of(task);
    const Transform centres = centres_in(PatientSpace::ras, placement);
    const float handedness = centres.mirrors() ? -1 : 1;
    const Vec3& h = placement.voxel_size;
    const Transform rotation = centres * scaling({1 / h[0], 1 / h[1], handedness / h[2]});
    std::array<std::int16_t, 8> dim{3, 1, 1, 1, 1, 1, 1, 1};
    std::ranges::copy(grid.dims(), dim.begin() + 1);

    store(0, packed(header_bytes));
    store(4, mark);  // In two fields that the format leaves unused.
    store(40, packed(dim));
    store(68, packed(array.id == FieldId::label ? label_intent : std::int16_t{0},
                     datatype_of(array), static_cast<std::int16_t>(8 * array.bytes())));
    store(76, packed(handedness, to_floats(h), std::array<float, 4>{1, 1, 1, 1}));
    store(108, packed(static_cast<float>(header_bytes + extensions.size()), 1.0F));
    store(123, packed(millimetres));
    store(148, fmt::format("{}, by voxelize", to_string(grid.mode())));
    // A quaternion cannot shear.
    store(252, packed(has_right_angles(grid.placement()) ? scanner_coordinates : std::int16_t{0},
                      scanner_coordinates, to_floats(quaternion_of(rotation.axes)),
                      to_floats(centres.offset)));
    const Matrix4 matrix = to_matrix(centres);
    for (std::size_t i = 0; i < 12; ++i) {
        store(280 + 4 * i, packed(static_cast<float>(matrix[i / 4][i % 4])));
    }
    store(344, "n+1");
    return header + extensions;
}

void write_arrays(WriteTask& task, Format format) {
    const Grid& grid = task.grid;
    const auto arrays = array_files(task.output, format, grid.kind(), grid.channels());
    for (std::size_t i = 0; i < arrays.size(); ++i) {
        const DenseArray& array = arrays[i].array;
        const Grid source = arrays[i].is_segmentation ? segmentation_of(grid) : grid;
        const DensePieces pieces(source, array, Order::x_fastest,
                                 grid.millimetres_per_unit().value_or(1));
        // Programs that edit an image keep its header, but not that of gzip.
        const std::string mark = task.mark(i == 0);
        const Bytes header = header_of(task, array, format == Format::nii_gz ? "" : mark);
        const Meter meter = task.meter.part(i, arrays.size());
        task.files.add(arrays[i].file, [&](OutputFile& file) {
            if (format == Format::nii_gz)
                return append_gzip(file, mark, header, pieces, array.bytes(), meter);
            file.append(header);
            append_plain(file, pieces, meter);
        });
    }
}

}  // namespace

void write_nii(WriteTask& task) { write_arrays(task, Format::nii); }
void write_nii_gz(WriteTask& task) { write_arrays(task, Format::nii_gz); }

}  // namespace voxelize::writing
