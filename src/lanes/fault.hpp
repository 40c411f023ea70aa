#pragma once

#include "base/enum_names.hpp"

#include <array>
#include <cstdint>
#include <stdexcept>
#include <string>

namespace assay::lanes {

enum class FaultKind : std::uint8_t {
  out_of_bounds,
  divergent_barrier,
  bad_mask,
  deadlock,
  crash,
  shared_limit,
  refusal,          ///< No fault of the kernel's: the model cannot say what a GPU would do.
  rejected_launch,  ///< The launch returned an error, as it would on a GPU, and nothing ran.
};
constexpr auto enum_names(FaultKind) {
  return std::array{
      "out-of-bounds access",   "divergent barrier", "bad mask",       "deadlock", "crash",
      "too much shared memory", "refused",           "rejected launch"};
}

/// In a journal, it precedes the kind of a fault that the program went on from.
constexpr std::string_view tolerated_prefix = "tolerated ";

/// Ends a launch in the lane model. Its text opens with the file and line.
class __attribute__((visibility("default"))) Fault : public std::runtime_error {
 public:
  Fault(FaultKind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}

  [[nodiscard]] FaultKind kind() const { return kind_; }

 private:
  FaultKind kind_;
};

}  // namespace assay::lanes
