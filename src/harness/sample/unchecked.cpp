#include "harness/sample/unchecked.hpp"

#include "base/stopwatch.hpp"
#include "harness/sample/timer_choice.hpp"

#include <algorithm>

namespace assay {

std::vector<double> sample_unchecked(Device& device, ClockWatch& clock,
                                     const UncheckedLaunch& work) {
  constexpr std::size_t least_samples = 5;
  const auto run_untimed = [&] {
    work.prepare();
    work.launch();
    device.synchronize();
  };
  run_untimed();  // It may compile, which is no warm-up.
  for (const Stopwatch watch; watch.elapsed_seconds() < work.warmup_seconds;) {
    run_untimed();
  }

  work.prepare();
  const LaunchTrace trace = device.trace(work.launch).value_or(LaunchTrace());
  const Timer timer =
      pick_timer(device, std::nullopt, trace.dispatch_timer_intrudes && !trace.escapes_stream)
          .timer;
  std::vector<double> samples_ns;
  for (const Stopwatch watch;
       samples_ns.size() < least_samples || watch.elapsed_seconds() < work.sampling_seconds;) {
    work.prepare();
    clock.recover();
    device.evict({});
    samples_ns.push_back(std::max(device.time(timer, work.launch).ns, 1.0));
  }
  return samples_ns;
}

}  // namespace assay
