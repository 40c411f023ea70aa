#include "port/hazards/lock_turns.hpp"

#include "port/hazards/intrinsics.hpp"
#include "port/source/support.hpp"

#include <span>

namespace assay::port {
namespace {

/// Statements of one block, from the one that takes a lock to the one that releases it.
using CriticalSection = std::span<const Node>;

/// Whether a statement, or any function that it calls, has a node that passes `test`.
bool statement_reaches(const Code& code, const Node& statement, const NodeTest& test) {
  return std::ranges::any_of(code.reached_from(statement),
                             [&](const Node* reached) { return holds_any(*reached, test); });
}

/// `atomicExch(lock, 0)` or `atomicCAS(lock, 1, 0)`.
bool is_atomic_release(const Code& code, const Node& node) {
  if (node.calls_name_starting("atomicExch")) {
    return code.constant_of(node.argument(1)) == 0;
  }
  return node.calls_name_starting("atomicCAS") && code.constant_of(node.argument(2)) == 0;
}

/// `*lock = 0`, or `lock = 0` where that is no local variable.
bool is_plain_release(const Code& code, const Node& node) {
  if (!node.is(NodeKind::assignment, "=") || code.constant_of(node.right()) != 0) {
    return false;
  }
  const Node* const variable = code.declaration_of(node.left());
  return is_indirect_store(node) || variable == nullptr || variable->is_global();
}

/// Empty if no later statement of the same block releases the lock.
CriticalSection critical_section_from(const Code& code, const Node& acquisition) {
  const Node& block = *acquisition.parent;
  if (block.kind != NodeKind::block) {
    return {};
  }
  const CriticalSection rest = CriticalSection(block.children).subspan(acquisition.position());
  // A plain store of zero may be the section's own work, so an atomic release is looked for first.
  for (const auto is_release : {is_atomic_release, is_plain_release}) {
    const auto releases = [&](const Node& node) { return is_release(code, node); };
    for (std::size_t last = 1; last < rest.size(); ++last) {
      if (statement_reaches(code, rest[last], releases)) {
        return rest.first(last + 1);
      }
    }
  }
  return {};
}

/// A return, or a break or continue of an outer loop, would skip the other lanes' turns.
bool jumps_out_of_section(const Node& node, CriticalSection section) {
  if (node.kind == NodeKind::jump) {
    const Node* const loop = enclosing(node, NodeKind::loop);
    return loop == nullptr || loop->begin < section.front().begin;
  }
  return node.kind == NodeKind::returns;
}

/// A variable that is used after the section would go out of scope with the new block.
bool outlives_section(const Code& code, const Node& node, CriticalSection section) {
  const auto is_after = [&](const Node* use) { return use->begin >= section.back().end; };
  return node.kind == NodeKind::variable &&
         std::ranges::any_of(code.uses_of(node.declaration), is_after);
}

/// A barrier or a warp intrinsic needs the other lanes, which would be waiting for their turns.
bool needs_other_lanes(const Node& node) {
  return warp_call_of(node) != nullptr || node.name.starts_with("__syncthreads");
}

bool can_run_one_lane_at_a_time(const Code& code, CriticalSection section) {
  const auto escapes = [&](const Node& node) {
    return jumps_out_of_section(node, section) || outlives_section(code, node, section);
  };
  return std::ranges::none_of(section, [&](const Node& statement) {
    return holds_any(statement, escapes) || statement_reaches(code, statement, needs_other_lanes);
  });
}

/// Puts the section in a loop over warp32::Turns, and indents it.
std::vector<Edit> wrap_in_turns(const SourceText& source, CriticalSection section) {
  const std::size_t begin = section.front().begin;
  std::size_t end = section.back().end;
  // An expression's node does not include the semicolon that makes it a statement.
  if (const std::size_t next = source.token_at(end); source[next].is(";")) {
    end = source.end_of(next);
  }
  const std::string new_line = std::string(source.line_end()) + source.indent_at(begin);
  const std::string indent = "  ";
  const std::string opening = "for (warp32::Turns turns; turns.next();) if (turns.is_mine()) {";
  std::vector<Edit> edits{include_support(source, "warp32.h"),
                          source.insert(begin, opening + new_line + indent),
                          source.insert(end, new_line + "}")};
  for (std::size_t offset = begin; offset < end; ++offset) {
    if (source.text()[offset] == '\n') {
      edits.push_back(source.insert(offset + 1, indent));
    }
  }
  return edits;
}

}  // namespace

std::vector<Edit> edits_to_take_turns(const Study& study, const Node& spin) {
  // A loop with no release after it is taken for the body of a `lock()` function. Then each call of
  // that function begins a critical section.
  Nodes acquisitions{&spin};
  if (critical_section_from(study.code, spin).empty()) {
    acquisitions = study.code.calls_of(*enclosing(spin, NodeKind::function));
  }
  std::vector<Edit> edits;
  for (const Node* acquisition : acquisitions) {
    const CriticalSection section = critical_section_from(study.code, *acquisition);
    const SourceText* const source = study.source_at(acquisition->place);
    // One section that is left as it is can still hang, so the repair is all or nothing.
    if (section.empty() || source == nullptr || !can_run_one_lane_at_a_time(study.code, section)) {
      return {};
    }
    std::ranges::copy(wrap_in_turns(*source, section), std::back_inserter(edits));
  }
  return edits;
}

}  // namespace assay::port
