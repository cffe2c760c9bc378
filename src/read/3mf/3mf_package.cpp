#include "read/3mf/3mf_package.hpp"

#include <fmt/format.h>
#include <zip.h>

#include <cmath>

#include "platform/host_memory.hpp"
#include "read/scanner.hpp"
#include "read/scene.hpp"

namespace voxelize::reading {
namespace {

zip* open_archive(const Source& source) {
    zip_error_t error;
    zip_error_init(&error);
    zip_source_t* const bytes =
        zip_source_buffer_create(source.contents.data(), source.contents.size(), 0, &error);
    zip* const archive = bytes ? zip_open_from_source(bytes, ZIP_RDONLY, &error) : nullptr;
    zip_error_fini(&error);
    if (archive != nullptr) return archive;
    zip_source_free(bytes);
    if (!std::string_view("PK").starts_with(source.contents.substr(0, 2))) {
        source.fail(
            fmt::format("this is not a 3MF file, which is a ZIP archive; {}", advice_if_cut));
    }
    source.fail_at_byte(source.contents.data() + source.contents.size(),
                        fmt::format("the file is cut short or damaged: its ZIP directory cannot be "
                                    "read; {}",
                                    advice_if_cut));
}

}  // namespace

Package::Package(Source& source) : source_(source), archive_(open_archive(source), zip_discard) {
    const zip_int64_t count = zip_get_num_entries(archive_.get(), 0);
    for (zip_int64_t i = 0; i < count; ++i) {
        if (const char* name = zip_get_name(archive_.get(), i, ZIP_FL_ENC_RAW)) {
            entries_.emplace(key_of(name), i);
        }
    }
}

std::string Package::key_of(std::string_view name) {
    std::string path = lower(percent_decoded(name));
    std::ranges::replace(path, '\\', '/');
    return std::filesystem::path("/" + path).lexically_normal().relative_path().string();
}

bool Package::has_extension(std::string_view extensions) const {
    return std::ranges::any_of(entries_, [&](const auto& entry) {
        return is_any_keyword(std::filesystem::path(entry.first).extension().string(), extensions);
    });
}

Bytes Package::inflate(std::string_view name) const {
    const auto fail = [&](std::string_view cause) {
        source_.fail(fmt::format("the part {} {}; {}", quote(name), cause, advice_if_wrong));
    };
    const auto entry = entries_.find(key_of(name));
    zip_stat_t status{};
    if (entry == entries_.end() || zip_stat_index(archive_.get(), entry->second, 0, &status) != 0) {
        fail("is missing");
    }
    // Deflate stops at 1,032 to 1, and only endless repetition comes near that.
    const std::uint64_t stored = std::min<std::uint64_t>(status.comp_size, source_.contents.size());
    if (status.size > (64 << 20) && status.size / 200 > stored) {
        source_.refuse(fmt::format(
            "the part {} would inflate from {} to {}, more than a real model's bytes can hold; {}",
            quote(name), format_bytes(stored), format_bytes(status.size), advice_if_wrong));
    }
    if (status.size / 1100 > stored) fail("declares more than its bytes can hold");
    source_.require_memory(2 * status.size, fmt::format("the part {}", quote(name)));

    const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file(
        zip_fopen_index(archive_.get(), entry->second, 0), zip_fclose);
    if (!file) fail(fmt::format("cannot be opened ({})", zip_strerror(archive_.get())));
    // One byte more than declared, to reach the checksum, and to notice a part that goes on.
    Bytes bytes(status.size + 1);
    std::uint64_t filled = 0;
    for (zip_int64_t got = 1; got > 0 && filled <= status.size; filled += got) {
        source_.report(0);
        got = zip_fread(file.get(), bytes.data() + filled,
                        std::min<std::uint64_t>(status.size + 1 - filled, 16 << 20));
        if (got < 0) fail(fmt::format("is damaged ({})", zip_file_strerror(file.get())));
    }
    if (filled > status.size) fail("inflates past the size that it declares");
    if (filled < status.size) fail("is cut short");
    bytes.shorten(filled);
    return bytes;
}

XmlPart::XmlPart(const Package& package, std::string_view name)
    : package_(package), name_(name), bytes_(package.inflate(name)) {
    const std::string_view text = decode_text(bytes_.view(), decoded_);
    constexpr std::uint64_t node_bytes = 64;
    constexpr std::uint64_t attribute_bytes = 40;
    package.source().require_memory(node_bytes * std::ranges::count(text, '<') +
                                        attribute_bytes * std::ranges::count(text, '='),
                                    fmt::format("the XML of {}", quote(name)));

    // The text is in `bytes_` or `decoded_`, which are ours to change.
    const pugi::xml_parse_result result = document_.load_buffer_inplace(
        const_cast<char*>(text.data()), text.size(), pugi::parse_escapes, pugi::encoding_utf8);
    if (result.status == pugi::status_out_of_memory) throw std::bad_alloc();
    if (!result) {
        fail_at(result.offset,
                fmt::format("the XML is cut short or not valid ({})", lower(result.description())));
    }
    check_depth(package.source(), document_);
}

double XmlPart::parsed(pugi::xml_node element, std::string_view attribute,
                       std::string_view word) const {
    const std::optional<ParsedNumber> number = parse_number(word);
    if (!number || !std::isfinite(number->value)) {
        fail(element, word.empty() ? fmt::format("'{}' is missing", attribute)
                                   : fmt::format("'{}' holds {}, which is not a finite number",
                                                 attribute, quote(word)));
    }
    if (number->has_comma) {
        package_.source().warn("decimal_comma", "decimal commas are read as decimal points");
    }
    return number->value;
}

double XmlPart::number(pugi::xml_node element, std::string_view attribute) const {
    return parsed(element, attribute, trimmed(attribute_of(element, attribute)));
}

std::uint64_t XmlPart::whole(pugi::xml_node element, std::string_view attribute) const {
    const double value = number(element, attribute);
    if (value < 0 || value > 0x1p53 || value != std::floor(value)) {
        fail(element, fmt::format("'{}' is {}, which is out of range", attribute, value));
    }
    return static_cast<std::uint64_t>(value);
}

std::vector<double> XmlPart::numbers(pugi::xml_node element, std::string_view attribute) const {
    std::vector<double> values;
    for (const std::string_view word : words_of(attribute_of(element, attribute))) {
        values.push_back(parsed(element, attribute, word));
    }
    return values;
}

void XmlPart::fail(pugi::xml_node element, std::string_view cause) const {
    fail_at(element.offset_debug(), fmt::format("in {}, {}", quote(element.name()), cause));
}

void XmlPart::fail_at(std::ptrdiff_t offset, std::string_view cause) const {
    // Parsing has overwritten some of the line ends, so they are counted in a fresh copy.
    const Bytes bytes = package_.inflate(name_);
    std::string decoded;
    Source part({}, package_.source().options());
    part.contents = decode_text(bytes.view(), decoded);
    const auto at =
        std::min<std::size_t>(std::max<std::ptrdiff_t>(offset, 0), part.contents.size());
    package_.source().fail(fmt::format("line {} of {}: {}; {}",
                                       part.line_of(part.contents.data() + at), quote(name_), cause,
                                       advice_if_wrong));
}

std::string_view local_name(std::string_view qualified) {
    return qualified.substr(qualified.rfind(':') + 1);
}

bool is_named(pugi::xml_node element, std::string_view name) {
    return local_name(element.name()) == name;
}

pugi::xml_node child_named(pugi::xml_node parent, std::string_view name) {
    return parent.find_child([&](pugi::xml_node child) { return is_named(child, name); });
}

std::string_view attribute_of(pugi::xml_node element, std::string_view name) {
    for (pugi::xml_attribute each = element.first_attribute(); each; each = each.next_attribute()) {
        const std::string_view qualified = each.name();
        if (local_name(qualified) == name && !qualified.starts_with("xmlns:")) return each.value();
    }
    return {};
}

}  // namespace voxelize::reading
