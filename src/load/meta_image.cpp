// ITK's MetaImage: a header of "Key = value" lines, with the voxels after it or in another file.
#include <fmt/format.h>

#include <map>

#include "load/headers.hpp"
#include "load/image.hpp"
#include "load/text_header.hpp"
#include "read/scanner.hpp"
#include "read/xml.hpp"

namespace voxelize::loading {
namespace {

class Keys {
public:
    explicit Keys(std::string_view text) {
        // The data file's name is always last.
        for (std::size_t at = 0; !values_.contains("elementdatafile");) {
            if (at >= text.size()) fail_damaged("it is cut short");
            const std::string_view line = text.substr(at, text.find('\n', at) - at);
            size = static_cast<std::int64_t>(at += line.size() + 1);
            if (const std::size_t sign = line.find('='); sign != std::string_view::npos)
                values_[reading::lower(reading::trimmed(line.substr(0, sign)))] =
                    reading::trimmed(line.substr(sign + 1));
        }
    }

    /// Of the first of these names that is there.
    [[nodiscard]] std::string_view text(std::string_view names) const {
        for (const std::string_view name : reading::words_of(names)) {
            if (const auto found = values_.find(std::string(name)); found != values_.end())
                return found->second;
        }
        return {};
    }

    [[nodiscard]] bool flag(std::string_view names) const {
        return reading::is_any_keyword(text(names).substr(0, 1), "t 1");
    }

    /// At least as many as `otherwise` has.
    [[nodiscard]] std::vector<double> numbers(std::string_view names,
                                              const std::vector<double>& otherwise) const {
        std::vector<double> found;
        for (const std::string_view word : reading::words_of(text(names)))
            found.push_back(number_in(word));
        if (!found.empty() && found.size() < otherwise.size())
            fail_damaged("a line has too few numbers");
        return found.empty() ? otherwise : found;
    }

    std::int64_t size = 0;

private:
    std::map<std::string, std::string_view> values_;
};

Placement placement_of(const Keys& keys) {
    const std::vector<double> dims = keys.numbers("dimsize", {});
    if (dims.size() < 3 || dims.size() > 10) fail_not_3d(std::ssize(dims));
    const std::vector<double> sides = keys.numbers("elementspacing elementsize", {1, 1, 1});
    const std::vector<double> origin = keys.numbers("offset position origin", {0, 0, 0});
    std::vector<double> unturned(dims.size() * dims.size());
    for (std::size_t i = 0; i < dims.size(); ++i) unturned[i * (dims.size() + 1)] = 1;
    const std::vector<double> rows = keys.numbers("transformmatrix rotation orientation", unturned);
    Transform centres{.offset = {origin[0], origin[1], origin[2]}};
    for (std::size_t i = 0; i < 9; ++i)
        centres.axes[i / 3][i % 3] = rows[i / 3 * dims.size() + i % 3] * sides[i / 3];
    const auto side = [&](std::size_t axis) { return static_cast<std::int64_t>(dims[axis]); };
    Placement grid = placement_of_centres(centres, {side(0), side(1), side(2)}, PatientSpace::lps);
    grid.millimetres_per_unit = 1;
    return grid;
}

NumberType type_of(const Keys& keys) {
    constexpr auto types = std::to_array<TypeNames>({{"i1", "met_char"},
                                                     {"u1", "met_uchar"},
                                                     {"i2", "met_short"},
                                                     {"u2", "met_ushort"},
                                                     {"i4", "met_int met_long"},
                                                     {"u4", "met_uint met_ulong"},
                                                     {"i8", "met_long_long"},
                                                     {"u8", "met_ulong_long"},
                                                     {"f4", "met_float"},
                                                     {"f8", "met_double"}});
    const std::string_view name = keys.text("elementtype");
    return type_named(types, name, name, keys.flag("binarydatabyteordermsb elementbyteordermsb"));
}

std::string_view data_file_of(const Keys& keys) {
    const std::string_view name = keys.text("elementdatafile");
    return reading::is_keyword(name, "local") ? "" : name;
}

}  // namespace

bool is_meta_image(std::string_view start) {
    if (start.starts_with("\xEF\xBB\xBF")) start.remove_prefix(3);
    return reading::is_any_keyword(reading::trimmed(start.substr(0, start.find('='))),
                                   "objecttype ndims comment");
}

Header meta_image_header(std::string_view start) {
    const Keys keys(start);
    return {placement_of(keys), data_file_of(keys)};
}

Image meta_image(std::string_view start) {
    const Keys keys(start);
    Image image{.description = {.header = {.placement = placement_of(keys), .up = UpAxis::z}},
                .data_file = data_file_of(keys),
                .embedded = std::string(keys.text("grid_description"))};
    const std::vector<double> dims = keys.numbers("dimsize", {});
    if (std::any_of(dims.begin() + 3, dims.end(), [](double side) { return side != 1; }))
        fail_not_3d(std::ssize(dims));
    if (data_file_of(keys).starts_with("LIST") ||
        data_file_of(keys).find('%') != std::string_view::npos)
        throw InputError("its slices are in separate files; save it as one .mha");
    const double components = keys.numbers("elementnumberofchannels", {1})[0];
    if (components < 1 || components > 1024) fail_damaged("its number of channels is out of range");
    const auto skipped = static_cast<std::int64_t>(keys.numbers("headersize", {0})[0]);
    const bool is_text = !keys.text("binarydata").empty() && !keys.flag("binarydata");
    image.array = {
        .type = type_of(keys),
        .dims = image.description.header.placement.dims,
        .components = static_cast<std::size_t>(components),
        .encoding = is_text                       ? Encoding::text
                    : keys.flag("compresseddata") ? Encoding::gzip
                                                  : Encoding::raw,
        .offset = skipped < 0 ? -1 : skipped + (image.data_file.empty() ? keys.size : 0)};
    image.description.meaning.is_integer = image.array.type.is_integer();
    if (is_text) image.array.type = {'f', sizeof(double)};
    take_mode(keys.text("mode"), image.description);
    take_labels(image.embedded, image.description);
    return image;
}

}  // namespace voxelize::loading
