// Checked calls and owning handles for the CUDA runtime.
#pragma once

#include "base/error.hpp"

#include <cuda_runtime_api.h>

#include <memory>
#include <type_traits>

namespace assay::cuda {

inline void require(cudaError_t status, const char* action) {
  if (status != cudaSuccess) {
    static_cast<void>(cudaGetLastError());  // Or the next launch would report it again.
    throw missing("{}: {} ({})", action, cudaGetErrorString(status), cudaGetErrorName(status));
  }
}

// Releasing fails only in a broken context, which the next checked call reports.
template <auto destroy>
struct Release {
  template <class T>
  void operator()(T* handle) const {
    static_cast<void>(destroy(handle));
  }
};

template <class Handle, auto destroy>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release<destroy>>;

using OwnedStream = Owned<cudaStream_t, cudaStreamDestroy>;
using Event = Owned<cudaEvent_t, cudaEventDestroy>;

/// Host memory that kernels read and write directly.
template <class T>
using Mapped = Owned<T*, cudaFreeHost>;

template <class T>
Mapped<T> allocate_mapped(std::size_t bytes = sizeof(T)) {
  void* memory = nullptr;
  require(cudaHostAlloc(&memory, bytes, cudaHostAllocMapped), "allocating pinned memory");
  return Mapped<T>(static_cast<T*>(memory));
}

inline Event make_event() {
  cudaEvent_t event = nullptr;
  require(cudaEventCreate(&event), "creating an event");
  return Event(event);
}

inline void wait_for_device() { require(cudaDeviceSynchronize(), "running on the GPU"); }

}  // namespace assay::cuda
