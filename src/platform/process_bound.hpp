// CUDA's objects belong to the process that made them.
#pragma once

#include <unistd.h>

#include <memory>

namespace voxelize {

/// Owns a value, but leaks it in a forked child, where destroying it could crash or hang.
template <class T>
class ProcessBound {
public:
    explicit ProcessBound(T value) : value_(new T(std::move(value))) {}

    T& operator*() const { return *value_; }
    T* operator->() const { return value_.get(); }

private:
    struct DeleteInOwner {
        pid_t owner = getpid();
        void operator()(T* value) const {
            if (getpid() == owner) delete value;
        }
    };

    std::unique_ptr<T, DeleteInOwner> value_;
};

}  // namespace voxelize
