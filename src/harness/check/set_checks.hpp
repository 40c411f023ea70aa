// The checks on input sets other than the ordinary ones, in one rig.
#pragma once

#include "harness/check/loss.hpp"
#include "harness/check/rig.hpp"
#include "harness/check/self_test.hpp"

#include <optional>
#include <span>

namespace assay {

class SetChecks {
 public:
  /// `is_smaller` says that the rig is not at the rows' own shape.
  SetChecks(Rig& rig, std::vector<ActiveVariant> variants, const Settings& settings,
            std::span<const Loss> losses, bool is_smaller);

  /// Loads ordinary inputs, and drops the variants that are not right on them here, with no mark
  /// on their rows: a variant need not work at a shape that nobody asked for.
  void keep_those_that_work_here();
  [[nodiscard]] bool serves(const Result& row) const;

  /// The rig must hold ordinary inputs. The self-test then follows every set.
  void begin_self_test();
  void end_self_test();

  /// Fails or flags the rows that the set shows wrong, or notes why it was left out.
  void check(InputSet set);

  /// Whether any variant went wrong here, and so may have written anywhere.
  [[nodiscard]] bool has_seen_faults() const { return has_seen_faults_; }

 private:
  [[nodiscard]] bool is_any_passing() const;
  [[nodiscard]] const Loss* loss_at(int row) const;  ///< In the present step.
  void enter_step(InputSet set);
  void leave_step();

  /// Each returns why the set cannot be used, if so.
  std::optional<std::string> load(InputSet set);
  std::optional<std::string> load_draw(const Draw& draw);
  std::optional<std::string> load_for_long_sums(InputSet set);
  [[nodiscard]] std::optional<std::string> find_undefined_output() const;

  void check_variant(ActiveVariant& variant, InputSet set);
  std::optional<Failure> launch_in_range(ActiveVariant& variant, Severity& severity);
  void settle(ActiveVariant& variant, Failure failure, Severity severity);

  Rig& rig_;
  std::vector<ActiveVariant> variants_;
  const Settings& settings_;
  std::span<const Loss> losses_;
  bool is_smaller_;
  std::vector<std::uint64_t> usually_not_finite_;  ///< For each output.
  std::optional<SelfTest> self_test_;
  bool has_seen_faults_ = false;
  bool has_reference_thrown_ = false;
};

}  // namespace assay
