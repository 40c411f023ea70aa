// One-thread kernels that watch the device's clocks. Each returns its launch status.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

namespace assay::cuda {

/// Shared between the host and the kernel that holds a stream.
struct Gate {
  volatile int is_open;
  volatile int timed_out;
};

/// Part of the holding kernel's name, by which a trace leaves it out.
constexpr const char* hold_kernel_name = "assay_hold_stream";

/// Holds the stream until the gate opens or the limit passes. The limit is what keeps lazy loading,
/// a synchronising call, a full queue or a profiler from deadlocking.
cudaError_t launch_hold(cudaStream_t stream, Gate* gate, std::uint64_t limit_ns);

struct ClockReading {
  std::uint64_t cycles;
  std::uint64_t ns;
  std::uint64_t tick_ns;
};

cudaError_t launch_clock_probe(cudaStream_t stream, ClockReading* reading);

}  // namespace assay::cuda
