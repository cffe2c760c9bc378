// The ZIP archive that a 3MF file is, and the XML parts in it.
#pragma once

#include <map>

#include "read/bytes.hpp"
#include "read/xml.hpp"

struct zip;

namespace voxelize::reading {

/// A part's name may have a leading slash, percent escapes and the wrong letter case.
class Package {
public:
    explicit Package(Source& source);

    [[nodiscard]] Source& source() const { return source_; }
    [[nodiscard]] bool has(std::string_view name) const { return entries_.contains(key_of(name)); }
    [[nodiscard]] bool has_extension(std::string_view extensions) const;

    /// Fails if the part is missing, damaged, or larger than it can be or than memory holds.
    Bytes inflate(std::string_view name) const;

    /// The same for every spelling of one part's name.
    static std::string key_of(std::string_view name);

private:
    Source& source_;
    std::unique_ptr<zip, void (*)(zip*)> archive_;
    std::map<std::string, std::uint64_t> entries_;
};

/// Elements and attributes go by their names without a namespace prefix, which files choose freely.
class XmlPart {
public:
    XmlPart(const Package& package, std::string_view name);

    [[nodiscard]] pugi::xml_node root() const { return document_.document_element(); }

    /// A finite number, or a whole one that is not negative. These fail if it is missing.
    [[nodiscard]] double number(pugi::xml_node element, std::string_view attribute) const;
    [[nodiscard]] std::uint64_t whole(pugi::xml_node element, std::string_view attribute) const;

    /// The numbers in an attribute that lists them, which may be missing.
    [[nodiscard]] std::vector<double> numbers(pugi::xml_node element,
                                              std::string_view attribute) const;

    /// Throws `InputError` with the part's name and the element's line.
    [[noreturn]] void fail(pugi::xml_node element, std::string_view cause) const;

private:
    [[noreturn]] void fail_at(std::ptrdiff_t offset, std::string_view cause) const;
    [[nodiscard]] double parsed(pugi::xml_node element, std::string_view attribute,
                                std::string_view word) const;

    const Package& package_;
    std::string name_;
    Bytes bytes_;
    std::string decoded_;
    pugi::xml_document document_;
};

std::string_view local_name(std::string_view qualified);
bool is_named(pugi::xml_node element, std::string_view name);
pugi::xml_node child_named(pugi::xml_node parent, std::string_view name);

/// Empty if it is missing.
std::string_view attribute_of(pugi::xml_node element, std::string_view name);

}  // namespace voxelize::reading
