#include "cli/respell.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "options/option_table.hpp"

namespace voxelize::cli {
namespace {

bool starts_word(std::string_view text, std::size_t at) {
    return at == 0 || text[at - 1] == ' ' || text[at - 1] == '(';
}

bool ends_word(std::string_view text, std::size_t at) {
    const auto next = text.find_first_not_of(",.;:)", at);
    return next == std::string_view::npos || text[next] == ' ';
}

/// Where the word ends that the mark at `at` opens, if it opens one.
std::optional<std::size_t> end_of_marked(std::string_view text, std::size_t at) {
    if (!starts_word(text, at)) return std::nullopt;
    for (auto end = at; (end = text.find(text[at], end + 1)) != std::string_view::npos;) {
        if (ends_word(text, end + 1)) return end + 1;
    }
    return std::nullopt;
}

std::optional<std::string> flag_for(std::string_view token) {
    const std::size_t equals = token.find('=');
    const OptionRow* row = find_option(token.substr(0, equals));
    if (row == nullptr) return std::nullopt;
    const std::string_view value = equals == token.npos ? "" : token.substr(equals + 1);
    if (value.empty() || row->is_flag()) return row->flag();
    return fmt::format("{}{}{}", row->flag(), value.starts_with('-') ? '=' : ' ', value);
}

}  // namespace

std::string with_flags(std::string_view message, std::span<const std::string> names) {
    if (message.find('`') == std::string_view::npos) return std::string(message);
    std::vector<std::string_view> kept;
    std::ranges::copy_if(names, std::back_inserter(kept), [](std::string_view name) {
        return name.find_first_of("`'") != std::string_view::npos;
    });
    std::string text;
    for (std::size_t at = 0, end = 0; at < message.size(); at = end) {
        const std::string_view rest = message.substr(at);
        const auto name = std::ranges::find_if(kept, [&](auto n) { return rest.starts_with(n); });
        std::optional<std::string> flag;
        end = at + 1;
        if (name != kept.end()) {
            end = at + name->size();
        } else if (rest[0] == '\'' || rest[0] == '`') {
            end = end_of_marked(message, at).value_or(end);
            if (rest[0] == '`' && end > at + 1) flag = flag_for(rest.substr(1, end - at - 2));
        }
        text += flag ? *flag : rest.substr(0, end - at);
    }
    return text;
}

Report with_flags(Report report) {
    if (report.error.empty() && report.warnings.empty()) return report;
    std::vector<std::string> names{report.input, report.output};
    names.insert(names.end(), report.merged.begin(), report.merged.end());
    report.error = with_flags(report.error, names);
    for (Warning& warning : report.warnings) warning.message = with_flags(warning.message, names);
    return report;
}

}  // namespace voxelize::cli
