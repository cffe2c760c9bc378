#include "platform/process.hpp"

#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <exception>
#include <mutex>
#include <string_view>
#include <system_error>

namespace voxelize {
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

bool is_memory_capped() {
    const auto is_capped = [](auto resource) {
        rlimit limit{};
        return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
    };
    return is_capped(RLIMIT_AS) || is_capped(RLIMIT_DATA);
}

/// Gives the size that it replaces.
std::size_t set_default_stack(std::size_t bytes) {
    pthread_attr_t attributes;
    std::size_t before = 0;
    if (pthread_getattr_default_np(&attributes) != 0) return 0;
    pthread_attr_getstacksize(&attributes, &before);
    if (pthread_attr_setstacksize(&attributes, bytes) == 0) pthread_setattr_default_np(&attributes);
    pthread_attr_destroy(&attributes);
    return before;
}

constinit std::size_t usual_stack = 0;
constinit std::terminate_handler usual_terminate = nullptr;

bool is_for_want_of_a_thread(const std::exception_ptr& failure) {
    try {
        if (failure) std::rethrow_exception(failure);
    } catch (const std::system_error& error) {
        return error.code() == std::errc::resource_unavailable_try_again;
    } catch (const std::bad_alloc&) {
        return true;
    } catch (const std::exception& error) {
        return std::string_view(error.what()).starts_with("pthread_create");  // oneTBB's.
    }
    return false;
}

/// Libraries start threads where nothing of ours can catch the failure.
void on_terminate() {
    if (!is_for_want_of_a_thread(std::current_exception())) usual_terminate();
    // Several threads may fail at once. The first says why, and the others wait for the end.
    static constinit std::mutex first;
    first.lock();
    constexpr std::string_view line =
        "voxelize: error: no room for a thread; raise ulimit -d, -v or -u, or use fewer threads\n";
    [[maybe_unused]] const auto written = write(STDERR_FILENO, line.data(), line.size());
    _exit(1);
}

/// Debian's OpenVDB loads log4cplus, which starts idle threads before `main`. Their usual stacks
/// would use up a low `ulimit -d`.
void before_libraries_start(int /*count*/, char** /*words*/, char** /*environment*/) {
    usual_terminate = std::set_terminate(on_terminate);
    if (is_memory_capped()) usual_stack = set_default_stack(256 << 10);
}

[[gnu::used, gnu::section(".preinit_array")]] auto* const early_hook = before_libraries_start;

void tune_allocator() {
#ifdef __GLIBC__
    if (is_memory_capped()) {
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
    if (usual_stack != 0) set_default_stack(usual_stack);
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

}  // namespace voxelize
