#include "profilers/injection/recorder.hpp"

#include "analysis/trace/chrome_writer.hpp"
#include "analysis/trace/cupti_names.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace assay::trace::injection {
namespace {

template <class Record>
const Record& as(const CUpti_Activity* record) {
  return *reinterpret_cast<const Record*>(record);
}

std::string span_of(Kind kind, std::string_view name, chrome::Track track, std::uint64_t start_ns,
                    std::uint64_t end_ns, std::string_view arguments) {
  return chrome::span(kind, name, track, static_cast<std::int64_t>(start_ns),
                      static_cast<std::int64_t>(end_ns - start_ns), arguments);
}

}  // namespace

Recorder::Recorder(const std::string& folder)
    // A process that replaces itself with another keeps its id.
    : path_(fmt::format("{}/timeline-{}-XXXXXX.json", folder, getpid())),
      file_(mkostemps(path_.data(), static_cast<int>(std::strlen(".json")), O_CLOEXEC)),
      text_(std::string(chrome::opening) + chrome::metadata("assay_capture", "")) {
  if (!file_) {
    throw missing("cannot write in {}: {}", folder, errno_text());
  }
  for (const char* variable : {"RANK", "OMPI_COMM_WORLD_RANK", "PMI_RANK", "SLURM_PROCID"}) {
    if (const char* rank = std::getenv(variable)) {
      text_ += chrome::metadata("assay_rank", R"("rank":)" + chrome::quoted(rank));
      break;
    }
  }
  write_out();
}

void Recorder::add_records(const cuda::CuptiLibrary& library, std::uint8_t* buffer,
                           std::size_t bytes) {
  const auto next_record = ASSAY_CUPTI_FUNCTION(cuptiActivityGetNextRecord);
  const std::scoped_lock lock(mutex_);
  for (CUpti_Activity* record = nullptr; next_record(buffer, bytes, &record) == CUPTI_SUCCESS;) {
    add_record(library, record);
  }
  write_out();
}

// These are CUDA 12.0's record types; later releases only add fields after them.
void Recorder::add_record(const cuda::CuptiLibrary& library, const CUpti_Activity* record) {
  const auto add_copy = [&](const auto& copy) {
    add_work(copy, Kind::other_copy, cupti_copy_name(copy.copyKind),
             fmt::format(R"("bytes":{})", +copy.bytes));
  };
  switch (record->kind) {
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
      add_kernel(as<CUpti_ActivityKernel9>(record));
      break;
    case CUPTI_ACTIVITY_KIND_MEMCPY: add_copy(as<CUpti_ActivityMemcpy5>(record)); break;
    case CUPTI_ACTIVITY_KIND_MEMCPY2: add_copy(as<CUpti_ActivityMemcpyPtoP4>(record)); break;
    case CUPTI_ACTIVITY_KIND_MEMSET: {
      const auto& fill = as<CUpti_ActivityMemset4>(record);
      add_work(fill, Kind::fill, "Memset", fmt::format(R"("bytes":{})", +fill.bytes));
      break;
    }
    case CUPTI_ACTIVITY_KIND_RUNTIME:
    case CUPTI_ACTIVITY_KIND_DRIVER: add_call(library, as<CUpti_ActivityAPI>(record)); break;
    case CUPTI_ACTIVITY_KIND_MARKER: add_marker(as<CUpti_ActivityMarker2>(record)); break;
    case CUPTI_ACTIVITY_KIND_DEVICE: add_device(as<CUpti_ActivityDevice4>(record)); break;
    default: break;
  }
}

template <class Record>
void Recorder::add_work(const Record& record, Kind kind, const char* name,
                        const std::string& arguments) {
  if (record.start == 0 || record.end < record.start) {
    ++unfinished_;
    return;
  }
  // The records are packed, so their fields are copied with + before anything refers to them.
  text_ += span_of(kind, name, {record.deviceId, record.streamId}, record.start, record.end,
                   fmt::format(R"("device":{},"correlation":{},{})", +record.deviceId,
                               +record.correlationId, arguments));
}

