// Plain device memory, for the tests and the benchmark.
#pragma once

#include <cuda_runtime_api.h>

#include <vector>

#include "runtime/cuda/check.cuh"

namespace voxelize::test {

template <class T>
class DeviceArray {
public:
    explicit DeviceArray(std::size_t size) : size_(size) {
        cuda::check(cudaMalloc(&data_, size * sizeof(T)), "allocating");
    }

    explicit DeviceArray(const std::vector<T>& host) : DeviceArray(host.size()) {
        cuda::check(cudaMemcpy(data_, host.data(), size_ * sizeof(T), cudaMemcpyHostToDevice),
                    "copying");
        cuda::check(cudaDeviceSynchronize(), "copying");
    }

    DeviceArray(const DeviceArray&) = delete;
    DeviceArray& operator=(const DeviceArray&) = delete;
    ~DeviceArray() { static_cast<void>(cudaFree(data_)); }

    [[nodiscard]] T* data() const { return static_cast<T*>(data_); }

    [[nodiscard]] std::vector<T> to_host() const {
        std::vector<T> host(size_);
        cuda::check(cudaMemcpy(host.data(), data_, size_ * sizeof(T), cudaMemcpyDeviceToHost),
                    "copying");
        return host;
    }

private:
    void* data_ = nullptr;
    std::size_t size_;
};

}  // namespace voxelize::test
