// An index of one program's functions, calls and variables, and what it tells of their values.
#pragma once

#include "port/syntax/tree.hpp"

#include <array>
#include <functional>
#include <map>
#include <memory>

namespace assay::port {

using Nodes = std::vector<const Node*>;
using NodeTest = std::function<bool(const Node&)>;

/// Sets each node's parent. A copy of the result would point into the original, so it is shared.
std::shared_ptr<const ParsedUnit> link_parents(ParsedUnit unit);

/// Functions are known by their names alone, so overloads count as one. The analysis of values is
/// flow-insensitive: a variable has every value that is assigned to it anywhere. Values are
/// followed through variables, arguments and returns, but not through memory.
class Code {
 public:
  explicit Code(std::vector<std::shared_ptr<const ParsedUnit>> units);

  /// The functions that have bodies. One in a header is listed once, however many units include it.
  [[nodiscard]] const Nodes& functions() const { return functions_; }
  [[nodiscard]] Nodes functions_named(const std::string& name) const;

  /// The user's functions that a node may call. None unless the node is a call.
  [[nodiscard]] Nodes callees_of(const Node& node) const;

  /// A function's calls, or a kernel's launches.
  [[nodiscard]] Nodes calls_of(const Node& function) const;

  /// A function or a statement, and every function that it may call, directly or not.
  [[nodiscard]] Nodes reached_from(const Node& function) const;

  /// The references to a variable or a parameter.
  [[nodiscard]] Nodes uses_of(const std::string& declaration) const;

  /// The variable or parameter that a reference names. Null if it is not the user's.
  [[nodiscard]] const Node* declaration_of(const Node& reference) const;

  /// The expressions that a variable is given: `x` for `v = x`. For `v += x`, `++v`, `&v` and
  /// `f(v)` by reference the new value is unknown, and that whole expression stands for it.
  [[nodiscard]] Nodes values_of(const std::string& declaration) const;

  /// Whether `test` holds for the expression or for anything that goes into its value.
  [[nodiscard]] bool depends_on(const Node& expression, const NodeTest& test) const;

  /// The first node that makes depends_on true, or null.
  [[nodiscard]] const Node* find_dependency(const Node& expression, const NodeTest& test) const;

  /// The expression's integer value, if that is the same on every path.
  [[nodiscard]] std::optional<std::int64_t> constant_of(const Node& expression) const;

  /// The x, y and z of a dim3, or of an integer that converts to one, if they are constants.
  [[nodiscard]] std::optional<std::array<std::int64_t, 3>> extent_of(const Node& expression) const;

  /// Looks through casts, and through variables that have one value: after `int t = threadIdx.x`,
  /// `(unsigned)t` resolves to `threadIdx.x`.
  [[nodiscard]] const Node& resolved(const Node& expression) const;

 private:
  void index(const Node& node);
  void index_change(const Node& change);
  void index_arguments(const Node& caller);
  [[nodiscard]] Nodes inputs_of(const Node& node) const;

  std::vector<std::shared_ptr<const ParsedUnit>> units_;
  Nodes functions_;

  // By the function's name.
  std::map<std::string, Nodes> by_name_;
  std::map<std::string, Nodes> calls_;

  // By Node::declaration.
  std::map<std::string, Nodes> uses_;
  std::map<std::string, Nodes> values_;
  std::map<std::string, const Node*> declarations_;
};

/// Without a launch's configuration or a method's object.
Nodes arguments_of(const Node& caller);
Nodes parameters_of(const Node& function);

/// The conditions within its function that decide whether a node runs: those of the ifs and loops
/// round it, and those of earlier exits such as `if (i >= n) return;`.
Nodes guards_of(const Node& node);

/// Null for a loop that has no condition.
const Node* condition_of(const Node& loop);

/// Matches `threadIdx.x`, given "threadIdx" and "x". An empty axis matches any.
bool is_index(const Node& node, std::string_view index, std::string_view axis = "");

}  // namespace assay::port
