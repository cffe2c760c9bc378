#include "platform/child_process.hpp"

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
#include <filesystem>
#include <optional>
#include <system_error>
#include <utility>

#include "platform/helper_protocol.hpp"

namespace voxelize {
namespace {

[[noreturn]] void fail_to_start(int error) {
    throw std::system_error(error, std::generic_category());
}

/// It is kept clear of the numbers that the program's own files get.
class Descriptor {
public:
    explicit Descriptor(int opened) {
        number_ = opened < 0 ? -1 : fcntl(opened, F_DUPFD_CLOEXEC, helper_socket + 1);
        const int error = errno;
        if (opened >= 0) close(opened);
        if (number_ < 0) fail_to_start(error);
    }
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor() { close(number_); }

    [[nodiscard]] int number() const { return number_; }

private:
    int number_;
};

/// In a portable wheel, the copy of the program that finds the wheel's own libraries.
std::filesystem::path packaged_program([[maybe_unused]] std::string_view image,
                                       [[maybe_unused]] std::string_view name) {
#ifdef VOXELIZE_PORTABLE_WHEEL
    // The module and the command each lie one folder down in site-packages.
    Dl_info holder{};
    dladdr(image.data(), &holder);
    std::filesystem::path binary = holder.dli_fname;
    if (binary.extension() != ".so") binary = std::filesystem::read_symlink("/proc/self/exe");
    return binary.parent_path().parent_path() / "voxelize" / name;
#else
    return {};
#endif
}

/// Beside this library or the running program. Otherwise its bare name is looked for on the PATH.
std::filesystem::path installed_program(const std::string& name) {
    Dl_info holder{};
    dladdr(reinterpret_cast<const void*>(&installed_program), &holder);
    for (const char* const binary : {holder.dli_fname, "/proc/self/exe"}) {
        std::error_code error;
        // The running program's own name may be relative to a folder that it has left.
        if (binary == nullptr || binary[0] != '/') continue;
        std::filesystem::path file =
            std::filesystem::canonical(binary, error).replace_filename(name);
        if (!error && exists(file, error)) return file;
    }
    return name;
}

void write_program(std::string_view image, const Descriptor& program) {
    // The kernel would answer with SIGXFSZ.
    if (rlimit size{}; getrlimit(RLIMIT_FSIZE, &size) == 0 && size.rlim_cur < image.size()) {
        fail_to_start(EFBIG);
    }
    if (write(program.number(), image.data(), image.size()) != std::ssize(image)) {
        fail_to_start(errno);
    }
}

pid_t spawn(std::string_view image, std::array<std::string, 4> arguments, int socket) {
    std::string program =
        image.empty() ? installed_program(arguments[0]) : packaged_program(image, arguments[0]);
    std::optional<Descriptor> in_memory;
    if (program.empty()) {
        in_memory.emplace(memfd_create("voxelize-helper", MFD_CLOEXEC));
        write_program(image, *in_memory);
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
        posix_spawnp(&process, program.c_str(), &files, &attributes, words.data(), environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    if (error != 0) fail_to_start(error);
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

void exchange(int socket, std::string_view unsent,
              const std::function<void(std::string_view)>& take) {
    if (unsent.empty()) shutdown(socket, SHUT_WR);
    std::array<char, 1 << 16> piece;
    while (true) {
        take({});
        pollfd ready{socket, static_cast<short>(unsent.empty() ? POLLIN : POLLOUT), 0};
        if (poll(&ready, 1, 50) <= 0) continue;
        const ssize_t moved =
            unsent.empty()
                ? recv(socket, piece.data(), piece.size(), MSG_DONTWAIT)
                : send(socket, unsent.data(), unsent.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
        if (moved < 0 && (errno == EAGAIN || errno == EINTR)) continue;
        if (moved <= 0) return;
        if (unsent.empty()) {
            take({piece.data(), static_cast<std::size_t>(moved)});
            continue;
        }
        unsent.remove_prefix(static_cast<std::size_t>(moved));
        if (unsent.empty()) shutdown(socket, SHUT_WR);
    }
}

}  // namespace

Ending run_child(std::string_view image, std::array<std::string, 4> words, std::string_view input,
                 const std::function<void(std::string_view)>& take) {
    std::array<int, 2> ends{-1, -1};
    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data());
    std::optional<Descriptor> theirs(std::in_place, ends[1]);
    const Descriptor ours(ends[0]);
    Child child(spawn(image, std::move(words), theirs->number()));
    theirs.reset();
    exchange(ours.number(), input, take);
    const int status = child.wait();
    return {WIFSIGNALED(status) ? WTERMSIG(status) : 0, WEXITSTATUS(status)};
}

}  // namespace voxelize
