// Control dependence: the conditions that decide whether a node runs.
#include "port/syntax/code.hpp"

namespace assay::port {
namespace {

/// What a for loop's first or third part looks like: `int i = 0`, `i += 2`, `++i` or `++i, ++j`.
bool is_loop_start_or_step(const Node& part) {
  return part.kind == NodeKind::declaration || part.kind == NodeKind::assignment ||
         part.name == "++" || part.name == "--" || part.name == ",";
}

/// Whether a node's first child decides if its other children run.
bool is_decided_by_first_child(const Node& node) {
  const bool short_circuits = node.is_binary("&&") || node.is_binary("||");
  return short_circuits || node.kind == NodeKind::branch || node.kind == NodeKind::selection ||
         node.kind == NodeKind::choice;
}

/// `if (...) return;`, or an if whose block ends in return, break, continue or goto.
bool is_early_exit(const Node& statement) {
  if (statement.kind != NodeKind::branch) {
    return false;
  }
  const Node* last = &statement.then_statement();
  if (last->kind == NodeKind::block && !last->children.empty()) {
    last = &last->children.back();
  }
  return last->kind == NodeKind::returns || last->kind == NodeKind::jump;
}

/// Adds the guards that a node's parent puts on it.
void add_guards_from_parent(const Node& node, Nodes& guards) {
  const Node& parent = *node.parent;
  if (is_decided_by_first_child(parent)) {
    if (&node != &parent.condition()) {
      guards.push_back(&parent.condition());
    }
  } else if (parent.kind == NodeKind::loop) {
    const Node* const condition = condition_of(parent);
    if (condition != nullptr && condition != &node) {
      guards.push_back(condition);
    }
  } else if (parent.kind == NodeKind::block) {
    for (std::size_t earlier = 0; earlier < node.position(); ++earlier) {
      if (is_early_exit(parent[earlier])) {
        guards.push_back(&parent[earlier].condition());
      }
    }
  }
}

}  // namespace

const Node* condition_of(const Node& loop) {
  if (loop.name == "do") {
    return &loop[1];  // After the body.
  }
  if (loop.name != "for") {
    return &loop.condition();
  }
  // The parts that a for loop leaves out have no nodes, so position does not tell which is the
  // condition. The last child is the body.
  for (std::size_t part = 0; part + 1 < loop.children.size(); ++part) {
    if (!is_loop_start_or_step(loop[part])) {
      return &loop[part];
    }
  }
  return nullptr;
}

Nodes guards_of(const Node& node) {
  Nodes guards;
  for (const Node* inner = &node; inner->parent != nullptr; inner = inner->parent) {
    add_guards_from_parent(*inner, guards);
  }
  return guards;
}

}  // namespace assay::port
