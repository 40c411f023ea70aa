#include "analysis/diagnose/explain.hpp"

#include "analysis/diagnose/advice.hpp"
#include "analysis/diagnose/attribution.hpp"
#include "analysis/diagnose/blame.hpp"
#include "analysis/diagnose/comparison.hpp"
#include "analysis/diagnose/gpu.hpp"
#include "analysis/diagnose/program.hpp"
#include "analysis/diagnose/tracks.hpp"
#include "analysis/diagnose/verdict.hpp"
#include "analysis/diagnose/warm_up.hpp"
#include "analysis/trace/commands.hpp"
#include "analysis/trace/names.hpp"
#include "base/collect.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "hardware/roofline.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace assay::diagnose {
namespace {

// With more counters than this, a record lists only those that the diagnosis read.
constexpr std::size_t max_listed_counters = 64;
constexpr std::size_t max_kernels_in_message = 12;
constexpr std::size_t max_kernels_on_request = 12;

std::vector<std::string> settling_commands(const Kernel& kernel, const Sample& sample,
                                           const trace::Gpu& gpu, const std::string& program) {
  std::vector<Command> commands;
  if (gpu.info.kind == DeviceKind::hip) {
    commands =
        trace::rocprof_counter_commands("rocprofv3", gpu.info.architecture, {kernel.spelling},
                                        kernel.report.count > 1 ? "2-4" : "1", "counters");
  } else if (gpu.info.kind == DeviceKind::cuda) {
    const Command filter =
        trace::ncu_filter({trace::function_name(kernel.spelling)}, false,
                          {sample.launches > 1 ? 2 : 1}, kernel.shapes.size() > 1);
    commands = {trace::ncu_short_command(filter)};
  }
  const auto texts = collect<std::string>(
      commands, [&](const Command& command) { return shell_text(command) + " " + program; });
  return texts.empty() ? std::vector{"assay profile --counters -- " + program} : texts;
}

trace::Recording narrowed(trace::Recording recording, const ExplainOptions& options) {
  if (options.range) {
    cut_to_range(recording, *options.range);
  }
  if (options.skip > 0) {
    skip_warm_up(recording, options.skip);
  }
  return recording;
}

/// One recording, broken down and ready to diagnose any of its kernels.
class Study {
 public:
  Study(trace::Recording recording, const ExplainOptions& options)
      : recording_(narrowed(std::move(recording), options)),
        device_(identify_gpu(recording_.gpu, options.model)),
        options_(options) {
    if (focus_) {
      times_ = measure_focus(recording_.timeline, *focus_);
      share_out_focus();
    }
  }

  /// The indices of the kernels that `pattern` means, or of all.
  [[nodiscard]] std::vector<std::size_t> find(const std::optional<std::string>& pattern) const {
    std::vector<std::size_t> all(kernels_.size());
    std::iota(all.begin(), all.end(), 0U);
    return pattern ? match_kernels(kernels_, *pattern) : all;
  }

  [[nodiscard]] std::string choices() const {
    std::vector<std::string> names;
    for (std::size_t index = 0; index < std::min(kernels_.size(), max_kernels_in_message);
         ++index) {
      names.push_back(kernels_[index].report.short_name);
    }
    return names.empty() ? "it has no kernels" : "the longest are " + join(names, ", ");
  }

  [[nodiscard]] Examined examine(std::size_t index,
                                 std::optional<double> stated_bytes = std::nullopt) const {
    const Kernel& kernel = kernels_[index];
    const Sample sample = sampler_.sample_of(index);
    Examined examined{kernel.report, signals_of(sample, recording_.gpu, stated_bytes),
                      sample.summaries, recording_.timeline.origin};
    KernelReport& report = examined.report;
    std::ranges::copy_if(sample.summaries, std::back_inserter(report.counters),
                         [&](const CounterSummary& counter) {
                           return sample.summaries.size() <= max_listed_counters ||
                                  examined.signals.used.contains(counter.name);
                         });
    Diagnosis& diagnosis = report.diagnosis = diagnose_kernel(kernel, sample, examined.signals);
    if (examined.signals[Signal::dram_gbs] && !examined.signals[Signal::dram]) {
      diagnosis.lacks.emplace_back("the GPU's peak, which --model gives");
      diagnosis.is_hypothesis = true;
    }
    if (diagnosis.is_hypothesis) {
      diagnosis.commands = settling_commands(kernel, sample, recording_.gpu, options_.program);
    }
    if (sample.timeline_duration_ns && breakdown_.end_to_end_ns && report.total_ns > 0) {
      // The diagnosed launches are taken to be the same part of the focus's as of them all.
      const auto own_ns =
          static_cast<double>((focus_ ? report.focus_ns : report.share_ns).value_or(0));
      const double part =
          static_cast<double>(sample.launches) / static_cast<double>(report.total_ns.value());
      const double gap_ns =
          diagnosis.verdict == Bottleneck::launch_overhead ? sample.gap_ns.value_or(0) : 0;
      add_end_to_end_worth(
          diagnosis, own_ns * part * (*sample.timeline_duration_ns + gap_ns),
          static_cast<double>(focus_ ? times_.whole_ns : *breakdown_.end_to_end_ns));
    }
    return examined;
  }

