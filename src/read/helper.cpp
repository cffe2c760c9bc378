#include "read/helper.hpp"

#include <fmt/format.h>

#include <csignal>

#include "platform/child_process.hpp"
#include "platform/host_memory.hpp"

namespace voxelize::reading {

void Receiver::move(void* bytes, std::size_t count) {
    if (count > rest_.size()) fail();
    std::memcpy(bytes, rest_.data(), count);
    rest_.remove_prefix(count);
}

void Receiver::expect(std::uint64_t count, std::size_t item_bytes) const {
    if (count > rest_.size()) fail();
    source_.require_memory(count * item_bytes, "its contents");
}

void Receiver::check(const std::string& error) const {
    if (error.empty()) return;
    source_.fail(
        fmt::format("{} cannot read it: {}; {}", helper_.library, quote(error), helper_.advice));
}

void Receiver::fail() const {
    source_.fail(fmt::format("{} failed on it, so it is probably damaged; {}", helper_.library,
                             helper_.advice));
}

std::string run_helper(Source& source, const Helper& helper, const std::string& argument,
                       std::uint64_t file_size) {
    constexpr int missing_library = 127;               // The loader's exit status.
    constexpr std::uint64_t least_memory = 256 << 20;  // Its libraries take some addresses.
    const std::uint64_t memory =
        std::min((1 << 30) + 128 * file_size, std::max(free_host_memory(), least_memory));
    const std::uint64_t seconds = 10 + (file_size >> 20);

    std::string reply;
    const auto take = [&](std::string_view bytes) {
        source.report(done::loading);
        source.require_memory(2 * bytes.size(), "its contents");
        reply += bytes;
    };
    Ending ending;
    try {
        ending = run_child(helper.image != nullptr ? helper.image() : "",
                           {std::string(helper.program), argument, std::to_string(memory),
                            std::to_string(seconds)},
                           source.contents, take);
    } catch (const std::system_error& error) {
        if (helper.image == nullptr && error.code() == std::errc::no_such_file_or_directory) {
            source.fail(
                fmt::format("reading it needs the program {}; run 'scripts/run --with-cad' in "
                            "voxelize's source, and put "
                            "build/{} on the PATH",
                            helper.program, helper.program));
        }
        source.refuse(
            fmt::format("cannot start the process that reads it ({}); check the limits of ulimit",
                        error.code().message()));
    }
    if (ending.signal != 0) {
        source.fail(ending.signal == SIGXCPU
                        ? fmt::format("{} did not finish it in {} s, so it is probably damaged; {}",
                                      helper.library, seconds, helper.advice)
                        : fmt::format("{} crashed on it (signal {}), so it is probably damaged; {}",
                                      helper.library, ending.signal, helper.advice));
    }
    if (ending.status == helper_out_of_memory) {
        source.refuse(
            fmt::format("{} ran out of memory, of which it may take {}, so the file is damaged "
                        "or too large; {}",
                        helper.library, format_bytes(memory), helper.advice));
    }
    if (ending.status == missing_library) {
        source.fail(fmt::format("reading it needs {}, which cannot be loaded; install that",
                                helper.library_file));
    }
    return reply;
}

}  // namespace voxelize::reading
