#include "device/cuda/clock_kernels.hpp"

namespace assay::cuda {
namespace {

constexpr std::uint64_t probe_ns = 24'000;

__device__ std::uint64_t now_ns() {
  std::uint64_t time = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
  return time;
}

struct Instant {
  std::uint64_t ns;
  long long cycles;
};

/// Both clocks, just as the timer steps past `time`. Not inlined, so that every reading runs the
/// same instructions and their delay cancels.
__device__ __noinline__ Instant wait_past(std::uint64_t time) {
  Instant now{};
  while (now.ns <= time) {
    now = {now_ns(), clock64()};
  }
  return now;
}

__global__ void assay_hold_stream(Gate* gate, std::uint64_t limit_ns) {
  const std::uint64_t start = now_ns();
  while (gate->is_open == 0) {
    if (now_ns() - start > limit_ns) {
      gate->timed_out = 1;
      return;
    }
  }
}

// Both readings are taken at a step of the timer, so a coarse timer costs no accuracy.
__global__ void probe_clock(ClockReading* reading) {
  std::uint64_t tick = UINT64_MAX;
  std::uint64_t last = now_ns();
  for (int steps = 0; steps < 16;) {
    if (const std::uint64_t now = now_ns(); now != last) {
      tick = now - last < tick ? now - last : tick;
      last = now;
      ++steps;
    }
  }
  const Instant start = wait_past(wait_past(last).ns + 1000);
  const Instant end = wait_past(start.ns + probe_ns);
  *reading = {static_cast<std::uint64_t>(end.cycles - start.cycles), end.ns - start.ns, tick};
}

}  // namespace

cudaError_t launch_hold(cudaStream_t stream, Gate* gate, std::uint64_t limit_ns) {
  assay_hold_stream<<<1, 1, 0, stream>>>(gate, limit_ns);
  return cudaGetLastError();
}

cudaError_t launch_clock_probe(cudaStream_t stream, ClockReading* reading) {
  probe_clock<<<1, 1, 0, stream>>>(reading);
  return cudaGetLastError();
}

}  // namespace assay::cuda
