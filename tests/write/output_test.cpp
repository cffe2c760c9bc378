// Outputs appear whole or not at all.
#include <doctest/doctest.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <thread>
#include <voxelize/voxelize.hpp>

#include "platform/output_files.hpp"
#include "sample_grids.hpp"
#include "support/meshes.hpp"
#include "support/paths.hpp"

using namespace voxelize;
using namespace voxelize::test;
namespace fs = std::filesystem;

namespace {

using Listing = std::map<fs::path, std::string>;

Listing listing_of(const ScratchFolder& folder) {
    Listing files;
    for (const auto& entry : fs::recursive_directory_iterator(folder.path())) {
        files[entry.path()] = entry.is_regular_file() ? file_bytes(entry.path()) : "";
    }
    return files;
}

Grid small_grid(int side = 12) {
    return Voxelizer({.device = "cpu"}).run(box(0, 1), {.resolution = side});
}

std::vector<Format> all_formats() {
    std::vector<Format> formats;
    for (int i = 0; i <= static_cast<int>(Format::png); ++i)
        formats.push_back(static_cast<Format>(i));
    return formats;
}

/// Leaves in the folder what a process that is killed halfway through a write does.
void die_while_writing(const fs::path& output) {
    const pid_t child = fork();
    if (child == 0) {
        OutputFiles files;
        files.add(output, [](OutputFile& file) {
            file.append("half");
            _exit(0);
        });
    }
    waitpid(child, nullptr, 0);
}

}  // namespace

TEST_CASE("cancelling at any report of progress leaves the earlier files and nothing else") {
    const Grid earlier = small_grid(5);
    const Grid grid = small_grid();
    for (const Format format : all_formats()) {
        INFO(std::string(to_string(format)));
        const ScratchFolder folder;
        const fs::path output = folder.path() / "a";
        write_grid(earlier, output, {.format = format});
        const Listing before = listing_of(folder);
        std::vector<double> reports;
        for (std::size_t allowed = 0; reports.size() >= allowed; ++allowed) {
            reports.clear();
            const auto progress = [&, caller = std::this_thread::get_id()](double done) {
                CHECK((std::this_thread::get_id() == caller));
                reports.push_back(done);
                return reports.size() <= allowed;
            };
            try {
                write_grid(grid, output, {.format = format, .progress = progress});
            } catch (const Cancelled&) {
                CHECK((listing_of(folder) == before));
            }
        }
        CHECK(reports.size() > 2);
        CHECK(std::ranges::is_sorted(reports));
        CHECK(reports.back() == 1);
        CHECK((listing_of(folder) != before));
    }
}

TEST_CASE("the files written are those that were announced") {
    const Grid grid = full_grid(Mode::solid, {3, 4, 2});
    for (const Format format : {Format::vdb, Format::raw, Format::npy, Format::nrrd, Format::vti}) {
        const ScratchFolder folder;
        const fs::path output = folder.path() / "a.b.c";
        const bool preview = format == Format::raw;
        Written written = write_grid(grid, output, {.format = format, .preview = preview});
        written.companions.push_back(written.output);
        CHECK(std::ranges::is_permutation(written.companions,
                                          output_files(output, format, grid.channels(), preview)));
        CHECK(listing_of(folder).size() == written.companions.size());
    }
}

TEST_CASE("what a killed process left is removed by any later write, but not a live one's") {
    const ScratchFolder folder;
    OutputFiles live;
    live.add(folder.path() / "live.vdb", "whole");
    const std::size_t with_live_only = listing_of(folder).size();
    die_while_writing(folder.path() / "dead.vdb");
    CHECK(listing_of(folder).size() > with_live_only);

    write_grid(small_grid(), folder.path() / "other.vdb");
    CHECK(listing_of(folder).size() == with_live_only + 1);
    live.commit(folder.path() / "live.vdb");
    CHECK(file_bytes(folder.path() / "live.vdb") == "whole");
}

TEST_CASE("leftovers can be removed without writing") {
    const ScratchFolder folder;
    die_while_writing(folder.path() / "a.vdb");
    CHECK_FALSE(listing_of(folder).empty());
    remove_leftovers(folder.path() / "a.vdb");
    CHECK(listing_of(folder).empty());
}

