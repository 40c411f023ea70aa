// The repair of a spin lock: a wave's lanes take turns at the whole critical section, so that none
// spins while another lane of its wave holds the lock.
#pragma once

#include "port/hazards/study.hpp"

namespace assay::port {

/// `spin` is the loop that takes the lock. No edits if a critical section's end cannot be found, or
/// if wrapping it in a block would change its meaning.
std::vector<Edit> edits_to_take_turns(const Study& study, const Node& spin);

/// An assignment to `*p`, `a[i]` or `s.m`, and not to a plain variable.
inline bool is_indirect_store(const Node& node) {
  return node.kind == NodeKind::assignment && node.left().kind != NodeKind::reference;
}

}  // namespace assay::port
