#pragma once

#include "device/device.hpp"
#include "device/gpu/clock_kernels.hpp"
#include "device/gpu/runtime.hpp"
#include "device/gpu/tracer.hpp"

#include <optional>
#include <string>

namespace assay::gpu {

/// The ways to time a launch on one stream. docs/method.md compares them.
class Timers {
 public:
  /// `tick_ns` is the length of a tick of the device's steady counter, if known.
  Timers(StreamHandle stream, std::optional<double> tick_ns);

  void set_stream(StreamHandle stream) { stream_ = stream; }

  /// The constructor attaches it too. If it cannot attach, tracer_obstacle says why.
  void attach_tracer();
  void detach_tracer();

  /// Why dispatch timestamps are not to be had, if so.
  [[nodiscard]] const std::optional<std::string>& tracer_obstacle() const { return obstacle_; }
  [[nodiscard]] std::optional<std::string> tracer_version() const;

  Timing time(Timer timer, const Launch& launch);
  std::optional<LaunchTrace> trace(const Launch& launch);

  /// Timed on the device. Nothing if the length of a tick is not known.
  std::optional<double> clock_mhz();
  double resolution_ns();

 private:
  [[nodiscard]] std::uint64_t ticks_in(double ns) const;
  void probe_clock();

  /// All the finished work that has not been taken yet.
  std::vector<Activity> take_activities();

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

  StreamHandle stream_;
  std::optional<double> tick_ns_;
  Event start_ = make_event();
  Event end_ = make_event();
  Mapped<Gate> gate_ = allocate_mapped<Gate>();
  Mapped<ClockReading> probe_ = allocate_mapped<ClockReading>();
  std::unique_ptr<Tracer> tracer_;
  std::optional<std::string> obstacle_;
};

}  // namespace assay::gpu
