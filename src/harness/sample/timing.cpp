#include "harness/sample/timing.hpp"

#include "base/stopwatch.hpp"
#include "harness/check/checks.hpp"
#include "harness/sample/rounds.hpp"
#include "harness/sample/sampler.hpp"
#include "harness/sample/timer_choice.hpp"
#include "stats/summary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace assay {
namespace {

constexpr std::size_t max_warmup_launches = 10;
constexpr double max_warmup_seconds = 0.1;
constexpr double settled_change = 0.02;

constexpr std::size_t samples_per_other_timer = 21;

class Timekeeper {
 public:
  Timekeeper(Rig& rig, std::span<Contender> contenders, const Settings& settings, Inputs inputs,
             ClockWatch& clock)
      : rig_(rig),
        contenders_(contenders),
        settings_(settings),
        device_(rig.device()),
        sampler_(rig, clock, settings, inputs),
        choice_(choose_timer(rig, contenders, settings.timer)),
        rules_{.fixed_rounds = settings.benchmark,
               .budget_seconds = settings.budget_seconds,
               .comparisons = settings.comparisons,
               .resolution_ns = device_.resolution_ns(choice_.timer),
               .seed = settings.seed} {}

  void warm_up(Contender& contender) {
    const Stopwatch watch;
    std::size_t& launches = contender.row->warmup_launches;
    double previous_ns = 0;
    for (bool is_warm = settings_.warmup == 0; !is_warm && contender.is_in();) {
      const double ns = sampler_.take(contender, choice_.timer).value_or(Sample{}).ns;
      ++launches;
      is_warm = settings_.warmup ? launches == *settings_.warmup
                                 : std::abs(ns - previous_ns) <= settled_change * ns ||
                                       launches == max_warmup_launches ||
                                       watch.elapsed_seconds() > max_warmup_seconds;
      previous_ns = ns;
    }
  }

  void take_remark(Contender& contender) {
    if (!contender.spec->remark || !contender.is_in() || !sampler_.take(contender, choice_.timer)) {
      return;
    }
    rig_.attempt(contender, Phase::timing, [&]() -> std::optional<Failure> {
      const char* text = nullptr;
      contender.spec->remark({.values = static_cast<void*>(&text)});
      if (std::string& note = contender.row->note; text != nullptr) {
        note += (note.empty() ? "" : "; ") + std::string(text);
      }
      return std::nullopt;
    });
  }

  void sample_all() {
    std::vector<Entrant> entrants;
    for (const Contender& contender : contenders_) {
      entrants.push_back({.baseline = baseline_index(contender), .is_out = !contender.is_in()});
    }
    std::vector<std::size_t> broken_holds(entrants.size());
    const auto measure = [&](std::size_t index) -> std::optional<double> {
      const auto sample = sampler_.take(contenders_[index], choice_.timer);
      if (!sample) {
        return std::nullopt;
      }
      if (sample->clock_mhz) {
        contenders_[index].row->clocks_mhz.push_back(*sample->clock_mhz);
      }
      broken_holds[index] += sample->hold_broke ? 1 : 0;
      return sample->ns;
    };
    sample_rounds(entrants, rules_, measure, [&] { sampler_.change_inputs(); });
    for (std::size_t index = 0; index < entrants.size(); ++index) {
      if (!entrants[index].is_out) {
        fill_row(*contenders_[index].row, entrants, index, broken_holds[index]);
      }
    }
  }

  /// The best of several noisy estimates is biased upwards, so the winner runs again on its own.
  void confirm_winner() {
    const auto is_rival = [](const Contender& contender) {
      return contender.row->speedup.has_value();
    };
    const auto winner = std::ranges::max_element(contenders_, {}, [](const Contender& contender) {
      return contender.row->speedup ? contender.row->speedup->value : 0;
    });
    const auto baseline = baseline_index(*winner);
    if (std::ranges::count_if(contenders_, is_rival) < 2 ||
        winner->row->verdict != stats::Verdict::faster || !baseline) {
      return;
    }
    std::vector<Entrant> pair{{}, {.baseline = 0}};
    RoundRules rules = rules_;
    rules.comparisons = 1;
    rules.budget_seconds /= 2;
    ++rules.seed;
    const auto measure = [&](std::size_t index) -> std::optional<double> {
      const auto sample =
          sampler_.take(index == 0 ? contenders_[*baseline] : *winner, choice_.timer);
      return sample ? std::optional(sample->ns) : std::nullopt;
    };
    sample_rounds(pair, rules, measure, [&] { sampler_.change_inputs(); });
    if (const auto& speedup = pair[1].speedup) {
      winner->row->confirmation = {pair[1].samples_ns, pair[0].samples_ns, *speedup};
      if (speedup->low <= 1.0) {
        winner->row->flags.push_back(
            {FlagKind::not_confirmed,
             fmt::format("it was the best of several, but measured again it is "
                         "{:.3f}x and not clearly faster",
                         speedup->value)});
      }
    }
  }

