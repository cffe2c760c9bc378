// Rows that run programs: ours, and cuda_voxelizer if it is given.
#include <fmt/format.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_for_each.h>

#include <cstdio>
#include <fstream>
#include <numeric>
#include <voxelize/error.hpp>
#include <voxelize/read.hpp>
#include <voxelize/voxelizer.hpp>

#include "bench/bench.hpp"
#include "support/mesh_lists.hpp"
#include "support/paths.hpp"

namespace voxelize::bench {
namespace {

namespace fs = std::filesystem;

std::string in_quotes(const fs::path& path) {
    std::string text = "'";
    for (const char letter : path.string())
        text += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
    return text + "'";
}

std::string output_of(const std::string& command) {
    FILE* pipe = popen(command.c_str(), "r");
    if (pipe == nullptr) throw Error("cannot run " + command);
    std::string output;
    std::array<char, 4096> block{};
    while (const std::size_t size = std::fread(block.data(), 1, block.size(), pipe))
        output.append(block.data(), size);
    pclose(pipe);
    return output;
}

/// Every number that follows `key`.
std::vector<double> numbers_after(const std::string& text, const std::string& key) {
    std::vector<double> numbers;
    for (std::size_t at = text.find(key); at != std::string::npos; at = text.find(key, at + 1)) {
        numbers.push_back(std::strtod(text.c_str() + at + key.size(), nullptr));
    }
    return numbers;
}

double voxels_on_cpu(const fs::path& file, int resolution, Mode mode = Mode::surface) {
    return static_cast<double>(Voxelizer({.device = "cpu"})
                                   .run(read_mesh(file), {.resolution = resolution, .mode = mode})
                                   .voxel_count());
}

std::string only_starting_cuda() {
    return in_quotes(fs::read_symlink("/proc/self/exe").replace_filename("voxelize_bench_start"));
}

void single_row(Bench& bench, int resolution, const std::string& format,
                const std::string& device) {
    const std::string name = fmt::format("command bunny {} {} {}", resolution, format, device);
    if (!bench.wants(name)) return;
    const test::ScratchFolder folder;
    const fs::path input = folder.path() / "bunny.obj";
    fs::copy_file(test::bunny_file(), input);
    const std::string command = fmt::format("{} {} --res {} --format {} --device {} --json",
                                            in_quotes(bench.settings.program), in_quotes(input),
                                            resolution, format, device);
    std::string report;
    const bool starts_cuda = device != "cpu" && !cuda_status().gpus.empty();
    // They take turns, since CUDA's start drifts by more than the difference between them.
    std::vector<double> times;
    std::vector<double> starts;
    for (int i = 0; i < 9; ++i) {
        times.push_back(milliseconds([&] { report = output_of(command); }));
        if (starts_cuda) starts.push_back(milliseconds([] { output_of(only_starting_cuda()); }));
    }
    const double time = median(times);
    const bool is_right =
        numbers_after(report, "\"voxels\":") == std::vector{voxels_on_cpu(input, resolution)} &&
        exists(folder.path() / ("bunny." + format));
    fmt::print("{:34} {:9.1f} ms  {}", name, time, bench.verdict(is_right));
    if (starts_cuda) fmt::print("  only starting CUDA {:.0f} ms", median(starts));
    if (!bench.settings.cuda_voxelizer.empty() && format == "binvox" && resolution == 256) {
        const std::string theirs =
            fmt::format("{} -f {} -s 256 -o binvox {}", in_quotes(bench.settings.cuda_voxelizer),
                        in_quotes(input), device == "cpu" ? "-cpu" : "");
        fmt::print("  cuda_voxelizer {:.0f} ms",
                   median_milliseconds(3, [&] { output_of(theirs); }));
    }
    fmt::print("\n");
}

void folder_row(Bench& bench, const Mesh& bunny) {
    constexpr int files = 1000;
    const std::string name = "command folder of 1,000 bunnies";
    if (!bench.wants(name)) return;
    const test::ScratchFolder in;
    const test::ScratchFolder out;
    const auto input = [&](int i) { return in.path() / fmt::format("{:04}.obj", i); };
    tbb::parallel_for(0, files,
                      [&](int i) { save_obj(turned(bunny, 0.36 * i, 7.0 * i), input(i)); });
    const std::string command = fmt::format("{} {} -o {} --json", in_quotes(bench.settings.program),
                                            in_quotes(in.path()), in_quotes(out.path()));
    std::string report;
    const double time = median_milliseconds(1, [&] { report = output_of(command); });
    std::vector<double> expected(files);
    tbb::parallel_for(0, files, [&](int i) { expected[i] = voxels_on_cpu(input(i), 256); });
    const bool is_right =
        std::ranges::is_permutation(numbers_after(report, "\"voxels\":"), expected) &&
        std::distance(fs::directory_iterator(out.path()), {}) == files;
    fmt::print("{:34} {:9.1f} ms  {}  {:.0f} a second\n", name, time, bench.verdict(is_right),
               files / time * 1000);
}

void save_stl(const Mesh& mesh, const fs::path& file) {
    std::string bytes(80, ' ');
    const auto put = [&](auto number) {
        bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
    };
    put(static_cast<std::uint32_t>(mesh.triangle_count()));
    for (std::size_t corner = 0; corner < mesh.indices.size(); ++corner) {
        if (corner % 3 == 0) put(std::array<float, 3>{});
        for (std::size_t axis = 0; axis < 3; ++axis)
            put(static_cast<float>(mesh.positions[3 * std::size_t{mesh.indices[corner]} + axis]));
        if (corner % 3 == 2) put(std::uint16_t{0});
    }
    std::ofstream(file) << bytes;
}

/// On every core.
std::string time_to_copy(const fs::path& folder) {
    const test::ScratchFolder copies;
    const std::vector<fs::path> files(fs::directory_iterator(folder), {});
    const double time = milliseconds([&] {
        tbb::parallel_for_each(
            files, [&](const fs::path& file) { copy_file(file, copies.path() / file.filename()); });
    });
    std::uintmax_t bytes = 0;
    for (const fs::path& file : files) bytes += file_size(file);
    return fmt::format("{} MB, copied in {:.0f} ms", bytes / 1'000'000, time);
}

/// The mean time of each stage for a file.
std::string stage_times(const std::string& report) {
    std::string text;
    for (const char* stage : {"read", "voxelize", "write"}) {
        const std::vector<double> times = numbers_after(report, fmt::format("\"{}\":", stage));
        text += fmt::format(
            ", {} {:.1f}", stage,
            1000 * std::reduce(times.begin(), times.end()) / static_cast<double>(times.size()));
    }
    return text;
}

void small_files_row(Bench& bench, unsigned files, Mode mode, int resolution, const char* format) {
    const std::string name =
        fmt::format("folder {} {} {} {}", files, to_string(mode), resolution, format);
    if (!bench.wants(name)) return;
    const test::ScratchFolder in;
    const auto input = [&](unsigned i) { return in.path() / fmt::format("{:04}.stl", i); };
    const std::vector<Mesh> meshes = test::assorted_meshes(files, 26);
    std::vector<double> expected(files);
    tbb::parallel_for(0U, files, [&](unsigned i) {
        save_stl(meshes[i], input(i));
        expected[i] = voxels_on_cpu(input(i), resolution, mode);
    });
    fmt::print("{:34}", name);
    bool is_right = true;
    std::string copying;
    for (const std::string_view device : {"cuda", "cpu"}) {
        if (device == "cuda" && cuda_status().gpus.empty()) continue;
        std::vector<double> times;
        std::vector<double> starts;
        std::string report;
        for (int i = 0; i < (files > 1000 ? 1 : 3); ++i) {
            const test::ScratchFolder out;
            const std::string command = fmt::format(
                "{} {} -o {} --mode {} --res {} --format {} --device {} --json 2>/dev/null",
                in_quotes(bench.settings.program), in_quotes(in.path()), in_quotes(out.path()),
                to_string(mode), resolution, format, device);
            times.push_back(milliseconds([&] { report = output_of(command); }));
            if (device == "cuda")
                starts.push_back(milliseconds([] { output_of(only_starting_cuda()); }));
            is_right &= std::ranges::is_permutation(numbers_after(report, "\"voxels\":"), expected);
            if (copying.empty()) copying = time_to_copy(out.path());
        }
        fmt::print("  {} {:5.0f} ms, {:5.0f} a second", device, median(times),
                   files / median(times) * 1000);
        if (!starts.empty())
            fmt::print(" (only starting CUDA {:.0f} ms{})", median(starts), stage_times(report));
    }
    fmt::print("  {}  {}\n", copying, bench.verdict(is_right));
}

}  // namespace

void command_rows(Bench& bench) {
    const Workload* bunny = bench.workloads.find("bunny");
    if (bunny == nullptr || !exists(bench.settings.program))
        return fmt::print("command rows: skipped, since the bunny or the program is missing\n");
    for (const char* device : {"auto", "cpu"}) {
        for (const char* format : {"vdb", "binvox"}) single_row(bench, 256, format, device);
    }
    single_row(bench, 1024, "binvox", "auto");
    single_row(bench, 2048, "vdb", "auto");
    folder_row(bench, bunny->mesh);
    for (const unsigned files : {400U, 4000U})
        small_files_row(bench, files, Mode::surface, 256, "vdb");
    small_files_row(bench, 400, Mode::solid, 64, "npy");
    small_files_row(bench, 400, Mode::surface, 1024, "vdb");
}

std::optional<double> cuda_voxelizer_milliseconds(const Bench& bench, const Mesh& mesh,
                                                  int resolution, const std::string& flags) {
    if (bench.settings.cuda_voxelizer.empty()) return std::nullopt;
    const test::ScratchFolder folder;
    save_obj(mesh, folder.path() / "mesh.obj");
    // It would go on to write a dense file of gigabytes, which the size limit cuts short.
    const std::string key = flags == "-cpu" ? "CPU voxelization time:" : "Voxelization GPU time:";
    const std::vector<double> times = numbers_after(
        output_of(fmt::format("exec 2>/dev/null; ulimit -f 1024; stdbuf -oL {} -f {} -s {} -o "
                              "morton {} | grep -m1 '{}'",
                              in_quotes(bench.settings.cuda_voxelizer),
                              in_quotes(folder.path() / "mesh.obj"), resolution, flags, key)),
        key);
    return times.empty() ? std::nullopt : std::optional(times[0]);
}

}  // namespace voxelize::bench
