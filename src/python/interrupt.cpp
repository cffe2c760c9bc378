#include "python/interrupt.hpp"

namespace voxelize::python {

using Clock = std::chrono::steady_clock;

SignalWatch::SignalWatch(Callback callback)
    : callback_(std::move(callback)), last_check_(Clock::now()) {}

bool SignalWatch::may_continue(double share) {
    if (raised_) return false;
    // Taking the GIL from a busy thread costs 5 ms, more than most runs.
    if (!callback_ && Clock::now() - last_check_ < std::chrono::milliseconds(50)) return true;
    const nb::gil_scoped_acquire acquire;
    last_check_ = Clock::now();
    try {
        if (PyErr_CheckSignals() != 0) throw nb::python_error();
        return !callback_ || !(*callback_)(share).is(nb::bool_(false));
    } catch (const nb::python_error&) {
        raised_ = std::current_exception();
        return false;
    }
}

void SignalWatch::rethrow() const {
    if (raised_) std::rethrow_exception(raised_);
}

}  // namespace voxelize::python
