// Every text format takes text in the same way.
#include <algorithm>
#include <functional>
#include <map>

#include "reading.hpp"

namespace voxelize::test {
namespace {

using namespace std::string_literals;
using Change = std::function<std::string(std::string)>;

Change replacing(const std::string& from, const std::string& to) {
    return [=](std::string text) { return replaced(std::move(text), from, to); };
}

Change widening(const std::string& mark, std::size_t zeros_before, std::size_t zeros_after) {
    return [=](const std::string& text) {
        std::string wide = mark;
        for (const char c : text)
            wide.append(zeros_before, '\0').append(1, c).append(zeros_after, '\0');
        return wide;
    };
}

std::string in_capitals(std::string text) {
    for (char& c : text) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 32) : c;
    return text;
}

std::vector<SampleFile> line_formats() {
    std::vector<SampleFile> files = in_every_format(lopsided());
    std::erase_if(files,
                  [](const SampleFile& f) { return !f.is_text || f.name.ends_with("gltf"); });
    REQUIRE(files.size() == 4);
    return files;
}

void check_unchanged(const std::vector<SampleFile>& files,
                     const std::map<std::string, Change>& changes) {
    for (const SampleFile& file : files) {
        for (const auto& change : changes) {
            INFO(file.name, " with ", change.first);
            for (const std::string& name : {file.name, "no-extension"s}) {
                const Mesh mesh = read_bytes(name, change.second(file.bytes));
                CHECK(corners_of(mesh) == corners_of(lopsided()));
                CHECK(mesh.warnings.empty());
            }
        }
    }
}

/// The line of the first `part`, as an error names it.
std::string line_with(const std::string& text, std::string_view part) {
    const auto end = text.begin() + static_cast<std::ptrdiff_t>(text.find(part));
    return "line " + std::to_string(1 + std::count(text.begin(), end, '\n')) + ":";
}

}  // namespace

TEST_CASE("text: encodings and line ends change nothing") {
    std::vector<SampleFile> files = in_every_format(lopsided());
    std::erase_if(files, [](const SampleFile& file) { return !file.is_text; });
    check_unchanged(files,
                    {{"a byte-order mark", [](const auto& text) { return "\xEF\xBB\xBF" + text; }},
                     {"UTF-16LE", widening("\xFF\xFE", 0, 1)},
                     {"UTF-16BE", widening("\xFE\xFF", 1, 0)},
                     {"UTF-32", widening("\xFF\xFE\0\0"s, 0, 3)},
                     {"CRLF", replacing("\n", "\r\n")},
                     {"CR", replacing("\n", "\r")},
                     {"CR CR LF", replacing("\n", "\r\r\n")},
                     {"tabs", replacing(" ", "\t")},
                     {"blank lines", replacing("\n", " \n\t\n\n ")},
                     {"blank lines first", [](const auto& text) { return "\n \n" + text; }},
                     {"a terminator", [](const auto& text) { return text + '\0'; }},
                     {"DOS's end mark", [](const auto& text) { return text + '\x1A'; }},
                     {"no final newline", [](auto text) { return text.erase(text.size() - 1); }}});
}

TEST_CASE("text: comments, letter case and spellings of numbers change nothing") {
    check_unchanged(line_formats(),
                    {{"comments", replacing("\n", " # caf\xE9 1 2 \\\n")},
                     {"glued comments", replacing("7.5 0.125 2\n", "7.5 0.125 2#x\n")},
                     {"capitals", in_capitals},
                     {"no-break spaces", replacing(" 0.125",
                                                   "\xC2\xA0"
                                                   "0.125")},
                     {"a plus sign", replacing("7.5", "+7.5")},
                     {"an exponent", replacing("0.125", "125E-3")},
                     {"a long exponent", replacing("7.5", "7.500000e+000")},
                     {"Fortran's exponent", replacing("7.5", "0.75D+01")},
                     {"no leading zero", replacing("0.125", ".125")}});
}

TEST_CASE("text: a decimal comma is a point where nothing else makes sense") {
    for (const SampleFile& file : line_formats()) {
        INFO(file.name);
        const Mesh mesh = read_bytes(file.name, replaced(file.bytes, ".", ","));
        CHECK(corners_of(mesh) == corners_of(lopsided()));
        CHECK(warning_codes(mesh) == Names{"decimal_comma"});
        check_contains(error_of(file.name, replaced(file.bytes, "7.5", "7,500")),
                       {line_with(file.bytes, "7.5"), "7,500", "thousands"});
    }
    CHECK(read_bytes("a.obj", "v 1,500 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3").positions[0] == 1.5);
}

TEST_CASE("text: a bad or missing number is an error with its line") {
    for (const SampleFile& file : line_formats()) {
        for (const char* bad :
             {"nan 0 2", "1 -inf 2", "1 2 1e999", "1 2 -1.#IND00", "1 2", "1,2,3", "1, 2, 3",
              "1,234.5 0 0", "1 2 3x", "1 2 0x10", "1 2 --3", "1 2 +-3"}) {
            for (const char* line_end : {"\n", "\r\n", "\r"}) {
                INFO(file.name, " with ", std::string(bad));
                const std::string text = replaced(file.bytes, "7.5 0.125 2", bad);
                check_contains(error_of(file.name, replaced(text, "\n", line_end)),
                               {"InputError", file.name, line_with(file.bytes, "7.5")});
            }
        }
    }
}

TEST_CASE("text: coordinates are the nearest doubles") {
    const Mesh exact =
        triangle({0.75, 0.1, 5'000'000.125}, {1e-300, 0.3, 1.0 / 3}, {1e22, 8.41e21, -0.7});
    for (const SampleFile& file : in_every_format(exact)) {
        if (file.name.ends_with("gltf") || !(file.is_text || file.name.ends_with("3mf"))) continue;
        INFO(file.name);
        CHECK(read_bytes(file.name, file.bytes).positions == exact.positions);
    }
}

TEST_CASE("text: names come out as UTF-8") {
    const ReadOptions options{.label_by = LabelBy::object};
    const std::string rest = "\n" + std::string(three_vertices) + "f 1 2 3\n";
    CHECK(read_bytes("a.obj", "o caf\xE9" + rest, options).parts.names == Names{"caf\uFFFD"});
    CHECK(read_bytes("a.obj", "o 月球" + rest, options).parts.names == Names{"月球"});
    const std::string wide = "\xFF\xFEo\0 \0\x3D\xD8\x00\xDE"s + widening("", 0, 1)(rest);
    CHECK(read_bytes("a.obj", wide, options).parts.names == Names{"\xF0\x9F\x98\x80"});
    const std::string lone_surrogate = "\xFF\xFEo\0 \0\x3D\xD8x\0"s + widening("", 0, 1)(rest);
    CHECK(read_bytes("a.obj", lone_surrogate, options).parts.names == Names{"x"});
    check_contains(error_of("a.obj", wide.substr(0, wide.size() - 1)), {"cut short", "UTF-16"});
}

}  // namespace voxelize::test
