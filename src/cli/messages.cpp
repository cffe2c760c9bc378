#include "cli/messages.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace voxelize::cli {
namespace {

/// A name may hold line ends and escape sequences, which must neither split a line nor reach a
/// terminal.
std::string printable(std::string_view text) {
    std::string shown;
    for (const char letter : text) {
        const auto byte = static_cast<std::uint8_t>(letter);
        if (byte < 0x20 || byte == 0x7F) {
            shown += fmt::format("\\x{:02x}", byte);
        } else {
            shown += letter;
        }
    }
    return shown;
}

std::string counted(std::uint64_t number, std::string_view noun) {
    return fmt::format("{} {}{}", with_commas(number), noun, number == 1 ? "" : "s");
}

std::string subject_of(const Report& report) {
    if (report.merged.size() < 2) return report.input;
    return fmt::format("{} and {} more", report.input, with_commas(report.merged.size() - 1));
}

std::string grid_text(const Placement& grid) {
    const Vec3& h = grid.voxel_size;
    const std::string size = h[0] == h[1] && h[1] == h[2]
                                 ? fmt::format("{:.6g}", h[0])
                                 : fmt::format("{:.6g} x {:.6g} x {:.6g}", h[0], h[1], h[2]);
    // Adding zero turns -0 into 0.
    return fmt::format("{} x {} x {}, voxel size {}, origin {:.10g}, {:.10g}, {:.10g}{}",
                       grid.dims[0], grid.dims[1], grid.dims[2], size, grid.origin[0] + 0.0,
                       grid.origin[1] + 0.0, grid.origin[2] + 0.0,
                       grid.is_turned() ? ", turned" : "");
}

/// The names between commas; of a long list, its two ends.
std::string listed(const std::vector<std::string>& names) {
    constexpr std::size_t most = 6;
    if (names.size() > most) {
        return printable(fmt::format("{} ... {} ({} in all)", names.front(), names.back(),
                                     with_commas(names.size())));
    }
    std::string list;
    for (const std::string& name : names) list += (&name == names.data() ? "" : ", ") + name;
    return printable(list);
}

std::string contents_of(const Report& report) {
    return report.triangles ? counted(*report.triangles, "triangle") : "a grid";
}

std::string row(std::string_view title, std::string_view text) {
    return fmt::format("{:<8}{}\n", title, text);
}

}  // namespace

void Tally::add(Status status) {
    ++(status == Status::ok ? ok : status == Status::skipped ? skipped : failed);
}

std::string with_commas(std::uint64_t number) {
    if (number < 1000) return std::to_string(number);
    return fmt::format("{},{:03}", with_commas(number / 1000), number % 1000);
}

std::string duration_text(double seconds) {
    if (seconds < 0.00995) return fmt::format("{:.1f} ms", seconds * 1000);
    if (seconds < 0.9995) return fmt::format("{:.0f} ms", seconds * 1000);
    if (seconds < 59.5) return fmt::format("{:.1f} s", seconds);
    const long long whole = std::llround(seconds);
    if (whole < 3600) return fmt::format("{} min {:02} s", whole / 60, whole % 60);
    return fmt::format("{} h {:02} min", whole / 3600, whole / 60 % 60);
}

std::string error_line(std::string_view message) {
    return fmt::format("voxelize: error: {}\n", printable(message));
}

std::string problem_lines(const Report& report) {
    std::string lines;
    for (const Warning& warning : report.warnings) {
        const auto leads = [&](const std::string& input) {
            return warning.message.starts_with(input + ':');
        };
        const bool named = leads(report.input) || std::ranges::any_of(report.merged, leads);
        lines += fmt::format("voxelize: warning: {}\n",
                             printable((named ? "" : subject_of(report) + ": ") + warning.message));
    }
    return report.status == Status::failed ? lines + error_line(report.error) : lines;
}

std::string summary_lines(const Report& report, double seconds) {
    if (report.status == Status::failed) return {};
    const std::string input = printable(subject_of(report));
    if (report.status == Status::skipped) {
        return fmt::format("{}: skipped, since {} is up to date\n", input,
                           printable(report.output));
    }
    std::string lines = row("input", input + ", " + contents_of(report));
    lines += row("grid", grid_text(*report.placement));
    lines += row("voxels",
                 fmt::format("{} {} ({})", with_commas(*report.voxels),
                             is_distance(report.mode) ? "active" : "set", to_string(report.mode)));
    if (report.labels) lines += row("labels", listed(*report.labels));
    if (const auto& mesh = report.mesh) {
        lines +=
            row("mesh", fmt::format("{}, {}, volume {:.6g}", counted(mesh->triangles, "triangle"),
                                    counted(mesh->shells, "shell"), mesh->volume));
    }
    std::string device = report.device;
    std::string stages = "read " + duration_text(*report.seconds.read);
    if (report.triangles_processed) {
        device += fmt::format(", {} processed", counted(*report.triangles_processed, "triangle"));
    }
    if (report.seconds.voxelize) stages += ", voxelize " + duration_text(*report.seconds.voxelize);
    lines += row("device", device);
    lines += row("time", fmt::format("{} ({}, write {})", duration_text(seconds), stages,
                                     duration_text(*report.seconds.write)));
    lines += row("output", printable(report.output));
    if (!report.companions.empty()) lines += row("also", listed(report.companions));
    return lines;
}

std::string batch_line(const Report& report) {
    if (report.status != Status::ok) return {};
    const Index3& dims = report.placement->dims;
    return fmt::format("{} -> {}: {}, {} in {} x {} x {}, {}\n", printable(subject_of(report)),
                       printable(report.output), contents_of(report),
                       counted(*report.voxels, "voxel"), dims[0], dims[1], dims[2], report.device);
}

std::string closing_line(const Tally& tally, double seconds) {
    const std::string unreadable =
        tally.unreadable == 0
            ? ""
            : fmt::format("; passed over {} of kinds that cannot be read, such as USD",
                          counted(tally.unreadable, "3D file"));
    const double rate = static_cast<double>(tally.ok) / seconds;
    return fmt::format(
        "{} done, {} skipped, {} failed in {}{}{}\n", with_commas(tally.ok),
        with_commas(tally.skipped), with_commas(tally.failed), duration_text(seconds),
        rate >= 0.1 && tally.ok > 1 ? fmt::format(" ({:.1f} a second)", rate) : "", unreadable);
}

std::string version_lines() {
    const CudaStatus cuda = cuda_status();
    std::string lines =
        fmt::format("voxelize {}\nOpenVDB {}\nCUDA {}\n", version(), openvdb_version(),
                    cuda.version.empty() ? "none" : cuda.version);
    for (const Gpu& gpu : cuda.gpus) {
        lines += fmt::format("GPU cuda:{} {}, {:.1f} GiB{}{}\n", gpu.index, gpu.name,
                             static_cast<double>(gpu.memory) / (1 << 30),
                             gpu.problem.empty() ? "" : ", not usable: ", gpu.problem);
    }
    return cuda.gpus.empty() ? lines + fmt::format("GPU none: {}\n", cuda.problem) : lines;
}

}  // namespace voxelize::cli
