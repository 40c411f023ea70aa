#include "tools/bundle/recompute.hpp"

#include "base/text.hpp"
#include "record/document.hpp"
#include "record/ranking.hpp"
#include "stats/stopping.hpp"
#include "stats/summary.hpp"

#include <cmath>
#include <map>

namespace assay::evidence {
namespace {

using Samples = std::vector<double>;

// Another machine's logarithm may round differently.
constexpr double rounding_allowance = 1e-9;

bool are_times(const Samples& samples) { return !samples.empty() && std::ranges::min(samples) > 0; }

std::optional<double> median_of(const Samples& samples) {
  return are_times(samples) ? std::optional(stats::median(samples)) : std::nullopt;
}

/// A row that claims a looser interval than any run uses is held to a run's.
std::optional<stats::Speedup> speedup_of(const Samples& baseline, const Samples& variant,
                                         const std::optional<stats::Speedup>& stated,
                                         double resolution_ns) {
  if (!are_times(baseline) || !are_times(variant) || baseline.size() != variant.size()) {
    return std::nullopt;
  }
  const double alpha =
      stated && stated->alpha > 0 ? std::min(stated->alpha, stats::run_alpha) : stats::run_alpha;
  return stats::paired_speedup(baseline, variant, alpha, std::max(resolution_ns, 0.0));
}

std::optional<stats::Verdict> verdict_from(const std::optional<stats::Speedup>& speedup) {
  return speedup ? std::optional(stats::verdict_of(*speedup)) : std::nullopt;
}

void rework_rate(Result& row, const std::vector<Roof>& roofs) {
  if (!row.median_ns || !row.rate) {
    row.rate.reset();
    return;
  }
  Rate& rate = *row.rate;
  const double tflops = row.work.flops / *row.median_ns / 1000;
  rate.gbs = row.work.bytes / *row.median_ns;
  rate.tflops = row.work.flops > 0 ? std::optional(tflops) : std::nullopt;
  rate.items_per_second =
      row.work.items > 0 ? std::optional(row.work.items / *row.median_ns * 1e9) : std::nullopt;
  const auto roof = std::ranges::find(
      roofs, rate.compute_bound ? std::optional(row.precision) : std::nullopt, &Roof::precision);
  if (roof == roofs.end()) {
    return;
  }
  for (const auto& [percent, limit] : {std::pair{&rate.percent_of_peak, roof->derived},
                                       {&rate.percent_of_ceiling, roof->measured}}) {
    if (*percent && limit) {
      *percent = 100 * (rate.compute_bound ? tflops : rate.gbs) / *limit;
    }
  }
}

void rework_row(Result& row, const Samples& baseline) {
  const double resolution_ns = row.timer_resolution_ns.value_or(0);
  row.median_ns = median_of(row.samples_ns);
  row.spread = row.median_ns ? std::optional(stats::relative_spread(row.samples_ns)) : std::nullopt;
  if (row.speedup || row.verdict || !row.has_flag(FlagKind::unlike_baseline)) {
    row.speedup = speedup_of(baseline, row.samples_ns, row.speedup, resolution_ns);
    row.verdict = verdict_from(row.speedup);
    row.baseline_median_ns = row.speedup ? median_of(baseline) : std::nullopt;
  }
  if (auto& again = row.confirmation) {
    again->speedup =
        speedup_of(again->baseline_samples_ns, again->samples_ns, again->speedup, resolution_ns)
            .value_or(stats::Speedup());
    if (again->speedup.low <= 1.0 && !row.has_flag(FlagKind::not_confirmed)) {
      row.flags.push_back({FlagKind::not_confirmed, ""});
    }
  }
}

/// The rows of one case stand together, and a shape may be measured twice.
void rework_rows(std::vector<Result>& rows, const std::vector<Roof>& roofs) {
  for (std::size_t begin = 0; begin < rows.size();) {
    std::map<std::string, const Samples*> by_variant;
    std::size_t end = begin;
    while (end < rows.size() && rows[end].problem == rows[begin].problem &&
           rows[end].dims == rows[begin].dims && rows[end].case_number == rows[begin].case_number &&
           by_variant.emplace(rows[end].variant, &rows[end].samples_ns).second) {
      ++end;
    }
    for (; begin < end; ++begin) {
      Result& row = rows[begin];
      rework_row(row, !row.is_baseline && by_variant.contains(row.baseline)
                          ? *by_variant[row.baseline]
                          : Samples());
      rework_rate(row, roofs);
    }
  }
}

void rework_kernel(KernelTimes& row) {
  row.median_ns = median_of(row.samples_ns);
  row.baseline_median_ns = median_of(row.baseline_samples_ns);
  row.speedup = speedup_of(row.baseline_samples_ns, row.samples_ns, row.speedup, timestamp_tick_ns);
  row.verdict = verdict_from(row.speedup);
}

void rework(BenchRecord& record) { rework_rows(record.results, record.roofs); }

/// A ceiling is a rate or the time of the row that it names, so it moves with that row's median.
void rework_ceilings(std::vector<Ceiling>& ceilings, const std::vector<const Result*>& rows) {
  for (Ceiling& ceiling : ceilings) {
    const auto gives_it = [&](const Result* row) {
      const Rate rate = row->rate.value_or(Rate());
      const std::array figures{rate.gbs, rate.tflops.value_or(0), rate.items_per_second.value_or(0),
                               row->median_ns.value_or(0)};
      return row->kernel_name() == ceiling.kernel &&
             std::ranges::any_of(figures, [&](double figure) {
               // Units differ by powers of a thousand.
               return std::abs(std::remainder(std::log10(figure / ceiling.value.value_or(1)), 3)) <
                      rounding_allowance;
             });
    };
    if (std::ranges::none_of(rows, gives_it)) {
      ceiling.value.reset();
    }
  }
}

void rework(CeilingsRecord& record) {
  rework_rows(record.results, {});
  std::map<std::pair<std::optional<std::string>, std::string>, std::vector<const Result*>>
      by_device;
  std::vector<const Result*> all;
  for (const Result& row : record.results) {
    by_device[{row.node, row.device}].push_back(all.emplace_back(&row));
  }
  rework_ceilings(record.ceilings, all);
  for (RankedDevice& device : record.ranking) {
    rework_ceilings(device.ceilings, by_device[{device.node, device.device}]);
  }
  rank_devices(record.ranking);
}

void rework(VersusRecord& record) {
  std::ranges::for_each(record.results, rework_kernel);
  if (record.total) {
    rework_kernel(*record.total);
  }
}

void rework(PortRecord& record) {
  std::ranges::for_each(record.results, rework_kernel);
  std::ranges::for_each(record.results_b, rework_kernel);
}

void rework(CalibrationRecord& record) {
  for (Trial& trial : record.trials) {
    trial.median_ns = median_of(trial.samples_ns).value_or(0);
    trial.speedup = speedup_of(trial.baseline_samples_ns, trial.samples_ns, trial.speedup,
                               trial.timer_resolution_ns.value_or(0));
    trial.verdict = verdict_from(trial.speedup);
  }
}

std::string label_of(const Json& element) {
  std::vector<std::string> parts;
  for (const char* const key : {"name", "problem", "variant", "kernel", "dims"}) {
    if (const auto found = element.find(key); found != element.end()) {
      parts.push_back(found->is_string() ? found->get<std::string>() : to_text(*found));
    }
  }
  return parts.empty() ? "" : " (" + join(parts, " ") + ")";
}

/// Only fields that both have: an earlier release wrote fewer, and a later one more.
// NOLINTNEXTLINE(misc-no-recursion): a record's depth is limited when it is read.
void find_differences(const Json& stored, const Json& redone, const std::string& field,
                      const std::string& row, std::vector<std::string>& problems) {
  constexpr std::size_t longest = 200;
  if (stored.is_object() && redone.is_object()) {
    for (const auto& [key, value] : redone.items()) {
      if (const auto found = stored.find(key); found != stored.end() && key != "aggregation") {
        find_differences(*found, value, field.empty() ? key : fmt::format("{}.{}", field, key), row,
                         problems);
      }
    }
  } else if (stored.is_array() && redone.is_array() && stored.size() == redone.size()) {
    for (std::size_t index = 0; index < stored.size(); ++index) {
      if (stored[index] != redone[index]) {
        find_differences(stored[index], redone[index], fmt::format("{}[{}]", field, index),
                         row.empty() ? label_of(stored[index]) : row, problems);
      }
    }
  } else if (stored.is_number() && redone.is_number()
                 ? !(std::abs(stored.get<double>() - redone.get<double>()) <=
                     rounding_allowance * std::abs(redone.get<double>()))
                 : stored != redone) {
    problems.push_back(fmt::format("{}{} is {}, but the samples give {}", field, row,
                                   to_text(stored).substr(0, longest),
                                   to_text(redone).substr(0, longest)));
  }
}

template <class Rows>
std::size_t count_sampled(const Rows& rows) {
  return static_cast<std::size_t>(
      std::ranges::count_if(rows, [](const auto& row) { return !row.samples_ns.empty(); }));
}

}  // namespace

Recomputation recompute(const StoredRecord& record) {
  Recomputation outcome;
  std::visit(
      [&]<class Record>(const Record& stored) {
        if constexpr (requires(Record& typed) { rework(typed); }) {
          Record typed = stored;
          rework(typed);
          find_differences(record.json, json_from_text(document_of(typed)), "", "",
                           outcome.problems);
          if constexpr (requires { typed.trials; }) {
            outcome.rows = count_sampled(typed.trials);
          } else {
            outcome.rows = count_sampled(typed.results);
          }
        }
      },
      record.typed);
  return outcome;
}

}  // namespace assay::evidence
