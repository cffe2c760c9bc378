// Every option: its names, its help, and what it sets.
#pragma once

#include "cli/settings.hpp"

namespace voxelize::cli {

struct OptionRow {
    const char* names;  ///< Separated by commas, with a long one last.
    const char* value;  ///< What the help calls its value; empty for a flag.
    const char* help;
    void (*apply)(Settings& settings, const std::string& value);  ///< May throw `OptionError`.
};

struct OptionGroup {
    const char* title;
    std::vector<OptionRow> rows;
};

std::vector<OptionGroup> option_groups();

}  // namespace voxelize::cli
