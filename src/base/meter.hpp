// Reports progress, and stops the work when the caller says so.
#pragma once

#include <algorithm>
#include <memory>
#include <voxelize/error.hpp>
#include <voxelize/types.hpp>

namespace voxelize {

/// A stretch of one progress bar. The callback must outlive it.
class Meter {
public:
    Meter() = default;
    explicit Meter(const Progress& callback)
        : bar_(callback ? std::make_shared<Bar>(Bar{&callback}) : nullptr) {}

    /// The part of this stretch between two shares of it.
    [[nodiscard]] Meter slice(double from, double to) const {
        Meter slice = *this;
        slice.start_ = start_ + span_ * from;
        slice.span_ = span_ * (to - from);
        return slice;
    }

    /// Part `index` of `count` equal ones.
    [[nodiscard]] Meter part(std::size_t index, std::size_t count) const {
        const double each = 1 / static_cast<double>(count);
        return slice(each * static_cast<double>(index), each * static_cast<double>(index + 1));
    }

    /// The bar never goes back. Throws `Cancelled` if the caller asks to stop, so only the calling
    /// thread may use it.
    void report(double done) const {
        if (!bar_) return;
        bar_->shown = std::clamp(start_ + span_ * done, bar_->shown, 1.0);
        if (!(*bar_->callback)(bar_->shown)) throw Cancelled();
    }

    /// For a call that takes a callback of its own. It throws in place of returning false.
    [[nodiscard]] Progress as_progress() const {
        if (!bar_) return {};
        return [meter = *this](double done) {
            meter.report(done);
            return true;
        };
    }

private:
    struct Bar {
        const Progress* callback;
        double shown = 0;
    };

    std::shared_ptr<Bar> bar_;
    double start_ = 0;
    double span_ = 1;
};

}  // namespace voxelize
