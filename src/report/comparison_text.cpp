#include "base/collect.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "report/answer.hpp"
#include "report/terminal.hpp"

#include <map>

namespace assay::report {
namespace {

std::string labelled_lines(std::string_view label, const std::vector<std::string>& lines) {
  std::string text;
  for (const std::string& line : lines) {
    text += fmt::format("{}: {}\n", label, printable(line));
  }
  return text;
}

/// A folder with many members stands for them.
std::string in_brief(const std::vector<std::string>& members) {
  constexpr std::size_t most_of_a_folder = 5;
  std::map<std::string, std::vector<std::string>> by_folder;
  for (const std::string& member : members) {
    by_folder[member.substr(0, member.find('/') + 1)].push_back(member);
  }
  std::vector<std::string> parts;
  for (const auto& [folder, names] : by_folder) {
    const bool are_many = !folder.empty() && names.size() > most_of_a_folder;
    parts.push_back(are_many ? fmt::format("{} members in {}", names.size(), folder)
                             : join(names, ", "));
  }
  return join(parts, ", ");
}

Cells compared_cells(const ComparedRow& row, std::string_view outcome) {
  const std::optional<RunRatio>& ratio = row.speedup;
  return {row.kernel_name(),
          row.shape,
          duration_cell(row.baseline_median_ns),
          duration_cell(row.median_ns),
          ratio ? fmt::format("{:.3f}x", ratio->value) : "-",
          ratio ? fmt::format("{:.3f} to {:.3f}", ratio->low, ratio->high) : "-",
          fmt::format("{}{}", outcome, row.checked ? "" : ", unchecked")};
}

Tone tone_of(const ComparedRow& row) {
  if (row.change == RowChange::new_failure || row.change == RowChange::regression) {
    return Tone::bad;
  }
  return row.verdict == stats::Verdict::faster ? Tone::good : Tone::plain;
}

}  // namespace

Text compare_text(const CompareRecord& record) {
  Table table{{{"Kernel"},
               {"Shape"},
               {"Old", Align::right},
               {"New", Align::right},
               {"Speedup", Align::right},
               {"With drift", Align::left, true},
               {"Verdict"}}};
  std::vector<std::string> new_flags;
  std::map<std::string_view, std::size_t> outcomes;
  for (const ComparedRow& row : record.results) {
    const std::string_view verdict = row.verdict ? name_of(*row.verdict) : "untimed";
    const std::string_view outcome = row.change ? name_of(*row.change) : verdict;
    ++outcomes[outcome];
    for (const FlagKind flag : row.new_flags) {
      new_flags.push_back(
          fmt::format("{} at {} is {}", row.kernel_name(), row.shape, name_of(flag)));
    }
    table.rows.push_back({compared_cells(row, outcome), tone_of(row)});
  }
  const auto counts = collect<std::string>(
      outcomes, [](const auto& entry) { return fmt::format("{} {}", entry.second, entry.first); });
  return Text(table) + "\n" + labelled_lines("Newly flagged", new_flags) +
         labelled_lines("Unlike runs", record.differences) +
         labelled_lines("Note", record.notices) +
         fmt::format("{}, at a threshold of {}%\n", join(counts, ", "), record.threshold_percent);
}

Sentences answer_of(const CompareRecord& record) {
  constexpr std::size_t most_named = 5;
  std::vector<std::string> worse;
  for (const ComparedRow& row : record.results) {
    if (tone_of(row) == Tone::bad) {
      worse.push_back(fmt::format("{} at {}", row.kernel_name(), row.shape));
    }
  }
  if (!worse.empty()) {
    return {fmt::format("Slower by more than {:g}%, or newly failing: {}.",
                        record.threshold_percent, first_of(worse, most_named))};
  }
  return {record.has_compared_a_row()
              ? fmt::format("No row is slower by more than {:g}%, and none newly fails.",
                            record.threshold_percent)
              : "No row could be compared."};
}

Text verify_text(const VerifyRecord& record) {
  std::string text = labelled_lines("Altered", record.problems);
  if (record.problems.empty()) {
    std::string recomputed = "the record holds no samples to recompute";
    if (record.recomputed_rows > 0) {
      recomputed = fmt::format("{} rows follow from their samples", record.recomputed_rows);
    } else if (record.recomputed_profiles > 0) {
      recomputed = "the record's figures follow from its profile";
    }
    text += fmt::format("Verified: {} members match their hashes, and {}.\n", record.members,
                        recomputed);
  }
  text += labelled_lines("Left out when it was packed", record.left_out);
  if (!record.unchecked.empty()) {
    text += labelled_lines("Unchecked, but for the manifest", {in_brief(record.unchecked)});
  }
  text += labelled_lines("Claim", split(record.claim, "\n"));
  if (record.rerun) {
    text += labelled_lines("Here", split(record.rerun->claim, "\n")) +
            labelled_lines("Not shown here", record.rerun->lapses);
    text += record.rerun->holds ? "The claim holds on this machine.\n"
                                : "The claim does not hold on this machine.\n";
  }
  return text;
}

}  // namespace assay::report
