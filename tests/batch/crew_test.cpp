#include "batch/crew.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <latch>
#include <thread>
#include <utility>
#include <voxelize/error.hpp>

#include "batch/loading.hpp"

using namespace voxelize;
using batch::Crew;

namespace {

void pause_briefly() { std::this_thread::sleep_for(std::chrono::microseconds(200)); }

}  // namespace

TEST_CASE("every file is taken once, and delivered on the calling thread") {
    for (const int threads : {1, 3, 16}) {
        for (const std::size_t files : {0, 1, 2000}) {
            std::vector<int> deliveries(files);
            const auto caller = std::this_thread::get_id();
            const auto task = [&](std::size_t file, Crew::Worker&) -> Crew::Delivery {
                return [&, file] { deliveries[file] += std::this_thread::get_id() == caller; };
            };
            Crew(files, threads, Stage::reading).run(task, {});
            CHECK(deliveries == std::vector(files, 1));
        }
    }
}

TEST_CASE("workers run at once, and wait for a caller that is slow to take their reports") {
    std::latch together(4);
    std::atomic<std::size_t> started = 0;
    std::size_t delivered = 0;
    std::size_t most_ahead = 0;
    const auto task = [&](std::size_t file, Crew::Worker&) -> Crew::Delivery {
        if (file < 4) together.arrive_and_wait();
        ++started;
        return [&] {
            if (delivered < 200) pause_briefly();
            most_ahead = std::max(most_ahead, started - delivered++);
        };
    };
    Crew(5000, 4, Stage::reading).run(task, {});
    CHECK(delivered == 5000);
    CHECK(most_ahead < 1000);
}

TEST_CASE("a cancelled crew shows a write until it has been cleared away, and starts no other") {
    std::atomic<bool> may_finish = false;
    std::atomic<int> writes = 0;
    const auto task = [&](std::size_t, Crew::Worker& worker) -> Crew::Delivery {
        const Progress progress = worker.enter(Stage::writing);
        ++writes;
        while (progress(0.5) || !may_finish) pause_briefly();
        return [] {};
    };
    int refusals = 0;
    const auto watcher = [&](const BatchProgress& now) {
        if (writes < 2 || may_finish) return !may_finish;
        CHECK(now.stage == Stage::writing);
        may_finish = ++refusals == 3;
        return false;
    };
    CHECK_THROWS_AS(Crew(100, 2, Stage::reading).run(task, watcher), Cancelled);
    CHECK(writes == 2);
}

TEST_CASE("a callback that throws is not called again, and its exception comes out") {
    int calls = 0;
    const auto fail = [&] { throw std::out_of_range(std::to_string(++calls)); };
    const auto failing = [&](std::size_t, Crew::Worker&) -> Crew::Delivery { return fail; };
    CHECK_THROWS_AS(Crew(5000, 4, Stage::reading).run(failing, {}), std::out_of_range);
    const auto idle = [](std::size_t, Crew::Worker&) -> Crew::Delivery { return [] {}; };
    const auto watcher = [&](const BatchProgress&) { return fail(), true; };
    CHECK_THROWS_AS(Crew(5000, 4, Stage::reading).run(idle, watcher), std::out_of_range);
    CHECK(calls == 2);
}

TEST_CASE("a file gets more threads of its own when it is large or among the last") {
    const Crew crew(100, 16, Stage::reading);
    CHECK(crew.threads_for(0, 0) == 1);
    CHECK(crew.threads_for(0, 0.5) == 8);
    CHECK(crew.threads_for(0, 7) == 16);
    CHECK(crew.threads_for(96, 0) == 4);
    CHECK(crew.threads_for(99, 0) == 16);
}

TEST_CASE("a file that runs out of memory beside others is tried once more") {
    const Job job{.inputs = {"a.obj"}};
    int tries = 0;
    const auto failing = [&](int times, const auto& error) {
        return [&tries, times, error](bool /*alone*/) {
            if (++tries <= times) throw error;
        };
    };
    CHECK(batch::Attempts(4).error_of(job, failing(1, std::bad_alloc())).empty());
    CHECK(std::exchange(tries, 0) == 2);
    CHECK(batch::Attempts(4).error_of(job, failing(9, LimitError("large"))) == "a.obj: large");
    CHECK(std::exchange(tries, 0) == 2);
    CHECK(batch::Attempts(1).error_of(job, failing(9, LimitError("large"))) == "a.obj: large");
    CHECK(std::exchange(tries, 0) == 1);
    CHECK(batch::Attempts(4).error_of(job, failing(9, InputError("a.obj: bad"))) == "a.obj: bad");
    CHECK(tries == 1);
}
