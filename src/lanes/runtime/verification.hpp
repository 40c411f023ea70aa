// What the model does otherwise while assay port verifies a program.
#pragma once

#include "journal/protocol.hpp"
#include "journal/writer.hpp"
#include "lanes/fault.hpp"

namespace assay::lanes {

/// Only for use while the journal is on.
journal::Writer& journal_writer();

void note_in_journal(FaultKind kind, const std::string& kernel, const std::string& place,
                     const std::string& text);

/// Warnings are left out, but for the one that says that races are no longer looked for.
void note_race_in_journal(const Finding& finding);

/// Real programs read past their buffers and skip barriers, and GPUs let them. Under verification
/// such a fault is noted once for each place, and the run goes on. `describe` gives its text.
bool tolerate(FaultKind kind, const char* kernel, const std::string& place,
              const std::function<std::string()>& describe);

}  // namespace assay::lanes
