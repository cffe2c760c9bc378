// From the words of a command line to what they ask for. Nothing here prints or touches a file.
#pragma once

#include <span>
#include <string>

#include "options/option_table.hpp"

namespace voxelize::cli {

/// `arguments` excludes the program's name. Throws `OptionError`, with one line.
Settings parse_arguments(std::span<const std::string> arguments);

/// The options in their groups, for a program that has its own usage line and examples.
std::string options_help();

/// What `voxelize --help` prints.
std::string help_text();

}  // namespace voxelize::cli
