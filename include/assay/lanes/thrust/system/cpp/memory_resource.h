// Thrust's device vectors take their memory from the model, so that kernels may touch it.
#pragma once

#include <thrust/detail/config.h>
#include <thrust/mr/fancy_pointer_resource.h>
#include <thrust/mr/memory_resource.h>
#include <thrust/system/cpp/pointer.h>

#include <new>

namespace assay::lanes {

template <bool is_on_device>
class ThrustMemory final : public thrust::mr::memory_resource<> {
 public:
  void* do_allocate(std::size_t bytes, std::size_t /*alignment*/) override {
    void* start = nullptr;
    if ((is_on_device ? cudaMalloc(&start, bytes) : cudaMallocHost(&start, bytes)) != cudaSuccess) {
      throw std::bad_alloc();
    }
    return start;
  }

  void do_deallocate(void* start, std::size_t /*bytes*/, std::size_t /*alignment*/) override {
    cudaFree(start);
  }
};

}  // namespace assay::lanes

namespace thrust::system::cpp {

using memory_resource =
    mr::fancy_pointer_resource<assay::lanes::ThrustMemory<true>, thrust::cpp::pointer<void>>;
using universal_memory_resource = mr::fancy_pointer_resource<assay::lanes::ThrustMemory<false>,
                                                             thrust::cpp::universal_pointer<void>>;
using universal_host_pinned_memory_resource = universal_memory_resource;

}  // namespace thrust::system::cpp
