#include "port/repairs.hpp"

#include "base/text.hpp"
#include "lanes/fault.hpp"
#include "port/hazards/logical_warps.hpp"
#include "port/source/support.hpp"
#include "port/translate/translate.hpp"

#include <re2/re2.h>

namespace assay::port {
namespace {

void append_edits(std::vector<Edit>& all, const std::vector<Edit>& more) {
  all.insert(all.end(), more.begin(), more.end());
}

bool is_fully_verified(const ProgramCheck& check) {
  return check.status == PortStatus::pass && !check.self_check_only;
}

HazardKind kind_when_wrong(HazardKind kind) {
  static const std::map<HazardKind, HazardKind> kinds{
      {HazardKind::warpsize_follows_wave, HazardKind::warpsize_mixed_with_32},
      {HazardKind::shuffle_down_leader_only, HazardKind::shuffle_crosses_warps},
      {HazardKind::shuffle_up_guarded, HazardKind::shuffle_unguarded_scan}};
  return kinds.contains(kind) ? kinds.at(kind) : kind;
}

/// What the lane model has seen, where the syntax tree showed nothing.
Hazard hazard_of(const JournalFault& fault) {
  if (fault.kind == lanes::FaultKind::bad_mask) {
    return {.kind = HazardKind::mask_not_active_lanes,
            .repair = "Use the calls of warp32.h, which work within the caller's 32 lanes.",
            .remedy = Remedy::logical_warps};
  }
  if (fault.kind == lanes::FaultKind::deadlock) {
    return {.kind = HazardKind::spin_lock,
            .repair = "Use atomics, or let one lane of a wave wait at a time."};
  }
  if (fault.kind == lanes::FaultKind::shared_limit) {
    return {
        .kind = HazardKind::shared_memory_over_64k,
        .repair = "Tile the kernel so that a block needs less. There is no mechanical rewrite."};
  }
  return {.kind = HazardKind::fault_at_wave_64,
          .repair = "Compare this line's indices at wave 32 and at wave 64."};
}

}  // namespace

Repairs::Repairs(const Project& project, const Files& original, const Files& translated,
                 const Sources& sources, std::vector<ProgramHazards> hazards)
    : project_(project),
      original_(original),
      translated_(translated),
      sources_(sources),
      hazards_(std::move(hazards)) {
  for (const Program& program : project.programs) {
    for (const std::vector<Unit>* units : {&program.units, &program.modules}) {
      for (const Unit& unit : *units) {
        const SourceText& source = sources.at(unit.file);
        const std::vector<Include> includes = source.includes();
        const auto first = std::ranges::find_if(includes, [&](const Include& include) {
          return contains(include.name, "hip/") ||
                 std::ranges::any_of(sources, [&](const auto& entry) {
                   return ("/" + entry.first).ends_with("/" + include.name);
                 });
        });
        // The standard library's headers may come before it.
        const bool has_it = first != includes.end() && first->name == "hip/hip_runtime.h" &&
                            source.directive_of(first->tokens.begin) ==
                                &source.directives()[first - includes.begin()];
        if (unit.has_device_code && !has_it) {
          preludes_.push_back(source.add_directive("#include <hip/hip_runtime.h>"));
        }
      }
    }
  }
}

std::vector<const SourceText*> Repairs::files_in(std::size_t program) const {
  std::vector<const SourceText*> files;
  for (const std::string& file : files_of(project_.programs[program], sources_)) {
    files.push_back(&sources_.at(file));
  }
  return files;
}

std::vector<Edit> Repairs::edits_of_baseline() const {
  std::vector<Edit> edits = preludes_;
  for (const ProgramHazards& program : hazards_) {
    for (const Hazard& hazard : program.hazards) {
      append_edits(edits, hazard.baseline_edits);
    }
  }
  return edits;
}

Files Repairs::baseline() const {
  return with_support(apply_edits(translated_, edits_of_baseline()));
}

unsigned Repairs::line_in_input(const Place& place) const {
  return line_before_translation(original_.at(place.file), translated_.at(place.file), place.line);
}

std::vector<PortEdit> Repairs::baseline_edits() const {
  std::map<Edit, std::string> reasons;
  for (const Edit& edit : preludes_) {
    reasons[edit] = "nvcc includes the runtime's header by itself, and HIP's compiler does not.";
  }
  for (const ProgramHazards& program : hazards_) {
    for (const Hazard& hazard : program.hazards) {
      for (const Edit& edit : hazard.baseline_edits) {
        reasons.try_emplace(edit, hazard.cause);
      }
    }
  }
  std::vector<PortEdit> listed;
  for (const auto& [edit, reason] : reasons) {
    const SourceText& source = sources_.at(edit.file);
    listed.push_back({edit.file, line_in_input({edit.file, source.line_at(edit.begin)}),
                      source.text().substr(edit.begin, edit.end - edit.begin), trim(edit.text),
                      reason});
  }
  return listed;
}

bool Repairs::follows_wave_size(std::size_t program) const {
  return !places_asking_wave_size(files_in(program)).empty() &&
         std::ranges::none_of(hazards_[program].hazards, [](const Hazard& hazard) {
           return breaks(hazard) && hazard.baseline_edits.empty();
         });
}

std::optional<Place> Repairs::place_before(const std::vector<Edit>& edits, const std::string& file,
                                           unsigned line) const {
  return sources_.contains(file)
             ? std::optional(Place{file, line_before_edits(sources_.at(file), edits, line)})
             : std::nullopt;
}

void Repairs::add_fault(std::size_t program, const JournalFault& fault,
                        const std::vector<Edit>& edits, bool is_of_port) {
  std::string file;
  unsigned line = 0;
  const auto place = RE2::FullMatch(fault.place, R"((.*):(\d+))", &file, &line)
                         ? place_before(edits, file, line)
                         : std::nullopt;
  Hazard hazard = hazard_of(fault);
  // Any other fault of the baseline's is a symptom of a hazard elsewhere.
  if (!place || fault.kind == lanes::FaultKind::refusal ||
      (!is_of_port && hazard.kind == HazardKind::fault_at_wave_64)) {
    return;
  }
  hazard.place = *place;
  hazard.cause = fault.text;
  RE2::Replace(&hazard.cause, R"(^\S+:\d+: )", "");
  hazard.cause = fmt::format("At wave 64: {}.", hazard.cause);
  Hazards& hazards = hazards_[program].hazards;
  const auto same = std::ranges::find_if(hazards, [&](const Hazard& known) {
    return known.place == *place && known.kind == hazard.kind;
  });
  if (same != hazards.end()) {
    same->certainty = Certainty::certain;
  } else if (std::ranges::none_of(hazards, [&](const Hazard& known) {
               return known.place == *place && breaks(known);
             })) {
    hazards.push_back(std::move(hazard));
  }
  if (is_of_port) {
    still_failing_.insert(*place);
  }
}

/// Warps stay as they are only where nothing speaks against them, or where they were shown to work.
void Repairs::choose_logical_warps() {
  has_logical_warps_.assign(hazards_.size(), false);
  for (std::size_t program = 0; program < hazards_.size(); ++program) {
    const ProgramCheck& check = baseline_checks_[program].check;
    const Certainty least = is_fully_verified(check) ? Certainty::likely : Certainty::possible;
    const bool is_unexplained = check.status == PortStatus::fail && check.launches > 0 &&
                                std::ranges::none_of(hazards_[program].hazards, breaks);
    has_logical_warps_[program] =
        is_unexplained || std::ranges::any_of(hazards_[program].hazards, [&](const Hazard& hazard) {
          return hazard.remedy == Remedy::logical_warps && hazard.certainty >= least;
        });
  }
  // A header cannot have one width for one program and another for the next.
  std::vector<std::vector<Edit>> edits_by_program;
  edits_by_program.reserve(hazards_.size());
  for (std::size_t program = 0; program < hazards_.size(); ++program) {
    edits_by_program.push_back(keep_warps_of_32(files_in(program)));
  }
  std::set<std::string> changed;
  for (std::size_t before = 1; before != changed.size();) {
    before = changed.size();
    for (std::size_t program = 0; program < hazards_.size(); ++program) {
      const std::vector<Edit>& edits = edits_by_program[program];
      if (has_logical_warps_[program] || std::ranges::any_of(edits, [&](const Edit& edit) {
            return changed.contains(edit.file);
          })) {
        has_logical_warps_[program] = true;
        std::ranges::transform(edits, std::inserter(changed, changed.end()), &Edit::file);
      }
    }
  }
}

void Repairs::learn_from_baseline(std::vector<Checked> checks) {
  baseline_checks_ = std::move(checks);
  const std::vector<Edit> edits = edits_of_baseline();
  for (std::size_t program = 0; program < hazards_.size(); ++program) {
    for (const JournalFault& fault : baseline_checks_[program].faults) {
      add_fault(program, fault, edits, false);
    }
  }
  choose_logical_warps();
  for (std::size_t program = 0; program < hazards_.size(); ++program) {
    const Checked& checked = baseline_checks_[program];
    for (Hazard& hazard : hazards_[program].hazards) {
      const bool has_run = std::ranges::all_of(hazard.kernels, [&](const std::string& kernel) {
        return checked.launched.contains(kernel);
      });
      const bool is_in_a_kernel = !hazard.kernels.empty() || hazard.remedy != Remedy::logical_warps;
      if (hazard.certainty == Certainty::likely && checked.check.status == PortStatus::pass &&
          has_run && is_in_a_kernel) {
        hazard.certainty = Certainty::possible;
        hazard.cause += " The baseline was right all the same, on this run's data.";
      }
    }
  }
}

bool Repairs::is_repaired(std::size_t program, const Hazard& hazard) const {
  return hazard.remedy == Remedy::logical_warps ? has_logical_warps_[program]
                                                : !hazard.edits.empty() && !is_unconfirmed(hazard);
}

std::vector<Edit> Repairs::edits_of_port() const {
  std::vector<Edit> edits = preludes_;
  for (std::size_t program = 0; program < hazards_.size(); ++program) {
    for (const Hazard& hazard : hazards_[program].hazards) {
      append_edits(edits, is_repaired(program, hazard) ? hazard.edits : std::vector<Edit>());
    }
    append_edits(edits, has_logical_warps_[program] ? keep_warps_of_32(files_in(program))
                                                    : std::vector<Edit>());
  }
  return edits;
}

Files Repairs::ported() const { return with_support(apply_edits(translated_, edits_of_port())); }

/// The baseline was wrong and the port is right, so one of the repaired hazards was real.
void Repairs::blame(std::size_t program) {
  const auto& kernel = baseline_checks_[program].check.first_differing_kernel;
  std::vector<Hazard*> suspects;
  for (const bool is_anywhere : {false, true}) {
    for (Hazard& hazard : hazards_[program].hazards) {
      const bool is_near = is_anywhere || (kernel && hazard.kernels.contains(*kernel)) ||
                           (hazard.kernels.empty() && hazard.remedy == Remedy::logical_warps);
      if (is_near && is_repaired(program, hazard) && hazard.baseline_edits.empty() &&
          hazard.kind != HazardKind::launch_bounds) {
        suspects.push_back(&hazard);
      }
    }
    if (!suspects.empty()) {
      break;
    }
  }
  Certainty strongest = Certainty::harmless;
  for (const Hazard* hazard : suspects) {
    strongest = std::max(strongest, hazard->certainty);
  }
  for (Hazard* hazard : suspects) {
    if (strongest < Certainty::likely && hazard->certainty == strongest) {
      hazard->certainty = Certainty::likely;
      hazard->kind = kind_when_wrong(hazard->kind);
      hazard->cause += " Here it matters: the baseline is wrong, and the repair makes it right.";
    }
  }
}

void Repairs::learn_from_port(const std::vector<Checked>& checks) {
  constexpr std::size_t most_errors = 5;
  const std::vector<Edit> edits = edits_of_port();
  for (std::size_t program = 0; program < hazards_.size(); ++program) {
    Hazards& hazards = hazards_[program].hazards;
    const ProgramCheck& before = baseline_checks_[program].check;
    if (before.status == PortStatus::fail && before.ran_on &&
        checks[program].check.status == PortStatus::pass) {
      blame(program);
    }
    if (std::ranges::any_of(hazards, [&](const Hazard& hazard) {
          return breaks(hazard) && !is_repaired(program, hazard);
        })) {
      continue;  // It explains whatever follows.
    }
    for (const JournalFault& fault : checks[program].faults) {
      add_fault(program, fault, edits, true);
    }
    std::set<Place> places;
    for (const CompileError& error : checks[program].errors) {
      if (const auto place = place_before(edits, error.file, error.line);
          place && places.size() < most_errors && places.insert(*place).second) {
        still_failing_.insert(*place);
        hazards.push_back(
            {*place, HazardKind::does_not_compile, Certainty::certain,
             "HIP's compiler says: " + error.text,
             "There is no mechanical repair. Edit the port, and run assay port --resume."});
      }
    }
  }
}

std::vector<PortFinding> Repairs::findings() const {
  std::map<std::pair<Place, std::string>, PortFinding> findings;
  for (std::size_t program = 0; program < hazards_.size(); ++program) {
    for (const Hazard& hazard : hazards_[program].hazards) {
      if (is_unconfirmed(hazard)) {
        continue;
      }
      const bool is_fixed = is_repaired(program, hazard) && !still_failing_.contains(hazard.place);
      const bool is_left_alone =
          !is_fixed && !breaks(hazard) && hazard.remedy == Remedy::logical_warps;
      const PortFinding finding{hazard.place.file,
                                line_in_input(hazard.place),
                                std::string(name_of(hazard.kind)),
                                breaks(hazard),
                                is_fixed,
                                hazard.cause,
                                is_left_alone ? "None is needed." : hazard.repair};
      if (const auto [entry, is_new] = findings.try_emplace({hazard.place, finding.kind}, finding);
          finding.breaks && !entry->second.breaks) {
        entry->second = finding;
      }
    }
  }
  std::set<Place> broken;
  for (const auto& [key, finding] : findings) {
    if (finding.breaks) {
      broken.insert(key.first);
    }
  }
  std::vector<PortFinding> listed;
  for (auto& [key, finding] : findings) {
    if (finding.breaks || !broken.contains(key.first)) {
      listed.push_back(std::move(finding));
    }
  }
  return listed;
}

}  // namespace assay::port
