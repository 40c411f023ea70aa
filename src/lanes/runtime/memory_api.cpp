// The runtime's calls about memory.
#include "lanes/runtime/memory.hpp"
#include "lanes/runtime/runtime_api.hpp"
#include "lanes/runtime/verification.hpp"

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
cudaError_t copy_symbol(const void* symbol, std::size_t offset, std::size_t bytes, void* to,
                        const void* from) {
  const auto region = memory().region_at(symbol);
  const Span span = memory().reach(address_of(symbol));
  if (region ? !region->is_variable : span.bytes() == 0) {
    return note_error(cudaErrorInvalidSymbol);
  }
  return span.holds(address_of(symbol) + offset, bytes)
             ? cudaMemcpy(to, from, bytes, cudaMemcpyDefault)
             : note_error(cudaErrorInvalidValue);
}

}  // namespace
}  // namespace assay::lanes

// NOLINTBEGIN(readability-identifier-naming)
inline namespace assay_lanes {

using namespace assay::lanes;

cudaError_t cudaMalloc(void** start, std::size_t bytes) {
  *start = nullptr;
  std::size_t free = 0;
  std::size_t total = 0;
  cudaMemGetInfo(&free, &total);
  if (bytes > total) {
    return note_error(cudaErrorMemoryAllocation);
  }
  try {
    *start = bytes > 0 ? memory().allocate(bytes) : nullptr;
  } catch (const std::bad_alloc&) {
    return note_error(cudaErrorMemoryAllocation);
  }
  if (assay::journal::is_on()) {
    journal_writer().add_buffer(*start, bytes);
  }
  return cudaSuccess;
}

cudaError_t cudaMallocHost(void** start, std::size_t bytes, unsigned /*flags*/) {
  return cudaMalloc(start, bytes);
}

cudaError_t cudaFree(void* start) {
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
  memory().add({{address_of(start), address_of(start) + bytes}, "registered host memory"});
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

cudaError_t cudaMemcpy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) {
  if (bytes == 0) {
    return cudaSuccess;
  }
  const bool is_within_device = kind == cudaMemcpyDeviceToDevice;
  if (!is_valid_end(to, bytes, is_within_device || kind == cudaMemcpyHostToDevice) ||
      !is_valid_end(from, bytes, is_within_device || kind == cudaMemcpyDeviceToHost)) {
    return note_error(cudaErrorInvalidValue);
  }
  std::memmove(to, from, bytes);
  return cudaSuccess;
}

cudaError_t cudaMemset(void* start, int byte, std::size_t bytes) {
  if (bytes > 0 && !is_valid_end(start, bytes, true)) {
    return note_error(cudaErrorInvalidValue);
  }
  std::memset(start, byte, bytes);
  return cudaSuccess;
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, std::size_t bytes,
                               std::size_t offset, cudaMemcpyKind /*kind*/) {
  return copy_symbol(symbol, offset, bytes,
                     static_cast<std::byte*>(const_cast<void*>(symbol)) + offset, from);
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, std::size_t bytes,
                                 std::size_t offset, cudaMemcpyKind /*kind*/) {
  return copy_symbol(symbol, offset, bytes, to, static_cast<const std::byte*>(symbol) + offset);
}

}  // namespace assay_lanes
// NOLINTEND(readability-identifier-naming)