  [[nodiscard]] std::optional<ProgramVerdict> judge(
      const std::vector<KernelReport>& kernels) const {
    if (!focus_ || times_.whole_ns <= 0) {
      return std::nullopt;
    }
    return judge_program(recording_, *focus_, times_, kernels);
  }

  void describe(Explanation& record) const {
    const Attribution attribution = attribute(recording_.timeline);
    record.files = recording_.files;
    if (const DeviceInfo& info = recording_.gpu.info;
        !info.name.empty() || !info.architecture.empty()) {
      record.device = info;
    }
    record.end_to_end_ns = breakdown_.end_to_end_ns;
    record.has_timeline = !recording_.spans.empty();
    record.phases = attribution.ranges;
    record.phases.insert(record.phases.end(), breakdown_.phases.begin(), breakdown_.phases.end());
    record.operators = attribution.operators;
    record.tracks =
        record.has_timeline ? tracks_of(recording_.timeline) : std::vector<TimelineTrack>();
    for (const auto& notices : {recording_.notices, attribution.notices, own_notices()}) {
      record.notices.insert(record.notices.end(), notices.begin(), notices.end());
    }
  }

  [[nodiscard]] RooflinePosition place_on_roofline(const KernelReport& kernel) const {
    if (kernel.total_ns.value_or(0) <= 0) {
      throw bad_input("--ops and --bytes need a kernel's time, and {} has none", kernel.short_name);
    }
    const double time_ns = kernel.median_ns > 0 ? static_cast<double>(kernel.median_ns.value())
                                                : static_cast<double>(kernel.total_ns.value()) /
                                                      static_cast<double>(kernel.count);
    const double ops = options_.ops.value_or(0);
    const double bytes = options_.bytes.value_or(0);
    // Whether the data fits a cache is not known, so it is taken not to.
    Result row{RowPlan{.precision = options_.precision,
                       .work = {.flops = ops, .bytes = bytes, .working_set_bytes = INFINITY}}};
    row.median_ns = time_ns;
    hardware::Roofline(device_, recording_.gpu.measured).apply(row);
    const auto if_given = [](bool is_given, double value) {
      return is_given ? std::optional(value) : std::nullopt;
    };
    return {kernel.short_name,
            time_ns,
            options_.precision,
            if_given(ops > 0, ops / time_ns * 1e9),
            if_given(bytes > 0, bytes / time_ns),
            if_given(ops > 0 && bytes > 0, ops / std::max(bytes, 1.0)),
            row.rate.value(),
            row.flags};
  }

 private:
  /// Where kernels overlap, all their times shrink alike, to fit in the time for which any ran.
  void share_out_focus() {
    std::map<std::string, std::int64_t> by_name;
    for (std::uint32_t id = 0; id < times_.kernel_ns.size(); ++id) {
      if (times_.kernel_ns[id] > 0) {
        by_name[trace::plain_name(recording_.timeline.names[id])] += times_.kernel_ns[id];
      }
    }
    double sum_ns = 0;
    std::vector<double> weights;
    weights.reserve(kernels_.size());
    for (const Kernel& kernel : kernels_) {
      weights.push_back(static_cast<double>(by_name[trace::plain_name(kernel.spelling)]));
      sum_ns += weights.back();
    }
    const auto busy_ns = static_cast<double>(times_.computing_ns + times_.talking_ns);
    for (std::size_t index = 0; index < kernels_.size(); ++index) {
      kernels_[index].report.focus_ns =
          std::llround(weights[index] * std::min(1.0, busy_ns / std::max(sum_ns, 1.0)));
    }
  }

  [[nodiscard]] std::vector<std::string> own_notices() const {
    std::vector<std::string> notices;
    const trace::Trace& timeline = recording_.timeline;
    if (timeline.is_debug_build) {
      notices.emplace_back(
          "some GPU code is a debug build (-G), so its times and counters say little; build with "
          "-lineinfo instead");
    }
    const auto is_users = [](const Kernel& kernel) {
      return !kernel.spelling.starts_with("__amd_rocclr");
    };
    const auto has_no_scratch = [&](const Kernel& kernel) {
      return is_users(kernel) && kernel.main_shape().launch.scratch_bytes == 0;
    };
    if (timeline.vendor == DeviceKind::hip && std::ranges::any_of(kernels_, is_users) &&
        std::ranges::none_of(kernels_, has_no_scratch)) {
      notices.emplace_back(
          "every kernel uses scratch memory, as those of a debug build (-O0) do; if it is one, its "
          "times say little");
    }
    if (const auto& strangers = sampler_.strangers(); !strangers.empty() && options_.skip == 0) {
      notices.push_back(fmt::format(
          "{} kernel(s) with counters, such as {}, are not in the timeline, and are left out",
          strangers.size(), *strangers.begin()));
    }
    if (kernels_.empty()) {
      notices.emplace_back(timeline.events.empty() ? "it holds no events" : "it lists no kernels");
    }
    return notices;
  }

