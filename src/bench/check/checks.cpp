#include "bench/check/checks.hpp"

#include "base/stopwatch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <thread>

namespace assay {
namespace {

// From here on, one term of an FP32 sum is within a few dozen times the bound.
constexpr double long_sum_terms = 1 << 14;

// Partial sums of whole numbers stay exact in FP32 while totals are well below 2^24.
constexpr double max_exact_total = 1 << 21;

// An output with fewer values than this may cancel by chance and misstate its own size.
constexpr std::size_t values_for_typical_size = 32;
constexpr double max_pooled_terms = 1 << 24;

// An output this far off is the answer to other inputs, not a slightly wrong answer to these.
constexpr double unrelated_error = 0.3;

constexpr std::string_view first_set = "random";
constexpr std::string_view second_set = "new random";

class Checks {
 public:
  Checks(Rig& rig, std::span<Contender> contenders, std::uint64_t seed)
      : rig_(rig), contenders_(contenders), outputs_(rig.reference().outputs()), seeds_(seed) {}

  void first_round() {
    pool_small_outputs();
    load_uniform();
    check_all(first_set);
  }

  void further_rounds() {
    if (has_seeded_inputs()) {
      load_uniform();
      flag_if_earlier_answer_passes();
      check_all(second_set);
      if (std::ranges::any_of(outputs_, is_long_sum)) {
        check_long_sums();
        load_uniform();  // Timing on integers or zeros would flatter every variant.
      }
    }
    fail_if_zeros_pass();
  }

 private:
  static bool is_long_sum(const Expected& expected) {
    return is_floating(expected.output->type) && expected.terms >= long_sum_terms;
  }

  [[nodiscard]] bool has_seeded_inputs() const {
    return std::ranges::any_of(rig_.declaration().buffers(), &DeclaredBuffer::is_seeded);
  }

  template <class Predicate>
  [[nodiscard]] bool all_long_sums(Predicate holds) const {
    return std::ranges::all_of(outputs_, [&](const Expected& expected) {
      return expected.profile.not_finite == 0 &&
             (!is_long_sum(expected) || holds(expected.profile));
    });
  }

  /// Learns the usual size of small outputs from further draws of the inputs.
  void pool_small_outputs() {
    std::size_t draws = 0;
    for (const Expected& expected : outputs_) {
      const detail::BufferSpec& output = *expected.output;
      if (is_floating(output.type) && output.expectation.scale == 0 &&
          !output.expectation.has_tolerance && output.size < values_for_typical_size) {
        const auto affordable = static_cast<std::size_t>(max_pooled_terms / expected.terms);
        draws = std::max(
            draws,
            std::clamp<std::size_t>(affordable, 2, values_for_typical_size) / output.size + 1);
      }
    }
    pooled_sizes_.assign(outputs_.size(), 0);
    for (std::size_t draw = 0; draw < draws && has_seeded_inputs(); ++draw) {
      rig_.load({Pattern::uniform, seeds_.bits()});
      for (std::size_t index = 0; index < outputs_.size(); ++index) {
        const double share =
            outputs_[index].root_mean_square() / std::sqrt(static_cast<double>(draws));
        pooled_sizes_[index] = std::hypot(pooled_sizes_[index], share);
      }
    }
  }

  void load_uniform() {
    rig_.load({Pattern::uniform, seeds_.bits()});
    for (std::size_t index = 0; index < outputs_.size(); ++index) {
      outputs_[index].typical_size = std::max(outputs_[index].typical_size, pooled_sizes_[index]);
    }
  }

  /// Each set is used only if the reference shows that its premise holds for this problem.
  void check_long_sums() {
    rig_.load({Pattern::integers, seeds_.bits()});
    if (all_long_sums([](const Profile& sums) {
          return sums.not_whole == 0 && sums.largest <= max_exact_total;
        })) {
      check_all("integers");
    }
    rig_.load({Pattern::zeros, seeds_.bits()});
    if (all_long_sums([](const Profile& sums) { return sums.largest == 0; })) {
      rig_.load({Pattern::spikes, seeds_.bits()});
      if (all_long_sums([](const Profile&) { return true; })) {
        check_all("spikes");
      }
    }
  }

  void check_all(std::string_view set_name) {
    for (Contender& contender : contenders_) {
      if (contender.is_in()) {
        rig_.attempt(contender, Phase::checking, [&] { return check(contender, set_name); });
        holds_answer_ = contender.is_in();
      }
    }
  }

