#include "device/cuda/timers.hpp"

#include "base/stopwatch.hpp"

#include <boost/core/demangle.hpp>

#include <algorithm>
#include <tuple>

namespace assay::cuda {
namespace {

constexpr std::uint64_t hold_limit_ns = 2'000'000;

// Tracing costs each block up to 50 ps on an H100. At this count that equals what events add.
constexpr double intrusive_block_count = 50'000;

constexpr std::size_t max_listed_dispatches = 32;

using Graph = Owned<cudaGraph_t, cudaGraphDestroy>;
using ExecutableGraph = Owned<cudaGraphExec_t, cudaGraphExecDestroy>;

ExecutableGraph capture(cudaStream_t stream, const Launch& launch) {
  require(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed), "capturing a graph");
  std::string fault;
  try {
    launch();
  } catch (const std::exception& error) {
    fault = error.what();
  }
  cudaGraph_t graph = nullptr;
  cudaError_t status = cudaStreamEndCapture(stream, &graph);
  const Graph owned_graph(graph);
  cudaGraphExec_t executable = nullptr;
  if (status == cudaSuccess && fault.empty()) {
    status = cudaGraphInstantiateWithFlags(&executable, graph, 0);
  }
  if (executable == nullptr) {
    static_cast<void>(cudaGetLastError());
    throw TimerUnsuited("it cannot be captured in a graph: " +
                        (fault.empty() ? cudaGetErrorString(status) : fault));
  }
  return ExecutableGraph(executable);
}

void list_dispatch(std::vector<Dispatch>& list, Dispatch dispatch) {
  if (dispatch.name.starts_with("_Z")) {
    dispatch.name = boost::core::demangle(dispatch.name.c_str());
  }
  const auto twin = std::ranges::find_if(list, [&](const Dispatch& other) {
    return std::tie(other.name, other.grid, other.block) ==
           std::tie(dispatch.name, dispatch.grid, dispatch.block);
  });
  if (twin != list.end()) {
    ++twin->count;
  } else if (list.size() < max_listed_dispatches) {
    list.push_back(std::move(dispatch));
  }
}

}  // namespace

Timers::Timers(cudaStream_t stream) : stream_(stream) {
  try {
    tracer_ = std::make_unique<CuptiTracer>();
    // Some hosts let CUPTI attach and then deliver nothing.
    run_traced([&] { require(launch_clock_probe(stream_, probe_.get()), "probing the clock"); });
  } catch (const std::exception& error) {
    obstacle_ = error.what();
    tracer_.reset();
  }
}

std::optional<std::string> Timers::tracer_version() const {
  return tracer_ ? std::optional(tracer_->version()) : std::nullopt;
}

ClockReading Timers::read_clock() {
  require(launch_clock_probe(stream_, probe_.get()), "probing the clock");
  wait_for_device();
  return *probe_;
}

bool Timers::run_held(const Launch& launch) {
  gate_->is_open = 0;
  gate_->timed_out = 0;
  require(launch_hold(stream_, gate_.get(), hold_limit_ns), "holding the stream");
  launch();  // If it throws, the hold's limit frees the stream.
  gate_->is_open = 1;
  wait_for_device();
  return gate_->timed_out != 0;
}

Launch Timers::between_events(const Launch& launch) const {
  return [this, launch] {
    require(cudaEventRecord(start_.get(), stream_), "recording an event");
    launch();
    require(cudaEventRecord(end_.get(), stream_), "recording an event");
  };
}

double Timers::event_interval_ns() const {
  float milliseconds = 0;
  require(cudaEventElapsedTime(&milliseconds, start_.get(), end_.get()), "reading the events");
  return static_cast<double>(milliseconds) * 1e6;
}

Timers::Traced Timers::run_traced(const Launch& launch) {
  wait_for_device();
  tracer_->set_tracing(true);
  tracer_->take();  // The harness's own kernels.
  const bool hold_broke = run_held(launch);
  std::vector<Activity> activities = tracer_->take();
  std::erase_if(activities, [](const Activity& activity) {
    return activity.dispatch.name.find(hold_kernel_name) != std::string::npos;
  });
  if (activities.empty()) {
    throw TimerUnsuited("CUPTI saw no work on the device");
  }
  const auto first = std::ranges::min(activities, {}, &Activity::start_ns).start_ns;
  const auto last = std::ranges::max(activities, {}, &Activity::end_ns).end_ns;
  if (first == 0 || last < first) {
    throw TimerUnsuited("CUPTI lost a timestamp");
  }
  return {std::move(activities), {static_cast<double>(last - first), hold_broke}};
}

Timing Timers::time_between_events(const Launch& launch) {
  const bool hold_broke = run_held(between_events(launch));
  return {event_interval_ns(), hold_broke};
}

Timing Timers::time_graph(const Launch& launch) {
  const ExecutableGraph graph = capture(stream_, launch);
  require(cudaGraphUpload(graph.get(), stream_), "uploading a graph");
  return time_between_events(
      [&] { require(cudaGraphLaunch(graph.get(), stream_), "launching a graph"); });
}

Timing Timers::time(Timer timer, const Launch& launch) {
  // Work on another stream would otherwise overlap the cache flush.
  wait_for_device();
  if (tracer_) {
    tracer_->set_tracing(timer == Timer::dispatch);
  }
  switch (timer) {
    case Timer::dispatch: return run_traced(launch).timing;
    case Timer::graph: return time_graph(launch);
    case Timer::events: return time_between_events(launch);
    case Timer::plain_events:
      between_events(launch)();
      wait_for_device();
      return {.ns = event_interval_ns()};
    case Timer::wall: break;
  }
  const Stopwatch watch;
  launch();
  wait_for_device();
  return {.ns = watch.elapsed_ns()};
}

std::optional<LaunchTrace> Timers::trace(const Launch& launch) {
  if (!tracer_) {
    return std::nullopt;
  }
  Traced traced = run_traced(between_events(launch));
  // Events enclose all work that is ordered with their stream. The margin is for the two clocks.
  LaunchTrace trace{.escapes_stream = traced.timing.ns > 1.01 * event_interval_ns()};
  double blocks = 0;
  for (Activity& activity : traced.activities) {
    const auto& grid = activity.dispatch.grid;
    blocks += static_cast<double>(grid[0]) * grid[1] * grid[2];
    list_dispatch(trace.dispatches, std::move(activity.dispatch));
  }
  trace.dispatch_timer_intrudes = blocks >= intrusive_block_count;
  return trace;
}

}  // namespace assay::cuda
