// One program's device code and launches, and what can be told of the values in them.
#pragma once

#include "port/syntax/tree.hpp"

#include <array>
#include <functional>
#include <map>
#include <memory>

namespace assay::port {

using Nodes = std::vector<const Node*>;
using NodeTest = std::function<bool(const Node&)>;

/// Sets each node's parent. The unit must not be copied afterwards.
std::shared_ptr<const ParsedUnit> link_parents(ParsedUnit unit);

/// Functions are known by their names alone, so overloads count as one. Values are followed through
/// variables, arguments and results, whatever the order of the statements, and not through memory.
class Code {
 public:
  explicit Code(std::vector<std::shared_ptr<const ParsedUnit>> units);

  /// Those with bodies, once each.
  [[nodiscard]] const Nodes& functions() const { return functions_; }
  [[nodiscard]] Nodes functions_named(const std::string& name) const;

  /// Its calls, or a kernel's launches.
  [[nodiscard]] Nodes calls_of(const Node& function) const;

  /// A function, and all that it may call.
  [[nodiscard]] Nodes reached_from(const Node& function) const;

  /// The references to a variable or a parameter.
  [[nodiscard]] Nodes uses_of(const std::string& declaration) const;
  [[nodiscard]] const Node* declaration_of(const Node& reference) const;

  /// The expressions that a variable is given. For `v += x`, `++v` and `&v` it is that whole node.
  [[nodiscard]] Nodes values_of(const std::string& declaration) const;

  /// Whether `test` holds for the expression or for anything that goes into it.
  [[nodiscard]] bool depends_on(const Node& expression, const NodeTest& test) const;

  /// If it is the same on every path.
  [[nodiscard]] std::optional<std::int64_t> constant_of(const Node& expression) const;

  /// Of a dim3, or of a number that becomes one.
  [[nodiscard]] std::optional<std::array<std::int64_t, 3>> extent_of(const Node& expression) const;

  /// The expression itself, or the one value of the variable that it names, without casts.
  [[nodiscard]] const Node& resolved(const Node& expression) const;

 private:
  void index(const Node& node);
  void index_arguments(const Node& call);

  std::vector<std::shared_ptr<const ParsedUnit>> units_;
  Nodes functions_;
  std::map<std::string, Nodes> by_name_;
  std::map<std::string, Nodes> calls_;
  std::map<std::string, Nodes> uses_;
  std::map<std::string, Nodes> values_;
  std::map<std::string, const Node*> declarations_;
};

/// Without a launch's configuration or a method's object.
Nodes arguments_of(const Node& call);
Nodes parameters_of(const Node& function);

/// The conditions within its function that decide whether a node runs, early returns included.
Nodes guards_of(const Node& node);

/// Null for a loop that has none.
const Node* condition_of(const Node& loop);

/// threadIdx.x, for "threadIdx" and "x". An empty axis stands for any.
bool is_index(const Node& node, std::string_view index, std::string_view axis = "");

}  // namespace assay::port
