// JSON whose faults are reported by their path, such as "accessors[3].count".
#pragma once

#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <span>

#include "read/source.hpp"

namespace voxelize::reading {

class JsonDocument;

/// A value in a document, or a member that is absent. Getters fail on the wrong type, and on an
/// absent value unless they have a fallback. An absent object or array is an empty one.
class Json {
public:
    explicit operator bool() const { return value_ != nullptr; }

    /// `key` must outlive the result.
    Json operator[](std::string_view key) const;
    [[nodiscard]] Json extension(std::string_view name) const {
        return (*this)["extensions"][name];
    }

    [[nodiscard]] std::size_t size() const;
    [[nodiscard]] Json at(std::size_t index) const;
    [[nodiscard]] std::vector<Json> items() const;

    /// This value as an index into `array`, and the item there.
    [[nodiscard]] std::size_t index_into(const Json& array) const;
    [[nodiscard]] Json item_of(const Json& array) const { return array.at(index_into(array)); }

    [[nodiscard]] double number(std::optional<double> fallback = {}) const;
    /// From 0 to 2^48, so that sums and products with strides do not overflow.
    [[nodiscard]] std::uint64_t whole(std::optional<std::uint64_t> fallback = {}) const;
    [[nodiscard]] bool flag(bool fallback) const;
    [[nodiscard]] std::string_view text(std::optional<std::string_view> fallback = {}) const;

    template <std::size_t count>
    [[nodiscard]] std::array<double, count> numbers(std::array<double, count> values) const {
        fill(values);
        return values;
    }

    /// Throws `InputError` with the path and then `cause`, such as "is missing".
    [[noreturn]] void fail(std::string_view cause, std::string_view advice = advice_if_wrong) const;

private:
    friend JsonDocument;
    Json(const JsonDocument& document, const nlohmann::json* value)
        : document_(&document), value_(value), nearest_(value) {}

    void fill(std::span<double> values) const;
    [[noreturn]] void fail_expected(std::string_view what) const;

    const JsonDocument* document_;
    const nlohmann::json* value_;
    const nlohmann::json* nearest_;  ///< This value, or if it is absent its nearest ancestor.
    std::string_view absent_key_;
};

class JsonDocument {
public:
    /// `text` is a part of `source.contents`.
    JsonDocument(Source& source, std::string_view text);
    ~JsonDocument();

    [[nodiscard]] Json root() const { return {*this, root_.get()}; }

private:
    friend Json;
    const Source& source_;
    std::unique_ptr<nlohmann::json> root_;
};

}  // namespace voxelize::reading
