#include "read/xml.hpp"

#include <fmt/format.h>

#include <cmath>

#include "read/scanner.hpp"
#include "read/scene.hpp"

namespace voxelize::reading {
namespace {

struct DepthCheck : pugi::xml_tree_walker {
    bool for_each(pugi::xml_node& node) override {
        return node.type() != pugi::node_element ||
               static_cast<std::size_t>(depth()) < deepest_nesting;
    }
};

}  // namespace

void check_depth(const Source& source, pugi::xml_document& document) {
    DepthCheck check;
    if (!document.traverse(check)) refuse_nesting(source, "the XML");
}

std::vector<std::string_view> words_of(std::string_view list) {
    std::vector<std::string_view> words;
    while (!(list = trimmed(list)).empty()) {
        words.push_back(list.substr(0, list.find_first_of(" \t\r\n")));
        list.remove_prefix(words.back().size());
    }
    return words;
}

XmlFile::XmlFile(Source& source, std::string_view text) : source_(source) {
    source.require_memory(
        text.size() + 64 * (std::ranges::count(text, '<') + std::ranges::count(text, '=')),
        "the XML");
    const pugi::xml_parse_result result = document_.load_buffer(
        text.data(), text.size(), pugi::parse_escapes | pugi::parse_cdata, pugi::encoding_utf8);
    if (result.status == pugi::status_out_of_memory) throw std::bad_alloc();
    if (!result) {
        source.fail_at_line(place_of(result.offset),
                            fmt::format("the XML is cut short or not valid ({}); {}",
                                        lower(result.description()), advice_if_wrong));
    }
    check_depth(source, document_);
}

std::vector<double> XmlFile::numbers(pugi::xml_node element, std::string_view list) const {
    source_.require_memory(12 * list.size(), "a list of numbers");
    std::vector<double> all;
    for (const std::string_view word : words_of(list)) {
        const std::optional<ParsedNumber> number = parse_number(word);
        if (!number || !std::isfinite(number->value))
            fail(element, fmt::format("{} is not a finite number", quote(word)));
        if (number->has_comma)
            source_.warn("decimal_comma", "decimal commas are read as decimal points");
        all.push_back(number->value);
    }
    return all;
}

void XmlFile::fail(pugi::xml_node element, std::string_view cause, std::string_view advice) const {
    source_.fail_at_line(place_of(element.offset_debug()), fmt::format("{}; {}", cause, advice));
}

const char* XmlFile::place_of(std::ptrdiff_t offset) const {
    return source_.contents.data() +
           std::clamp<std::ptrdiff_t>(offset, 0, std::ssize(source_.contents));
}

}  // namespace voxelize::reading
