#include "batch/voxelizers.hpp"

#include "runtime/device.hpp"

namespace voxelize::batch {

Voxelizers::Loan Voxelizers::borrow(std::optional<std::uint64_t> bytes) {
    start_once();
    if (on_cpu_ && bytes && *bytes <= extra_memory_) return borrow_extra();
    turn_.lock();
    return {callers_, [this](Voxelizer*) {
                note_device();
                turn_.unlock();
            }};
}

bool Voxelizers::is_on_gpu() {
    start_once();
    return !on_cpu_;
}

void Voxelizers::throw_if_start_failed() const {
    if (start_failed_) std::rethrow_exception(start_failure_);
}

void Voxelizers::start_once() {
    const std::scoped_lock lock(mutex_);
    throw_if_start_failed();
    if (callers_ != nullptr) return;
    try {
        callers_ = &start_();
        note_device();
    } catch (...) {
        start_failure_ = std::current_exception();
        start_failed_ = true;
        throw;
    }
}

void Voxelizers::note_device() {
    // The caller's voxelizer must run once more if it has a warning to give.
    const Device& device = Device::of(*callers_);
    on_cpu_ = !device.is_gpu() && device.untold.empty();
}

Voxelizers::Loan Voxelizers::borrow_extra() {
    const std::scoped_lock lock(mutex_);
    if (idle_.empty()) {
        idle_.emplace_back(
            DeviceOptions{.device = "cpu", .threads = 1, .max_memory = extra_memory_});
    }
    const auto extra = idle_.begin();
    lent_.splice(lent_.begin(), idle_, extra);
    return {&*extra, [this, extra](Voxelizer*) {
                const std::scoped_lock returning(mutex_);
                idle_.splice(idle_.begin(), lent_, extra);
            }};
}

}  // namespace voxelize::batch
