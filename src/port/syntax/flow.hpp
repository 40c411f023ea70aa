#pragma once

#include "port/syntax/code.hpp"

#include <algorithm>

namespace assay::port {

/// Follows a result through variables, arguments and returns, to the places that use it.
class Flow {
 public:
  /// `step` sees each node that holds the result, and says whether to follow it further.
  template <class Step>
  static void follow(const Code& code, const Node& source, const Step& step) {
    Flow flow(code);
    for (flow.add(source); !flow.waiting_.empty();) {
      const Node& node = *flow.waiting_.back();
      flow.waiting_.pop_back();
      if (node.parent != nullptr && step(node)) {
        flow.pass_on(node, *node.parent);
      }
    }
  }

  /// The variable that an assignment changes, unless it writes to memory.
  static const Node* local_target(const Code& code, const Node& assignment) {
    const Node* target = &assignment[0];
    while ((target->kind == NodeKind::member || target->kind == NodeKind::subscript) &&
           !(*target)[0].type.ends_with('*')) {
      target = &(*target)[0];
    }
    const Node* const declared = code.declaration_of(*target);
    return declared != nullptr && declared->parent != nullptr && !declared->is_shared ? declared
                                                                                      : nullptr;
  }

 private:
  explicit Flow(const Code& code) : code_(code) {}

  void add(const Node& node) {
    if (seen_.insert(&node).second) {
      waiting_.push_back(&node);
    }
  }

  void add_uses(const Node& variable, const Node& assigned) {
    std::size_t from = assigned.end;
    for (const Node* loop = enclosing(assigned, NodeKind::loop);
         loop != nullptr && loop->begin > variable.begin; loop = enclosing(*loop, NodeKind::loop)) {
      from = loop->begin;
    }
    for (const Node* use : code_.uses_of(variable.declaration)) {
      if (use->begin >= from || use->is_from_macro()) {
        add(*use);
      }
    }
  }

  void add_results_of(const Node& function, const Node& parameter) {
    const auto position = static_cast<std::size_t>(&parameter - function.children.data());
    for (const Node* call : code_.calls_of(function)) {
      if (const Node* const argument = code_.declaration_of((*call)[position])) {
        add_uses(*argument, *call);
      }
    }
  }

  void pass_on(const Node& node, const Node& user) {
    const Nodes callees = user.kind == NodeKind::call ? code_.functions_named(user.name) : Nodes();
    if (user.kind == NodeKind::variable) {
      add_uses(user, node);
    } else if (user.kind == NodeKind::assignment) {
      if (const Node* const variable = local_target(code_, user);
          variable != nullptr && &node == &user[1]) {
        add_uses(*variable, user);
        if (variable->kind == NodeKind::parameter && variable->type.ends_with('&')) {
          add_results_of(*variable->parent, *variable);
        }
      }
    } else if (user.kind == NodeKind::returns && enclosing(user, NodeKind::function) != nullptr) {
      std::ranges::for_each(code_.calls_of(*enclosing(user, NodeKind::function)),
                            [&](const Node* call) { add(*call); });
    } else if (!callees.empty()) {
      for (const Node* callee : callees) {
        const Node& parameter = (*callee)[&node - user.children.data()];
        add_uses(parameter, parameter);
      }
    } else if (user.kind > NodeKind::empty) {
      add(user);
    }
  }

  const Code& code_;
  Nodes waiting_;
  std::set<const Node*> seen_;
};

}  // namespace assay::port
