// What belongs to the process as a whole: its signals, its standard files and its allocator.
#pragma once

namespace voxelize {

/// Call it first, before any thread starts.
void prepare_process();

/// The signal that has asked the program to stop, or 0. SIGPIPE is noted by `ask_to_stop`.
int stop_signal();
void ask_to_stop(int signal);

/// Ends by `stop_signal()` if there is one, so that a shell sees why, and otherwise with `status`.
/// It runs no destructor: shutting CUDA down and freeing memory take time and gain nothing.
[[noreturn]] void leave(int status);

}  // namespace voxelize
