// npz: our rows of set voxels, or any program's one dense array.
#include <fmt/format.h>
#include <zip.h>

#include "load/headers.hpp"
#include "load/image.hpp"
#include "load/sparse.hpp"

namespace voxelize::loading {
namespace {

class Archive {
public:
    explicit Archive(const std::filesystem::path& file)
        : zip_(zip_open(file.c_str(), ZIP_RDONLY, nullptr), [](zip_t* zip) {
              if (zip != nullptr) zip_discard(zip);
          }) {
        if (!zip_) fail_damaged("it is not a whole ZIP archive");
    }

    [[nodiscard]] std::vector<std::string> names() const {
        std::vector<std::string> all;
        for (zip_int64_t i = 0; i < zip_get_num_entries(zip_.get(), 0); ++i) {
            const char* const name = zip_get_name(zip_.get(), i, 0);
            if (name != nullptr && std::string_view(name).ends_with(".npy"))
                all.emplace_back(name, std::strlen(name) - 4);
        }
        return all;
    }

    [[nodiscard]] bool has(std::string_view name) const { return index_of(name) >= 0; }

    [[nodiscard]] std::uint64_t size_of(std::string_view name) const {
        zip_stat_t facts{};
        zip_stat_index(zip_.get(), index_of(name), 0, &facts);
        return facts.size;
    }

    [[nodiscard]] std::string start_of(std::string_view name) const {
        std::string start(std::min<std::uint64_t>(size_of(name), 1 << 16), 0);
        open(name, 0)(start);
        return start;
    }

    [[nodiscard]] ByteStream open(std::string_view name, std::size_t skipped) const {
        zip_file_t* const opened = zip_fopen_index(zip_.get(), index_of(name), 0);
        if (opened == nullptr)
            fail_damaged(fmt::format("{} cannot be opened", reading::quote(name)));
        const std::shared_ptr<zip_file_t> member(
            opened, [zip = zip_](zip_file_t* own) { zip_fclose(own); });
        const ByteStream stream = [member](std::span<char> out) {
            char past_the_end = 0;
            const zip_int64_t got = out.empty() ? zip_fread(member.get(), &past_the_end, 1)
                                                : zip_fread(member.get(), out.data(), out.size());
            if (got < 0) throw InputError("an array in it is damaged; copy the file again");
            if (got < std::ssize(out)) fail_cut_short();
        };
        if (std::string unused(skipped, 0); skipped != 0) stream(unused);
        return stream;
    }

private:
    [[nodiscard]] zip_int64_t index_of(std::string_view name) const {
        return zip_name_locate(zip_.get(), fmt::format("{}.npy", name).c_str(), 0);
    }

    std::shared_ptr<zip_t> zip_;
};

/// An array of rows, whole in memory.
struct Table {
    Table(reading::Source& source, const Archive& archive, std::string_view name,
          std::size_t width) {
        const NpyHeader header = npy_header(archive.start_of(name));
        type = header.type;
        rows = header.shape.empty() ? 1 : static_cast<std::uint64_t>(header.shape[0]);
        const bool has_width = header.shape.size() == 2 && !header.is_fortran
                                   ? header.shape[1] == static_cast<std::int64_t>(width)
                                   : header.shape.size() < 2 && width == 1;
        if (!has_width) fail_damaged(fmt::format("'{}' has the wrong shape", name));
        if (rows > archive.size_of(name) / (width * type.bytes)) fail_cut_short();
        source.require_memory(rows * width * (type.bytes + sizeof(float)), "the array");
        bytes.resize(rows * width * type.bytes);
        const ByteStream stream = archive.open(name, header.bytes);
        if (!bytes.empty()) stream(bytes);
        stream({});
    }

    [[nodiscard]] std::vector<float> numbers() const {
        std::vector<float> all(bytes.size() / type.bytes);
        StoredArray{type}.decode(bytes.data(), all);
        return all;
    }

    /// They are whole, and can index a grid.
    [[nodiscard]] std::vector<float> indices() const {
        std::vector<float> all = numbers();
        const auto is_index = [](float number) {
            return number >= 0 && number < max_voxels_per_axis;
        };
        if (!type.is_integer() || !std::ranges::all_of(all, is_index))
            fail_damaged("a voxel's index is not a whole number from 0 to 65,535");
        return all;
    }