void Recorder::add_kernel(const CUpti_ActivityKernel9& kernel) {
  add_work(kernel, Kind::kernel, kernel.name != nullptr ? kernel.name : "kernel",
           fmt::format(R"("grid":[{},{},{}],"block":[{},{},{}],"registers per thread":{},)"
                       R"("shared memory":{},"local memory per thread":{})",
                       +kernel.gridX, +kernel.gridY, +kernel.gridZ, +kernel.blockX, +kernel.blockY,
                       +kernel.blockZ, +kernel.registersPerThread,
                       kernel.staticSharedMemory + kernel.dynamicSharedMemory,
                       +kernel.localMemoryPerThread));
}

void Recorder::add_call(const cuda::CuptiLibrary& library, const CUpti_ActivityAPI& call) {
  if (call.start == 0 || call.end < call.start) {
    return;
  }
  const auto domain = call.kind == CUPTI_ACTIVITY_KIND_RUNTIME ? CUPTI_CB_DOMAIN_RUNTIME_API
                                                               : CUPTI_CB_DOMAIN_DRIVER_API;
  std::string& name = call_names_[{domain, +call.cbid}];
  if (name.empty()) {
    const char* versioned = nullptr;
    const bool is_known =
        ASSAY_CUPTI_FUNCTION(cuptiGetCallbackName)(domain, call.cbid, &versioned) == CUPTI_SUCCESS;
    name = is_known ? std::string(versioned, std::strcspn(versioned, "_")) : "an unknown call";
  }
  text_ += span_of(Kind::host_call, name, {getpid(), call.threadId}, call.start, call.end,
                   fmt::format(R"("correlation":{})", +call.correlationId));
}

void Recorder::add_marker(const CUpti_ActivityMarker2& marker) {
  if ((marker.flags & CUPTI_ACTIVITY_FLAG_MARKER_START) != 0) {
    open_ranges_[+marker.id] = {marker.name != nullptr ? marker.name : "range", marker.timestamp,
                                marker.objectId.pt.threadId};
  } else if ((marker.flags & CUPTI_ACTIVITY_FLAG_MARKER_END) != 0) {
    if (const auto open = open_ranges_.extract(+marker.id)) {
      add_range(open.mapped(), marker.timestamp);
    }
  }
}

void Recorder::add_range(const OpenRange& range, std::uint64_t end_ns) {
  if (const std::uint64_t start_ns = std::max(range.start_ns, window_start_ns_);
      start_ns < end_ns) {
    text_ += span_of(Kind::range, range.name, {getpid(), range.thread}, start_ns, end_ns, "");
  }
}

void Recorder::add_device(const CUpti_ActivityDevice4& device) {
  text_ += chrome::metadata(
      "assay_device",
      fmt::format(
          R"("id":{},"name":{},"computeMajor":{},"computeMinor":{},"numSms":{},"warpSize":{},)"
          R"("maxThreadsPerMultiprocessor":{},"totalGlobalMem":{},"clockRate":{})",
          +device.id, chrome::quoted(device.name != nullptr ? device.name : ""),
          +device.computeCapabilityMajor, +device.computeCapabilityMinor,
          +device.numMultiprocessors, +device.numThreadsPerWarp,
          device.maxWarpsPerMultiprocessor * device.numThreadsPerWarp, +device.globalMemorySize,
          +device.coreClockRate));
}

void Recorder::add_notice(const std::string& text) {
  const std::scoped_lock lock(mutex_);
  text_ += chrome::metadata("assay_notice", R"("text":)" + chrome::quoted(text));
  write_out();
}

void Recorder::note_debug_build() {
  const std::scoped_lock lock(mutex_);
  if (!std::exchange(is_debug_build_, true)) {
    text_ += chrome::metadata("assay_debug_build", "");
  }
}

void Recorder::open_window(std::uint64_t time_ns) {
  const std::scoped_lock lock(mutex_);
  window_start_ns_ = time_ns;
}

void Recorder::close(std::uint64_t time_ns) {
  if (unfinished_ > 0) {
    add_notice(fmt::format(
        "{} kernel(s) or copies had not finished when the capture ended, and are left out",
        unfinished_));
  }
  const std::scoped_lock lock(mutex_);
  for (const auto& [id, range] : std::exchange(open_ranges_, {})) {
    add_range(range, time_ns);
  }
  text_ += chrome::closing;
  write_out();
  file_ = Descriptor();
}

void Recorder::write_out() {
  if (file_ && !file_.write_all(text_)) {
    fmt::print(stderr, "assay: the capture stops here; cannot write {}: {}\n", path_, errno_text());
    file_ = Descriptor();
  }
  text_.clear();
}

}  // namespace assay::trace::injection
