// Runs a program that is embedded in ours, or with no image one that is installed, and talks
// with it through `helper_socket`.
#pragma once

#include <array>
#include <functional>
#include <string>
#include <string_view>

namespace voxelize {

struct Ending {
    int signal = 0;  ///< If one ended it.
    int status = 0;
};

/// `words` start with the program's name. `take` gets what it sends back, or nothing while it is
/// silent, and may throw to end it. Throws `std::system_error` if it cannot start.
Ending run_child(std::string_view image, std::array<std::string, 4> words, std::string_view input,
                 const std::function<void(std::string_view)>& take);

}  // namespace voxelize
