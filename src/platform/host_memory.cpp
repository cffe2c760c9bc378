#include "platform/host_memory.hpp"

#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <limits>
#include <optional>

namespace voxelize {
namespace {

constexpr std::uint64_t unlimited = std::numeric_limits<std::uint64_t>::max();

/// The number after `key` in a file of the kernel's, or its first number if there is no key.
std::optional<std::uint64_t> number_in(const std::filesystem::path& file,
                                       std::string_view key = {}) {
    std::ifstream text(file);
    for (std::string word; !key.empty() && text >> word && word != key;) {
    }
    std::uint64_t number = 0;
    return text >> number ? std::optional(number) : std::nullopt;
}

std::uint64_t left_of(std::uint64_t limit, std::uint64_t used) {
    return limit - std::min(limit, used);
}

std::uint64_t left_under_rlimit(decltype(RLIMIT_AS) resource, std::string_view used_key) {
    rlimit limit{};
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return unlimited;
    return left_of(limit.rlim_cur, number_in("/proc/self/status", used_key).value_or(0) * 1024);
}

/// Slurm and containers set the limit on some ancestor of the process's own group.
std::uint64_t left_in_control_groups() {
    std::uint64_t left = unlimited;
    std::ifstream groups("/proc/self/cgroup");
    for (std::string line; std::getline(groups, line);) {
        const bool unified = line.starts_with("0::/");
        if (!unified && line.find(":memory:/") == std::string::npos) continue;
        const std::filesystem::path root = unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
        for (std::filesystem::path group = line.substr(line.find('/') + 1);;
             group = group.parent_path()) {
            const auto folder = root / group;
            if (const auto limit =
                    number_in(folder / (unified ? "memory.max" : "memory.limit_in_bytes"))) {
                // Cached files count as used too, but give way.
                const auto used = number_in(folder / "memory.stat", unified ? "anon" : "total_rss");
                left = std::min(left, left_of(*limit, used.value_or(0)));
            }
            if (!group.has_relative_path()) break;
        }
    }
    return left;
}

}  // namespace

std::uint64_t free_host_memory() {
    const auto installed =
        static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
    const auto available_kib = number_in("/proc/meminfo", "MemAvailable:");
    return std::min({available_kib ? *available_kib * 1024 : installed, left_in_control_groups(),
                     left_under_rlimit(RLIMIT_AS, "VmSize:"),
                     left_under_rlimit(RLIMIT_DATA, "VmData:")});
}

std::string format_bytes(std::uint64_t bytes) {
    if (bytes < 1024) return fmt::format("{} bytes", bytes);
    constexpr std::array units{"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    double size = static_cast<double>(bytes) / 1024;
    std::size_t unit = 0;
    for (; size >= 1024; size /= 1024) ++unit;
    return fmt::format("{:.1f} {}", size, units.at(unit));
}

}  // namespace voxelize
