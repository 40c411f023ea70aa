#pragma once

#include <cuda_runtime_api.h>

#include <algorithm>
#include <memory>
#include <stdexcept>
#include <vector>

namespace assay::test {

inline void require_cuda(cudaError_t status) {
  if (status != cudaSuccess) {
    throw std::runtime_error(cudaGetErrorString(status));
  }
}

/// Exactly as long as its values, so that compute-sanitizer sees any access past the end.
template <class T>
class GpuArray {
 public:
  explicit GpuArray(const std::vector<T>& values) : size_(values.size()) {
    void* memory = nullptr;
    require_cuda(cudaMalloc(&memory, std::max<std::size_t>(size_ * sizeof(T), 1)));
    memory_.reset(memory);
    require_cuda(cudaMemcpy(memory, values.data(), size_ * sizeof(T), cudaMemcpyHostToDevice));
  }

  [[nodiscard]] T* data() const { return static_cast<T*>(memory_.get()); }

  [[nodiscard]] std::vector<T> read() const {
    std::vector<T> values(size_);
    require_cuda(cudaMemcpy(values.data(), data(), size_ * sizeof(T), cudaMemcpyDeviceToHost));
    return values;
  }

 private:
  std::size_t size_;
  std::unique_ptr<void, cudaError_t (*)(void*)> memory_{nullptr, cudaFree};
};

}  // namespace assay::test
