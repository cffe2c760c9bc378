// NIfTI-1 and NIfTI-2. Where a header has two matrices that differ, this takes the one ITK does.
#include <algorithm>

#include "load/headers.hpp"
#include "load/image.hpp"
#include "read/bytes.hpp"

namespace voxelize::loading {
namespace {

using reading::load;

constexpr std::int32_t version_1_size = 348;
constexpr std::int32_t version_2_size = 540;
constexpr std::int64_t scanner_coordinates = 1;

struct Fields {
    std::array<std::int64_t, 8> dim;
    std::array<double, 4> pixdim;
    std::array<std::int64_t, 2> codes;  ///< Of the qform and the sform; 0 is none.
    std::array<double, 6> quaternion_and_offset;
    std::array<double, 12> sform_rows;
    int units;
    bool is_big_endian, has_voxels;
    std::int32_t size, datatype;
    double offset;  ///< Of the voxels.
    std::array<double, 2> slope_and_intercept;
    std::string_view remark;
};

template <class Stored, class Array>
void load_all(Array& values, const char* at, bool is_big_endian) {
    for (std::size_t i = 0; i < values.size(); ++i) {
        values[i] = load<Stored>(at + i * sizeof(Stored), is_big_endian);
    }
}

/// The versions differ in their types and offsets. The codes and both matrices lie together.
template <class Dim, class Code, class Real>
Fields fields_of(const char* dim, const char* pixdim, const char* codes, bool is_big_endian) {
    Fields fields{};
    const char* const quaternion = codes + 2 * sizeof(Code);
    load_all<Dim>(fields.dim, dim, is_big_endian);
    load_all<Real>(fields.pixdim, pixdim, is_big_endian);
    load_all<Code>(fields.codes, codes, is_big_endian);
    load_all<Real>(fields.quaternion_and_offset, quaternion, is_big_endian);
    load_all<Real>(fields.sform_rows, quaternion + 6 * sizeof(Real), is_big_endian);
    return fields;
}

bool is_header_size(std::int32_t size) { return size == version_1_size || size == version_2_size; }

Fields fields_of(std::string_view start) {
    const char* const at = start.data();
    const bool is_big_endian = !is_header_size(load<std::int32_t>(at));
    const auto size = load<std::int32_t>(at, is_big_endian);
    if (std::ssize(start) < size) fail_damaged("it is cut short");
    const bool is_1 = size == version_1_size;
    const std::string_view magic = start.substr(is_1 ? 344 : 4, 3);
    if (magic != (is_1 ? "n+1" : "n+2") && magic != (is_1 ? "ni1" : "ni2")) {
        fail_damaged("it lacks NIfTI's mark, as an Analyze header does");
    }
    Fields fields = is_1 ? fields_of<std::int16_t, std::int16_t, float>(at + 40, at + 76, at + 252,
                                                                        is_big_endian)
                         : fields_of<std::int64_t, std::int32_t, double>(at + 16, at + 104,
                                                                         at + 344, is_big_endian);
    fields.units = (is_1 ? at[123] : load<std::int32_t>(at + 500, is_big_endian)) & 7;
    fields.is_big_endian = is_big_endian;
    fields.has_voxels = magic[1] == '+';
    fields.size = size;
    fields.datatype = load<std::int16_t>(at + (is_1 ? 70 : 12), is_big_endian);
    fields.offset = is_1 ? load<float>(at + 108, is_big_endian)
                         : static_cast<double>(load<std::int64_t>(at + 168, is_big_endian));
    is_1 ? load_all<float>(fields.slope_and_intercept, at + 112, is_big_endian)
         : load_all<double>(fields.slope_and_intercept, at + 176, is_big_endian);
    fields.remark = start.substr(is_1 ? 148 : 240, 80);
    return fields;
}

/// The type and the number of a voxel's components.
std::pair<NumberType, std::size_t> voxel_type_of(const Fields& fields) {
    constexpr auto types =
        std::to_array<std::tuple<int, char, std::size_t, std::size_t>>({{2, 'u', 1, 1},
                                                                        {4, 'i', 2, 1},
                                                                        {8, 'i', 4, 1},
                                                                        {16, 'f', 4, 1},
                                                                        {64, 'f', 8, 1},
                                                                        {128, 'u', 1, 3},
                                                                        {256, 'i', 1, 1},
                                                                        {512, 'u', 2, 1},
                                                                        {768, 'u', 4, 1},
                                                                        {1024, 'i', 8, 1},
                                                                        {1280, 'u', 8, 1},
                                                                        {2304, 'u', 1, 4}});
    for (const auto& [code, kind, bytes, components] : types) {
        if (code == fields.datatype) return {{kind, bytes, fields.is_big_endian}, components};
    }
    throw InputError("its voxels have the datatype " + std::to_string(fields.datatype) +
                     ", and a grid needs real numbers");
}

/// The text of the first extension, if that is a comment.
std::string_view comment_of(const Fields& fields, std::string_view start) {
    constexpr std::int32_t comment_code = 6;
    const std::string_view after = start.substr(0, static_cast<std::size_t>(fields.offset))
                                       .substr(static_cast<std::size_t>(fields.size));
    if (after.size() < 12 || after[0] == 0 ||
        load<std::int32_t>(&after[8], fields.is_big_endian) != comment_code)
        return {};
    const std::string_view text =
        after.substr(12, load<std::uint32_t>(&after[4], fields.is_big_endian) - 8);
    return text.substr(0, text.find('\0'));
}

/// A negative one flips its axis, as in ITK.
Vec3 spacing_of(const Fields& fields) {
    Vec3 spacing{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double stored = fields.pixdim[axis + 1];
        spacing[axis] = stored == 0 ? 1 : stored;
    }
    return spacing;
}

Transform qform_of(const Fields& fields) {
    auto [b, c, d, x, y, z] = fields.quaternion_and_offset;
    const double rest = 1 - (b * b + c * c + d * d);
    const double a = rest < 1e-7 ? 0 : std::sqrt(rest);
    const double twice = 2 / (a * a + b * b + c * c + d * d);
    const Transform rotation{
        {{{1 - twice * (c * c + d * d), twice * (b * c + a * d), twice * (b * d - a * c)},
          {twice * (b * c - a * d), 1 - twice * (b * b + d * d), twice * (c * d + a * b)},
          {twice * (b * d + a * c), twice * (c * d - a * b), 1 - twice * (b * b + c * c)}}},
        {x, y, z}};
    Vec3 spacing = spacing_of(fields);
    if (fields.pixdim[0] < 0) spacing[2] = -spacing[2];
    return rotation * scaling(spacing);
}

Transform sform_of(const Fields& fields) {
    Matrix4 matrix = identity_matrix;
    for (std::size_t i = 0; i < 12; ++i) matrix[i / 4][i % 4] = fields.sform_rows[i];
    return to_transform(matrix);
}

bool are_alike(const Transform& a, const Transform& b) {
    double gap = norm(difference(a.offset, b.offset));
    for (std::size_t i = 0; i < 3; ++i) gap = std::max(gap, norm(difference(a.axes[i], b.axes[i])));
    return gap < 1e-4;
}

/// From an index to RAS.
Transform matrix_of(const Fields& fields) {
    const auto [qform_code, sform_code] = fields.codes;
    if (qform_code <= 0 && sform_code <= 0)
        return other_patient_space * scaling(spacing_of(fields));
    const Transform qform = qform_of(fields);
    const Transform sform = sform_of(fields);
    if (sform_code <= 0 || sform.is_singular()) return qform_code > 0 ? qform : sform;
    const Placement by_sform = placement_of_centres(sform, {1, 1, 1}, {});
    if (!has_right_angles(by_sform)) return qform_code > 0 ? qform : sform;
    if (qform_code > 0 && sform_code != scanner_coordinates && !are_alike(sform, qform))
        return qform;
    return Transform{by_sform.directions, sform.offset} * scaling(spacing_of(fields));
}

}  // namespace

bool is_nifti(std::string_view start) {
    if (start.size() < 4) return false;
    const char* const first = &start.front();
    return is_header_size(load<std::int32_t>(first)) ||
           is_header_size(load<std::int32_t>(first, true));
}

Placement nifti_grid(std::string_view start) {
    const Fields fields = fields_of(start);
    const std::int64_t dimensions = fields.dim[0];
    if (dimensions < 1 || dimensions > 7) fail_damaged("its number of dimensions is not 1 to 7");
    if (dimensions < 3) fail_not_3d(dimensions);
    constexpr int metres = 1;
    constexpr int microns = 3;
    const double millimetres = fields.units == metres ? 1000 : fields.units == microns ? 0.001 : 1;
    Placement grid =
        placement_of_centres(other_patient_space * scaling(millimetres) * matrix_of(fields),
                             {fields.dim[1], fields.dim[2], fields.dim[3]}, PatientSpace::lps);
    grid.millimetres_per_unit = 1;
    return grid;
}

Image nifti_image(std::string_view start) {
    Image image{.description = {.header = {.placement = nifti_grid(start), .up = UpAxis::z}}};
    Fields fields = fields_of(start);
    if (!fields.has_voxels)
        throw InputError("its voxels are in a separate .img file; save it as one .nii or .nii.gz");
    for (std::int64_t axis = 4; axis <= fields.dim[0]; ++axis) {
        if (fields.dim.at(axis) > 1) fail_not_3d(axis);
    }
    if (!(fields.offset >= 0 && fields.offset < 1e15)) fail_damaged("its voxels start nowhere");
    fields.offset = std::max(fields.offset, fields.size + 4.0);
    StoredArray& array = image.array;
    std::tie(array.type, array.components) = voxel_type_of(fields);
    array.dims = image.description.header.placement.dims;
    array.skipped = static_cast<std::uint64_t>(fields.offset);
    // A slope of 0 or NaN means none.
    if (const auto [slope, intercept] = fields.slope_and_intercept; std::isnormal(slope)) {
        array.slope = slope;
        array.intercept = std::isfinite(intercept) ? intercept : 0;
    }
    image.description.meaning.is_integer = array.type.is_integer() && !array.is_scaled();
    // Version 0.1 wrote the name first.
    take_mode(fields.remark.starts_with("voxelize ")
                  ? fields.remark.substr(9, fields.remark.find('\0') - 9)
                  : fields.remark.substr(0, fields.remark.find(", by voxelize")),
              image.description);
    image.embedded = comment_of(fields, start);
    take_labels(image.embedded, image.description);
    return image;
}

}  // namespace voxelize::loading
