#include "analysis/diagnose/amdahl.hpp"

#include "analysis/diagnose/explain.hpp"
#include "analysis/diagnose/phase_table.hpp"
#include "analysis/trace/names.hpp"
#include "analysis/trace/read.hpp"
#include "base/collect.hpp"
#include "base/error.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "record/stored.hpp"

#include <algorithm>
#include <cmath>

namespace assay::diagnose {
namespace {

constexpr std::size_t max_names_in_message = 20;

Program program_of(const Explanation& record, const std::string& origin) {
  if (record.end_to_end_ns.value_or(0) <= 0) {
    throw bad_input("{} has no times; name a trace, or a table of phases and their times", origin);
  }
  Program program{.total_ns = static_cast<double>(record.end_to_end_ns.value()),
                  .notices = record.notices};
  for (const KernelReport& kernel : record.kernels) {
    program.parts.push_back(
        {kernel.name, kernel.short_name, static_cast<double>(kernel.share_ns.value_or(0))});
  }
  for (const TimelinePhase& phase : record.phases) {
    const bool holds_kernels =
        phase.name == "kernels" || trace::is_collective(phase.name + "Kernel");
    if (phase.kind == PhaseKind::activity && phase.share_ns && !holds_kernels) {
      program.parts.push_back({.name = phase.name,
                               .short_name = phase.name,
                               .time_ns = static_cast<double>(*phase.share_ns),
                               .is_kernel = false});
    }
  }
  if (!record.has_timeline) {
    program.notices.emplace_back(
        "there is no true timeline, so the whole is the sum of the GPU's work, without the host's "
        "time or the gaps");
  }
  return program;
}

/// The whole's speedup if `saved_ns` goes; nothing if all of it does.
std::optional<double> speedup_from(double saved_ns, double total_ns) {
  const double left_ns = total_ns - saved_ns;
  return left_ns > 1e-12 * total_ns ? std::optional(total_ns / left_ns) : std::nullopt;
}

std::vector<std::optional<double>> factors_of(const Program& program,
                                              const std::vector<ChosenSpeedup>& speedups) {
  auto names = collect<std::string>(program.parts, &Part::name);
  std::vector<std::optional<double>> factors(names.size());
  for (const ChosenSpeedup& speedup : speedups) {
    std::vector<std::size_t> matches = match_names(names, speedup.pattern);
    if (lower_case(speedup.pattern) == "kernels" &&
        (matches.size() != 1 || lower_case(names[matches[0]]) != "kernels")) {
      matches = match_names(names, "*");
      std::erase_if(matches, [&](std::size_t index) { return !program.parts[index].is_kernel; });
    }
    if (matches.empty()) {
      names.resize(std::min(names.size(), max_names_in_message));
      std::ranges::transform(names, names.begin(), trace::short_name);
      throw bad_input("--speedup {} matches nothing; choose from {}", speedup.pattern,
                      join(names, ", "));
    }
    for (const std::size_t index : matches) {
      factors[index] = speedup.factor;
    }
  }
  return factors;
}

/// Taking the largest savings first needs the fewest parts.
AmdahlTarget plan_for(double target, std::vector<std::pair<double, std::string>> savings,
                      double total_ns) {
  std::ranges::stable_sort(savings, std::greater(),
                           [](const auto& saving) { return saving.first; });
  AmdahlTarget plan{.speedup = target};
  const double needed_ns = total_ns * (1 - 1 / target) * (1 - 1e-12);
  double saved_ns = 0;
  for (auto saving = savings.begin(); saving != savings.end() && saved_ns < needed_ns; ++saving) {
    saved_ns += saving->first;
    plan.parts.push_back(saving->second);
  }
  plan.is_reachable = saved_ns >= needed_ns;
  plan.parts.resize(plan.is_reachable ? plan.parts.size() : 0);
  return plan;
}

}  // namespace

Program load_program(const fs::path& path, std::size_t skip, const trace::Exporter& exporter) {
  if (const auto record = skip == 0 ? load_explanation(path) : std::nullopt) {
    return program_of(*record, path);
  }
  // A pipe can be read only once, and it is a table that people pipe in.
  if (std::error_code ignored;
      !fs::exists(path, ignored) || fs::is_directory(path) || fs::is_regular_file(path)) {
    try {
      Explanation record;
      explain(trace::load_recording({path}, exporter), {.skip = skip}, record);
      return program_of(record, path);
    } catch (const trace::UnknownFormat&) {
      if (fs::is_directory(path)) {
        throw;
      }
    }
  }
  if (skip > 0) {
    throw bad_input("--skip applies to a profiler's output, and {} is not that", path.string());
  }
  return parse_phase_table(read_text_file(path), path);
}

ChosenSpeedup parse_speedup(const std::string& text) {
  const std::size_t at = text.rfind('=');
  std::string number = at != std::string::npos ? lower_case(trim(text.substr(at + 1))) : "";
  if (number.ends_with('x')) {
    number.pop_back();
  }
  const auto factor = number == "inf" ? INFINITY : NumberStyle("--speedup", true).real(number);
  if (at == 0 || factor.value_or(0) <= 0) {
    throw bad_input(
        "--speedup takes NAME=FACTOR with a factor above 0, as in attention=10, not '{}'", text);
  }
  return {text.substr(0, at), factor.value()};
}

AmdahlRecord apply_amdahl(const Program& program, const std::vector<ChosenSpeedup>& speedups,
                          std::optional<double> target) {
  const std::vector<std::optional<double>> factors = factors_of(program, speedups);
  AmdahlRecord record{.notices = program.notices, .total_ns = program.total_ns};
  std::vector<std::pair<double, std::string>> savings;
  double saved_ns = 0;
  double chosen_ns = 0;
  for (std::size_t index = 0; index < program.parts.size(); ++index) {
    const Part& part = program.parts[index];
    const double saving_ns = part.time_ns * (1 - 1 / factors[index].value_or(INFINITY));
    saved_ns += factors[index] ? saving_ns : 0;
    chosen_ns += factors[index] ? part.time_ns : 0;
    AmdahlPart ranked{
        .name = part.name,
        .short_name = part.short_name,
        .time_ns = part.time_ns,
        .effort = part.effort,
        .is_chosen = factors[index].has_value(),
        .factor = std::isfinite(factors[index].value_or(INFINITY)) ? factors[index] : std::nullopt,
        .speedup = speedup_from(saving_ns, program.total_ns)};
    if (ranked.speedup && part.effort) {
      ranked.gain_per_effort = (*ranked.speedup - 1) / *part.effort;
    }
    record.ranking.push_back(std::move(ranked));
    if (part.is_kernel || factors[index]) {
      savings.emplace_back(saving_ns, part.short_name);
    }
  }
  record.speedup = speedup_from(saved_ns, program.total_ns);
  record.ceiling = speedup_from(chosen_ns, program.total_ns);
  std::ranges::stable_sort(record.ranking, std::greater(), [](const AmdahlPart& part) {
    return std::tuple(!part.speedup, part.gain_per_effort, part.speedup);
  });
  if (target) {
    record.target = plan_for(*target, std::move(savings), program.total_ns);
  }
  return record;
}

}  // namespace assay::diagnose
