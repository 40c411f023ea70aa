#pragma once

#include "harness/check/heartbeat.hpp"
#include "harness/check/scrutiny.hpp"
#include "harness/plan/plan.hpp"
#include "harness/sample/clock_watch.hpp"

#include <vector>

namespace assay {

/// Checks and times cases on one device, in this process.
class CaseRunner {
 public:
  CaseRunner(Device& device, Heartbeat& heartbeat)
      : device_(device), heartbeat_(heartbeat), clock_(device, device.info()) {}

  /// Returns the case's rows with every pending one settled. Throws if the reference does, or if a
  /// variant breaks the device; the heartbeat then says which.
  std::vector<Result> run(const Case& planned, const std::vector<Body>& bodies,
                          const Settings& settings);

  ClockWatch& clock() { return clock_; }

 private:
  void examine(const Case& planned, const Examination& examination);

  Device& device_;
  Heartbeat& heartbeat_;
  ClockWatch clock_;
};

}  // namespace assay
