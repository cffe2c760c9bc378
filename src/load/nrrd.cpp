// NRRD's text header, with the data attached or in another file.
#include <fmt/format.h>

#include <map>

#include "load/headers.hpp"
#include "load/image.hpp"
#include "load/text_header.hpp"
#include "mesh/units.hpp"
#include "read/encoding.hpp"
#include "read/scanner.hpp"

namespace voxelize::loading {
namespace {

using Words = std::vector<std::string_view>;

class Fields {
public:
    explicit Fields(std::string_view text) {
        const char* const first = text.data();
        for (bool is_first = true; !text.empty(); is_first = false) {
            const std::size_t end = text.find('\n');
            const std::string_view line = reading::trimmed(text.substr(0, end));
            if (line.empty()) {
                size = text.data() - first + static_cast<std::int64_t>(end + 1);
                return;
            }
            text.remove_prefix(end == text.npos ? text.size() : end + 1);
            const std::size_t colon = line.find(':');
            if (is_first || line.starts_with('#') || colon == line.npos) continue;
            if (line.substr(colon).starts_with(":=")) {
                keys_[line.substr(0, colon)] = line.substr(colon + 2);
                continue;
            }
            // The format lets "space origin" be written "spaceorigin".
            std::string name = reading::lower(line.substr(0, colon));
            std::erase(name, ' ');
            values_[name] = reading::trimmed(line.substr(colon + 1));
        }
        // A header may end with its file only if the data is elsewhere.
        if ((*this)["datafile"].empty()) fail_damaged("it is cut short");
    }

    /// Empty if it is missing.
    std::string_view operator[](const std::string& name) const {
        const auto found = values_.find(name);
        return found == values_.end() ? std::string_view() : found->second;
    }

    /// The same for a key of a program's own, with its escapes undone.
    [[nodiscard]] std::string key(std::string_view name) const {
        const auto found = keys_.find(name);
        const std::string_view value = found == keys_.end() ? "" : found->second;
        std::string plain;
        for (std::size_t i = 0; i < value.size(); ++i) {
            const std::string_view pair = value.substr(i, 2);
            plain += pair == "\\n" ? '\n' : value[i];
            if (pair == "\\n" || pair == "\\\\") ++i;
        }
        return plain;
    }

