// One-thread kernels that watch the device's clocks. Each returns its launch status.
#pragma once

#include "device/gpu/api.hpp"

#include <cstdint>

namespace assay::gpu {

/// Shared between the host and the kernel that holds a stream.
struct Gate {
  volatile int is_open;
  volatile int timed_out;
};

/// Part of the holding kernel's name, by which a trace leaves it out.
constexpr const char* hold_kernel_name = "assay_hold_stream";

/// Holds the stream until the gate opens or the limit passes. The limit is what keeps lazy loading,
/// a synchronising call, a full queue or a profiler from deadlocking.
CallStatus launch_hold(StreamHandle stream, Gate* gate, std::uint64_t limit_ticks);

/// Does nothing. Once a tracer has reported it, it has reported all that came before.
constexpr const char* marker_kernel_name = "assay_mark_stream";
CallStatus launch_marker(StreamHandle stream);

/// Cycles of the core's clock over ticks of the steady counter.
struct ClockReading {
  std::uint64_t cycles;
  std::uint64_t ticks;
  std::uint64_t step_ticks;  ///< The counter's smallest step.
};

CallStatus launch_clock_probe(StreamHandle stream, ClockReading* reading, std::uint64_t ticks);

}  // namespace assay::gpu
