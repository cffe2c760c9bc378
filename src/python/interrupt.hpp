// Long calls run without the GIL, and take it back now and then to answer Ctrl-C.
#pragma once

#include <chrono>
#include <exception>
#include <voxelize/error.hpp>

#include "python/threads.hpp"

namespace voxelize::python {

/// Takes the share of the work done, and may return False to stop it.
using Callback = std::optional<nb::callable>;

class SignalWatch {
public:
    explicit SignalWatch(Callback callback);

    /// Called without the GIL.
    bool may_continue(double share);

    /// Throws what a signal handler or the callback raised, if anything.
    void rethrow() const;

private:
    Callback callback_;
    std::chrono::steady_clock::time_point last_check_;
    std::exception_ptr raised_;
};

/// Returns `work(progress)`, which runs without the GIL.
template <class Work>
auto interruptibly(const Callback& callback, Work work) {
    SignalWatch watch(callback);
    try {
        auto result = [&] {
            const OutsidePython outside;
            return work(Progress([&watch](double share) { return watch.may_continue(share); }));
        }();
        watch.rethrow();
        return result;
    } catch (const Error&) {
        watch.rethrow();
        throw;
    }
}

}  // namespace voxelize::python
