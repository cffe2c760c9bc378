// Says when a caller is next to be told of progress, and so asked whether to go on.
#pragma once

#include <chrono>

namespace voxelize {

class Ticker {
public:
    using Clock = std::chrono::steady_clock;

    /// Unlike a new one, it is not due at once.
    static Ticker started() {
        Ticker ticker;
        ticker.is_due();
        return ticker;
    }

    [[nodiscard]] Clock::time_point next() const { return next_; }

    bool is_due() {
        const Clock::time_point now = Clock::now();
        if (now < next_) return false;
        next_ = now + std::chrono::milliseconds(50);
        return true;
    }

private:
    Clock::time_point next_{};
};

}  // namespace voxelize
