#include "port/syntax/flow.hpp"

namespace assay::port {
namespace {

/// The first byte at which a use of `variable` can see `assignment`. That is usually the end of the
/// assignment, but a loop carries the value back to its start if the variable outlives the loop.
std::size_t first_byte_reached_by(const Node& assignment, const Node& variable) {
  std::size_t first = assignment.end;
  const Node* loop = enclosing(assignment, NodeKind::loop);
  while (loop != nullptr && loop->begin > variable.begin) {
    first = loop->begin;
    loop = enclosing(*loop, NodeKind::loop);
  }
  return first;
}

class ResultFlow {
 public:
  explicit ResultFlow(const Code& code) : code_(code) {}

  void follow(const Node& source, const NodeTest& visit) {
    add(source);
    while (!waiting_.empty()) {
      const Node& node = *waiting_.back();
      waiting_.pop_back();
      if (node.parent != nullptr && visit(node)) {
        pass_to_parent(node);
      }
    }
  }

 private:
  void add(const Node& node) {
    if (seen_.insert(&node).second) {
      waiting_.push_back(&node);
    }
  }

  void add_uses_after(const Node& assignment, const Node& variable) {
    const std::size_t first = first_byte_reached_by(assignment, variable);
    for (const Node* use : code_.uses_of(variable.declaration)) {
      // All nodes of a macro have the bytes of the macro's use, so their order is unknown.
      if (use->begin >= first || use->is_from_macro()) {
        add(*use);
      }
    }
  }

  /// `variable = result`. Through a reference parameter it also reaches each caller's variable.
  void pass_through_assignment(const Node& assignment) {
    const Node* const variable = local_assigned_by(code_, assignment);
    if (variable == nullptr) {
      return;
    }
    add_uses_after(assignment, *variable);
    if (variable->kind != NodeKind::parameter || !variable->has_reference_type()) {
      return;
    }
    for (const Node* call : code_.calls_of(*variable->parent)) {
      const Nodes arguments = arguments_of(*call);
      if (variable->position() >= arguments.size()) {
        continue;
      }
      const Node& argument = *arguments[variable->position()];
      if (const Node* const callers_variable = code_.declaration_of(argument)) {
        add_uses_after(*call, *callers_variable);
      }
    }
  }

  /// `return result`.
  void pass_to_callers(const Node& statement) {
    if (const Node* const function = enclosing(statement, NodeKind::function)) {
      for (const Node* call : code_.calls_of(*function)) {
        add(*call);
      }
    }
  }

  /// `callee(result)` or `object.callee(result)`.
  void pass_to_parameter(const Node& argument, const Node& callee) {
    const Nodes arguments = arguments_of(*argument.parent);
    const Nodes parameters = parameters_of(callee);
    for (std::size_t index = 0; index < std::min(arguments.size(), parameters.size()); ++index) {
      if (arguments[index] == &argument) {
        add_uses_after(*parameters[index], *parameters[index]);
      }
    }
  }

  void pass_to_parent(const Node& node) {
    const Node& user = *node.parent;
    const Nodes callees = code_.callees_of(user);
    if (user.kind == NodeKind::variable) {
      add_uses_after(node, user);
    } else if (user.kind == NodeKind::assignment) {
      if (&node == &user.right()) {
        pass_through_assignment(user);
      }
    } else if (user.kind == NodeKind::returns) {
      pass_to_callers(user);
    } else if (!callees.empty()) {
      for (const Node* callee : callees) {
        pass_to_parameter(node, *callee);
      }
    } else if (user.is_expression()) {
      add(user);
    }
  }

  const Code& code_;
  Nodes waiting_;
  std::set<const Node*> seen_;
};

/// `a.b` or `a[b]`, where `a` holds the element itself and does not point to it.
bool is_element_held_by_value(const Node& node) {
  const bool is_element = node.kind == NodeKind::member || node.kind == NodeKind::subscript;
  return is_element && !node.object().has_pointer_type();
}

}  // namespace

void follow_result(const Code& code, const Node& source, const NodeTest& visit) {
  ResultFlow(code).follow(source, visit);
}

const Node* local_assigned_by(const Code& code, const Node& assignment) {
  const Node* target = &assignment.left();
  while (is_element_held_by_value(*target)) {
    target = &target->object();
  }
  const Node* const variable = code.declaration_of(*target);
  if (variable == nullptr || variable->is_global() || variable->is_shared) {
    return nullptr;
  }
  return variable;
}

}  // namespace assay::port
