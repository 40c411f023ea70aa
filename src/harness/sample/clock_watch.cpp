#include "harness/sample/clock_watch.hpp"

#include "base/stopwatch.hpp"

#include <algorithm>

namespace assay {
namespace {

constexpr double full_clock_fraction = 0.99;

// An H100 recovers from sustained matrix work in about 100 ms.
constexpr double patience_seconds = 0.5;

}  // namespace

std::optional<double> ClockWatch::read() {
  const std::optional<double> mhz = device_.clock_mhz();
  goal_mhz_ = std::max(goal_mhz_, std::min(mhz.value_or(0), rated_mhz_));
  return mhz;
}

void ClockWatch::recover() {
  const Stopwatch waited;
  double best_mhz = 0;
  for (auto mhz = read(); mhz && *mhz < full_clock_fraction * goal_mhz_; mhz = read()) {
    best_mhz = std::max(best_mhz, *mhz);
    if (waited.elapsed_seconds() > patience_seconds) {
      goal_mhz_ = best_mhz;  // Locked or capped: waiting before every sample would gain nothing.
      return;
    }
  }
}

}  // namespace assay