  void read_every_timer(Contender& contender) {
    std::vector<TimerReading> readings;
    for (const Timer timer : device_.timers()) {
      if (contender.is_in()) {
        readings.push_back(read_timer(contender, timer));
      }
    }
    if (contender.is_in()) {
      contender.row->timers = std::move(readings);
    }
  }

  /// A baseline that fails late takes its comparisons with it.
  void drop_orphaned_speedups() {
    for (const Contender& contender : contenders_) {
      if (const auto baseline = baseline_index(contender);
          baseline && !contenders_[*baseline].is_in()) {
        contender.row->forget_comparison();
      }
    }
  }

 private:
  [[nodiscard]] std::optional<std::size_t> baseline_index(const Contender& contender) const {
    const auto found = std::ranges::find(contenders_, contender.row->baseline,
                                         [](const Contender& other) { return other.row->variant; });
    if (contender.row->is_baseline || found == contenders_.end()) {
      return std::nullopt;
    }
    return found - contenders_.begin();
  }

  void fill_row(Result& row, const std::vector<Entrant>& entrants, std::size_t index,
                std::size_t broken_holds) const {
    const Entrant& entrant = entrants[index];
    row.samples_ns = entrant.samples_ns;
    row.median_ns = stats::median(row.samples_ns);
    row.spread = stats::relative_spread(row.samples_ns);
    row.converged = entrant.converged;
    row.timer = choice_.timer;
    row.timer_resolution_ns = rules_.resolution_ns;
    row.timer_note = choice_.note;
    if (2 * broken_holds > row.samples_ns.size()) {
      row.timer_note += row.timer_note.empty() ? "" : "; ";
      row.timer_note +=
          "the launch blocks the host, so host delays between its parts are in the time";
    }
    if (entrant.speedup && entrant.baseline) {
      row.speedup = entrant.speedup;
      row.verdict = stats::verdict_of(*entrant.speedup);
      row.baseline_median_ns = stats::median(entrants[*entrant.baseline].samples_ns);
    }
  }

  TimerReading read_timer(Contender& contender, Timer timer) {
    if (timer == choice_.timer) {
      return {timer, contender.row->median_ns, ""};
    }
    if (const auto obstacle = device_.timer_obstacle(timer)) {
      return {timer, std::nullopt, *obstacle};
    }
    if (contender.row->has_flag(FlagKind::other_stream) && !covers_device(timer)) {
      return {timer, std::nullopt, "it cannot see work on another stream"};
    }
    const Result before = *contender.row;
    std::vector<double> samples_ns;
    while (samples_ns.size() < samples_per_other_timer && contender.is_in()) {
      samples_ns.push_back(sampler_.take(contender, timer).value_or(Sample{}).ns);
    }
    if (contender.is_in()) {
      return {timer, stats::median(samples_ns), ""};
    }
    TimerReading reading{timer, std::nullopt, contender.row->skip_reason};
    if (contender.row->status == Status::skipped) {  // Only this timer is unsuited; the row stands.
      *contender.row = before;
    }
    return reading;
  }

  Rig& rig_;
  std::span<Contender> contenders_;
  const Settings& settings_;
  Device& device_;
  Sampler sampler_;  ///< First, since it loads the inputs that the timer is chosen on.
  TimerChoice choice_;
  RoundRules rules_;
};

}  // namespace

void time_contenders(Rig& rig, std::span<Contender> contenders, const Settings& settings,
                     Inputs inputs, ClockWatch& clock) {
  if (std::ranges::none_of(contenders, &Contender::is_in)) {
    return;
  }
  Timekeeper timekeeper(rig, contenders, settings, inputs, clock);
  for (Contender& contender : contenders) {
    timekeeper.take_remark(contender);
    timekeeper.warm_up(contender);
  }
  timekeeper.sample_all();
  timekeeper.confirm_winner();
  if (settings.all_timers) {
    for (Contender& contender : contenders) {
      timekeeper.read_every_timer(contender);
    }
  }
  if (inputs == Inputs::changing) {
    check_last(rig, contenders, settings);
  }
  timekeeper.drop_orphaned_speedups();
}

}  // namespace assay
