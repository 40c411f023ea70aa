#pragma once

#include "bench/problem/declaration.hpp"
#include "device/device.hpp"

#include <vector>

namespace assay {

/// Which of an output's references serves on this kind of device.
ReferenceKind reference_kind(const detail::BufferSpec& output, bool on_gpu);

/// The right values of one output, on the device.
struct Expected {
  const detail::BufferSpec* output = nullptr;
  ReferenceKind kind = ReferenceKind::host;
  double terms = 1;  ///< Stated, or inferred from the work for each element.
  Allocation values;
  Profile profile;
  double unit = 1;          ///< What the profile's values were multiplied by.
  double typical_size = 0;  ///< The root mean square, over several draws if the output is small.

  [[nodiscard]] Array array() const { return {output->data, output->type, output->size}; }
  [[nodiscard]] double root_mean_square() const;
};

/// Computes the right answer for whatever the bound inputs hold.
class Reference {
 public:
  Reference(Device& device, Declaration& declaration);

  /// Inouts must hold their values from before any launch. `run_baseline` is called if an output
  /// takes the baseline as its reference.
  void compute(const Launch& run_baseline);

  [[nodiscard]] std::vector<Expected>& outputs() { return outputs_; }
  [[nodiscard]] const std::vector<Expected>& outputs() const { return outputs_; }

 private:
  void compute_on_host();
  void measure(Expected& expected);
  [[nodiscard]] bool uses(ReferenceKind kind) const;

  Device& device_;
  Declaration& declaration_;
  std::vector<Expected> outputs_;
};

}  // namespace assay
