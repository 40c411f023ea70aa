#pragma once

#include "device/cuda/clock_kernels.hpp"
#include "device/cuda/cupti_tracer.hpp"
#include "device/cuda/runtime.hpp"
#include "device/device.hpp"

#include <optional>
#include <string>

namespace assay::cuda {

/// The ways to time a launch on one stream. docs/method.md compares them.
class Timers {
 public:
  explicit Timers(cudaStream_t stream);

  /// Why dispatch timestamps are not to be had, if so.
  [[nodiscard]] const std::optional<std::string>& tracer_obstacle() const { return obstacle_; }
  [[nodiscard]] std::optional<std::string> tracer_version() const;

  Timing time(Timer timer, const Launch& launch);
  std::optional<LaunchTrace> trace(const Launch& launch);
  ClockReading read_clock();

 private:
  /// Queues `launch` behind a held stream, so that no host delay falls between its parts, then
  /// runs it to its end. Returns whether the hold gave up first.
  bool run_held(const Launch& launch);

  [[nodiscard]] Launch between_events(const Launch& launch) const;
  [[nodiscard]] double event_interval_ns() const;
  Timing time_between_events(const Launch& launch);
  Timing time_graph(const Launch& launch);

  struct Traced {
    std::vector<Activity> activities;
    Timing timing;
  };
  Traced run_traced(const Launch& launch);

  cudaStream_t stream_;
  Event start_ = make_event();
  Event end_ = make_event();
  Mapped<Gate> gate_ = allocate_mapped<Gate>();
  Mapped<ClockReading> probe_ = allocate_mapped<ClockReading>();
  std::unique_ptr<CuptiTracer> tracer_;
  std::optional<std::string> obstacle_;
};

}  // namespace assay::cuda
