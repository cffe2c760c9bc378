#include "read/ply/ply_header.hpp"

#include <fmt/format.h>

#include "read/formats.hpp"
#include "read/scanner.hpp"
#include "read/side_files.hpp"

namespace voxelize::reading {
namespace {

Scalar take_type(Scanner& scanner) {
    constexpr std::array<std::string_view, 8> spellings{
        "char int8", "uchar uint8 byte", "short int16",   "ushort uint16",
        "int int32", "uint uint32",      "float float32", "double float64"};
    const std::string_view word = Scanner(scanner).word();
    for (std::size_t type = 0; type < spellings.size(); ++type) {
        if (!is_any_keyword(word, spellings[type])) continue;
        scanner.word();
        return static_cast<Scalar>(type);
    }
    scanner.fail_expected("a type such as 'float' or 'int'");
}

PlyProperty take_property(Scanner& scanner) {
    std::optional<Scalar> count_type;
    if (is_keyword(Scanner(scanner).word(), "list")) {
        scanner.word();
        count_type = take_type(scanner);
    }
    const Scalar type = take_type(scanner);
    if (!scanner.has_word()) scanner.fail_expected("the property's name");
    const double full_scale = !is_integer(type) ? 1 : type == Scalar::uint16 ? 65535 : 255;
    return {lower(scanner.word()), type, count_type, full_scale};
}

void take_format(Scanner& scanner, PlyHeader& header) {
    const std::string_view format = Scanner(scanner).word();
    header.is_text = is_keyword(format, "ascii");
    header.big_endian = is_keyword(format, "binary_big_endian");
    if (!is_any_keyword(format, "ascii binary_big_endian binary_little_endian")) {
        scanner.fail_expected("'ascii', 'binary_little_endian' or 'binary_big_endian'");
    }
}

/// Skips one line end and no more, since binary data may itself start with one.
std::string_view after_line_end(std::string_view rest, std::string_view header) {
    const std::size_t end = rest.find_first_not_of(" \t");
    if (end == std::string_view::npos) return rest.substr(rest.size());
    const bool only_returns = header.find('\n') == std::string_view::npos;
    if (rest.substr(end, 2) == "\r\n" && !only_returns) return rest.substr(end + 2);
    return rest[end] == '\r' || rest[end] == '\n' ? rest.substr(end + 1) : rest;
}

void check_elements(const Scanner& scanner, const PlyHeader& header) {
    const PlyElement* const vertices = header.element("vertex");
    for (const std::string_view axis : {"x", "y", "z"}) {
        if (vertices != nullptr && vertices->scalar(axis) == nullptr) {
            scanner.fail(fmt::format("the header gives the vertices no property '{}'", axis));
        }
    }
    for (const std::string_view name : {"face", "tristrips"}) {
        if (const PlyElement* faces = header.element(name); faces && !faces->corners()) {
            scanner.fail(fmt::format("the header gives '{}' no list 'vertex_indices'", name));
        }
    }
}

const PlyProperty* find(const PlyElement& element, std::string_view names, bool list) {
    const auto found = std::ranges::find_if(element.properties, [&](const PlyProperty& property) {
        return property.count_type.has_value() == list && is_any_keyword(property.name, names);
    });
    return found == element.properties.end() ? nullptr : &*found;
}

}  // namespace

const PlyProperty* PlyElement::scalar(std::string_view names) const {
    return find(*this, names, false);
}

const PlyProperty* PlyElement::list(std::string_view names) const {
    return find(*this, names, true);
}

const PlyElement* PlyHeader::element(std::string_view name) const {
    const auto found = std::ranges::find_if(
        elements, [&](const PlyElement& each) { return each.name == name && each.count > 0; });
    return found == elements.end() ? nullptr : &*found;
}

PlyHeader parse_ply_header(const Source& source) {
    Scanner scanner(source, source.contents);
    scanner.next_word();
    if (!is_keyword(Scanner(scanner).word(), "ply")) scanner.fail_expected("the keyword 'ply'");

    PlyHeader header;
    bool has_format = false;
    while (true) {
        if (!scanner.next_line()) scanner.fail_cut_short("'end_header' is missing");
        const std::string_view keyword = scanner.word();
        if (is_keyword(keyword, "end_header")) break;
        if (is_keyword(keyword, "format")) {
            take_format(scanner, header);
            has_format = true;
        } else if (is_keyword(keyword, "element")) {
            std::string name = lower(scanner.word());
            const std::int64_t count = scanner.integer("the element's count");
            if (count < 0) scanner.fail("the element's count is negative");
            header.elements.push_back({std::move(name), static_cast<std::uint64_t>(count), {}});
        } else if (is_keyword(keyword, "property")) {
            if (header.elements.empty()) scanner.fail("a property comes before any element");
            header.elements.back().properties.push_back(take_property(scanner));
        } else if (is_keyword(keyword, "comment") && is_keyword(scanner.word(), "texturefile")) {
            header.texture_files.push_back(scanner.name());
        }
    }
    if (!has_format) scanner.fail("the header has no 'format' line");
    check_elements(scanner, header);

    const std::string_view rest(scanner.position(), scanner.end());
    header.body =
        header.is_text
            ? rest
            : after_line_end(rest, source.contents.substr(0, source.contents.size() - rest.size()));
    return header;
}

bool has_ply_header(std::string_view start) { return start.find("\nend_header") != start.npos; }

void ply_references(Source& source, Paths& found) {
    Scanner scanner(source, source.contents);
    for (bool more = scanner.next_word(); more; more = scanner.next_line()) {
        const std::string_view keyword = scanner.word();
        if (is_keyword(keyword, "end_header")) return;
        if (!is_keyword(keyword, "comment") || !is_keyword(scanner.word(), "texturefile")) continue;
        if (auto file = find_side_file(source, scanner.name())) found.push_back(std::move(*file));
    }
}

}  // namespace voxelize::reading
