#include "batch/budget.hpp"

#include <doctest/doctest.h>

#include <atomic>
#include <random>
#include <thread>
#include <vector>

using voxelize::batch::Budget;

TEST_CASE("shares never pass the limit together, and one that is larger runs alone") {
    constexpr std::uint64_t limit = 100;
    Budget budget(limit);
    std::atomic<std::uint64_t> held = 0;
    std::atomic<int> overdrawn = 0;
    std::atomic<int> granted = 0;
    const auto take_shares = [&](unsigned seed) {
        std::minstd_rand random(seed);
        for (int i = 0; i < 100; ++i) {
            const std::uint64_t amount = 1 + random() % 130;
            const Budget::Reservation reservation(budget, amount);
            const std::uint64_t others = held.fetch_add(amount);
            if (others > 0 && others + amount > limit) ++overdrawn;
            ++granted;
            std::this_thread::sleep_for(std::chrono::microseconds(20));
            held -= amount;
        }
    };
    {
        std::vector<std::jthread> threads(8);
        for (unsigned i = 0; i < threads.size(); ++i) threads[i] = std::jthread(take_shares, i + 1);
    }
    CHECK(overdrawn == 0);
    CHECK(granted == 800);
}

TEST_CASE("correcting an estimate downwards lets the next share in") {
    Budget budget(100);
    Budget::Reservation first(budget, 90);
    double load = 0;
    std::jthread second([&] { load = Budget::Reservation(budget, 50).load(); });
    first.correct(50);
    second.join();
    CHECK(load == 0.5);
}
