// A finding in words. The runtime and Assay both need them.
#pragma once

#include "lanes/fault.hpp"

#include <fmt/core.h>

namespace assay::lanes {

/// "(1, 0, 0)".
inline std::string text_of(const Actor::Index& index) {
  return fmt::format("({}, {}, {})", index[0], index[1], index[2]);
}

/// "write at sum.cu:9, by block (0, 0, 0), thread (1, 0, 0) of sum".
inline std::string text_of(const Actor& actor) {
  std::string who = actor.kernel.empty() ? "the host" : actor.kernel;
  if (actor.block && actor.thread) {
    who = fmt::format("block {}, thread {} of {}", text_of(*actor.block), text_of(*actor.thread),
                      actor.kernel);
  }
  if (actor.file.empty()) {
    return fmt::format("{} by {}", actor.access, who);
  }
  return fmt::format("{} at {}, by {}", actor.access, actor.place(), who);
}

/// What follows its place and its title, on one line and with no full stop.
inline std::string details_of(const Finding& finding) {
  if (finding.memory.text.empty()) {
    return finding.advice;
  }
  const std::string advice = finding.advice.substr(0, finding.advice.find_last_not_of('.') + 1);
  return fmt::format("{}: {}{}. {}", finding.memory.text,
                     finding.other ? text_of(*finding.other) + "; " : "", text_of(finding.actor),
                     advice);
}

inline std::string line_for(const Finding& finding) {
  if (finding.actor.file.empty()) {
    return fmt::format("{}: {}", title_of(finding.kind), details_of(finding));
  }
  return fmt::format("{}: {}: {}", finding.actor.place(), title_of(finding.kind),
                     details_of(finding));
}

}  // namespace assay::lanes
