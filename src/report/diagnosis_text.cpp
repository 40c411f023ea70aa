#include "base/collect.hpp"
#include "base/enum_names.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "report/terminal.hpp"

#include <fmt/core.h>

#include <filesystem>

namespace assay::report {
namespace {

std::string measure_text(const Evidence& measure) {
  return fmt::format("{}: {} ({})", measure.meaning, format_quantity(measure.value, measure.unit),
                     measure.name);
}

std::string names_of(const std::vector<Bottleneck>& causes) {
  return join(collect<std::string>(causes, name_of<Bottleneck>), ", ");
}

std::string prediction_text(const Diagnosis& diagnosis) {
  const std::string launches =
      diagnosis.launches > 1 ? fmt::format("these {} launches", diagnosis.launches) : "this launch";
  const char* const bound = diagnosis.is_upper_bound ? "at most " : "";
  std::string text =
      fmt::format("{}{:.2f}x for {}", bound, diagnosis.predicted_speedup.value(), launches);
  if (diagnosis.end_to_end_speedup) {
    text += fmt::format(", {}{:.2f}x end to end", bound, *diagnosis.end_to_end_speedup);
  }
  if (const auto& range = diagnosis.predicted_range) {
    text += fmt::format("; a range of {:.1f}x to {:.1f}x", range->front(), range->back());
  }
  return text;
}

std::string line_text(const BlamedLine& line) {
  return fmt::format("{}:{}, {:.0f}% of {}{}", std::filesystem::path(line.file).filename().string(),
                     line.line, 100 * line.share, line.measure,
                     line.text.empty() ? "" : ": " + line.text);
}

void add_corroboration(const Diagnosis& diagnosis,
                       std::vector<std::pair<std::string, std::string>>& parts) {
  const auto& corroboration = diagnosis.corroboration;
  if (!corroboration) {
    return;
  }
  if (corroboration->figure &&
      corroboration->figure->name != diagnosis.counter.value_or(Evidence{}).name) {
    parts.emplace_back("Ceiling", measure_text(*corroboration->figure));
  }
  if (corroboration->healthy && corroboration->rules_out) {
    parts.emplace_back("Rules out", fmt::format("{}, by {}", name_of(*corroboration->rules_out),
                                                measure_text(*corroboration->healthy)));
  }
}

}  // namespace

std::vector<std::pair<std::string, std::string>> diagnosis_parts(const Diagnosis& diagnosis) {
  std::vector<std::pair<std::string, std::string>> parts;
  const auto part = [&](std::string_view label, const std::string& content) {
    parts.emplace_back(label, content);
  };
  const bool is_named = diagnosis.verdict != Bottleneck::undetermined;
  part(diagnosis.is_hypothesis && is_named ? "Hypothesis" : "Verdict",
       fmt::format(
           "{}{}", name_of(diagnosis.verdict),
           diagnosis.symptoms.empty() ? "" : "; also seen: " + names_of(diagnosis.symptoms)));
  if (diagnosis.counter) {
    part("Counter", measure_text(*diagnosis.counter));
  }
  add_corroboration(diagnosis, parts);
  for (const BlamedLine& line : diagnosis.lines) {
    part("Line", line_text(line));
  }
  if (diagnosis.fix) {
    part("Fix", *diagnosis.fix);
  }
  if (diagnosis.predicted_speedup) {
    part("Predicted", prediction_text(diagnosis));
  }
  for (const Evidence& figure : diagnosis.figures) {
    if (!is_named && figure.unit != "ns" && figure.unit != "bytes") {
      part("Known", measure_text(figure));
    }
  }
  for (const std::string& note : diagnosis.notes) {
    part("Note", note);
  }
  if (diagnosis.how_to_get_lines) {
    part("For lines", *diagnosis.how_to_get_lines);
  }
  for (const std::string& doubt : diagnosis.doubts) {
    part("Doubt", doubt);
  }
  if (diagnosis.is_hypothesis) {
    part("Lacks", join(diagnosis.lacks, "; "));
  }
  return parts;
}

std::vector<const Diagnosis*> diagnoses_of(const Result& row) {
  std::vector<const Diagnosis*> diagnoses;
  if (row.diagnosis) {
    diagnoses.push_back(&*row.diagnosis);
  }
  for (const Diagnosis& other : row.other_diagnoses) {
    diagnoses.push_back(&other);
  }
  return diagnoses;
}

Text diagnosis_text(const std::string& title, const Diagnosis& diagnosis, bool with_commands) {
  const auto line_of = [](std::string_view label, const std::string& content) {
    return fmt::format("  {:<12}{}\n", label, printable(content));
  };
  Text text("\n" + printable(title) + "\n", Tone::heading);
  for (const auto& [label, content] : diagnosis_parts(diagnosis)) {
    text += line_of(label, content);
  }
  for (std::size_t index = 0; with_commands && index < diagnosis.commands.size(); ++index) {
    text += Text::verbatim(line_of(index == 0 ? "To settle" : "", diagnosis.commands[index]));
  }
  return text;
}

}  // namespace assay::report
