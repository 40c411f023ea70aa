// How Assay and the lane model's runtime talk about a checked run: the environment one way,
// findings the other. Private to one release.
#pragma once

#include "lanes/fault.hpp"

#include <iomanip>
#include <sstream>
#include <vector>

namespace assay::lanes::protocol {

/// The file to which a program appends its findings.
constexpr const char* findings_variable = "ASSAY_LANES_FINDINGS";

/// The memory that the checks may take, in MiB. Zero turns them off.
constexpr const char* limit_variable = "ASSAY_LANES_CHECK_MIB";
constexpr std::size_t usual_limit_mib = 4096;

/// The byte that unwritten memory reads as, in decimal, and the only FILE:LINE at which it does.
constexpr const char* fill_variable = "ASSAY_LANES_FILL";
constexpr const char* fill_place_variable = "ASSAY_LANES_FILL_PLACE";

/// The file to which a program writes what reaches its host after the first unwritten read.
constexpr const char* results_variable = "ASSAY_LANES_RESULTS";
constexpr std::size_t max_result_bytes = 256 << 20;

/// The program ends once it has written this many bytes of results.
constexpr const char* result_bytes_variable = "ASSAY_LANES_RESULT_BYTES";

/// If it is set, all memory that a launch touches counts as a result.
constexpr const char* device_results_variable = "ASSAY_LANES_DEVICE_RESULTS";

/// If it is set, blocks run one after another, so that atomics come in the same order each time.
constexpr const char* one_core_variable = "ASSAY_LANES_ONE_CORE";

/// For a program: large, negative, and finite in every floating-point type.
constexpr std::uint8_t usual_fill = 0xCD;
constexpr std::uint8_t nan_fill = 0xFF;

/// A large positive number, which a maximum does not hide as it does the others.
constexpr std::uint8_t large_fill = 0x7B;

inline void write_actor(std::ostream& out, const Actor& actor) {
  out << std::quoted(actor.file) << actor.line << std::quoted(actor.access)
      << std::quoted(actor.kernel) << std::quoted(actor.return_addresses);
  for (const auto& index : {actor.block, actor.thread}) {
    out << ' ' << index.has_value();
    for (const unsigned along : index.value_or(Actor::Index{})) {
      out << ' ' << along;
    }
  }
  out << ' ';
}

inline Actor read_actor(std::istream& in) {
  Actor actor;
  in >> std::quoted(actor.file) >> actor.line >> std::quoted(actor.access) >>
      std::quoted(actor.kernel) >> std::quoted(actor.return_addresses);
  for (auto* const index : {&actor.block, &actor.thread}) {
    bool is_known = false;
    Actor::Index value{};
    if (in >> is_known >> value[0] >> value[1] >> value[2] && is_known) {
      *index = value;
    }
  }
  return actor;
}

inline std::string encode(const Finding& finding) {
  std::ostringstream out;
  out.imbue(std::locale::classic());  // The program may have chosen one that groups digits.
  out << name_of(finding.kind) << ' ' << finding.other.has_value() << ' ';
  write_actor(out, finding.actor);
  write_actor(out, finding.other.value_or(Actor{}));
  out << std::quoted(finding.memory.text) << std::quoted(finding.memory.variable)
      << std::quoted(finding.advice) << ";\n";
  return out.str();
}

/// A last finding that was cut short is left out.
inline std::vector<Finding> decode(const std::string& text) {
  std::vector<Finding> findings;
  std::istringstream in(text);
  in.imbue(std::locale::classic());
  std::string kind;
  for (bool has_other = false; in >> kind >> has_other;) {
    Finding finding{.kind = enum_named<FaultKind>(kind).value_or(FaultKind::crash),
                    .actor = read_actor(in),
                    .other = read_actor(in)};
    if (!has_other) {
      finding.other.reset();
    }
    if (char end = 0; in >> std::quoted(finding.memory.text) >>
                      std::quoted(finding.memory.variable) >> std::quoted(finding.advice) >> end) {
      findings.push_back(std::move(finding));
    }
  }
  return findings;
}

}  // namespace assay::lanes::protocol
