// The `main` of a helper program:
//   helper ARGUMENT MEMORY_BYTES CPU_SECONDS, with its input on `helper_socket`
#pragma once

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdio>
#include <new>
#include <string>

#include "platform/helper_protocol.hpp"

namespace voxelize {

inline void lower_limit(decltype(RLIMIT_AS) resource, rlim_t wanted) {
    rlimit limit{};
    getrlimit(resource, &limit);
    limit.rlim_cur = std::min(limit.rlim_cur, wanted);
    setrlimit(resource, &limit);
}

inline std::string receive_input() {
    std::string bytes;
    std::array<char, 1 << 16> piece;
    for (ssize_t got = 0; (got = read(helper_socket, piece.data(), piece.size())) > 0;) {
        bytes.append(piece.data(), static_cast<std::size_t>(got));
    }
    return bytes;
}

/// The name of a file in memory that holds the bytes, for a library that takes only names.
inline std::string as_file(std::string_view bytes) {
    const int descriptor = memfd_create("input", 0);
    std::FILE* const file = fdopen(descriptor, "wb");
    if (file == nullptr || std::fwrite(bytes.data(), 1, bytes.size(), file) != bytes.size() ||
        std::fflush(file) != 0)
        _exit(helper_out_of_memory);
    return "/proc/self/fd/" + std::to_string(descriptor);
}

struct Sender {
    std::FILE* out = fdopen(helper_socket, "wb");

    void move(const void* bytes, std::size_t count) const { std::fwrite(bytes, 1, count, out); }
    static void expect(std::uint64_t /*count*/, std::size_t /*item_bytes*/) {}
};

/// Sends what `answer(input, argument)` returns, and ends the process.
template <class Answer>
int serve(int count, char** words, Answer answer) {
    if (count != 4) return 2;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    lower_limit(RLIMIT_CORE, 0);
    lower_limit(RLIMIT_AS, std::stoull(words[2]));
    lower_limit(RLIMIT_CPU, std::stoull(words[3]));
    // The library would turn the exception into a message like any other.
    std::set_new_handler([] { _exit(helper_out_of_memory); });

    auto reply = answer(receive_input(), words[1]);
    Sender sender;
    Transfer transfer(sender);
    transfer(reply);
    _exit(std::fclose(sender.out) == 0 ? 0 : 1);
}

}  // namespace voxelize
