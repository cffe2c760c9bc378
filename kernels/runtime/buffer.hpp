// An array in a back end's memory, which counts against its budget.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "runtime/backend.hpp"

namespace voxelize {

template <class T>
class Buffer {
public:
    Buffer() = default;

    /// Not initialised. Throws `OutOfMemory`.
    Buffer(Backend& backend, u64 size) : Buffer(backend, size, nullptr) {
        if (size != 0) own(backend.allocate(bytes()));
    }

    static Buffer zeroed(Backend& backend, u64 size) {
        Buffer buffer(backend, size, nullptr);
        if (size == 0) return buffer;
        void* const zeros = backend.allocate_zeros(buffer.bytes());
        buffer.own(zeros != nullptr ? zeros : backend.allocate(buffer.bytes()));
        if (zeros == nullptr) buffer.clear();
        return buffer;
    }

    /// A copy of a host array that the back end only reads.
    static Buffer copy_of(Backend& backend, std::span<const T> host) {
        Buffer buffer(backend, host.size());
        if (!host.empty()) backend.upload(buffer.data_, host.data(), buffer.bytes());
        return buffer;
    }

    /// The same for an array that outlives the buffer, which the CPU reads where it is.
    static Buffer view_of(Backend& backend, std::span<const T> host) {
        if (backend.is_gpu() || host.empty()) return copy_of(backend, host);
        return Buffer(backend, host.size(), const_cast<T*>(host.data()));
    }

    /// Memory of the back end's that something else owns and counts.
    static Buffer borrowed(Backend& backend, T* data, u64 size) {
        Buffer buffer;
        buffer.backend_ = &backend;
        buffer.data_ = data;
        buffer.size_ = size;
        return buffer;
    }

    Buffer(Buffer&& other) noexcept { swap(other); }

    Buffer& operator=(Buffer&& other) noexcept {
        Buffer(std::move(other)).swap(*this);
        return *this;
    }

    ~Buffer() {
        leave_budget();
        if (is_owner_) backend_->free(data_);
    }

    [[nodiscard]] T* data() const { return data_; }
    [[nodiscard]] u64 size() const { return size_; }
    [[nodiscard]] u64 bytes() const { return size_ * sizeof(T); }

    void clear() {
        if (size_ != 0) backend_->clear(data_, bytes());
    }

    /// The same memory, for as long as this keeps it.
    [[nodiscard]] Buffer view() const {
        return size_ != 0 ? borrowed(*backend_, data_, size_) : Buffer();
    }

    /// Forgets the elements past `size`. Their memory goes back with the rest.
    void shorten(u64 size) {
        if (is_counted_) backend_->budget.used -= (size_ - size) * sizeof(T);
        size_ = size;
    }

    /// For a result, which is no longer working memory.
    void leave_budget() {
        if (std::exchange(is_counted_, false)) backend_->budget.used -= bytes();
    }

    /// Waits for one element.
    [[nodiscard]] T read(u64 index = 0) const {
        static_assert(sizeof(T) <= Backend::max_counter_bytes);
        T element{};
        backend_->read(read_back(element, data_ + index));
        return element;
    }

    /// Waits for the first `count` elements.
    [[nodiscard]] std::vector<T> read_first(u64 count) const {
        std::vector<T> host(count);
        if (count == 0) return host;
        backend_->copy(host.data(), data_, count * sizeof(T));
        backend_->wait();
        return host;
    }

private:
    Buffer(Backend& backend, u64 size, T* data) : backend_(&backend), data_(data), size_(size) {
        MemoryBudget& budget = backend.budget;
        if (budget.is_waived) return;
        if (bytes() > budget.left()) throw OutOfMemory{budget.used + bytes()};
        budget.used += bytes();
        budget.peak = greatest(budget.peak, budget.used);
        is_counted_ = true;
    }

    void own(void* memory) {
        if (memory == nullptr)
            throw OutOfMemory{backend_->budget.used + (is_counted_ ? 0 : bytes())};
        data_ = static_cast<T*>(memory);
        is_owner_ = true;
    }

    void swap(Buffer& other) noexcept {
        std::swap(backend_, other.backend_);
        std::swap(data_, other.data_);
        std::swap(size_, other.size_);
        std::swap(is_owner_, other.is_owner_);
        std::swap(is_counted_, other.is_counted_);
    }

    Backend* backend_ = nullptr;
    T* data_ = nullptr;
    u64 size_ = 0;
    bool is_owner_ = false;
    bool is_counted_ = false;
};

/// While it is there, new buffers count as a result does, and not as working memory.
class OutsideBudget {
public:
    explicit OutsideBudget(Backend& backend)
        : budget_(backend.budget), was_waived_(std::exchange(budget_.is_waived, true)) {}
    OutsideBudget(const OutsideBudget&) = delete;
    OutsideBudget& operator=(const OutsideBudget&) = delete;
    ~OutsideBudget() { budget_.is_waived = was_waived_; }

private:
    MemoryBudget& budget_;
    bool was_waived_;
};

template <class T>
Buffer<T> outside_budget(Backend& backend, u64 size) {
    const OutsideBudget outside(backend);
    return {backend, size};
}

/// A buffer of brick masks as one byte for each column.
inline u8* columns_of(const Buffer<u64>& masks) { return reinterpret_cast<u8*>(masks.data()); }

}  // namespace voxelize
