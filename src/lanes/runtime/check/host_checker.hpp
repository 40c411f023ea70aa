// Checks the accesses that no kernel makes: those of the host's own code, and of copies and library
// calls in a stream.
#pragma once

#include "lanes/runtime/check/settings.hpp"
#include "lanes/runtime/check/shadow.hpp"
#include "lanes/runtime/check/timeline.hpp"

namespace assay::lanes {

/// While one lives, the calling thread's accesses are those of the operation.
class RunningOperation {
 public:
  RunningOperation(Stream& stream, Operation operation);
  RunningOperation(const RunningOperation&) = delete;
  RunningOperation& operator=(const RunningOperation&) = delete;
  ~RunningOperation();

  /// Memory that the model does not know, such as the host's heap, is not checked.
  void check(Span span, Access access) const;

 private:
  void find_unwritten(const Chunk& chunk, std::uintptr_t base, Cells cells,
                      const Stamp& stamp) const;

  Operation operation_;
  Past past_;
  const RunningOperation* outer_;
};

inline thread_local const RunningOperation* running_operation = nullptr;

/// Thrust runs on the host here, and its calls cannot be told from the program's own code.
inline std::atomic<bool> does_host_wait_unseen = false;

[[gnu::noinline]] void check_host_access_in_full(Span span, Access access, bool is_strong);

[[gnu::always_inline]] inline void check_host_access(Span span, Access access,
                                                     bool is_strong = false) {
  if (shadow.is_device_allocation(span.begin) || running_operation != nullptr ||
      (Timeline::is_busy() && (span.bytes() > chunk_bytes || shadow.find(span.begin) != nullptr))) {
    check_host_access_in_full(span, access, is_strong);
  }
}

}  // namespace assay::lanes
