#include "platform/console.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <system_error>

#include "platform/process.hpp"

namespace voxelize {
namespace {

constexpr std::string_view erase_line = "\r\x1b[K";

/// 0, or the error's number. It gives up on a reader that does not read once a signal has come.
int write_all(int file, std::string_view text) {
    while (!text.empty()) {
        pollfd room{.fd = file, .events = POLLOUT, .revents = 0};
        if (poll(&room, 1, stop_signal() != 0 ? 0 : 100) <= 0) {
            if (stop_signal() != 0) return EINTR;
            continue;
        }
        const ssize_t written = write(file, text.data(), text.size());
        if (written >= 0) {
            text.remove_prefix(static_cast<std::size_t>(written));
        } else if (errno != EINTR && errno != EAGAIN) {
            return errno;
        }
    }
    return 0;
}

}  // namespace

void Console::out(std::string_view text) {
    if (lost_output_) return;
    const int error = print(STDOUT_FILENO, text);
    if (error == 0) return;
    lost_output_ = true;
    if (error == EPIPE) ask_to_stop(SIGPIPE);
    if (stop_signal() != 0) return;
    err(
        fmt::format("voxelize: error: standard output: cannot write ({}); send it elsewhere, or "
                    "give -q\n",
                    std::generic_category().message(error)));
}

void Console::err(std::string_view text) { print(STDERR_FILENO, text); }

int Console::print(int file, std::string_view text) {
    if (text.empty()) return 0;
    const bool shares_screen = !status_.empty() && isatty(file) != 0;
    if (shares_screen) write_all(STDERR_FILENO, erase_line);
    const int error = write_all(file, text);
    if (shares_screen) write_all(STDERR_FILENO, status_);
    return error;
}

std::size_t Console::status_width() {
    winsize window{};
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &window) != 0) return 0;
    const char* const terminal = std::getenv("TERM");
    if (terminal != nullptr && std::string_view(terminal) == "dumb") return 0;
    const pid_t foreground = tcgetpgrp(STDERR_FILENO);
    if (foreground > 0 && foreground != getpgrp()) return 0;
    // Writing in the last column would wrap.
    return (window.ws_col > 0 ? window.ws_col : 80) - 1;
}

void Console::set_status(std::string line) {
    if (line == status_) return;
    status_ = std::move(line);
    write_all(STDERR_FILENO, fmt::format("\r{}\x1b[K", status_));
}

}  // namespace voxelize
