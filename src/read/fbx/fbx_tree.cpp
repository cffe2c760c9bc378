#include "read/fbx/fbx_tree.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>

#include "read/bytes.hpp"
#include "read/scanner.hpp"
#include "read/scene.hpp"

namespace voxelize::reading {
namespace {

constexpr std::size_t binary_header_bytes = 27;
constexpr double oldest_version = 7000;

Scalar scalar_of(char letter) {
    switch (lower(letter)) {
        case 'y':
            return Scalar::int16;
        case 'i':
            return Scalar::int32;
        case 'f':
            return Scalar::float32;
        case 'd':
            return Scalar::float64;
        case 'l':
            return Scalar::int64;
        default:
            return Scalar::uint8;
    }
}

class BinaryParser {
public:
    BinaryParser(Source& source, bool is_big_endian)
        : source_(source), rest_(source.contents), is_big_endian_(is_big_endian) {
        take(binary_header_bytes - 4);
        version = next<std::uint32_t>();
    }

    void read_children(FbxRecord& parent, std::uint64_t end, std::size_t depth) {
        if (depth > deepest_nesting) refuse_nesting(source_, "the file");
        while (offset() < end) {
            const std::uint64_t own_end = length();
            if (own_end == 0 && depth == 0) return;
            const std::uint64_t count = length();
            length();
            const std::string_view name = take(next<std::uint8_t>());
            // Some exporters give a record with no children no end.
            if (own_end == 0 && name.empty()) return;
            if (own_end > source_.contents.size() || count > rest_.size()) fail_cut_short();
            source_.require_memory(2 * sizeof(FbxRecord) + count * sizeof(FbxValue), "its records");
            FbxRecord& record = parent.children.emplace_back(FbxRecord{name});
            for (std::uint64_t i = 0; i < count; ++i) record.values.push_back(value());
            if (own_end == 0) continue;
            read_children(record, own_end, depth + 1);
            if (offset() > own_end)
                source_.fail_at_byte(std::to_address(rest_.begin()),
                                     fmt::format("a record is damaged; {}", advice_if_cut));
            take(own_end - offset());
        }
        if (depth == 0) fail_cut_short();
    }

    std::uint32_t version = 0;

private:
    [[nodiscard]] std::uint64_t offset() const { return source_.contents.size() - rest_.size(); }

    [[noreturn]] void fail_cut_short() const {
        source_.fail_at_byte(std::to_address(rest_.begin()),
                             fmt::format("the file is cut short or damaged; {}", advice_if_cut));
    }

    std::string_view take(std::uint64_t count) {
        if (count > rest_.size()) fail_cut_short();
        rest_.remove_prefix(count);
        return {rest_.data() - count, count};
    }

    template <class T>
    T next() {
        return load<T>(&take(sizeof(T)).front(), is_big_endian_);
    }

    std::uint64_t length() {
        return version >= 7500 ? next<std::uint64_t>() : next<std::uint32_t>();
    }

    FbxValue value() {
        const char type = next<char>();
        if (type == 'S' || type == 'R') return {.text = take(next<std::uint32_t>())};
        if (std::string_view("bcdfil").find(type) != std::string_view::npos) {
            FbxValue array{.array = type,
                           .count = next<std::uint32_t>(),
                           .is_deflated = next<std::uint32_t>() != 0};
            array.text = take(next<std::uint32_t>());
            return array;
        }
        if (std::string_view("BCDFILYZ").find(type) == std::string_view::npos) fail_cut_short();
        const Scalar scalar = scalar_of(type);
        const char* const at = &take(size_of(scalar)).front();
        const double number = load(scalar, at, is_big_endian_);
        return {number, type == 'L'          ? load<std::int64_t>(at, is_big_endian_)
                        : is_integer(scalar) ? static_cast<std::int64_t>(number)
                                             : 0};
    }

    Source& source_;
    std::string_view rest_;
    bool is_big_endian_;
};

class TextParser {
public:
    explicit TextParser(Source& source)
        : source_(source), rest_(without_padding(source.contents)) {}

    void read_children(FbxRecord& parent, std::size_t depth) {
        if (depth > deepest_nesting) refuse_nesting(source_, "the file");
        while (true) {
            skip_blanks();
            if (rest_.empty() && depth == 0) return;
            if (rest_.empty()) fail("the file is cut short", advice_if_cut);
            if (depth != 0 && accept('}')) return;
            source_.require_memory(2 * sizeof(FbxRecord), "its records");
            FbxRecord& record = parent.children.emplace_back(FbxRecord{word()});
            if (record.name.empty() || !accept(':'))
                fail("a record's name and a colon are missing", advice_if_wrong);
            read_values(record);
            if (accept('{')) read_children(record, depth + 1);
        }
    }

private:
    [[noreturn]] void fail(std::string_view cause, std::string_view advice) const {
        source_.fail_at_line(std::to_address(rest_.begin()), fmt::format("{}; {}", cause, advice));
    }

    std::string_view up_to(std::size_t end) {
        const std::string_view taken = rest_.substr(0, end);
        rest_.remove_prefix(taken.size());
        return taken;
    }

