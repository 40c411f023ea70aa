#include "evidence/bundle/rerun.hpp"

#include "base/layout.hpp"
#include "base/text.hpp"
#include "evidence/bundle/verify.hpp"
#include "record/measured.hpp"

#include <set>

namespace assay::evidence {
namespace {

/// Those of a source's flags that mean the same on any machine, and its headers' folders.
Command portable_flags(const Source& source, const MemberNames& names) {
  Command flags;
  std::ranges::copy_if(source.flags, std::back_inserter(flags), [](const std::string& flag) {
    return flag.size() > 2 && (flag.starts_with("-D") || flag.starts_with("-U"));
  });
  std::set<fs::path> folders;
  for (const FileHash& header : source.headers) {
    for (fs::path folder =
             names.contains(header.path) ? fs::path(names.at(header.path)).parent_path() : "";
         folder.has_parent_path(); folder = folder.parent_path()) {
      folders.insert(folder);
    }
  }
  for (const fs::path& folder : folders) {
    flags.push_back("-I" + folder.string());
  }
  return flags;
}

void extract(const Members& members, const fs::path& folder) {
  for (const auto& [name, contents] : members) {
    make_folder((folder / name).parent_path(), "set TMPDIR to another");
    write_file_atomically(folder / name, contents);
  }
}

std::vector<std::string> lapses_of(const StoredRecord& claimed, const StoredRecord& here) {
  std::map<std::pair<std::string, std::string>, MeasuredRow> found;
  for (const MeasuredRow& row : measured_rows(here)) {
    found.emplace(std::pair{row.kernel_name(), row.shape}, row);
  }
  const bool has_timed = std::ranges::any_of(
      found, [](const auto& entry) { return entry.second.speedup.has_value(); });
  std::vector<std::string> lapses;
  for (const MeasuredRow& row : measured_rows(claimed)) {
    const MeasuredRow& again = found[{row.kernel_name(), row.shape}];
    const std::string name = fmt::format("{} at {}", row.kernel_name(), row.shape);
    const bool is_win = row.verdict == stats::Verdict::faster && !row.is_doubted() && !row.untuned;
    if (row.status == Status::pass && again.status == Status::fail) {
      lapses.push_back(name + " fails its check");
    } else if ((is_win || (row.speedup && !has_timed)) && !again.speedup) {
      throw missing(
          "the bundle verifies, but this machine cannot time {}; rerun it on a device like the one "
          "in its report",
          name);
    } else if (is_win && again.verdict != stats::Verdict::faster) {
      lapses.push_back(fmt::format("{} was {:.3f}x, and is {:.3f}x, which is not clearly faster",
                                   name, row.speedup.value_or(stats::Speedup()).value,
                                   again.speedup.value_or(stats::Speedup()).value));
    }
  }
  const auto* const port = claimed.as<PortRecord>();
  if (const auto* const again = here.as<PortRecord>();
      port != nullptr && again != nullptr && port->ported.worst().status == PortStatus::pass &&
      again->ported.worst().status != PortStatus::pass) {
    lapses.push_back("the port does not verify: " + again->ported.worst().evidence());
  }
  return lapses;
}

}  // namespace

Command rerun_arguments(const Environment& environment, const MemberNames& names) {
  const Command typed = command_from(environment.command);
  const auto first = std::ranges::find_if(
      typed, [](const std::string& word) { return word == "bench" || word == "check"; });
  const auto last = std::ranges::find(typed, "--");
  if (first >= last) {
    return {};
  }
  Command arguments;
  Command flags;
  std::vector<Source> unplaced = environment.sources;
  const auto place = [&](const auto& is_meant, const std::string& otherwise) {
    const auto source = std::ranges::find_if(unplaced, is_meant);
    if (source == unplaced.end() || !names.contains(source->path)) {
      return otherwise;
    }
    std::string member = names.at(source->path);
    extend(flags, source->revision ? Command() : portable_flags(*source, names));
    unplaced.erase(source);
    return member;
  };
  // It is measured again on one device of this machine.
  Command dropped{"--out", "-p", "--against", "--hypothesis", "--slurm", "--shards"};
  if (environment.devices.size() > 1) {
    dropped.emplace_back("--device");
  }
  for (const std::string& word :
       without_options({first + 1, last}, dropped, {"--json", "--publish"})) {
    arguments.push_back(place(
        [&](const Source& source) {
          return !source.revision && fs::path(source.path).filename() == fs::path(word).filename();
        },
        word));
  }
  if (const std::string earlier =
          place([](const Source& source) { return source.revision.has_value(); }, "");
      !earlier.empty()) {
    extend(arguments, {"--against", earlier});
  }
  // A flag that names a path would not find it on another machine.
  std::copy_if(last == typed.end() ? last : last + 1, typed.end(), std::back_inserter(flags),
               [](const std::string& flag) {
                 return flag.starts_with('-') && !flag.starts_with("-I") &&
                        !flag.starts_with("-i") && !flag.starts_with("-D") &&
                        !flag.starts_with("-U") && !contains(flag, "/");
               });
  if (!flags.empty()) {
    arguments.emplace_back("--");
    extend(arguments, flags);
  }
  return arguments;
}

RerunOutcome rerun_bundle(const Members& members) {
  const StoredRecord claimed = record_of(members);
  const TemporaryFolder scratch;
  const fs::path folder = scratch.path() / bundle_folder;
  fs::path out = scratch.path() / "rerun";
  Command command{layout::executable()};
  if (const auto* const bench = claimed.as<BenchRecord>()) {
    extend(command, {bench->settings.check_only ? "check" : "bench", "--out", out});
    // --publish adds shapes, which the claim counts.
    extend(command, std::ranges::count(command_from(command_of(claimed)), "--publish") > 0
                        ? Command{"--publish"}
                        : Command());
    extend(command, index_of(members).rerun);
  } else if (claimed.as<PortRecord>() != nullptr) {
    out = folder;
    extend(command, {"port", "--resume", folder});
  } else {
    throw missing(
        "the bundle verifies, but one of {} holds no code to run; --rerun is for bench and port",
        claimed.kind);
  }
  extract(members, folder);
  const ProcessOutput output = run_process(command, folder);
  if (!fs::exists(out / record_member) ||
      read_file(out / record_member) == members.at(record_member)) {
    throw missing("the bundle verifies, but it cannot be measured here: {}", trim(output.text));
  }
  const StoredRecord here = load_record(out);
  RerunOutcome outcome{.claim = claim_of(here), .lapses = lapses_of(claimed, here)};
  outcome.holds = outcome.lapses.empty();
  return outcome;
}

}  // namespace assay::evidence
