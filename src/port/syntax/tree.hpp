// A syntax tree of the user's own code, which needs nothing of libclang once it is made.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace assay::port {

enum class NodeKind : std::uint8_t {
  other,
  function,  ///< Its parameters, then its body.
  parameter,
  variable,  ///< Its initialiser, if it has one.
  block,
  declaration,  ///< A statement of variables.
  branch,       ///< if: the condition, then one statement or two.
  selection,    ///< switch.
  loop,         ///< Its name is for, while or do.
  returns,
  jump,  ///< break, continue or goto.
  empty,
  call,    ///< Its arguments, without those that are left to their defaults.
  launch,  ///< A call of <<<, with the configuration, and then the arguments.
  reference,
  member,
  subscript,
  binary,  ///< Its name is the operator, as for the next two.
  assignment,
  unary,
  choice,  ///< The conditional operator.
  cast,
  literal,
};

struct Place {
  std::string file;
  unsigned line = 0;

  auto operator<=>(const Place&) const = default;
};

/// Parentheses and implicit conversions have no nodes.
struct Node {
  NodeKind kind = NodeKind::other;
  std::string name;
  std::string type;                   ///< With typedefs resolved.
  std::int64_t bytes = 0;             ///< Of its type. Zero if a template decides that.
  std::int64_t converted_bytes = 0;   ///< The same, after any implicit conversion.
  std::optional<std::int64_t> value;  ///< If it is an integer constant.
  std::string declaration;            ///< Tells apart what it declares or refers to.

  Place place;    ///< Where it is used, if a macro holds it.
  Place spelled;  ///< Where its text stands.
  std::size_t begin = 0;
  std::size_t end = 0;

  bool is_kernel = false;
  bool is_device = false;
  bool is_shared = false;
  bool is_method_call = false;  ///< Then its first child is the object.

  std::vector<Node> children;
  const Node* parent = nullptr;

  [[nodiscard]] bool is(NodeKind wanted, std::string_view its_name) const {
    return kind == wanted && name == its_name;
  }
  [[nodiscard]] bool is_from_macro() const { return place != spelled; }

  /// An empty node past the last child, so that a pattern may look freely.
  [[nodiscard]] const Node& operator[](std::size_t index) const {
    static const Node nothing;
    return index < children.size() ? children[index] : nothing;
  }
};

struct Diagnostic {
  Place place;
  std::string text;  ///< With its notes.
  bool is_error = false;
  bool is_of_grammar = false;
};

struct ParseRequest {
  std::string root;  ///< Files within it are the user's.
  std::string file;
  std::vector<std::string> flags;
};

struct ParsedUnit {
  std::vector<Node> declarations;  ///< Functions and variables, out of their namespaces.
  std::vector<Diagnostic> diagnostics;
  std::set<std::string> files;    ///< The user's that were read.
  std::set<Place> skipped_lines;  ///< By the preprocessor, wherever their file was included.
  std::optional<std::string> failure;
};

/// What the module lib/assay/syntax-clang.so exports, as assay_parse.
using ParseFunction = void(const ParseRequest*, ParsedUnit*);

/// Calls `visit` for a node and all that it holds, in the order of the source.
template <class Visit>
void walk(const Node& root, const Visit& visit) {
  std::vector<const Node*> waiting{&root};
  while (!waiting.empty()) {
    const Node& node = *waiting.back();
    waiting.pop_back();
    visit(node);
    for (std::size_t index = node.children.size(); index > 0; --index) {
      waiting.push_back(&node.children[index - 1]);
    }
  }
}

template <class Predicate>
std::vector<const Node*> find_all(const Node& root, const Predicate& holds) {
  std::vector<const Node*> found;
  walk(root, [&](const Node& node) {
    if (holds(node)) {
      found.push_back(&node);
    }
  });
  return found;
}

template <class Predicate>
bool holds_any(const Node& root, const Predicate& holds) {
  return !find_all(root, holds).empty();
}

/// The nearest node of this kind above `node`, or null.
inline const Node* enclosing(const Node& node, NodeKind kind) {
  const Node* above = node.parent;
  while (above != nullptr && above->kind != kind) {
    above = above->parent;
  }
  return above;
}

}  // namespace assay::port
