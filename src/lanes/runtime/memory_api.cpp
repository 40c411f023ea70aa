// The runtime's calls about memory.
#include "lanes/runtime/check/host_checker.hpp"
#include "lanes/runtime/check/results.hpp"
#include "lanes/runtime/memory.hpp"
#include "lanes/runtime/runtime_api.hpp"
#include "lanes/runtime/streams.hpp"
#include "lanes/runtime/verification.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstring>

namespace assay::lanes {
namespace {

/// Host memory that the model does not know is taken on trust.
bool is_valid_end(const void* pointer, std::size_t bytes, bool is_on_device) {
  const auto region = memory().region_at(pointer);
  return region ? region->span.holds(address_of(pointer), bytes)
                : !is_on_device && pointer != nullptr;
}

/// The size of a variable template is not known, so there any static memory is taken on trust.
cudaError_t check_symbol(const void* symbol, std::size_t offset, std::size_t bytes) {
  const auto region = memory().region_at(symbol);
  const Span span = memory().reach(address_of(symbol)).span;
  if (region ? !region->is_variable : span.bytes() == 0) {
    return note_error(cudaErrorInvalidSymbol);
  }
  return span.holds(address_of(symbol) + offset, bytes) ? cudaSuccess
                                                        : note_error(cudaErrorInvalidValue);
}

/// As the rewritten source has told it.
struct LatestCall {
  const char* file = "";
  unsigned line = 0;
  const char* variable = "";
};

thread_local LatestCall latest_call;

Operation operation_named(const char* name) {
  return {name, site_number_of(latest_call.file, latest_call.line)};
}

Region names_of_allocation() {
  const auto [file, line, variable] = std::exchange(latest_call, {});
  if (line == 0) {
    return {.name = "an allocation"};
  }
  return {.name = fmt::format("the allocation '{}' of {}:{}", variable, file, line),
          .variable = variable};
}

cudaError_t allocate(void** start, std::size_t bytes) {
  *start = nullptr;
  std::size_t free = 0;
  std::size_t total = 0;
  cudaMemGetInfo(&free, &total);
  if (bytes > total) {
    return note_error(cudaErrorMemoryAllocation);
  }
  try {
    *start = bytes > 0 ? memory().allocate(bytes, names_of_allocation()) : nullptr;
  } catch (const std::bad_alloc&) {
    return note_error(cudaErrorMemoryAllocation);
  }
  if (journal::is_on()) {
    journal_writer().add_buffer(*start, bytes);
  }
  return cudaSuccess;
}

cudaError_t copy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                 cudaStream_t stream, const char* name) {
  if (bytes == 0) {
    return cudaSuccess;
  }
  const bool is_within_device = kind == cudaMemcpyDeviceToDevice;
  if (!is_valid_end(to, bytes, is_within_device || kind == cudaMemcpyHostToDevice) ||
      !is_valid_end(from, bytes, is_within_device || kind == cudaMemcpyDeviceToHost)) {
    return note_error(cudaErrorInvalidValue);
  }
  Operation operation = operation_named(name);
  operation.copies_to_host = !shadow.is_device_allocation(address_of(to));
  submit(stream, [=](Stream& queue) {
    const RunningOperation running(queue, operation);
    running.check(span_of(from, bytes), Access::read);
    running.check(span_of(to, bytes), Access::write);
    std::memmove(to, from, bytes);
    if (operation.copies_to_host) {
      record_result({static_cast<const char*>(to), bytes});
    }
  });
  return cudaSuccess;
}

std::byte* byte_of_symbol(const void* symbol, std::size_t offset) {
  return static_cast<std::byte*>(const_cast<void*>(symbol)) + offset;
}

}  // namespace

void abi::note_call(const char* file, unsigned line, const char* variable) noexcept {
  latest_call = {file, line, variable};
}

}  // namespace assay::lanes

