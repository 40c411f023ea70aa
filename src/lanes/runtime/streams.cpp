// The runtime's calls about streams and events.
#include "lanes/runtime/streams.hpp"

#include "journal/protocol.hpp"
#include "lanes/runtime/check/host_checker.hpp"
#include "lanes/runtime/runtime_api.hpp"

#include <fmt/core.h>

struct CUevent_st {  // NOLINT(readability-identifier-naming)
  std::uint64_t recorded_ns = 0;
  assay::lanes::VectorClock mark;

  // If it was recorded during a capture.
  std::weak_ptr<assay::lanes::Capture> capture;
  std::vector<cudaGraphNode_t> nodes;
};

namespace assay::lanes {
namespace {

CUstream_st* make_stream(Stream::Kind kind) {
  auto queue = std::make_unique<Stream>(kind);
  return new CUstream_st{queue.get(), std::move(queue)};
}

/// What the host learns in a callback it may pass to its other threads, so it counts as a wait.
void call_on_host(cudaStream_t handle, const std::function<void()>& function) {
  submit(handle, [function](Stream& queue) {
    timeline().wait_on_host(timeline().mark(queue));
    function();
  });
}

}  // namespace

CUstream_st& stream_of(cudaStream_t handle) {
  static auto* const legacy = new CUstream_st{&timeline().legacy_stream};
  if (handle == cudaStreamPerThread) {
    thread_local CUstream_st* const own = make_stream(Stream::Kind::blocking);
    return *own;
  }
  return handle == nullptr ? *legacy : *handle;
}

void submit(cudaStream_t handle, Work work) {
  CUstream_st& stream = stream_of(handle);
  if (stream.capture == nullptr) {
    work(*stream.queue);
    return;
  }
  std::list<CUgraphNode_st>& nodes = stream.capture->graph->nodes;
  nodes.push_back({std::move(work), stream.last_nodes});
  stream.last_nodes = {&nodes.back()};
}

void abi::run_in_stream(cudaStream_t stream, const LibraryCall& call) {
  const std::shared_ptr<void> state(call.state, call.destroy);
  submit(stream, [call, state](Stream& queue) {
    const RunningOperation running(queue, {call.name, site_number_of(call.file, call.line)});
    call.run(state.get());
  });
}

bool abi::allow_unseen_waits() noexcept { return does_host_wait_unseen = true; }

}  // namespace assay::lanes

// NOLINTBEGIN(readability-identifier-naming)
inline namespace assay_lanes {

using namespace assay::lanes;

cudaError_t cudaDeviceSynchronize() {
  timeline().wait_for_device();
  return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  *stream = make_stream((flags & cudaStreamNonBlocking) != 0 ? Stream::Kind::non_blocking
                                                             : Stream::Kind::blocking);
  return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  if (stream == cudaStreamPerThread) {
    return note_error(cudaErrorInvalidResourceHandle);
  }
  if (stream != nullptr && stream->capture != nullptr) {
    std::erase(stream->capture->streams, stream);
  }
  delete stream;
  return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  if (stream_of(stream).capture != nullptr) {
    return note_error(cudaErrorStreamCaptureUnsupported);
  }
  timeline().wait_on_host(timeline().mark(*stream_of(stream).queue));
  return cudaSuccess;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
  if (event == nullptr) {
    return note_error(cudaErrorInvalidResourceHandle);
  }
  CUstream_st& waiter = stream_of(stream);
  const std::shared_ptr<Capture> capture = event->capture.lock();
  if (capture == nullptr) {
    timeline().make_wait(*waiter.queue, event->mark);
    return cudaSuccess;
  }
  if (waiter.capture == nullptr) {  // The wait brings this stream into the capture.
    waiter.capture = capture;
    capture->streams.push_back(&waiter);
  }
  waiter.last_nodes.insert(waiter.last_nodes.end(), event->nodes.begin(), event->nodes.end());
  return cudaSuccess;
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, void (*function)(void*), void* data) {
  call_on_host(stream, [=] { function(data); });
  return cudaSuccess;
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream,
                                  void (*function)(cudaStream_t, cudaError_t, void*), void* data,
                                  unsigned /*flags*/) {
  call_on_host(stream, [=] { function(stream, cudaSuccess, data); });
  return cudaSuccess;
}

cudaError_t cudaEventCreate(cudaEvent_t* event, unsigned /*flags*/) {
  *event = new CUevent_st;
  return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  delete event;
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  if (event == nullptr) {
    return note_error(cudaErrorInvalidResourceHandle);
  }
  const CUstream_st& recorder = stream_of(stream);
  *event = {assay::lanes::abi::clock_ns(), timeline().mark(*recorder.queue), recorder.capture,
            recorder.last_nodes};
  return cudaSuccess;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  if (event == nullptr) {
    return note_error(cudaErrorInvalidResourceHandle);
  }
  timeline().wait_on_host(event->mark);
  return cudaSuccess;
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  if (start == nullptr || end == nullptr || start->recorded_ns == 0 || end->recorded_ns == 0) {
    return note_error(cudaErrorInvalidResourceHandle);
  }
  if (assay::journal::is_on()) {
    *milliseconds = assay::journal::elapsed_milliseconds;
    return cudaSuccess;
  }
  static std::once_flag warned;
  std::call_once(warned, [] {
    fmt::print(stderr, "assay: the times that this program reads are the CPU's, not a GPU's\n");
  });
  *milliseconds =
      static_cast<float>(static_cast<std::int64_t>(end->recorded_ns - start->recorded_ns)) / 1e6F;
  return cudaSuccess;
}

}  // namespace assay_lanes
// NOLINTEND(readability-identifier-naming)
