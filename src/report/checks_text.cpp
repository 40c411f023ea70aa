#include "base/text.hpp"
#include "report/terminal.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

namespace assay::report {
namespace {

using Names = std::vector<std::string>;

void add_once(Names& names, const std::string& name) {
  if (std::ranges::count(names, name) == 0) {
    names.push_back(name);
  }
}

/// " in copy, triad", or nothing if those are all the problems.
std::string scope_text(const Names& problems, const Names& all_problems) {
  constexpr std::size_t most = 6;
  if (problems.size() == all_problems.size()) {
    return "";
  }
  return problems.size() > most
             ? fmt::format(" in {} of {} problems", problems.size(), all_problems.size())
             : " in " + join(problems, ", ");
}

std::string made_text(const std::vector<const Result*>& rows) {
  Names sets;
  Names others;
  bool has_other_shapes = false;
  bool has_smaller_shapes = false;
  for (const Result* row : rows) {
    const CheckSummary& check = row->check.value();
    std::ranges::for_each(check.input_sets, [&](const std::string& name) { add_once(sets, name); });
    std::ranges::for_each(check.made, [&](const std::string& name) { add_once(others, name); });
    has_other_shapes |= !check.other_shapes.empty();
    has_smaller_shapes |= check.structured_dims && check.structured_dims != row->dims;
  }
  std::ranges::sort(sets, {}, input_set_named);
  std::ranges::stable_partition(
      sets, [](const std::string& name) { return name == name_of(InputSet::given); });
  if (has_other_shapes) {
    others.emplace_back("odd shapes");
  }
  return fmt::format("{}; the input sets {}{}", join(others, ", "), join(sets, ", "),
                     has_smaller_shapes
                         ? " (the structured ones at a smaller shape where the row's is costly)"
                         : "");
}

/// One text for each reason and group of problems.
Names omitted_texts(const std::vector<const Result*>& rows, const Names& all_problems) {
  std::vector<std::pair<OmittedCheck, Names>> omissions;
  for (const Result* row : rows) {
    for (const OmittedCheck& omitted : row->check.value().not_made) {
      auto known = std::ranges::find(omissions, omitted, &std::pair<OmittedCheck, Names>::first);
      if (known == omissions.end()) {
        known = omissions.insert(known, {omitted, {}});
      }
      add_once(known->second, row->problem);
    }
  }
  std::map<std::string, Names> checks_by_ending;
  for (const auto& [omitted, problems] : omissions) {
    checks_by_ending[fmt::format("{}, since {}", scope_text(problems, all_problems),
                                 omitted.reason)]
        .push_back(omitted.name);
  }
  Names texts;
  for (const auto& [ending, names] : checks_by_ending) {
    texts.push_back(join(names, ", ") + ending);
  }
  return texts;
}

}  // namespace

std::vector<std::pair<std::string, std::string>> check_facts(const std::vector<Result>& results) {
  std::vector<const Result*> rows;
  Names problems;
  std::set<std::string> blind_spots;
  for (const Result& row : results) {
    // A record of the first release does not list its checks.
    if (!row.check || row.check->made.empty()) {
      continue;
    }
    rows.push_back(&row);
    add_once(problems, row.problem);
    if (!row.check->would_pass.empty() && !row.has_flag(FlagKind::weak_check)) {
      blind_spots.insert(
          fmt::format("{} in {}", join(row.check->would_pass, ", or "), row.problem));
    }
  }
  if (rows.empty()) {
    return {};
  }
  std::vector<std::pair<std::string, std::string>> facts{{"Checked", made_text(rows)}};
  for (const std::string& text : omitted_texts(rows, problems)) {
    facts.emplace_back("Not checked", text);
  }
  for (const std::string& text : blind_spots) {
    facts.emplace_back("Would pass", text + ", where a long sum may honestly err as much");
  }
  return facts;
}

}  // namespace assay::report
