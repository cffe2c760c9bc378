// Python's keywords, whose values are spelled as on the command line.
#pragma once

#include <fmt/format.h>

#include "options/option_table.hpp"

namespace voxelize::python {

using Keywords = std::vector<std::pair<std::string, std::string>>;

inline BatchOptions parse_keywords(const Keywords& keywords) {
    Settings settings;
    for (const auto& [keyword, value] : keywords) {
        try {
            find_option(keyword)->apply(settings, value);
        } catch (const WrongValue& wanted) {
            throw OptionError(fmt::format("{} takes {}, not {}", keyword, wanted.what(), value));
        } catch (const OptionError& error) {
            throw OptionError(fmt::format("{}: {}", keyword, error.what()));
        }
    }
    return settings.batch;
}

}  // namespace voxelize::python
