// A file that is one XML document.
#pragma once

#include <pugixml.hpp>

#include "read/source.hpp"

namespace voxelize::reading {

/// Throws `LimitError` if it is nested too deeply.
void check_depth(const Source& source, pugi::xml_document& document);

/// Those of a list in an attribute or an element.
std::vector<std::string_view> words_of(std::string_view list);

class XmlFile {
public:
    /// `text` starts as `source.contents` does.
    XmlFile(Source& source, std::string_view text);

    [[nodiscard]] pugi::xml_node root() const { return document_.document_element(); }

    /// Fails unless each is finite.
    [[nodiscard]] std::vector<double> numbers(pugi::xml_node element, std::string_view list) const;

    /// Throws `InputError` with the element's line.
    [[noreturn]] void fail(pugi::xml_node element, std::string_view cause,
                           std::string_view advice = advice_if_wrong) const;

private:
    [[nodiscard]] const char* place_of(std::ptrdiff_t offset) const;

    Source& source_;
    pugi::xml_document document_;
};

}  // namespace voxelize::reading