    std::int64_t size = 0;  ///< Of the header, with its blank line.

private:
    std::map<std::string, std::string_view> values_;
    std::map<std::string_view, std::string_view> keys_;
};

/// A vector in brackets is one word, even with spaces in it.
Words words_of(std::string_view text, std::string_view separators = " \t") {
    Words words;
    while (!(text = reading::trimmed(text)).empty()) {
        const bool is_vector = text.starts_with('(');
        const std::size_t end = is_vector ? text.find(')') : text.find_first_of(separators);
        words.push_back(text.substr(0, end).substr(is_vector ? 1 : 0));
        text.remove_prefix(end == text.npos ? text.size() : end + 1);
    }
    return words;
}

Vec3 vector_in(std::string_view word) {
    const Words parts = words_of(word, ",");
    if (parts.size() == 2) fail_not_3d(2);
    // A fourth is time's.
    if (parts.size() != 3 && parts.size() != 4)
        fail_damaged(fmt::format("{} is no vector", reading::quote(word)));
    return {number_in(parts[0]), number_in(parts[1]), number_in(parts[2])};
}

/// A field with one word for each axis, each "none" where it is missing or NaN.
Words per_axis(const Fields& fields, const std::string& name, std::size_t axes) {
    Words words = words_of(fields[name]);
    if (words.empty()) words.assign(axes, "none");
    if (words.size() != axes) fail_damaged(fmt::format("'{}' is not one for each axis", name));
    for (std::string_view& word : words) {
        if (reading::is_any_keyword(word, "nan ???")) word = "none";
    }
    return words;
}

Transform to_lps(std::string_view space) {
    std::string name = reading::lower(space);
    std::erase_if(name, [](char letter) { return letter == '-' || letter == ' '; });
    if (reading::is_any_keyword(name, "ras rightanteriorsuperior rast rightanteriorsuperiortime"))
        return other_patient_space;
    if (reading::is_any_keyword(name, "las leftanteriorsuperior")) return scaling({1, -1, 1});
    return {};
}

/// A scan that names none is in millimetres. A grid of ours names its unit if it knows it.
std::optional<double> unit_of(const Fields& fields) {
    const Words units = words_of(fields["spaceunits"]);
    if (units.empty()) return fields.key("mode").empty() ? std::optional(1.0) : std::nullopt;
    std::string name = reading::lower(units.front());
    std::erase(name, '"');
    return millimetres_in(name);
}

/// `others` gets the sizes of the axes that are not in space: of those before, then of the rest.
Placement placement_of(const Fields& fields, std::array<double, 2>& others) {
    const Words sizes = words_of(fields["sizes"]);
    if (sizes.empty() || number_in(fields["dimension"]) != static_cast<double>(sizes.size())) {
        fail_damaged("its 'sizes' are missing, or not as many as its 'dimension'");
    }
    const auto field = [&](const char* name) { return per_axis(fields, name, sizes.size()); };
    const Words directions = field("spacedirections");
    const Words kinds = field("kinds");
    const Words spacings = field("spacings");
    const Words lows = field("axismins");
    const Words highs = field("axismaxs");
    const Words centerings = field(fields["centers"].empty() ? "centerings" : "centers");
    const bool has_directions = !fields["spacedirections"].empty();

    Transform centres;
    std::array<std::int64_t, 3> dims{};
    std::size_t found = 0;
    for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
        const bool is_spatial = has_directions
                                    ? directions[axis] != "none"
                                    : reading::is_any_keyword(kinds[axis], "none domain space");
        if (!is_spatial || found == 3) {
            others[found == 0 ? 0 : 1] *= number_in(sizes[axis]);
            continue;
        }
        dims[found] = static_cast<std::int64_t>(number_in(sizes[axis]));
        if (has_directions) {
            centres.axes[found] = vector_in(directions[axis]);
        } else {
            const bool is_node = centerings[axis] == "node";
            const double spacing = spacings[axis] == "none" ? 1 : number_in(spacings[axis]);
            // ITK takes the first centre from the two ends, but not the spacing.
            const bool has_only_ends =
                spacings[axis] == "none" && lows[axis] != "none" && highs[axis] != "none";
            const double to_centre =
                is_node ? 0
                        : (has_only_ends ? (number_in(highs[axis]) - number_in(lows[axis])) /
                                               number_in(sizes[axis])
                                         : spacing) /
                              2;
            centres.axes[found][found] = spacing;
            if (lows[axis] != "none") centres.offset[found] = number_in(lows[axis]) + to_centre;
        }
        ++found;
    }
    if (found < 3) fail_not_3d(static_cast<std::int64_t>(found));
    if (const Words origin = words_of(fields["spaceorigin"]); !origin.empty()) {
        centres.offset = vector_in(origin.front());
    }
    Placement grid =
        placement_of_centres(to_lps(fields["space"]) * centres, dims, PatientSpace::lps);
    grid.millimetres_per_unit = unit_of(fields);
    return grid;
}

NumberType type_of(const Fields& fields) {
    // Every spelling of the format, less its spaces.
    constexpr auto types = std::to_array<TypeNames>({
        {"i1", "signedchar int8 int8_t"},
        {"u1", "uchar unsignedchar uint8 uint8_t"},
        {"i2", "short shortint signedshort signedshortint int16 int16_t"},
        {"u2", "ushort unsignedshort unsignedshortint uint16 uint16_t"},
        {"i4", "int signedint int32 int32_t"},
        {"u4", "uint unsignedint uint32 uint32_t"},
        {"i8", "longlong longlongint signedlonglong signedlonglongint int64 int64_t"},
        {"u8", "ulonglong unsignedlonglong unsignedlonglongint uint64 uint64_t"},
        {"f4", "float"},
        {"f8", "double"},
    });
    std::string name(fields["type"]);
    std::erase(name, ' ');
    return type_named(types, name, fields["type"], reading::is_keyword(fields["endian"], "big"));
}

Encoding encoding_of(std::string_view name) {
    if (reading::is_keyword(name, "raw")) return Encoding::raw;
    if (reading::is_any_keyword(name, "gz gzip")) return Encoding::gzip;
    if (reading::is_any_keyword(name, "txt text ascii")) return Encoding::text;
    throw InputError(
        fmt::format("its encoding is {}; save it as raw or gzip", reading::quote(name)));
}

/// Before 3D Slicer 4.11, each segment had a layer of its own and the value 1.
std::vector<Segment> segments_of(const Fields& fields) {
    std::vector<Segment> segments;
    for (std::size_t i = 0; i < max_parts; ++i) {
        const auto key = [&](std::string_view name) {
            return fields.key(fmt::format("Segment{}_{}", i, name));
        };
        const auto number = [&](std::string_view name, double otherwise, double least) {
            const double value = key(name).empty() ? otherwise : number_in(key(name));
            if (value < least || value > max_parts)
                fail_damaged("a segment's number is out of range");
            return static_cast<std::uint16_t>(value);
        };
        const std::string name = key("Name").empty() ? key("ID") : key("Name");
        if (name.empty()) break;
        const double own_layer = key("LabelValue").empty() ? static_cast<double>(i) : 0;
        segments.push_back(
            {reading::as_utf8(name), number("Layer", own_layer, 0), number("LabelValue", 1, 1)});
    }
    return segments;
}

}  // namespace

Header nrrd_header(std::string_view start) {
    const Fields fields(start);
    std::array<double, 2> others{};
    return {placement_of(fields, others), fields["datafile"]};
}

Image nrrd_image(std::string_view start) {
    const Fields fields(start);
    std::array<double, 2> others{1, 1};
    Image image{
        .description = {.header = {.placement = placement_of(fields, others), .up = UpAxis::z}},
        .data_file = fields["datafile"],
        .embedded = fields.key("grid_description"),
        .segments = segments_of(fields)};
    if (others[1] != 1 || !(others[0] >= 1 && others[0] <= 1024)) fail_not_3d(4);
    const auto skip = [&](const char* name) {
        return fields[name].empty() ? 0 : static_cast<std::int64_t>(number_in(fields[name]));
    };
    if (skip("lineskip") != 0) throw InputError("it has a 'line skip'; save it as one file");
    StoredArray& array = image.array = {.type = type_of(fields),
                                        .dims = image.description.header.placement.dims,
                                        .components = static_cast<std::size_t>(others[0]),
                                        .encoding = encoding_of(fields["encoding"]),
                                        .offset = image.data_file.empty() ? fields.size : 0};
    image.description.meaning.is_integer = array.type.is_integer();
    if (array.encoding == Encoding::text) array.type = {'f', sizeof(double)};
    if (skip("byteskip") < 0) {
        array.offset = -1;
    } else if (array.encoding == Encoding::gzip) {
        array.skipped = static_cast<std::uint64_t>(skip("byteskip"));
    } else {
        array.offset += skip("byteskip");
    }
    take_mode(fields.key("mode"), image.description);
    take_labels(fields.key("labels"), fields.key("label_values"), image.description);
    return image;
}

}  // namespace voxelize::loading
