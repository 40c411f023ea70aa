#pragma once

#include "device/device.hpp"
#include "harness/check/heartbeat.hpp"
#include "harness/check/judge.hpp"
#include "harness/check/reference.hpp"
#include "harness/check/workspace.hpp"

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <vector>

namespace assay {

/// A variant that is being checked and timed.
struct ActiveVariant {
  Result* row = nullptr;
  int row_index = 0;
  const VariantCode* spec = nullptr;
  Precision precision = Precision::fp32;  ///< The class whose bound it is held to.
  bool repeats_known_fault = false;       ///< So a slow search for the cause can be left out.

  /// The digests of its outputs when they passed, by the number of the draw that was on.
  std::map<std::size_t, std::vector<std::uint64_t>> passed_digests;

  [[nodiscard]] bool is_passing() const { return row->status == Status::pass; }
};

/// Thrown by a variant's steps, for a failure that they have found themselves.
class VariantFailure : public std::runtime_error {
 public:
  explicit VariantFailure(Failure failure)
      : std::runtime_error(failure.message), failure_(std::move(failure)) {}

  [[nodiscard]] const Failure& failure() const { return failure_; }

 private:
  Failure failure_;
};

/// One case set up on a device: its buffers, its reference, and the means to run a variant there.
class Rig {
 public:
  using Attempt = std::function<std::optional<Failure>()>;

  Rig(Device& device, Declaration& declaration, std::vector<bool> needed, Heartbeat& heartbeat,
      Placement placement = Placement::guarded);

  [[nodiscard]] Device& device() const { return device_; }
  [[nodiscard]] Declaration& declaration() const { return declaration_; }
  [[nodiscard]] Heartbeat& heartbeat() const { return heartbeat_; }
  Workspace& workspace() { return workspace_; }
  [[nodiscard]] Reference& reference() const { return *loaded_.reference; }
  [[nodiscard]] const Draw& draw() const { return loaded_.draw; }
  [[nodiscard]] bool has_seeded_inputs() const;

  /// Whether the device could hold this many more rigs like it.
  [[nodiscard]] bool has_room_for(double rigs) const;

  /// Further buffers with the same inputs.
  Workspace copy_workspace();

  /// Learns the usual size of outputs that have few values, from draws of their own.
  void pool_small_outputs(std::uint64_t seed);

  /// Fills the inputs and computes their reference.
  void load(const Draw& draw);
  [[nodiscard]] double last_load_seconds() const { return last_load_seconds_; }

  /// Like load, but keeps the present draw and its reference as the spare, if there is room.
  void load_and_keep(const Draw& draw);
  [[nodiscard]] bool has_spare() const { return spare_.reference != nullptr; }
  void swap_with_spare();
  void drop_spare() { spare_ = {}; }

  /// Computes a reference for the inputs of a bound workspace.
  void compute(Reference& reference, Workspace& workspace);

  /// Of a Python problem, for the loaded inputs: its reference as the caller would run it. It is
  /// computed when it is first asked for. Null if there is no room for it, or if it fails.
  Reference* own_precision_reference();

  /// Makes that the only reference. Nothing is loaded afterwards.
  void give_up_fp64();

  /// Readies the bound workspace for a launch: poisons its outputs and runs the untimed work.
  void prepare(const VariantCode& variant, Workspace& workspace);
  void run_untimed_work(const VariantCode& variant) const;

  /// For a problem in Python, returns how long the host took to make the launch.
  double launch(const VariantCode& variant) const;  // NOLINT(modernize-use-nodiscard)

  /// How long a Python variant's first call took, once it has been prepared.
  [[nodiscard]] std::optional<double> compile_ns(const VariantCode& variant) const;

  /// Judges a launch that has finished in `workspace`, which must be bound. Outputs that are, bit
  /// for bit, some that passed on the same inputs are not compared again.
  Judgement verify(ActiveVariant& variant, Workspace& workspace);

  /// Judges the same outputs once more.
  Judgement judge_again(const ActiveVariant& variant, Allowance allowance,
                        std::optional<std::uint64_t> unwritten = std::nullopt);

  /// Runs `work` in the variant's name, and returns the failure that it returned or threw. The
  /// buffers are then repaired. A fault that broke the device is thrown on.
  std::optional<Failure> try_out(ActiveVariant& variant, Phase phase, const Attempt& work);

  /// Like try_out, and a failure fails the row.
  void attempt(ActiveVariant& variant, Phase phase, const Attempt& work);

  /// Tells the watchdog that the current attempt is making progress.
  void keep_alive() { ++heartbeat_.beats; }

 private:
  /// Outputs that passed on a draw, whichever variant made them.
  struct Pass {
    Precision precision;
    std::vector<std::uint64_t> digests;
    Judgement judgement;
  };

  struct Loaded {
    Draw draw;
    std::unique_ptr<Reference> reference;
    std::size_t number = 0;
    std::deque<Pass> passes;
    std::optional<std::unique_ptr<Reference>> own_precision;
  };

  void compile(const VariantCode& variant, Workspace& workspace);
  void finish(const VariantCode& variant) const;
  Judgement judge_unless_known(Workspace& workspace, Precision precision,
                               const std::vector<std::uint64_t>& digests);
  Judgement judge_in(Workspace& workspace, const Standard& standard,
                     std::optional<std::uint64_t> unwritten);
  Judgement judge_by_reference(Workspace& workspace, const Standard& standard,
                               std::optional<std::uint64_t> unwritten);
  std::optional<Failure> blame_idle_launch(ActiveVariant& variant, const NoWorkSeen& error);

  Device& device_;
  Declaration& declaration_;
  Heartbeat& heartbeat_;
  std::vector<bool> needed_;
  Workspace workspace_;
  Loaded loaded_;
  Loaded spare_;
  std::size_t loads_ = 0;
  double last_load_seconds_ = 0;
  std::vector<double> pooled_sizes_;
  std::vector<double> usual_sizes_;
  std::map<const VariantCode*, std::size_t> resets_;
  std::map<const VariantCode*, double> compile_ns_;
};

}  // namespace assay
