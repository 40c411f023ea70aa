#include "lanes/runtime/verification.hpp"

#include "lanes/finding_text.hpp"

#include <set>

namespace assay::lanes {

journal::Writer& journal_writer() {
  // Never freed: programs free buffers during exit.
  static auto* const instance = [] {
    std::atexit([] { journal_writer().catch_up(); });
    return new journal::Writer([](const void* start, std::size_t bytes, std::string& /*scratch*/) {
      return std::string_view(static_cast<const char*>(start), bytes);
    });
  }();
  return *instance;
}

void note_in_journal(FaultKind kind, const std::string& kernel, const std::string& place,
                     const std::string& text) {
  if (journal::is_on()) {
    journal_writer().note_fault(name_of(kind), kernel, place, text);
  }
}

void note_race_in_journal(const Finding& finding) {
  if (finding.kind != FaultKind::race && finding.kind != FaultKind::check_limit) {
    return;
  }
  // The host's own access has no line here.
  const Actor actor =
      finding.actor.file.empty() ? finding.other.value_or(finding.actor) : finding.actor;
  journal_writer().note_fault(std::string(tolerated_prefix).append(name_of(finding.kind)),
                              actor.kernel, actor.place(), details_of(finding),
                              finding.memory.variable);
}

bool tolerate(FaultKind kind, const char* kernel, const std::string& place,
              const std::function<std::string()>& describe) {
  if (!journal::is_on()) {
    return false;
  }
  static std::mutex mutex;
  static auto* const noted = new std::set<std::pair<FaultKind, std::string>>;
  const std::scoped_lock lock(mutex);
  if (noted->emplace(kind, place).second) {
    journal_writer().note_fault(std::string(tolerated_prefix).append(name_of(kind)), kernel, place,
                                describe());
  }
  return true;
}

}  // namespace assay::lanes
