// Constant propagation. Clang evaluates only constant expressions, but `int threads = 256;` is a
// constant too if nothing changes it.
#include "port/syntax/code.hpp"

namespace assay::port {
namespace {

// Variables may be assigned from one another in a cycle, so the search for a value must be cut off.
constexpr int max_propagation_steps = 64;

/// Nothing for another operator, and nothing where the result would overflow or be undefined.
std::optional<std::int64_t> fold_operator(const std::string& symbol, std::int64_t left,
                                          std::int64_t right) {
  std::int64_t result = 0;
  bool overflows = false;
  if (symbol == "+") {
    overflows = __builtin_add_overflow(left, right, &result);
  } else if (symbol == "-") {
    overflows = __builtin_sub_overflow(left, right, &result);
  } else if (symbol == "*") {
    overflows = __builtin_mul_overflow(left, right, &result);
  } else if (symbol == "<<" && right >= 0 && right < 62) {
    overflows = __builtin_mul_overflow(left, 1LL << right, &result);
  } else if (symbol == ">>" && right >= 0 && right < 63) {
    result = left >> right;
  } else if (symbol == "/" && right > 0) {
    result = left / right;
  } else {
    return std::nullopt;
  }
  return overflows ? std::nullopt : std::optional(result);
}

// NOLINTBEGIN(misc-no-recursion): steps_left_ bounds it.
class ConstantPropagation {
 public:
  explicit ConstantPropagation(const Code& code) : code_(code) {}

  std::optional<std::int64_t> evaluate(const Node& node) {
    if (node.value) {
      return node.value;
    }
    if (steps_left_ == 0) {
      return std::nullopt;
    }
    --steps_left_;
    if (node.kind == NodeKind::cast && node.children.size() == 1) {
      return evaluate(node.operand());
    }
    if (node.kind == NodeKind::binary) {
      const auto left = evaluate(node.left());
      const auto right = evaluate(node.right());
      return left && right ? fold_operator(node.name, *left, *right) : std::nullopt;
    }
    if (node.kind == NodeKind::reference) {
      return common_constant_of(code_.values_of(node.declaration));
    }
    return std::nullopt;
  }

 private:
  std::optional<std::int64_t> common_constant_of(const Nodes& values) {
    std::optional<std::int64_t> common;
    for (const Node* value : values) {
      const auto constant = evaluate(*value);
      if (!constant || (common && common != constant)) {
        return std::nullopt;
      }
      common = constant;
    }
    return common;
  }

  const Code& code_;
  int steps_left_ = max_propagation_steps;
};
// NOLINTEND(misc-no-recursion)

/// The one expression that a reference's variable is ever given, or null.
const Node* sole_value_of_variable(const Code& code, const Node& reference) {
  if (reference.kind != NodeKind::reference) {
    return nullptr;
  }
  const Nodes values = code.values_of(reference.declaration);
  if (values.size() != 1) {
    return nullptr;
  }
  // `v += x`, `++v` and `&v` stand for values that are unknown.
  const Node* const value = values.front();
  const bool is_update = value->kind == NodeKind::assignment || value->kind == NodeKind::unary;
  return is_update ? nullptr : value;
}

/// A cast, or the copy constructor that passing a dim3 calls.
bool only_converts_operand(const Node& node) {
  const bool copies_dim3 =
      node.is(NodeKind::call, "dim3") && node.argument(0).type.ends_with("dim3");
  return (node.kind == NodeKind::cast || copies_dim3) && node.children.size() == 1;
}

/// The `x, y` of `dim3(x, y)` or `{x, y}`. Any other expression is a length along x.
Nodes axis_lengths_in(const Node& value) {
  const bool constructs_dim3 = value.type.ends_with("dim3") && value.kind != NodeKind::reference;
  if (!constructs_dim3) {
    return {&value};
  }
  Nodes lengths;
  for (const Node& length : value.children) {
    lengths.push_back(&length);
  }
  return lengths;
}

}  // namespace

std::optional<std::int64_t> Code::constant_of(const Node& expression) const {
  return ConstantPropagation(*this).evaluate(expression);
}

const Node& Code::resolved(const Node& expression) const {
  const Node* node = &expression;
  for (int step = 0; step < max_propagation_steps; ++step) {
    if (const Node* const value = sole_value_of_variable(*this, *node)) {
      node = value;
    } else if (only_converts_operand(*node)) {
      node = &node->operand();
    } else {
      break;
    }
  }
  return *node;
}

std::optional<std::array<std::int64_t, 3>> Code::extent_of(const Node& expression) const {
  std::array<std::int64_t, 3> extent{1, 1, 1};
  const Nodes lengths = axis_lengths_in(resolved(expression));
  if (lengths.size() > extent.size()) {
    return std::nullopt;
  }
  for (std::size_t axis = 0; axis < lengths.size(); ++axis) {
    const auto length = constant_of(*lengths[axis]);
    if (!length || *length < 1 || *length > INT32_MAX) {
      return std::nullopt;
    }
    extent.at(axis) = *length;
  }
  return extent;
}

}  // namespace assay::port
