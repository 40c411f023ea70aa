#pragma once

#include "record/result.hpp"

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace assay::cuda {

struct Activity {
  std::uint64_t start_ns = 0;
  std::uint64_t end_ns = 0;
  Dispatch dispatch;  ///< Its name is mangled.
};

/// The device's own timestamps for kernels, copies and fills on every stream. CUPTI is loaded on
/// demand and takes one client, so a process has at most one of these.
class CuptiTracer {
 public:
  /// Throws, with the reason, if CUPTI is absent or cannot attach.
  CuptiTracer();
  CuptiTracer(const CuptiTracer&) = delete;
  CuptiTracer& operator=(const CuptiTracer&) = delete;
  ~CuptiTracer();

  [[nodiscard]] std::string version() const;

  /// Tracing costs every block of a kernel a little, so other timers switch it off.
  void set_tracing(bool on);

  /// What has finished since the last call.
  std::vector<Activity> take();

 private:
  struct Api;
  std::unique_ptr<Api> api_;
  bool is_tracing_ = false;
};

}  // namespace assay::cuda