  std::optional<Failure> check(Contender& contender, std::string_view set_name) {
    Result& row = *contender.row;
    rig_.prepare(*contender.spec, rig_.workspace());
    const Stopwatch watch;
    rig_.launch(*contender.spec);
    rig_.device().synchronize();
    row.first_launch_ns = row.first_launch_ns.value_or(watch.elapsed_ns());

    Judgement judgement = rig_.verify(contender, rig_.workspace());
    CheckSummary& summary = row.check ? *row.check : row.check.emplace(blank_summary());
    summary.input_sets.emplace_back(set_name);
    if (set_name == first_set || set_name == second_set || judgement.failure) {
      row.error = judgement.error;
      summary.error_bound = judgement.error_bound;
    }
    if (judgement.failure) {
      refine(*judgement.failure, contender, set_name);
    }
    return judgement.failure;
  }

  [[nodiscard]] CheckSummary blank_summary() const {
    // The weakest reference among the outputs is the one that a reader needs to know of.
    return {.reference = std::ranges::max_element(outputs_, {}, &Expected::kind)->kind,
            .tolerance_stated = std::ranges::any_of(outputs_, [](const Expected& expected) {
              return expected.output->expectation.has_tolerance;
            })};
  }

  /// Looks for the cause behind wrong values.
  void refine(Failure& failure, Contender& contender, std::string_view set_name) {
    if (failure.cause == Cause::out_of_bounds || failure.cause == Cause::modified_input) {
      return;
    }
    if (!rig_.device().info().is_gpu() && !contender.spec->finish) {  // It must run only once.
      std::this_thread::sleep_for(std::chrono::milliseconds(300));
      if (!rig_.verify(contender, rig_.workspace()).failure) {
        failure = {Cause::other_stream,
                   "it returned while another thread was still writing its "
                   "output; join the thread before returning"};
        return;
      }
    }
    if (set_name == second_set && failure.cause == Cause::wrong_values &&
        contender.row->error > unrelated_error) {
      failure.cause = Cause::stale_result;
      failure.message.insert(0,
                             "it was right at first and wrong on new values at the same addresses, "
                             "as when a packed copy of an input is cached: ");
    }
  }

  /// The outputs still hold the answer to the earlier inputs, if the last contender passed.
  void flag_if_earlier_answer_passes() {
    const bool is_overwritten = std::ranges::any_of(outputs_, [](const Expected& expected) {
      return expected.kind == ReferenceKind::baseline;
    });
    for (Contender& contender : contenders_) {
      // Few values can agree by chance.
      const auto passes = [&](const Expected& expected) {
        return expected.output->role == detail::Role::output &&
               expected.output->size >= values_for_typical_size &&
               would_pass(rig_.device(), expected, contender.spec->precision);
      };
      if (holds_answer_ && !is_overwritten && contender.is_in() &&
          std::ranges::all_of(outputs_, passes)) {
        contender.row->flags.push_back(
            {FlagKind::weak_check,
             "the answer to other inputs passes too, so a cached result "
             "would not show; widen the inputs or tighten the tolerance"});
      }
    }
  }

  void fail_if_zeros_pass() {
    for (const Expected& expected : outputs_) {
      const detail::BufferSpec& output = *expected.output;
      // Assay's own bound admits zeros only where an element has cancelled or is near underflow.
      const bool may_cancel =
          !output.expectation.has_tolerance && output.size < values_for_typical_size;
      if (expected.profile.largest == 0 || may_cancel) {
        continue;
      }
      rig_.device().set({output.data, output.size * size_of(output.type)}, 0);
      for (Contender& contender : contenders_) {
        if (contender.is_in() && would_pass(rig_.device(), expected, contender.spec->precision)) {
          contender.row->fail(
              {Cause::vacuous_bound,
               fmt::format("the tolerance exceeds the values of '{}' (at most {:.3g}), "
                           "so all zeros would pass; tighten it",
                           output.name, expected.profile.largest)});
        }
      }
    }
  }

  Rig& rig_;
  std::span<Contender> contenders_;
  std::vector<Expected>& outputs_;
  Random seeds_;
  std::vector<double> pooled_sizes_;
  bool holds_answer_ = false;
};

}  // namespace

void check_once(Rig& rig, std::span<Contender> contenders, std::uint64_t seed) {
  Checks(rig, contenders, seed).first_round();
}

void check_thoroughly(Rig& rig, std::span<Contender> contenders, std::uint64_t seed) {
  Checks checks(rig, contenders, seed);
  checks.first_round();
  checks.further_rounds();
}

}  // namespace assay
