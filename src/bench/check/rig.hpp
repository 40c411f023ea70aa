#pragma once

#include "bench/check/heartbeat.hpp"
#include "bench/check/judge.hpp"
#include "bench/check/reference.hpp"
#include "bench/check/workspace.hpp"

#include <functional>
#include <optional>
#include <vector>

namespace assay {

/// A variant that is being checked and timed.
struct Contender {
  Result* row = nullptr;
  int row_index = 0;
  const detail::VariantSpec* spec = nullptr;

  /// The digests of its outputs when they last passed, and the inputs that was on.
  std::vector<std::uint64_t> passed_digests;
  std::size_t passed_generation = 0;

  [[nodiscard]] bool is_in() const { return row->status == Status::pass; }
};

/// One case set up on a device: its buffers, its reference, and the means to run a variant there.
class Rig {
 public:
  Rig(Device& device, Declaration& declaration, const std::vector<Result>& rows,
      Heartbeat& heartbeat);

  [[nodiscard]] Device& device() const { return device_; }
  [[nodiscard]] Declaration& declaration() const { return declaration_; }
  Workspace& workspace() { return workspace_; }
  Reference& reference() { return reference_; }

  /// Further buffers with the same inputs.
  Workspace copy_workspace();

  /// Fills the inputs and computes their reference.
  void load(const InputSet& set);

  /// Readies the bound workspace for a launch: poisons its outputs and runs the untimed work.
  void prepare(const detail::VariantSpec& variant, Workspace& workspace);
  void run_untimed_work(const detail::VariantSpec& variant) const;
  void launch(const detail::VariantSpec& variant) const;

  /// Judges a launch that has finished in `workspace`, which must be bound. The error is absent
  /// when the outputs are, bit for bit, those that passed before.
  Judgement verify(Contender& contender, Workspace& workspace);

  /// Runs `work` in the contender's name. If it throws or returns a failure, the row fails and the
  /// buffers are repaired. A fault that broke the device is thrown on.
  void attempt(Contender& contender, Phase phase,
               const std::function<std::optional<Failure>()>& work);

  /// Tells the watchdog that the current attempt is making progress.
  void keep_alive() { ++heartbeat_.beats; }

 private:
  void finish(const detail::VariantSpec& variant) const;

  Device& device_;
  Declaration& declaration_;
  Heartbeat& heartbeat_;
  std::vector<bool> needed_;
  Workspace workspace_;
  Reference reference_;
  Pattern pattern_ = Pattern::uniform;
  std::size_t generation_ = 0;
};

}  // namespace assay
