#include "cli/settings.hpp"

#include <fmt/format.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <map>
#include <numeric>
#include <voxelize/error.hpp>

#include "options/option_table.hpp"

namespace voxelize::cli {
namespace {

struct Declared {
    const OptionRow& row;
    CLI::Option* option;
};

std::vector<Declared> declare_options(CLI::App& app) {
    std::vector<Declared> declared;
    for (const OptionGroup& group : option_groups()) {
        for (const OptionRow& row : group.rows) {
            const std::string names(row.names);
            CLI::Option* option = row.is_flag()
                                      ? app.add_flag(names)->disable_flag_override()
                                      : app.add_option(names)->type_name(std::string(row.value));
            // The last one wins, so that a script's defaults can be overridden.
            declared.push_back({row, row.repeats ? option->take_all() : option->take_last()});
        }
    }
    return declared;
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
    std::vector<std::size_t> costs(to.size() + 1);
    std::iota(costs.begin(), costs.end(), 0);
    for (const char letter : from) {
        std::size_t diagonal = costs[0]++;
        for (std::size_t i = 0; i < to.size(); ++i) {
            const std::size_t replaced = diagonal + (letter == to[i] ? 0 : 1);
            diagonal = costs[i + 1];
            costs[i + 1] = std::min({replaced, costs[i] + 1, diagonal + 1});
        }
    }
    return costs.back();
}

[[noreturn]] void refuse_unknown(const std::string& word, std::span<const Declared> declared) {
    const std::string name = word.substr(0, word.find('='));
    std::string advice = "see --help";
    std::size_t nearest = name.size() > 3 ? 3 : 0;
    for (const Declared& known : declared) {
        for (const std::string& bare : known.option->get_lnames()) {
            const std::string candidate = "--" + bare;
            const std::size_t distance =
                candidate.starts_with(name) ? 1 : edit_distance(name, candidate);
            if (distance >= nearest) continue;
            nearest = distance;
            advice = fmt::format("did you mean {}?", candidate);
        }
    }
    throw OptionError(fmt::format("unknown option {}; {}", name, advice));
}

void apply(const Declared& given, const std::string& value, Settings& settings) {
    const std::string name = given.row.keyword();
    // An empty value is most often an unset shell variable.
    if (!given.row.is_flag() && (value.empty() || value.starts_with("--"))) {
        throw OptionError(fmt::format("`{}` needs a value: `{}={}`", name, name, given.row.value));
    }
    try {
        given.row.apply(settings, value);
    } catch (const WrongValue& wanted) {
        throw OptionError(fmt::format("`{}`: '{}' is not {}", name, value, wanted.what()));
    } catch (const OptionError& error) {
        throw OptionError(fmt::format("`{}`: {}", name, error.what()));
    }
}

}  // namespace

Settings parse_arguments(std::span<const std::string> arguments) {
    CLI::App app;
    app.set_help_flag();
    // Inputs are what is left over: as a positional list, CLI11 would split the name "[a,b]".
    app.allow_extras();
    const std::vector<Declared> declared = declare_options(app);
    const auto mark = std::ranges::find(arguments, "--");
    try {
        app.parse(std::vector<std::string>(std::reverse_iterator(mark), arguments.rend()));
    } catch (const CLI::ParseError& error) {
        const CLI::Option* last = app.get_option_no_throw(*(mark - 1));
        if (last != nullptr && last->get_items_expected_min() > 0) {
            throw OptionError(fmt::format("{} needs a value; see --help", *(mark - 1)));
        }
        throw OptionError(fmt::format("{}; see --help", error.what()));
    }

    Settings settings;
    for (const Declared& option : declared) {
        if (option.option->count() > 0 && !option.row.repeats)
            apply(option, option.option->results().back(), settings);
    }
    std::map<const CLI::Option*, std::size_t> uses;
    for (const CLI::Option* const used : app.parse_order()) {
        const auto option = std::ranges::find(declared, used, &Declared::option);
        if (option->row.repeats) apply(*option, used->results().at(uses[used]++), settings);
    }
    if (settings.action != Action::run) return settings;

    settings.inputs = app.remaining();
    for (const std::string& word : settings.inputs) {
        if (word == "-") throw OptionError("name a file, or /dev/stdin, in place of '-'");
        if (word.starts_with('-')) refuse_unknown(word, declared);
    }
    if (mark != arguments.end()) {
        settings.inputs.insert(settings.inputs.end(), mark + 1, arguments.end());
    }
    if (settings.inputs.empty()) {
        throw OptionError("no input; name a mesh file or a folder, or see --help");
    }
    if (std::ranges::count(settings.inputs, "") > 0) {
        throw OptionError("an input's name is empty; name a mesh file or a folder");
    }
    if (settings.batch.output == "-") {
        throw OptionError("`output`: a grid cannot go to standard output; name a file");
    }
    settings.batch.extra_voxelizers = settings.device.max_memory == 0;
    check_options(settings.batch);
    check_options(settings.device);
    return settings;
}

}  // namespace voxelize::cli
