#include "device/cuda/cupti_tracer.hpp"

#include "device/cuda/cupti_library.hpp"

#include <array>
#include <cstdlib>
#include <mutex>
#include <utility>

namespace assay::cuda {
namespace {

constexpr std::array traced_kinds{CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY,
                                  CUPTI_ACTIVITY_KIND_MEMCPY2, CUPTI_ACTIVITY_KIND_MEMSET};

/// CUPTI's callbacks carry no user pointer, and may come from its own thread.
struct Inbox {
  std::mutex mutex;
  std::vector<Activity> activities;
  decltype(cuptiActivityGetNextRecord)* next_record = nullptr;
};

Inbox& inbox() {
  static auto* const instance = new Inbox;  // Never freed: CUPTI may deliver during exit.
  return *instance;
}

template <class Record>
Activity activity_of(const CUpti_Activity* raw, const char* name) {
  const auto* record = reinterpret_cast<const Record*>(raw);
  return {record->start, record->end, {.name = name}};
}

// These are CUDA 12.0's record types; later releases only add fields after them.
std::optional<Activity> decode(const CUpti_Activity* raw) {
  switch (raw->kind) {
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL: {
      const auto* kernel = reinterpret_cast<const CUpti_ActivityKernel9*>(raw);
      return Activity{kernel->start,
                      kernel->end,
                      {.name = kernel->name != nullptr ? kernel->name : "kernel",
                       .grid = {kernel->gridX, kernel->gridY, kernel->gridZ},
                       .block = {kernel->blockX, kernel->blockY, kernel->blockZ},
                       .shared_bytes = kernel->staticSharedMemory + kernel->dynamicSharedMemory,
                       .registers = kernel->registersPerThread}};
    }
    case CUPTI_ACTIVITY_KIND_MEMCPY: return activity_of<CUpti_ActivityMemcpy5>(raw, "memcpy");
    case CUPTI_ACTIVITY_KIND_MEMCPY2: return activity_of<CUpti_ActivityMemcpyPtoP4>(raw, "memcpy");
    case CUPTI_ACTIVITY_KIND_MEMSET: return activity_of<CUpti_ActivityMemset4>(raw, "memset");
    default: return std::nullopt;
  }
}

void CUPTIAPI lend_buffer(std::uint8_t** buffer, std::size_t* bytes, std::size_t* max_records) {
  *bytes = 1 << 16;
  *buffer = static_cast<std::uint8_t*>(std::malloc(*bytes));
  *max_records = 0;
}

void CUPTIAPI read_buffer(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer,
                          std::size_t /*bytes*/, std::size_t used_bytes) {
  const std::scoped_lock lock(inbox().mutex);
  CUpti_Activity* raw = nullptr;
  while (inbox().next_record(buffer, used_bytes, &raw) == CUPTI_SUCCESS) {
    if (auto activity = decode(raw)) {
      inbox().activities.push_back(std::move(*activity));
    }
  }
  std::free(buffer);
}

}  // namespace

struct CuptiTracer::Api {
  CuptiLibrary library;
  CUpti_SubscriberHandle subscriber = nullptr;

  void attach() {
    inbox().next_record = ASSAY_CUPTI_FUNCTION(cuptiActivityGetNextRecord);
    // Subscribing first reveals another client, whose buffers we would otherwise take over.
    const auto ignore = [](void*, CUpti_CallbackDomain, CUpti_CallbackId, const void*) {};
    library.require(ASSAY_CUPTI_FUNCTION(cuptiSubscribe)(&subscriber, ignore, nullptr));
    library.require(ASSAY_CUPTI_FUNCTION(cuptiActivityRegisterCallbacks)(lend_buffer, read_buffer));
  }

  void set_tracing(bool on) const {
    const auto change =
        on ? ASSAY_CUPTI_FUNCTION(cuptiActivityEnable) : ASSAY_CUPTI_FUNCTION(cuptiActivityDisable);
    for (const CUpti_ActivityKind kind : traced_kinds) {
      library.require(change(kind));
    }
  }

  void flush() const { library.require(ASSAY_CUPTI_FUNCTION(cuptiActivityFlushAll)(0)); }

  [[nodiscard]] std::uint32_t version() const {
    std::uint32_t number = 0;
    library.require(ASSAY_CUPTI_FUNCTION(cuptiGetVersion)(&number));
    return number;
  }
};

CuptiTracer::CuptiTracer() : api_(std::make_unique<Api>()) { api_->attach(); }

CuptiTracer::~CuptiTracer() = default;

std::string CuptiTracer::version() const { return fmt::format("CUPTI API {}", api_->version()); }

void CuptiTracer::set_tracing(bool on) {
  if (on != is_tracing_) {
    api_->set_tracing(on);
    is_tracing_ = on;
  }
}

std::vector<Activity> CuptiTracer::take() {
  api_->flush();
  const std::scoped_lock lock(inbox().mutex);
  return std::exchange(inbox().activities, {});
}

}  // namespace assay::cuda