// NOLINTBEGIN(readability-identifier-naming)
inline namespace assay_lanes {

using namespace assay::lanes;

cudaError_t cudaMalloc(void** start, std::size_t bytes) {
  const cudaError_t status = allocate(start, bytes);
  if (*start == nullptr) {
    return status;
  }
  // The checks fill a byte when it is first read, so that untouched pages cost nothing.
  if (are_checks_on) {
    shadow.note_device_allocation(span_of(*start, bytes));
  } else if (check_settings().finds_unwritten_reads) {
    std::memset(*start, check_settings().fill, bytes);
  }
  return status;
}

cudaError_t cudaMallocHost(void** start, std::size_t bytes, unsigned /*flags*/) {
  return allocate(start, bytes);
}

cudaError_t cudaFree(void* start) {
  if (start != nullptr) {
    timeline().wait_for_device();
  }
  return cudaFreeAsync(start, nullptr);
}

cudaError_t cudaFreeAsync(void* start, cudaStream_t stream) {
  if (stream_of(stream).capture != nullptr) {
    return cudaSuccess;  // The graph needs the memory at each launch, so it is kept for good.
  }
  const auto region = memory().region_at(start);
  if (!region || !region->mapping || region->span.begin != address_of(start)) {
    return start == nullptr ? cudaSuccess : note_error(cudaErrorInvalidValue);
  }
  if (assay::journal::is_on()) {
    journal_writer().remove_buffer(start);
  }
  memory().remove(region->span);
  return cudaSuccess;
}

cudaError_t cudaHostRegister(void* start, std::size_t bytes, unsigned /*flags*/) {
  memory().add({span_of(start, bytes), "registered host memory"});
  return cudaSuccess;
}

cudaError_t cudaHostUnregister(void* start) {
  const auto region = memory().region_at(start);
  return region && !region->mapping && memory().remove({address_of(start), address_of(start) + 1})
             ? cudaSuccess
             : note_error(cudaErrorInvalidValue);
}

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  const auto page_bytes = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  // What is free changes from run to run.
  *free = page_bytes *
          (assay::journal::is_on() ? sysconf(_SC_PHYS_PAGES) / 2 : sysconf(_SC_AVPHYS_PAGES));
  *total = page_bytes * sysconf(_SC_PHYS_PAGES);
  return cudaSuccess;
}

// A copy within the device does not hold up the host, and nor does clearing device memory.
cudaError_t cudaMemcpy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) {
  const cudaError_t status = copy(to, from, bytes, kind, nullptr, "a copy");
  const bool is_within_device =
      shadow.is_device_allocation(address_of(to)) && shadow.is_device_allocation(address_of(from));
  return status != cudaSuccess || is_within_device ? status : cudaStreamSynchronize(nullptr);
}

cudaError_t cudaMemset(void* start, int byte, std::size_t bytes) {
  const cudaError_t status = cudaMemsetAsync(start, byte, bytes, nullptr);
  const bool is_on_device = shadow.is_device_allocation(address_of(start));
  return status != cudaSuccess || is_on_device ? status : cudaStreamSynchronize(nullptr);
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  const cudaError_t status = copy(to, from, bytes, kind, stream, "an asynchronous copy");
  // A copy to pageable memory has ended when its call returns.
  const bool waits = bytes > 0 && !memory().region_at(to) && stream_of(stream).capture == nullptr;
  return status == cudaSuccess && waits ? cudaStreamSynchronize(stream) : status;
}

cudaError_t cudaMemsetAsync(void* start, int byte, std::size_t bytes, cudaStream_t stream) {
  if (bytes == 0) {
    return cudaSuccess;
  }
  if (!is_valid_end(start, bytes, true)) {
    return note_error(cudaErrorInvalidValue);
  }
  submit(stream, [=, operation = operation_named("a memset")](Stream& queue) {
    RunningOperation(queue, operation).check(span_of(start, bytes), Access::write);
    std::memset(start, byte, bytes);
  });
  return cudaSuccess;
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, std::size_t bytes,
                               std::size_t offset, cudaMemcpyKind /*kind*/) {
  const cudaError_t status = check_symbol(symbol, offset, bytes);
  return status != cudaSuccess
             ? status
             : cudaMemcpy(byte_of_symbol(symbol, offset), from, bytes, cudaMemcpyDefault);
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, std::size_t bytes,
                                 std::size_t offset, cudaMemcpyKind /*kind*/) {
  const cudaError_t status = check_symbol(symbol, offset, bytes);
  return status != cudaSuccess
             ? status
             : cudaMemcpy(to, byte_of_symbol(symbol, offset), bytes, cudaMemcpyDefault);
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, std::size_t bytes,
                                    std::size_t offset, cudaMemcpyKind /*kind*/,
                                    cudaStream_t stream) {
  const cudaError_t status = check_symbol(symbol, offset, bytes);
  return status != cudaSuccess ? status
                               : cudaMemcpyAsync(byte_of_symbol(symbol, offset), from, bytes,
                                                 cudaMemcpyDefault, stream);
}

cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, std::size_t bytes,
                                      std::size_t offset, cudaMemcpyKind /*kind*/,
                                      cudaStream_t stream) {
  const cudaError_t status = check_symbol(symbol, offset, bytes);
  return status != cudaSuccess ? status
                               : cudaMemcpyAsync(to, byte_of_symbol(symbol, offset), bytes,
                                                 cudaMemcpyDefault, stream);
}

}  // namespace assay_lanes
// NOLINTEND(readability-identifier-naming)
