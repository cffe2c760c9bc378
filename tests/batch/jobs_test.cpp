// The batch API as a program other than ours uses it. tests/cli has the rules of planning.
#include <doctest/doctest.h>
#include <fmt/format.h>

#include <set>
#include <voxelize/batch.hpp>
#include <voxelize/error.hpp>

#include "batch/voxelizers.hpp"
#include "support/paths.hpp"

using namespace voxelize;
namespace fs = std::filesystem;

namespace {

/// A folder of `count` squares in the plane z = 0, with sides 1, 2, 3 and so on.
struct Squares {
    explicit Squares(int count) {
        for (int side = 1; side <= count; ++side) {
            folder.write(
                fmt::format("{:03}.obj", side),
                fmt::format("v 0 0 0\nv {0} 0 0\nv {0} {0} 0\nv 0 {0} 0\nf 1 2 3 4\n", side));
        }
        options.output = folder.path() / "out";
    }

    [[nodiscard]] std::vector<Job> plan() const {
        return plan_jobs(std::vector{folder.path().string()}, options);
    }

    test::ScratchFolder folder;
    BatchOptions options{.voxels = {.voxel_size = 1}, .format = Format::raw, .threads = 4};
};

}  // namespace

TEST_CASE("a plan writes nothing, and its parts run on a voxelizer that the caller keeps") {
    Squares squares(20);
    squares.options.shared_grid = true;
    const std::vector<Job> jobs = squares.plan();
    REQUIRE(jobs.size() == 20);
    CHECK(!fs::exists(squares.options.output));

    Voxelizer voxelizer({.device = "cpu", .threads = 1});
    std::size_t reports = 0;
    for (const std::size_t first : {15, 0, 5, 10}) {
        const auto check = [&](const Report& report) {
            const std::size_t side = first + report.job + 1;
            CHECK(report.status == Status::ok);
            CHECK(report.voxels == side * side);
            CHECK(fs::file_size(report.output) == 20 * 20);
            ++reports;
        };
        run_jobs(std::span(jobs).subspan(first, 5), squares.options, voxelizer, check);
    }
    CHECK(reports == 20);
}

TEST_CASE("a small job takes an extra voxelizer and does not wait for the caller's") {
    Voxelizer callers({.device = "cpu"});
    const std::function<Voxelizer&()> start = [&]() -> Voxelizer& { return callers; };
    batch::Voxelizers voxelizers(start, 1'000'000);
    CHECK(voxelizers.borrow(1'000'001).get() == &callers);
    const auto held = voxelizers.borrow(std::nullopt);
    CHECK(held.get() == &callers);
    const auto first = voxelizers.borrow(1'000'000);
    const Voxelizer* const second = voxelizers.borrow(1).get();
    CHECK(std::set<const Voxelizer*>{&callers, first.get(), second}.size() == 3);
    CHECK(voxelizers.borrow(1).get() == second);
}

TEST_CASE("a voxelizer that cannot start is asked for once, and fails every job") {
    const Squares squares(20);
    int starts = 0;
    const auto start = [&]() -> Voxelizer& {
        ++starts;
        throw DeviceError("no GPU");
    };
    std::size_t failures = 0;
    run_jobs(squares.plan(), squares.options, start,
             [&](const Report& report) { failures += report.error == report.input + ": no GPU"; });
    CHECK(starts == 1);
    CHECK(failures == 20);
}

TEST_CASE("a cancelled run leaves only what it reported, and the voxelizer works on") {
    Squares squares(200);
    squares.options.format = Format::nrrd;
    const std::vector<Job> jobs = squares.plan();
    fs::create_directory(squares.options.output);
    Voxelizer voxelizer({.device = "cpu", .threads = 1});
    std::ptrdiff_t done = 0;
    const auto count = [&](const Report& report) { done += report.status == Status::ok; };
    const auto refuse = [](const BatchProgress&) { return false; };
    CHECK_THROWS_AS(run_jobs(jobs, squares.options, voxelizer, count, refuse), Cancelled);
    CHECK(std::distance(fs::directory_iterator(squares.options.output), {}) == done);

    done = 0;
    run_jobs(jobs, squares.options, voxelizer, count);
    CHECK(done == 200);
}

TEST_CASE("a job that is given an error is reported and not run") {
    const Squares squares(1);
    Job job = squares.plan().at(0);
    job.error = "its \"worker\" died";
    const std::string line = to_json(initial_report(job, squares.options));
    CHECK(line.find(R"("status":"failed")") != std::string::npos);
    CHECK(line.find(R"("error":"its \"worker\" died")") != std::string::npos);

    Voxelizer voxelizer({.device = "cpu"});
    std::string reported;
    run_jobs({&job, 1}, squares.options, voxelizer,
             [&](const Report& report) { reported = to_json(report); });
    CHECK(reported == line);
    CHECK(!fs::exists(squares.options.output));
}
