// A quantity, such as bytes of memory, that threads reserve some of and wait for.
#pragma once

#include <algorithm>
#include <condition_variable>
#include <cstdint>
#include <mutex>

namespace voxelize::batch {

class Budget {
public:
    explicit Budget(std::uint64_t limit) : limit_(std::max<std::uint64_t>(limit, 1)) {}

    [[nodiscard]] std::uint64_t limit() const { return limit_; }

    class Reservation {
    public:
        /// Waits until `amount` is free. More than the limit is granted when nothing else is held.
        Reservation(Budget& budget, std::uint64_t amount) : budget_(budget), amount_(amount) {
            // Small ones queue behind a large one, which would otherwise never get its turn.
            const std::scoped_lock turn(budget.queue_);
            std::unique_lock lock(budget.mutex_);
            budget.freed_.wait(
                lock, [&] { return budget.held_ == 0 || budget.held_ + amount <= budget.limit_; });
            budget.held_ += amount;
        }
        Reservation(const Reservation&) = delete;
        Reservation& operator=(const Reservation&) = delete;
        ~Reservation() { correct(0); }

        /// Its size as a fraction of the limit.
        [[nodiscard]] double load() const {
            return static_cast<double>(amount_) / static_cast<double>(budget_.limit_);
        }

        /// Replaces an estimate with what is in use. It never waits, since that is already taken.
        void correct(std::uint64_t amount) {
            const std::scoped_lock lock(budget_.mutex_);
            budget_.held_ = budget_.held_ - amount_ + amount;
            amount_ = amount;
            budget_.freed_.notify_one();
        }

    private:
        Budget& budget_;
        std::uint64_t amount_;
    };

private:
    const std::uint64_t limit_;
    std::uint64_t held_ = 0;
    std::mutex queue_;
    std::mutex mutex_;
    std::condition_variable freed_;
};

}  // namespace voxelize::batch
