#include "port/syntax/code.hpp"

#include <algorithm>
#include <tuple>

namespace assay::port {
namespace {

Nodes nodes_under_key(const std::map<std::string, Nodes>& map, const std::string& key) {
  const auto found = map.find(key);
  return found != map.end() ? found->second : Nodes();
}

bool is_prototype(const Node& declared) {
  const bool has_body =
      !declared.children.empty() && declared.children.back().kind == NodeKind::block;
  return declared.kind == NodeKind::function && !has_body;
}

/// Whether a node may change its first child. Taking an address counts, as in `query(&size)`.
bool may_change_operand(const Node& node) {
  const bool assigns = node.kind == NodeKind::assignment || node.is(NodeKind::call, "operator=");
  return assigns || node.is_unary("++") || node.is_unary("--") || node.is_unary("&");
}

/// The `v` of `v.a.b`. It stops at a pointer, since a write to `p->a` leaves `p` as it is.
const Node& outermost_object_of(const Node& target) {
  const Node* inner = &target;
  while (inner->kind == NodeKind::member && !inner->children.empty() &&
         !inner->object().has_pointer_type()) {
    inner = &inner->object();
  }
  return *inner;
}

bool is_output_parameter(const Node& parameter) {
  return parameter.has_reference_type() && !parameter.type.starts_with("const");
}

}  // namespace

std::shared_ptr<const ParsedUnit> link_parents(ParsedUnit unit) {
  auto linked = std::make_shared<ParsedUnit>(std::move(unit));
  std::vector<Node*> waiting;
  for (Node& declared : linked->declarations) {
    waiting.push_back(&declared);
  }
  while (!waiting.empty()) {
    Node& node = *waiting.back();
    waiting.pop_back();
    for (Node& child : node.children) {
      child.parent = &node;
      waiting.push_back(&child);
    }
  }
  return linked;
}

Code::Code(std::vector<std::shared_ptr<const ParsedUnit>> units) : units_(std::move(units)) {
  // A header's declarations come again in each unit that includes it.
  std::set<std::tuple<std::string, std::size_t, std::string>> seen;
  for (const auto& unit : units_) {
    for (const Node& declared : unit->declarations) {
      if (is_prototype(declared)) {
        continue;
      }
      const bool is_new = seen.emplace(declared.place.file, declared.begin, declared.name).second;
      if (!is_new) {
        continue;
      }
      if (declared.kind == NodeKind::function) {
        functions_.push_back(&declared);
        by_name_[declared.name].push_back(&declared);
      }
      walk(declared, [&](const Node& node) { index(node); });
    }
  }
  // A call may come before its function's body, so arguments wait until all functions are known.
  for (const auto& [name, callers] : calls_) {
    for (const Node* caller : callers) {
      index_arguments(*caller);
    }
  }
}

void Code::index(const Node& node) {
  if (node.kind == NodeKind::variable || node.kind == NodeKind::parameter) {
    declarations_[node.declaration] = &node;
    if (!node.children.empty()) {
      values_[node.declaration].push_back(&node.initialiser());
    }
  } else if (node.kind == NodeKind::reference) {
    uses_[node.declaration].push_back(&node);
  } else if (may_change_operand(node)) {
    index_change(node);
  } else if (node.kind == NodeKind::call || node.kind == NodeKind::launch) {
    calls_[node.name].push_back(&node);
  }
}

void Code::index_change(const Node& change) {
  const Node& target = change.left();
  const Node& variable = outermost_object_of(target);
  if (variable.kind != NodeKind::reference) {
    return;
  }
  const bool replaces_whole_value = change.is(NodeKind::assignment, "=") && &variable == &target;
  values_[variable.declaration].push_back(replaces_whole_value ? &change.right() : &change);
}

void Code::index_arguments(const Node& caller) {
  const Nodes arguments = arguments_of(caller);
  for (const Node* callee : functions_named(caller.name)) {
    const Nodes parameters = parameters_of(*callee);
    for (std::size_t index = 0; index < std::min(arguments.size(), parameters.size()); ++index) {
      const Node& parameter = *parameters[index];
      const Node& argument = *arguments[index];
      values_[parameter.declaration].push_back(&argument);
      if (is_output_parameter(parameter) && argument.kind == NodeKind::reference) {
        values_[argument.declaration].push_back(&caller);
      }
    }
  }
}

Nodes Code::functions_named(const std::string& name) const {
  return nodes_under_key(by_name_, name);
}

Nodes Code::callees_of(const Node& node) const {
  return node.kind == NodeKind::call ? functions_named(node.name) : Nodes();
}

Nodes Code::calls_of(const Node& function) const { return nodes_under_key(calls_, function.name); }

Nodes Code::uses_of(const std::string& declaration) const {
  return nodes_under_key(uses_, declaration);
}

Nodes Code::values_of(const std::string& declaration) const {
  return nodes_under_key(values_, declaration);
}

const Node* Code::declaration_of(const Node& reference) const {
  const auto found = declarations_.find(reference.declaration);
  return found != declarations_.end() ? found->second : nullptr;
}

Nodes Code::reached_from(const Node& function) const {
  Nodes reached{&function};
  std::set<const Node*> seen{&function};
  for (std::size_t next = 0; next < reached.size(); ++next) {
    walk(*reached[next], [&](const Node& node) {
      for (const Node* callee : callees_of(node)) {
        if (seen.insert(callee).second) {
          reached.push_back(callee);
        }
      }
    });
  }
  return reached;
}

/// What goes directly into a node's value.
Nodes Code::inputs_of(const Node& node) const {
  // What `a[threadIdx.x]` loads is data, and tells nothing of the thread that loads it.
  const bool is_load = node.kind == NodeKind::subscript || node.is_unary("*");
  if (is_load) {
    return {};
  }
  Nodes inputs;
  for (const Node& child : node.children) {
    inputs.push_back(&child);
  }
  if (node.kind == NodeKind::reference && !node.declaration.empty()) {
    std::ranges::copy(values_of(node.declaration), std::back_inserter(inputs));
  }
  const auto is_return = [](const Node& inner) { return inner.kind == NodeKind::returns; };
  for (const Node* callee : callees_of(node)) {
    std::ranges::copy(find_all(*callee, is_return), std::back_inserter(inputs));
  }
  return inputs;
}

const Node* Code::find_dependency(const Node& expression, const NodeTest& test) const {
  Nodes waiting{&expression};
  std::set<const Node*> seen;
  while (!waiting.empty()) {
    const Node& node = *waiting.back();
    waiting.pop_back();
    if (!seen.insert(&node).second) {
      continue;
    }
    if (test(node)) {
      return &node;
    }
    std::ranges::copy(inputs_of(node), std::back_inserter(waiting));
  }
  return nullptr;
}

bool Code::depends_on(const Node& expression, const NodeTest& test) const {
  return find_dependency(expression, test) != nullptr;
}

Nodes arguments_of(const Node& caller) {
  const std::size_t first = caller.kind == NodeKind::launch || caller.is_method_call ? 1 : 0;
  Nodes arguments;
  for (std::size_t index = first; index < caller.children.size(); ++index) {
    arguments.push_back(&caller[index]);
  }
  return arguments;
}

Nodes parameters_of(const Node& function) {
  Nodes parameters;
  for (const Node& child : function.children) {
    if (child.kind == NodeKind::parameter) {
      parameters.push_back(&child);
    }
  }
  return parameters;
}

bool is_index(const Node& node, std::string_view index, std::string_view axis) {
  const bool has_axis = axis.empty() || node.name == axis;
  return node.kind == NodeKind::member && has_axis && node.object().is(NodeKind::reference, index);
}

}  // namespace assay::port