  trace::Recording recording_;
  DeviceReport device_;
  const ExplainOptions& options_;
  Breakdown breakdown_ = break_down(recording_);
  std::vector<Kernel> kernels_ = list_kernels(recording_, breakdown_);
  std::optional<Focus> focus_ = find_focus(recording_, options_.range.has_value());
  FocusTimes times_;
  Sampler sampler_{recording_, kernels_, options_.skip};
};

KernelComparison compare_with_other(const Study& study, std::size_t subject,
                                    const ExplainOptions& options, Explanation& record) {
  const std::string& other = options.other.value();
  const Examined first = study.examine(subject);
  if (std::error_code ignored; !fs::exists(other, ignored)) {
    std::vector<std::size_t> matches = study.find(other);
    if (matches.empty()) {
      throw bad_input("--vs {} is neither a file nor a kernel; {}", other, study.choices());
    }
    if (std::erase(matches, subject); matches.empty()) {
      throw bad_input("--vs {} is the kernel being explained; name the other one with --kernel",
                      other);
    }
    return compare(first, study.examine(matches.front()));
  }
  const Study second(trace::load_recording({other}, options.exporter), options);
  Explanation described;
  second.describe(described);
  record.notices.insert(record.notices.end(), described.notices.begin(), described.notices.end());
  // The same kernel if it is there, else what --kernel picks, else the longest.
  for (const auto& pattern :
       {std::optional(first.report.name), options.kernel, std::optional<std::string>()}) {
    if (const auto matches = second.find(pattern); !matches.empty()) {
      return compare(first, second.examine(matches.front()));
    }
  }
  throw bad_input("--vs {} lists no kernels", other);
}

}  // namespace

Diagnosis diagnose_kernel(const Kernel& kernel, const Sample& sample, const Signals& signals) {
  Diagnosis diagnosis = diagnose(signals);
  diagnosis.kernel = kernel.report.short_name;
  if (!trace::is_library_kernel(kernel.spelling)) {
    blame_lines(sample.lines, signals, diagnosis);
  } else if (diagnosis.fix) {
    diagnosis.fix = advice_for_library(diagnosis.verdict, signals);
  }
  return diagnosis;
}

void add_end_to_end_worth(Diagnosis& diagnosis, double diagnosed_ns, double whole_ns) {
  if (diagnosis.predicted_speedup && whole_ns > 0) {
    const double fraction = std::min(diagnosed_ns / whole_ns, 1.0);
    diagnosis.end_to_end_speedup = 1 / (1 - fraction + fraction / *diagnosis.predicted_speedup);
  }
}

void explain(trace::Recording recording, const ExplainOptions& options, Explanation& record) {
  const Study study(std::move(recording), options);
  study.describe(record);
  const std::vector<std::size_t> chosen = study.find(options.kernel);
  if (chosen.empty() && options.kernel) {
    throw bad_input("--kernel {} matches nothing; {}", *options.kernel, study.choices());
  }
  if (chosen.empty() && (options.other || options.ops || options.bytes)) {
    throw bad_input("--vs, --ops and --bytes need a kernel, and these files list none");
  }
  for (const std::size_t index : chosen) {
    KernelReport& kernel = record.kernels.emplace_back(
        study.examine(index, index == chosen.front() ? options.bytes : std::nullopt).report);
    kernel.matters |= options.kernel.has_value() && record.kernels.size() <= max_kernels_on_request;
    record.dispatches += kernel.count;
    if (kernel.total_ns) {
      record.kernel_ns = record.kernel_ns.value_or(0) + *kernel.total_ns;
    }
  }
  record.verdict = study.judge(record.kernels);
  if (options.ops || options.bytes) {
    record.roofline = study.place_on_roofline(record.kernels.front());
  }
  if (options.other) {
    record.comparison = compare_with_other(study, chosen.front(), options, record);
  }
  if (options.expected) {
    record.expectation = {*options.expected};
    if (!record.kernels.empty()) {
      const Diagnosis& found = record.kernels.front().diagnosis;
      record.expectation->kernel = found.kernel;
      if (found.verdict == *options.expected || found.verdict != Bottleneck::undetermined) {
        record.expectation->outcome =
            found.verdict == *options.expected ? Finding::confirmed : Finding::refuted;
      }
    }
  }
  record.complete = true;
}

}  // namespace assay::diagnose