TEST_CASE("many threads write into one new folder at once") {
    const ScratchFolder folder;
    const Grid grid = small_grid();
    std::atomic<int> failures = 0;
    std::vector<std::thread> threads;
    threads.reserve(8);
    for (int thread = 0; thread < 8; ++thread) {
        threads.emplace_back([&, thread] {
            for (int i = 0; i < 100; ++i) {
                try {
                    const std::string name = std::to_string(thread % 4 * 100 + i) + ".binvox";
                    write_grid(grid, folder.path() / "new" / name, {.threads = 1});
                } catch (const Error&) {
                    ++failures;
                }
            }
        });
    }
    for (std::thread& thread : threads) thread.join();
    CHECK(failures.load() == 0);
    CHECK(listing_of(folder).size() == 1 + 2 * 400);
}

TEST_CASE("a name may be as long as the file system allows, and its companions' too") {
    const ScratchFolder folder;
    const std::string stem(251, 'n');
    CHECK_THROWS_WITH_AS(write_grid(small_grid(), folder.path() / (stem + ".raw")),
                         doctest::Contains("shorter name"), OutputError);
    CHECK(listing_of(folder).empty());
    CHECK(exists(write_grid(small_grid(), folder.path() / (stem + ".vdb")).output));
}

TEST_CASE("something in a companion's way fails the write before any file changes") {
    ScratchFolder folder;
    const fs::path output = folder.write("a.raw", "earlier");
    fs::create_directory(folder.path() / "a.raw.json");
    CHECK_THROWS_AS(write_grid(small_grid(), output), OutputError);
    CHECK_THROWS_AS(write_grid(small_grid(), output / "below-a-file.vdb"), OutputError);
    CHECK(file_bytes(output) == "earlier");
}

TEST_CASE("if the last rename fails, the companions are put back") {
    ScratchFolder folder;
    const fs::path main = folder.path() / "main";
    const fs::path replaced = folder.write("replaced", "earlier");
    {
        OutputFiles files;
        for (const fs::path& name : {main, replaced, folder.path() / "new"})
            files.add(name, "later");
        fs::create_directory(main);
        CHECK_THROWS_AS(files.commit(main), OutputError);
    }
    CHECK((listing_of(folder) == Listing{{main, ""}, {replaced, "earlier"}}));
}

TEST_CASE("a pipe is not replaced") {
    const ScratchFolder folder;
    const fs::path pipe = folder.path() / "pipe.vdb";
    REQUIRE(mkfifo(pipe.c_str(), 0600) == 0);
    CHECK_THROWS_AS(write_grid(small_grid(), pipe), OutputError);
    CHECK(is_fifo(pipe));
}

TEST_CASE("writing through a link keeps the link and the file's permissions") {
    ScratchFolder folder;
    fs::create_directory(folder.path() / "store");
    const fs::path target = folder.write("store/a.binvox", "earlier");
    const fs::perms private_file = fs::perms::owner_read | fs::perms::owner_write;
    fs::permissions(target, private_file);
    fs::create_symlink("store/a.binvox", folder.path() / "link.binvox");
    CHECK_THROWS_AS(write_grid(small_grid(), folder.path() / "link.binvox"), OptionError);
    write_grid(small_grid(), folder.path() / "link.binvox", {.force = true});
    CHECK(is_symlink(folder.path() / "link.binvox"));
    CHECK(file_bytes(target).starts_with("#binvox"));
    CHECK((status(target).permissions() == private_file));
}

TEST_CASE("the number of threads does not change a byte") {
    const Grid grid = Voxelizer({.device = "cpu"})
                          .run(octahedron({0, 0, 0}, 1), {.resolution = 90, .mode = Mode::solid});
    for (const Format format : all_formats()) {
        if (format == Format::vdb) continue;  // Its header holds a random UUID.
        const ScratchFolder folder;
        WriteOptions options{.format = format, .preview = format == Format::raw};
        write_grid(grid, folder.path() / "a", options);
        const Listing with_all = listing_of(folder);
        options.threads = 1;
        write_grid(grid, folder.path() / "a", options);
        CHECK((listing_of(folder) == with_all));
    }
}
