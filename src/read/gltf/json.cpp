#include "read/gltf/json.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "read/encoding.hpp"
#include "read/scene.hpp"

namespace voxelize::reading {
namespace {

/// Checks the nesting, and returns about how many values there are.
std::uint64_t survey(const Source& source, std::string_view text) {
    std::uint64_t values = 0;
    std::int64_t depth = 0;
    bool in_string = false;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const char c = text[i];
        if (c == '"') in_string = !in_string;
        if (in_string) {
            if (c == '\\') ++i;
            continue;
        }
        depth += c == '[' || c == '{' ? 1 : c == ']' || c == '}' ? -1 : 0;
        values += c == ',' || c == ':' || c == '[' ? 1 : 0;
        if (depth > static_cast<std::int64_t>(deepest_nesting)) refuse_nesting(source, "the JSON");
    }
    return values;
}

/// Paths are worked out only for an error, so that looking a value up stays cheap.
bool find_path(const nlohmann::json& from, const nlohmann::json* target, std::string& path,
               std::size_t depth = 0) {
    if (&from == target) return true;
    if (!from.is_structured() || depth > deepest_nesting) return false;
    std::size_t index = 0;
    for (auto item = from.begin(); item != from.end(); ++item, ++index) {
        if (!find_path(*item, target, path, depth + 1)) continue;
        path.insert(0, from.is_array() ? fmt::format("[{}]", index) : "." + item.key());
        return true;
    }
    return false;
}

}  // namespace

JsonDocument::JsonDocument(Source& source, std::string_view text) : source_(source) {
    source.require_memory(3 * text.size() + 64 * survey(source, text), "the JSON");
    const bool is_ascii = std::ranges::none_of(text, [](unsigned char c) { return c > 0x7F; });
    const std::string repaired = is_ascii ? "" : as_utf8(text);
    const std::string_view valid = is_ascii ? text : repaired;
    try {
        root_ = std::make_unique<nlohmann::json>(nlohmann::json::parse(
            valid.data(), valid.data() + valid.size(), nullptr, true, /*ignore_comments=*/true));
    } catch (const nlohmann::json::parse_error& error) {
        const std::size_t at = std::clamp<std::size_t>(error.byte, 1, text.size() + 1) - 1;
        source.fail_at_line(
            text.data() + at,
            error.byte > valid.size()
                ? fmt::format("the file is cut short: its JSON does not end; {}", advice_if_cut)
                : fmt::format("the JSON is not valid at {}; {}",
                              quote(text.substr(at - std::min<std::size_t>(at, 12), 24)),
                              advice_if_wrong));
    } catch (const nlohmann::json::out_of_range&) {
        source.fail(fmt::format("a number in the JSON is not finite; {}", advice_if_wrong));
    }
}

JsonDocument::~JsonDocument() = default;

Json Json::operator[](std::string_view key) const {
    if (value_ == nullptr) return *this;
    if (!value_->is_object()) fail_expected("an object");
    const auto member = value_->find(std::string(key));
    if (member != value_->end() && !member->is_null()) return {*document_, &*member};
    Json absent = *this;
    absent.value_ = nullptr;
    absent.absent_key_ = key;
    return absent;
}

std::size_t Json::size() const {
    if (value_ == nullptr) return 0;
    if (!value_->is_array()) fail_expected("an array");
    return value_->size();
}

Json Json::at(std::size_t index) const {
    if (index >= size()) fail(fmt::format("has no item {}", index));
    return {*document_, &(*value_)[index]};
}

std::vector<Json> Json::items() const {
    std::vector<Json> all;
    all.reserve(size());
    for (std::size_t i = 0; i < size(); ++i) all.push_back(at(i));
    return all;
}

std::size_t Json::index_into(const Json& array) const {
    const std::uint64_t index = whole();
    if (index >= array.size()) {
        fail(fmt::format("is {}, which is out of range, since there are {}", index, array.size()));
    }
    return index;
}

double Json::number(std::optional<double> fallback) const {
    if (value_ == nullptr && fallback) return *fallback;
    if (value_ == nullptr || !value_->is_number()) fail_expected("a number");
    return value_->get<double>();
}

std::uint64_t Json::whole(std::optional<std::uint64_t> fallback) const {
    if (value_ == nullptr && fallback) return *fallback;
    const double value = number();
    if (value != std::floor(value)) fail_expected("a whole number");
    if (value < 0 || value > 0x1p48) fail(fmt::format("is {}, which is out of range", value));
    return static_cast<std::uint64_t>(value);
}

bool Json::flag(bool fallback) const {
    if (value_ == nullptr) return fallback;
    if (!value_->is_boolean()) fail_expected("true or false");
    return value_->get<bool>();
}

std::string_view Json::text(std::optional<std::string_view> fallback) const {
    if (value_ == nullptr && fallback) return *fallback;
    if (value_ == nullptr || !value_->is_string()) fail_expected("a string");
    return value_->get_ref<const std::string&>();
}

void Json::fill(std::span<double> values) const {
    if (value_ == nullptr) return;
    if (size() < values.size()) fail_expected(fmt::format("{} numbers", values.size()));
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = at(i).number();
}

void Json::fail_expected(std::string_view what) const {
    fail(value_ == nullptr ? "is missing" : fmt::format("must be {}", what));
}

void Json::fail(std::string_view cause, std::string_view advice) const {
    std::string path = value_ == nullptr ? fmt::format(".{}", absent_key_) : "";
    std::string above;
    find_path(*document_->root_, nearest_, above);
    path.insert(0, above);
    document_->source_.fail(
        fmt::format("{} {}; {}", path.empty() ? "the JSON" : path.substr(1), cause, advice));
}

}  // namespace voxelize::reading
