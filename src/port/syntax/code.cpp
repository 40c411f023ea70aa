#include "port/syntax/code.hpp"

#include <algorithm>
#include <tuple>

namespace assay::port {
namespace {

// A value is followed through no more variables than this.
constexpr int max_steps = 64;

Nodes entry_of(const std::map<std::string, Nodes>& map, const std::string& key) {
  const auto found = map.find(key);
  return found != map.end() ? found->second : Nodes();
}

/// The variable that an assignment to `target` changes, in whole or in a member.
const Node& variable_in(const Node& target) {
  const Node* inner = &target;
  while (inner->kind == NodeKind::member && !inner->children.empty() &&
         !(*inner)[0].type.ends_with('*')) {
    inner = &(*inner)[0];
  }
  return *inner;
}

std::optional<std::int64_t> folded(const std::string& operation, std::int64_t a, std::int64_t b) {
  std::int64_t result = 0;
  if ((operation == "+" && !__builtin_add_overflow(a, b, &result)) ||
      (operation == "-" && !__builtin_sub_overflow(a, b, &result)) ||
      (operation == "*" && !__builtin_mul_overflow(a, b, &result)) ||
      (operation == "<<" && b >= 0 && b < 62 && !__builtin_mul_overflow(a, 1LL << b, &result))) {
    return result;
  }
  if (operation == ">>" && b >= 0 && b < 63) {
    return a >> b;
  }
  return operation == "/" && b > 0 ? std::optional(a / b) : std::nullopt;
}

// NOLINTBEGIN(misc-no-recursion): `steps` bounds it.
std::optional<std::int64_t> constant_within(const Code& code, const Node& node, int& steps) {
  if (node.value || --steps < 0) {
    return node.value;
  }
  if (node.kind == NodeKind::cast && node.children.size() == 1) {
    return constant_within(code, node[0], steps);
  }
  if (node.kind == NodeKind::binary) {
    const auto a = constant_within(code, node[0], steps);
    const auto b = constant_within(code, node[1], steps);
    return a && b ? folded(node.name, *a, *b) : std::nullopt;
  }
  std::optional<std::int64_t> common;
  for (const Node* value :
       node.kind == NodeKind::reference ? code.values_of(node.declaration) : Nodes()) {
    const auto constant = constant_within(code, *value, steps);
    if (!constant || common.value_or(*constant) != constant) {
      return std::nullopt;
    }
    common = constant;
  }
  return common;
}
// NOLINTEND(misc-no-recursion)

bool leaves_early(const Node& statement) {
  const Node& last = statement.kind == NodeKind::block && !statement.children.empty()
                         ? statement.children.back()
                         : statement;
  return last.kind == NodeKind::returns || last.kind == NodeKind::jump;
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
  std::set<std::tuple<std::string, std::size_t, std::string>> seen;
  for (const auto& unit : units_) {
    for (const Node& declared : unit->declarations) {
      const bool has_body =
          !declared.children.empty() && declared.children.back().kind == NodeKind::block;
      if ((declared.kind == NodeKind::function && !has_body) ||
          !seen.emplace(declared.place.file, declared.begin, declared.name).second) {
        continue;
      }
      if (declared.kind == NodeKind::function) {
        functions_.push_back(&declared);
        by_name_[declared.name].push_back(&declared);
      }
      walk(declared, [&](const Node& node) { index(node); });
    }
  }
  for (const auto& [name, calls] : calls_) {
    std::ranges::for_each(calls, [&](const Node* found) { index_arguments(*found); });
  }
}

void Code::index(const Node& node) {
  if (node.kind == NodeKind::variable || node.kind == NodeKind::parameter) {
    declarations_[node.declaration] = &node;
    if (!node.children.empty()) {
      values_[node.declaration].push_back(&node[0]);
    }
  } else if (node.kind == NodeKind::reference) {
    uses_[node.declaration].push_back(&node);
  } else if (node.kind == NodeKind::assignment || node.is(NodeKind::call, "operator=") ||
             (node.kind == NodeKind::unary &&
              (node.name == "++" || node.name == "--" || node.name == "&"))) {
    if (const Node& changed = variable_in(node[0]); changed.kind == NodeKind::reference) {
      const bool is_plain = node.is(NodeKind::assignment, "=") && &changed == &node[0];
      values_[changed.declaration].push_back(is_plain ? &node[1] : &node);
    }
  } else if (node.kind == NodeKind::call || node.kind == NodeKind::launch) {
    calls_[node.name].push_back(&node);
  }
}

void Code::index_arguments(const Node& caller) {
  const Nodes arguments = arguments_of(caller);
  for (const Node* callee : functions_named(caller.name)) {
    const Nodes parameters = parameters_of(*callee);
    for (std::size_t index = 0; index < std::min(arguments.size(), parameters.size()); ++index) {
      values_[parameters[index]->declaration].push_back(arguments[index]);
      if (parameters[index]->type.ends_with('&') && !parameters[index]->type.starts_with("const") &&
          arguments[index]->kind == NodeKind::reference) {
        values_[arguments[index]->declaration].push_back(&caller);
      }
    }
  }
}

Nodes Code::functions_named(const std::string& name) const { return entry_of(by_name_, name); }
Nodes Code::calls_of(const Node& function) const { return entry_of(calls_, function.name); }
Nodes Code::uses_of(const std::string& declaration) const { return entry_of(uses_, declaration); }
Nodes Code::values_of(const std::string& declaration) const {
  return entry_of(values_, declaration);
}

const Node* Code::declaration_of(const Node& reference) const {
  const auto found = declarations_.find(reference.declaration);
  return found != declarations_.end() ? found->second : nullptr;
}

Nodes Code::reached_from(const Node& function) const {
  Nodes reached{&function};
  std::set<const Node*> seen{&function};
  for (std::size_t next = 0; next < reached.size(); ++next) {
    for (const Node* found :
         find_all(*reached[next], [](const Node& node) { return node.kind == NodeKind::call; })) {
      for (const Node* callee : functions_named(found->name)) {
        if (seen.insert(callee).second) {
          reached.push_back(callee);
        }
      }
    }
  }
  return reached;
}

bool Code::depends_on(const Node& expression, const NodeTest& test) const {
  Nodes waiting{&expression};
  std::set<const Node*> seen;
  while (!waiting.empty()) {
    const Node& node = *waiting.back();
    waiting.pop_back();
    if (!seen.insert(&node).second) {
      continue;
    }
    if (test(node)) {
      return true;
    }
    if (node.kind == NodeKind::subscript || node.is(NodeKind::unary, "*")) {
      continue;
    }
    for (const Node& child : node.children) {
      waiting.push_back(&child);
    }
    if (node.kind == NodeKind::reference && !node.declaration.empty()) {
      std::ranges::copy(values_of(node.declaration), std::back_inserter(waiting));
    }
    for (const Node* callee : node.kind == NodeKind::call ? functions_named(node.name) : Nodes()) {
      std::ranges::copy(
          find_all(*callee, [](const Node& inner) { return inner.kind == NodeKind::returns; }),
          std::back_inserter(waiting));
    }
  }
  return false;
}

std::optional<std::int64_t> Code::constant_of(const Node& expression) const {
  int steps = max_steps;
  return constant_within(*this, expression, steps);
}

const Node& Code::resolved(const Node& expression) const {
  const Node* node = &expression;
  for (int step = 0; step < max_steps; ++step) {
    const Nodes values = node->kind == NodeKind::reference ? values_of(node->declaration) : Nodes();
    const bool is_copy = node->is(NodeKind::call, "dim3") && (*node)[0].type.ends_with("dim3");
    if (values.size() == 1 && values.front()->kind != NodeKind::assignment &&
        values.front()->kind != NodeKind::unary) {
      node = values.front();
    } else if ((node->kind == NodeKind::cast || is_copy) && node->children.size() == 1) {
      node = &(*node)[0];
    } else {
      break;
    }
  }
  return *node;
}

std::optional<std::array<std::int64_t, 3>> Code::extent_of(const Node& expression) const {
  const Node& value = resolved(expression);
  std::array<std::int64_t, 3> extent{1, 1, 1};
  const bool has_axes = value.type.ends_with("dim3") && value.kind != NodeKind::reference;
  for (std::size_t axis = 0; axis < (has_axes ? value.children.size() : 1); ++axis) {
    const auto length = constant_of(has_axes ? value[axis] : value);
    if (!length || axis >= extent.size() || *length < 1 || *length > INT32_MAX) {
      return std::nullopt;
    }
    extent.at(axis) = *length;
  }
  return extent;
}

Nodes arguments_of(const Node& caller) {
  Nodes arguments;
  for (std::size_t index = caller.kind == NodeKind::launch || caller.is_method_call ? 1 : 0;
       index < caller.children.size(); ++index) {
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

const Node* condition_of(const Node& loop) {
  if (loop.name != "for") {
    return &loop[loop.name == "do" ? 1 : 0];
  }
  // The parts that a for loop leaves out have no nodes.
  const auto head = std::ranges::subrange(loop.children.begin(), loop.children.end() - 1);
  const auto found = std::ranges::find_if(head, [](const Node& part) {
    return part.kind != NodeKind::declaration && part.kind != NodeKind::assignment &&
           part.name != "++" && part.name != "--" && part.name != ",";
  });
  return found != head.end() ? &*found : nullptr;
}

Nodes guards_of(const Node& node) {
  Nodes guards;
  for (const Node* inner = &node; inner->parent != nullptr; inner = inner->parent) {
    const Node& outer = *inner->parent;
    const bool decides = outer.kind == NodeKind::branch || outer.kind == NodeKind::selection ||
                         outer.kind == NodeKind::choice || outer.is(NodeKind::binary, "&&") ||
                         outer.is(NodeKind::binary, "||");
    if (decides && inner != &outer[0]) {
      guards.push_back(&outer[0]);
    } else if (outer.kind == NodeKind::loop && condition_of(outer) != nullptr &&
               inner != condition_of(outer)) {
      guards.push_back(condition_of(outer));
    } else if (outer.kind == NodeKind::block) {
      for (const Node* earlier = outer.children.data(); earlier != inner; ++earlier) {
        if (earlier->kind == NodeKind::branch && leaves_early((*earlier)[1])) {
          guards.push_back(&(*earlier)[0]);
        }
      }
    }
  }
  return guards;
}

bool is_index(const Node& node, std::string_view index, std::string_view axis) {
  return node.kind == NodeKind::member && (axis.empty() || node.name == axis) &&
         node[0].is(NodeKind::reference, index);
}

}  // namespace assay::port
