// Reports a run's progress, and stops it when the caller says so.
#pragma once

#include <algorithm>
#include <voxelize/error.hpp>
#include <voxelize/types.hpp>

namespace voxelize {

class Meter {
public:
    explicit Meter(const Progress& progress) : progress_(progress) {}

    /// Says that the work which comes next is this share of the run.
    void begin(double share) { share_ = share; }

    /// Says how much of that work is done. A bar never goes back.
    void report(double done) {
        shown_ = std::clamp(finished_ + share_ * done, shown_, 1.0);
        if (progress_ && !progress_(shown_)) throw Cancelled();
    }

    /// The share of the run that is done once that work is.
    [[nodiscard]] double next_mark() const { return finished_ + share_; }

    void finish() {
        finished_ += share_;
        share_ = 0;
        report(0);
    }

private:
    const Progress& progress_;
    double finished_ = 0;
    double share_ = 0;
    double shown_ = 0;
};

}  // namespace voxelize
