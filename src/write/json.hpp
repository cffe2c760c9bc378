// The JSON that outputs carry: sidecars, and the names of parts.
#pragma once

#include "write/write_task.hpp"

namespace voxelize::writing {

/// What a sidecar says of the grid, as one line of ASCII. A format that has no sidecar holds this,
/// so that `read_grid` gives the grid back whole.
std::string description_text(const WriteTask& task);

/// Adds `<output>.json`. `dtype` is that of the main values. A file that is no plain array
/// gives its `bytes`, by which a later run knows that it is still the same.
void add_sidecar(WriteTask& task, std::string_view order, std::string_view dtype,
                 std::optional<std::uint64_t> bytes = {});

/// `ascii` escapes all else, for headers whose readers expect no more.
enum class Alphabet : std::uint8_t { ascii, utf8 };

std::string json_list(const std::vector<std::uint16_t>& numbers);

// Each replaces bytes that are not UTF-8 with U+FFFD.
std::string json_list(const std::vector<std::string>& names, Alphabet alphabet);
std::string json_string(const std::string& name, Alphabet alphabet);

}  // namespace voxelize::writing
