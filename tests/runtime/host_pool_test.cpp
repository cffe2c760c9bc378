#include "runtime/host_pool.hpp"

#include <doctest/doctest.h>

#include <array>

#include "runtime/buffer.hpp"

using namespace voxelize;

TEST_CASE("a pool lends its lowest gap that is large enough") {
    std::array<std::byte, 1024> memory{};
    HostPool pool(memory);
    CHECK(pool.take(1) == memory.data());
    CHECK(pool.take(256) == &memory[256]);
    CHECK(pool.take(513) == nullptr);
    CHECK(pool.give_back(memory.data()));
    CHECK_FALSE(pool.give_back(memory.data()));
    CHECK(pool.take(257) == &memory[512]);
    CHECK(pool.take(200) == memory.data());
    CHECK(pool.take(1) == nullptr);
}

TEST_CASE("a back end goes on with ordinary memory when its pool is full") {
    std::array<std::byte, 512> memory{};
    const auto backend = make_cpu_backend({}, std::make_shared<HostPool>(memory));
    for (int round = 0; round < 2; ++round) {
        const Buffer<std::byte> first(*backend, 512);
        const Buffer<std::byte> second(*backend, 512);
        CHECK(first.data() == memory.data());
        CHECK(second.data() != memory.data());
    }
}
