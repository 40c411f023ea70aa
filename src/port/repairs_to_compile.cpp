// Finds, by compiling, which of the doubtful edits a version needs.
#include "port/repairs.hpp"

namespace assay::port {

bool Repairs::confirm_at_lines(std::size_t program, const std::vector<CompileError>& errors,
                               const std::vector<Edit>& edits, bool is_for_baseline) {
  std::set<std::optional<Place>> places;
  for (const CompileError& error : errors) {
    places.insert(place_before(edits, error.file, error.line));
  }
  bool has_confirmed = false;
  for (Hazard& hazard : hazards_[program].hazards) {
    if (hazard.doubt == Doubt::at_its_line && !breaks(hazard) && places.contains(hazard.place)) {
      has_confirmed = true;
      hazard.certainty = Certainty::certain;
      hazard.baseline_edits = is_for_baseline ? hazard.edits : std::vector<Edit>();
    }
  }
  return has_confirmed;
}

void Repairs::make_baseline_compile(std::size_t program, const Compile& compile) {
  // Hazards with the same repair go together, and a test of a header's guard is the likeliest.
  std::map<TrialGroup, std::vector<Hazard*>> groups;
  for (Hazard& hazard : hazards_[program].hazards) {
    if (hazard.doubt == Doubt::elsewhere) {
      groups[hazard.trial_group].push_back(&hazard);
    }
  }
  std::vector<CompileError> errors = compile(baseline());
  for (auto group = groups.begin(); !errors.empty();) {
    if (confirm_at_lines(program, errors, edits_of_baseline(), true)) {
      errors = compile(baseline());
      continue;
    }
    if (group == groups.end()) {
      break;
    }
    for (Hazard* hazard : group->second) {
      hazard->baseline_edits = hazard->edits;
    }
    std::vector<CompileError> left = compile(baseline());
    const bool has_helped = std::ranges::any_of(errors, [&](const CompileError& error) {
      return std::ranges::count(left, error.text, &CompileError::text) == 0;
    });
    for (Hazard* hazard : group++->second) {
      hazard->certainty = has_helped ? Certainty::certain : hazard->certainty;
      hazard->baseline_edits.resize(has_helped ? hazard->edits.size() : 0);
    }
    errors = has_helped ? left : errors;
  }
}

// The baseline may have stopped at an error that hid these.
void Repairs::make_port_compile(std::size_t program, const Compile& compile) {
  while (confirm_at_lines(program, compile(ported()), edits_of_port(), false)) {
  }
}

}  // namespace assay::port
