#include "read/helper/process.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <utility>

#include "base/host_memory.hpp"

namespace voxelize::reading {
namespace {

constexpr int missing_library = 127;  // The loader's exit status.

[[noreturn]] void fail_to_start(const Source& source, int error) {
    source.refuse(
        fmt::format("cannot start the process that reads it ({}); check the limits of ulimit",
                    std::generic_category().message(error)));
}

/// It is kept clear of the numbers that the program's own files get.
class Descriptor {
public:
    Descriptor(const Source& source, int opened) {
        number_ = opened < 0 ? -1 : fcntl(opened, F_DUPFD_CLOEXEC, helper_socket + 1);
        const int error = errno;
        if (opened >= 0) close(opened);
        if (number_ < 0) fail_to_start(source, error);
    }
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor() { close(number_); }

    [[nodiscard]] int number() const { return number_; }

private:
    int number_;
};

/// In a portable wheel, the copy of the program that finds the wheel's own libraries.
std::filesystem::path packaged_program([[maybe_unused]] const Helper& helper) {
#ifdef VOXELIZE_PORTABLE_WHEEL
    // The module and the command each lie one folder down in site-packages.
    Dl_info holder{};
    dladdr(helper.image().data(), &holder);
    std::filesystem::path binary = holder.dli_fname;
    if (binary.extension() != ".so") binary = std::filesystem::read_symlink("/proc/self/exe");
    return binary.parent_path().parent_path() / "voxelize" / helper.program;
#else
    return {};
#endif
}

void write_program(const Source& source, std::string_view image, const Descriptor& program) {
    // The kernel would answer with SIGXFSZ.
    if (rlimit size{}; getrlimit(RLIMIT_FSIZE, &size) == 0 && size.rlim_cur < image.size()) {
        fail_to_start(source, EFBIG);
    }
    if (write(program.number(), image.data(), image.size()) != std::ssize(image)) {
        fail_to_start(source, errno);
    }
}

pid_t spawn(const Source& source, const Helper& helper, std::array<std::string, 4> arguments,
            int socket) {
    std::string program = packaged_program(helper);
    std::optional<Descriptor> in_memory;
    if (program.empty()) {
        in_memory.emplace(source, memfd_create("voxelize-helper", MFD_CLOEXEC));
        write_program(source, helper.image(), *in_memory);
        program = fmt::format("/proc/self/fd/{}", in_memory->number());
    }

    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, socket, helper_socket);
    for (int standard = 0; standard < 3; ++standard) {
        posix_spawn_file_actions_addopen(&files, standard, "/dev/null", O_RDWR, 0);
    }
    // In a group of its own, Ctrl-C reaches it only through us, and so does not look like a crash.
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(
        &attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigaddset(&signals, SIGXCPU);
    posix_spawnattr_setsigdefault(&attributes, &signals);

    std::array<char*, 5> words{};
    for (std::size_t i = 0; i < arguments.size(); ++i) words[i] = arguments[i].data();
    pid_t process = 0;
    const int error =
        posix_spawn(&process, program.c_str(), &files, &attributes, words.data(), environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    if (error != 0) fail_to_start(source, error);
    return process;
}

/// Ends the process if an error or a cancelled run leaves it behind.
class Child {
public:
    explicit Child(pid_t process) : process_(process) {}
    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;
    ~Child() {
        if (process_ == 0) return;
        kill(process_, SIGKILL);
        wait();
    }

    /// 0 too where the caller has its children reaped for it.
    int wait() {
        const pid_t process = std::exchange(process_, 0);
        int status = 0;
        while (waitpid(process, &status, 0) < 0 && errno == EINTR) {
        }
        return status;
    }

private:
    pid_t process_;
};

/// Sends the file, and gives all that comes back.
std::string exchange(Source& source, int socket) {
    std::string_view unsent = source.contents;
    std::string reply;
    if (unsent.empty()) shutdown(socket, SHUT_WR);
    std::array<char, 1 << 16> piece;
    while (true) {
        source.report(done::loading);
        pollfd ready{socket, static_cast<short>(unsent.empty() ? POLLIN : POLLOUT), 0};
        if (poll(&ready, 1, 50) <= 0) continue;
        const ssize_t moved =
            unsent.empty()
                ? recv(socket, piece.data(), piece.size(), MSG_DONTWAIT)
                : send(socket, unsent.data(), unsent.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
        if (moved < 0 && (errno == EAGAIN || errno == EINTR)) continue;
        if (moved <= 0) return reply;
        if (unsent.empty()) {
            source.require_memory(2 * moved, "its contents");
            reply.append(piece.data(), static_cast<std::size_t>(moved));
            continue;
        }
        unsent.remove_prefix(static_cast<std::size_t>(moved));
        if (unsent.empty()) shutdown(socket, SHUT_WR);
    }
}

}  // namespace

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
    constexpr std::uint64_t least_memory = 256 << 20;  // Its libraries take some addresses.
    const std::uint64_t memory =
        std::min((1 << 30) + 128 * file_size, std::max(free_host_memory(), least_memory));
    const std::uint64_t seconds = 10 + (file_size >> 20);

    std::array<int, 2> ends{-1, -1};
    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data());
    std::optional<Descriptor> theirs(std::in_place, source, ends[1]);
    const Descriptor ours(source, ends[0]);
    Child child(spawn(
        source, helper,
        {std::string(helper.program), argument, std::to_string(memory), std::to_string(seconds)},
        theirs->number()));
    theirs.reset();
    std::string reply = exchange(source, ours.number());

    const int status = child.wait();
    if (WIFSIGNALED(status)) {
        source.fail(WTERMSIG(status) == SIGXCPU
                        ? fmt::format("{} did not finish it in {} s, so it is probably damaged; {}",
                                      helper.library, seconds, helper.advice)
                        : fmt::format("{} crashed on it (signal {}), so it is probably damaged; {}",
                                      helper.library, WTERMSIG(status), helper.advice));
    }
    if (WEXITSTATUS(status) == helper_out_of_memory) {
        source.refuse(
            fmt::format("{} ran out of memory, of which it may take {}, so the file is damaged "
                        "or too large; {}",
                        helper.library, format_bytes(memory), helper.advice));
    }
    if (WEXITSTATUS(status) == missing_library) {
        source.fail(fmt::format("reading it needs {}, which cannot be loaded; install that",
                                helper.library_file));
    }
    return reply;
}

}  // namespace voxelize::reading