    void skip_blanks() {
        for (up_to(rest_.find_first_not_of(" \t\r\n")); rest_.starts_with(';');
             up_to(rest_.find_first_not_of(" \t\r\n")))
            up_to(rest_.find_first_of("\r\n"));
    }

    bool accept(char sign) {
        skip_blanks();
        return rest_.starts_with(sign) && !up_to(1).empty();
    }

    std::string_view word() { return up_to(rest_.find_first_of(" \t\r\n,:;{}\"")); }

    void read_values(FbxRecord& record) {
        // An array's numbers stay text until they are asked for.
        if (record.name == "a") return record.values.push_back({.text = up_to(rest_.find('}'))});
        accept(',');
        do {
            source_.require_memory(2 * sizeof(FbxValue), "its records");
            if (accept('"')) {
                record.values.push_back({.text = up_to(rest_.find('"'))});
                if (!accept('"')) fail("the file is cut short", advice_if_cut);
                continue;
            }
            const std::string_view before = rest_;
            const std::string_view text = word();
            if (text.empty() || accept(':')) {
                rest_ = before;
                return;
            }
            FbxValue& value = record.values.emplace_back(FbxValue{.text = text});
            value.number = parse_number(text).value_or(ParsedNumber{}).value;
            std::from_chars(text.data(), text.data() + text.size(), value.whole);
        } while (accept(','));
    }

    Source& source_;
    std::string_view rest_;
};

}  // namespace

const FbxRecord& FbxRecord::operator[](std::string_view child) const {
    static const FbxRecord none{};
    const auto found = std::ranges::find(children, child, &FbxRecord::name);
    return found != children.end() ? *found : none;
}

FbxTree::FbxTree(Source& source)
    : source_(source), is_binary_(source.contents.starts_with("Kaydara FBX Binary")) {
    double version = 0;
    if (is_binary_) {
        is_big_endian_ = source.contents.size() >= binary_header_bytes && source.contents[22] != 0;
        BinaryParser parser(source, is_big_endian_);
        version = parser.version;
        if (version >= oldest_version) parser.read_children(root_, source.contents.size(), 0);
    } else {
        TextParser(source).read_children(root_, 0);
        const FbxRecord& stated = root_["FBXHeaderExtension"]["FBXVersion"];
        version = stated ? stated.value().number : oldest_version;
        if (version >= oldest_version && !root_["Connections"])
            source.fail(fmt::format("the file is cut short, or is no FBX; {}", advice_if_cut));
    }
    if (!(version >= oldest_version))
        source.fail(
            "this FBX is from before 2010, which is not supported; export the model again, or as "
            "glTF");
}

std::vector<double> FbxTree::numbers(const FbxRecord& array) const {
    const auto fail = [&] {
        source_.fail(
            fmt::format("the array {} is damaged, or holds a number that is not finite; {}",
                        quote(array.name), advice_if_wrong));
    };
    std::vector<double> all;
    if (const FbxValue stored = array.value(); stored.array != 0) {
        const Scalar type = scalar_of(stored.array);
        const std::uint64_t size = std::uint64_t{stored.count} * size_of(type);
        source_.require_memory(size + std::uint64_t{stored.count} * sizeof(double), "an array");
        const std::string inflated = stored.is_deflated ? inflate_exactly(stored.text, size) : "";
        const std::string_view bytes = stored.is_deflated ? inflated : stored.text;
        if (bytes.size() < size) fail();
        all.reserve(stored.count);
        for (std::size_t at = 0; at < size; at += size_of(type))
            all.push_back(load(type, &bytes[at], is_big_endian_));
    } else if (array["a"]) {
        std::string_view text = trimmed(array["a"].value().text);
        source_.require_memory(sizeof(double) * text.size(), "an array");
        for (; !text.empty(); text = trimmed(text)) {
            if (text.starts_with(';')) {
                text.remove_prefix(std::min(text.find('\n'), text.size()));
                continue;
            }
            const std::size_t end = std::min(text.find_first_of(",;"), text.size());
            all.push_back(
                parse_number(trimmed(text.substr(0, end))).value_or(ParsedNumber{NAN}).value);
            text.remove_prefix(end + (text.substr(end).starts_with(',') ? 1 : 0));
        }
    } else {
        for (const FbxValue& value : array.values) all.push_back(value.number);
    }
    if (!std::ranges::all_of(all, [](double number) { return std::isfinite(number); })) fail();
    return all;
}

std::string FbxTree::bytes(const FbxRecord& content) const {
    std::string all;
    for (const FbxValue& piece : content.values)
        all += is_binary_ ? std::string(piece.text) : from_base64(piece.text).value_or("");
    return all;
}

std::string FbxTree::name_of(const FbxRecord& object) const {
    const std::string_view text = object.value(1).text;
    if (is_binary_) return std::string(text.substr(0, text.find('\0')));
    const std::size_t colons = text.find("::");
    std::string name(text.substr(colons == std::string_view::npos ? 0 : colons + 2));
    for (std::size_t at = 0; (at = name.find("&quot;", at)) != std::string::npos;)
        name.replace(at, 6, 1, '"');
    return name;
}

}  // namespace voxelize::reading
