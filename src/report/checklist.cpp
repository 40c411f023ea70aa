#include "report/checklist.hpp"

#include "base/text.hpp"
#include "record/measured.hpp"

#include <map>

namespace assay::report {
namespace {

using Lacks = std::vector<std::string>;
using Rows = std::vector<MeasuredRow>;

template <class Fault>
Lacks rows_that(const Rows& rows, std::string_view what, const Fault& has_fault) {
  Lacks lacks;
  for (const MeasuredRow& row : rows) {
    if (has_fault(row)) {
      lacks.push_back(fmt::format("{} at {} {}", row.kernel_name(), row.shape, what));
    }
  }
  return lacks;
}

Lacks unless(bool holds, const char* lack) { return holds ? Lacks() : Lacks{lack}; }

Lacks operator+(Lacks one, const Lacks& other) {
  one.insert(one.end(), other.begin(), other.end());
  return one;
}

/// The structured sets may differ with the precision class.
std::vector<std::string> ordinary_sets_of(const MeasuredRow& row) {
  std::vector<std::string> sets = row.check.value_or(CheckSummary()).input_sets;
  std::erase_if(sets, [](const std::string& name) {
    return name != name_of(InputSet::random) && name != name_of(InputSet::new_random);
  });
  return sets;
}

Lacks unshared_inputs(const Rows& timed) {
  std::map<std::tuple<std::size_t, std::string, Shape, std::string>, const MeasuredRow*> by_name;
  for (const MeasuredRow& row : timed) {
    by_name[{row.case_number, row.problem, row.dims, row.variant}] = &row;
  }
  return rows_that(
      timed, "was not checked and sampled beside its baseline", [&](const MeasuredRow& row) {
        const auto baseline = by_name.find({row.case_number, row.problem, row.dims, row.baseline});
        return baseline == by_name.end() ||
               baseline->second->samples_ns.size() != row.samples_ns.size() ||
               baseline->second->device != row.device ||
               ordinary_sets_of(*baseline->second) != ordinary_sets_of(row);
      });
}

bool uses_tensor_cores(Precision precision) {
  using enum Precision;
  return precision == tf32 || precision == fp16 || precision == bf16 || precision == fp32_emulated;
}

Lacks lacking_shapes(const Rows& timed) {
  std::map<std::string, std::pair<bool, std::array<bool, 2>>> seen;
  for (const MeasuredRow& row : timed) {
    auto& [is_tensor, has] = seen[row.kernel_name()];
    is_tensor = uses_tensor_cores(row.precision);
    const bool is_aligned =
        std::ranges::all_of(row.dims, [](std::size_t size) { return size % 16 == 0; });
    if (!row.dims.empty()) {
      const bool is_regular = is_tensor ? is_aligned : is_canonical(row.dims);
      has.at(is_regular ? 0 : 1) = true;
    }
  }
  Lacks lacks;
  for (const auto& [kernel, entry] : seen) {
    const auto& [is_tensor, has] = entry;
    const auto kinds =
        is_tensor ? std::array{"16-aligned", "unaligned"} : std::array{"canonical", "irregular"};
    for (const std::size_t kind : {0, 1}) {
      if (!has.at(kind)) {
        lacks.push_back(fmt::format("{} has no {} shape", kernel, kinds.at(kind)));
      }
    }
  }
  return lacks;
}

/// The last -O counts. nvcc optimises device code unless it is told -G.
Lacks unoptimised_sources(const Environment& environment) {
  Lacks lacks;
  for (const Source& source : environment.sources) {
    if (is_python_file(source.path)) {
      continue;
    }
    std::string level;
    bool is_debug = false;
    for (const std::string& flag : source.flags) {
      level = flag.starts_with("-O") ? flag : level;
      is_debug |= flag == "-G" || flag == "--device-debug";
    }
    if (is_debug || level == "-O0" || level == "-Og" ||
        (level.empty() && !contains(source.compiler, "Cuda"))) {
      lacks.push_back(source.path + " was compiled without optimisation");
    }
  }
  return lacks;
}

Lacks environment_gaps(const Environment& environment) {
  std::vector<std::pair<const char*, bool>> parts{
      {"Assay's version", environment.assay_version.empty()},
      {"the operating system", environment.os.empty()},
      {"the CPU", environment.cpu.empty()},
      {"the command", environment.command.empty()},
      {"the date", environment.started.empty()},
      {"the device", environment.devices.empty()},
      {"the source", environment.sources.empty()}};
  for (const DeviceInfo& device : environment.devices) {
    parts.insert(parts.end(), {{"the device's name", device.name.empty()},
                               {"the driver's version", device.is_gpu() && !device.driver},
                               {"the runtime's version", device.is_gpu() && !device.runtime}});
  }
  for (const Source& source : environment.sources) {
    parts.insert(parts.end(), {{"a source's compiler", source.compiler.empty()},
                               {"a source's hash", source.sha256.empty()}});
  }
  Lacks lacks;
  for (const auto& [part, is_absent] : parts) {
    if (is_absent) {
      lacks.push_back(fmt::format("{} is not recorded", part));
    }
  }
  return lacks;
}

bool has_scopes(const Json& record) {
  return std::ranges::all_of(record.value("results", Json::array()),
                             [](const Json& row) { return row.contains("scope"); });
}

}  // namespace

Checklist checklist_of(const StoredRecord& record,
                       const std::vector<std::string>& changed_sources) {
  const Rows rows = measured_rows(record);
  Rows timed;
  std::ranges::copy_if(rows, std::back_inserter(timed),
                       [](const MeasuredRow& row) { return row.median_ns.has_value(); });
  Checklist checklist{{
      {"hypothesis stated",
       unless(!trim(hypothesis_of(record).value_or("")).empty(), "--hypothesis was not given")},
      {"baseline named",
       unless(std::ranges::any_of(timed,
                                  [](const MeasuredRow& row) { return row.speedup.has_value(); }),
              "nothing was timed against a baseline") +
           rows_that(timed, "has no baseline",
                     [](const MeasuredRow& row) { return row.baseline.empty(); })},
      {"checks passed",
       unless(record.json.value("complete", Json(true)) == true, "the run is incomplete") +
           unless(!timed.empty(), "nothing was checked and timed") +
           rows_that(rows, "failed",
                     [](const MeasuredRow& row) { return row.status == Status::fail; })},
  }};
  const auto* const bench = record.as<BenchRecord>();
  if (bench == nullptr) {
    checklist.items.push_back({"canonical and irregular shapes",
                               {"only assay bench measures a kernel at several shapes"}});
    return checklist;
  }
  checklist.items.insert(
      checklist.items.end(),
      {{"same inputs", unshared_inputs(timed)},
       {"warm-up excluded",
        rows_that(timed, "had no warm-up",
                  [](const MeasuredRow& row) { return row.warmup_launches == 0; })},
       {"at least 5 samples, with the median",
        rows_that(timed, "has too few samples",
                  [](const MeasuredRow& row) { return row.samples_ns.size() < least_samples; })},
       {"canonical and irregular shapes", lacking_shapes(timed)},
       {"scope labelled", unless(has_scopes(record.json),
                                 "a row does not say whether it is end-to-end or compute-only")},
       {"optimised build", unoptimised_sources(bench->environment)},
       {"environment complete", environment_gaps(bench->environment)},
       {"no throttling",
        rows_that(timed, "was throttled",
                  [](const MeasuredRow& row) { return row.has_flag(FlagKind::throttled); })},
       {"no source changed", changed_sources}});
  return checklist;
}

std::string lacks_text(const ChecklistItem& item) {
  constexpr std::size_t most = 3;
  Lacks first = item.lacks;
  first.resize(std::min(first.size(), most));
  return join(first, "; ") +
         (item.lacks.size() > most ? fmt::format("; and {} more", item.lacks.size() - most) : "");
}

std::string standing_text(const Checklist& checklist) {
  std::string text = checklist.holds() ? "this is a result: the whole checklist holds"
                                       : "this is exploration. Missing:";
  for (const ChecklistItem& item : checklist.items) {
    text += item.lacks.empty() ? "" : "\n  " + printable(item.name + ": " + lacks_text(item));
  }
  return text;
}

}  // namespace assay::report
