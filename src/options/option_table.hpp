// Every option: its names, its help, and what it sets. The command and Python both read it.
#pragma once

#include <voxelize/batch.hpp>
#include <voxelize/error.hpp>

namespace voxelize {

enum class Action : std::uint8_t { run, help, version };

struct Settings {
    Action action = Action::run;
    std::vector<std::string> inputs{};
    BatchOptions batch{};
    DeviceOptions device{};
    bool json = false;
    bool quiet = false;
};

/// A value of the wrong shape. `what()` is the right one, such as "a whole number".
class WrongValue : public OptionError {
public:
    using OptionError::OptionError;
};

struct OptionRow {
    std::string_view names;  ///< Separated by commas. The last one is also the keyword.
    std::string_view value;  ///< What the help calls its value; empty for a flag.
    std::string help;
    void (*apply)(Settings& settings, const std::string& value);  ///< May throw `OptionError`.
    bool repeats = false;  ///< Whether each use counts, and not only the last.

    [[nodiscard]] bool is_flag() const { return value.empty(); }
    [[nodiscard]] std::string flag() const;     ///< The first long name, such as "--res".
    [[nodiscard]] std::string keyword() const;  ///< Such as "voxel_size".
};

struct OptionGroup {
    const char* title;
    std::vector<OptionRow> rows;
};

const std::vector<OptionGroup>& option_groups();

/// Null if there is no such keyword.
const OptionRow* find_option(std::string_view keyword);

}  // namespace voxelize
