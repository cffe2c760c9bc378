#include "cli/process.hpp"

#include <fcntl.h>
#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include <atomic>
#include <csignal>

namespace voxelize::cli {
namespace {

std::atomic<int> first_signal = 0;

/// Otherwise an output file would get a closed one's number, and messages would land in it.
/// Writing to them still fails.
void occupy_closed_standard_files() {
    for (int file = STDIN_FILENO; file <= STDERR_FILENO; ++file) {
        if (fcntl(file, F_GETFD) == -1) open("/dev/null", O_RDONLY);
    }
}

void catch_signals() {
    // Without SA_RESTART, so that a write to a pipe that nobody empties is interrupted.
    struct sigaction stop {};
    stop.sa_handler = ask_to_stop;
    sigaction(SIGINT, &stop, nullptr);
    sigaction(SIGTERM, &stop, nullptr);
    const bool under_nohup = std::signal(SIGHUP, SIG_IGN) == SIG_IGN;
    if (!under_nohup) sigaction(SIGHUP, &stop, nullptr);
    // The write then fails, and is cleaned up after like any other.
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
}

void tune_allocator() {
#ifdef __GLIBC__
    const auto is_capped = [](auto resource) {
        rlimit limit{};
        return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
    };
    if (is_capped(RLIMIT_AS) || is_capped(RLIMIT_DATA)) {
        // Each thread's arena reserves 64 MiB of addresses, which would use up a `ulimit -v`.
        mallopt(M_ARENA_MAX, 1);
        return;
    }
    // The next file reuses this one's memory, which spares threads queueing for page faults.
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 128 << 20);
    mallopt(M_TOP_PAD, 64 << 20);
#endif
}

}  // namespace

void prepare_process() {
    occupy_closed_standard_files();
    catch_signals();
    tune_allocator();
}

int stop_signal() { return first_signal; }

void ask_to_stop(int signal) {
    int none = 0;
    first_signal.compare_exchange_strong(none, signal);
}

void leave(int status) {
    if (const int signal = stop_signal(); signal != 0) {
        std::signal(signal, SIG_DFL);
        std::raise(signal);
        // The first process of a container survives that.
        status = 128 + signal;
    }
    _exit(status);
}

}  // namespace voxelize::cli