    NumberType type;
    std::uint64_t rows;
    std::string bytes;
};

Index3 voxel_at(const float* xyz) {
    return {static_cast<i32>(xyz[0]), static_cast<i32>(xyz[1]), static_cast<i32>(xyz[2])};
}

Grid read_dense(const Request& request, const Archive& archive) {
    const std::vector<std::string> names = archive.names();
    if (names.size() != 1) {
        throw InputError(fmt::format(
            "it holds {} arrays, and none is 'coord'; save the grid's array alone", names.size()));
    }
    Image image = npy_image(archive.start_of(names[0]));
    if (image.array.bytes() > archive.size_of(names[0])) fail_cut_short();
    request.source.require_memory(image.array.bytes(), "the array");
    image.array.open = [&, skipped = image.array.skipped] {
        return archive.open(names[0], skipped);
    };
    return read_image(request, std::move(image));
}

/// The smallest grid that holds the voxels.
Description description_without_sidecar(const Archive& archive, std::span<const float> coords) {
    std::array<std::int64_t, 3> dims{1, 1, 1};
    for (std::size_t i = 0; i < coords.size(); ++i)
        dims[i % 3] = std::max(dims[i % 3], static_cast<std::int64_t>(coords[i]) + 1);
    Description description{.header = {.placement = plain_placement(dims)}};
    if (archive.has("background"))
        description.meaning.mode = archive.has("inside") ? Mode::sdf : Mode::udf;
    return description;
}

/// Version 0.1 stored no background. Its band ends just past its largest value, and is most often
/// a whole number of voxels.
float background_of_band(std::span<const float> values, const Placement& grid) {
    float largest = 0;
    for (const float value : values) largest = std::max(largest, std::abs(value));
    const double side = longest_side(grid.voxel_size);
    const double whole = std::min(std::ceil(largest / side) * side, 1e38);
    const bool has_band = values.size() < Box{{}, grid.dims}.volume();
    return has_band && largest > whole - side / 8 ? static_cast<float>(whole) : largest;
}

}  // namespace

Grid read_npz(const Request& request, const std::filesystem::path& file,
              const std::optional<Description>& sidecar) {
    reading::Source& source = request.source;
    const Archive archive(file);
    if (!archive.has("coord")) return read_dense(request, archive);
    const std::vector<float> coords = Table(source, archive, "coord", 3).indices();
    const std::size_t rows = coords.size() / 3;
    const auto column = [&](const Field& field) {
        Table table(source, archive, field.name, field.components);
        if (table.rows != rows || (field.flag != nullptr && !table.type.is(field.scalar)))
            fail_damaged(fmt::format("'{}' has the wrong length or type", field.name));
        return table;
    };
    const std::vector<float> values = archive.has("values")
                                          ? column(field_of(FieldId::values)).numbers()
                                          : std::vector<float>(rows, 1);
    ValueRange range{};
    for (const float value : values) range.add(value);

    Description description = sidecar ? *sidecar : description_without_sidecar(archive, coords);
    const GridKind kind = description.meaning.kind();
    float& stated = description.meaning.background;
    if (archive.has("background")) {
        for (const float value : Table(source, archive, "background", 1).numbers())
            stated = std::isfinite(value) ? value : 0;
    } else if (is_distance(kind)) {
        stated = background_of_band(values, description.header.placement);
    }
    const float background = stated;
    description.meaning.is_all_active = true;
    for (const Field& field : fields_in(every_channel()))
        description.header.channels.*field.flag = archive.has(field.name);

    Canvas canvas(request, std::move(description), range);
    canvas.check_background(background);
    Canvas::Brush brush(canvas);
    for (std::size_t row = 0; row < rows; ++row) {
        if (row % (1 << 20) == 0) source.report(0.5);
        brush.paint(voxel_at(&coords[3 * row]), values[row]);
    }
    for (const Field& field : fields_in(canvas.header().channels)) {
        const Table table = column(field);
        for (std::size_t row = 0; row < rows; ++row)
            brush.store(voxel_at(&coords[3 * row]), field, &table.bytes[row * field.bytes()]);
    }
    if (is_level_set(kind) && archive.has("inside")) {
        const std::vector<float> runs = Table(source, archive, "inside", 4).indices();
        for (std::size_t at = 0; at < runs.size(); at += 4) {
            const Index3 from = voxel_at(&runs[at]);
            const Box run{from, {from[0] + 1, from[1] + 1, static_cast<i32>(runs[at + 3]) + 1}};
            brush.fill(run, -background, false);
        }
    } else if (is_level_set(kind)) {
        std::vector<BandVoxel> band(rows);
        for (std::size_t row = 0; row < rows; ++row)
            band[row] = {voxel_at(&coords[3 * row]), values[row]};
        flood_signs(std::move(band), background, canvas);
    }
    return canvas.finish();
}

}  // namespace voxelize::loading
