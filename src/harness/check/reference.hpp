#pragma once

#include "device/timing.hpp"
#include "harness/check/workspace.hpp"

#include <span>
#include <vector>

namespace assay {

/// Which of an output's references serves on this kind of device.
ReferenceKind reference_kind(const DeclaredBuffer& output, bool on_gpu);

/// The right values of one part of an output, on the device.
struct Expected {
  Part part;
  ReferenceKind kind = ReferenceKind::host;
  double terms = 1;  ///< Stated, or inferred from the work for each element.
  Allocation values;
  Allocation
      is_required;  ///< A byte an element, if the output has a mask. The others' values are 0.
  std::size_t required_count = 0;
  Profile profile;
  double unit = 1;  ///< What the profile's values were multiplied by.
  double usual_size =
      0;  ///< The root mean square on ordinary inputs; of several draws if it is small.

  // How far each value moves as the inputs do, once that has been measured.
  Allocation sensitivity;
  Allocation sensitivity_among_ties;

  [[nodiscard]] const detail::ExpectationSpec& stated() const { return part.spec().expectation; }
  [[nodiscard]] std::size_t size() const { return part.spec().size; }

  /// Whether the values have rounding errors of the same size as a variant's.
  [[nodiscard]] bool is_rounded() const {
    return kind == ReferenceKind::baseline || kind == ReferenceKind::own_precision;
  }
  [[nodiscard]] Array wide_array() const { return {values.get(), part.type, size()}; }
  [[nodiscard]] double root_mean_square() const;

  /// The size of the values that carry most of the norm. For normal values it is 1.7 times the root
  /// mean square, and where rows differ in scale it follows the largest.
  [[nodiscard]] double leading_size() const;

  /// Few values may all cancel, or agree, by chance.
  [[nodiscard]] bool has_few_values() const { return required_count < enough_values; }
  static constexpr std::size_t enough_values = 32;
};

/// Computes the right answer for whatever a workspace's inputs hold.
class Reference {
 public:
  /// `kind` takes the place of the outputs' own, for a problem in Python.
  Reference(CheckingDevice& device, Declaration& declaration,
            std::optional<ReferenceKind> kind = std::nullopt);

  /// The workspace must be bound, and its inouts hold their values from before any launch.
  /// `run_baseline` is called if an output takes the baseline as its reference.
  void compute(const Workspace& workspace, const Launch& run_baseline);

  /// An output that has only a predicate is not among them.
  [[nodiscard]] std::vector<Expected>& outputs() { return outputs_; }
  [[nodiscard]] const std::vector<Expected>& outputs() const { return outputs_; }
  [[nodiscard]] std::span<Expected> parts_of(const DeclaredBuffer& buffer);

  [[nodiscard]] bool uses(ReferenceKind kind) const;

 private:
  void evaluate_declared(const Workspace& workspace, const Launch& run_baseline);
  void evaluate(const DeclaredBuffer& buffer, std::span<Expected> parts);
  void evaluate_into(const Expected& expected, Region values);
  void measure(Expected& expected);

  CheckingDevice& device_;
  Declaration& declaration_;
  std::vector<Expected> outputs_;
};

}  // namespace assay
