// Gives each thread of an element-wise kernel four elements, moved in 16-byte loads and stores.
//
//   int i = blockIdx.x * blockDim.x + threadIdx.x;
//   if (i < n) out[i] = a[i] + b[i];
//
// The body becomes `four_element_body` below, and each launch gets a quarter of its blocks.
#include "base/text.hpp"
#include "port/optimise/rules.hpp"
#include "port/source/support.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

namespace assay::port {
namespace {

// The else branch serves the last few elements, and arrays that are not aligned to 16 bytes.
constexpr std::string_view four_element_body = R"({{
  const long long first = 4 * (static_cast<long long>(blockIdx.x) * blockDim.x + threadIdx.x);
  if (first + 3 < {count} && tuning::are_aligned({arrays})) {{{loads}
    for (int part = 0; part < 4; ++part) {vector_statement};
    tuning::four_at({output} + first) = {output}_four;
  }} else {{
    for (long long {index} = first; {index} < {count} && {index} < first + 4; ++{index}) {scalar_statement};
  }}
}})";

bool clashes_with_four_element_body(const Node& node) {
  return node.name == "first" || node.name == "part" || node.name.ends_with("_four");
}

/// The parts of the kernel at the top of this file.
struct ElementwiseKernel {
  const Node& index;       ///< The variable `i`.
  const Node& count;       ///< The `n` of `i < n`.
  const Node& assignment;  ///< `out[i] = a[i] + b[i]`
  Nodes elements;          ///< `out[i]`, `a[i]` and `b[i]`, in that order.
};

const std::string& array_name_of(const Node& element) { return element[0].name; }

bool refers_to_parameter(const Code& code, const Node& node) {
  const Node* const declared = code.declaration_of(node);
  return declared != nullptr && declared->kind == NodeKind::parameter;
}

/// The statement S, if all that follows a body's first statement is `if (i < n) S` or
/// `if (i >= n) return; S`. Otherwise null.
const Node* statement_under_bounds_check(const Node& body) {
  const Node& check = body[1];
  const Node& comparison = check[0];
  const Node& consequence = check[1];
  const bool has_no_else = check.children.size() == 2;
  if (!has_no_else) {
    return nullptr;
  }
  if (body.children.size() == 2 && comparison.is(NodeKind::binary, "<")) {
    return &without_braces(consequence);
  }
  const bool returns =
      consequence.kind == NodeKind::returns || consequence[0].kind == NodeKind::returns;
  if (body.children.size() == 3 && comparison.is(NodeKind::binary, ">=") && returns) {
    return &without_braces(body[2]);
  }
  return nullptr;
}

/// Whether a node of the assignment would mean something else in the new body.
bool prevents_vectorising(const Code& code, const ElementwiseKernel& kernel, const Node& node) {
  // A macro's text cannot be edited, and a function of the user's may do anything.
  if (node.is_from_macro() || !code.functions_named(node.name).empty()) {
    return true;
  }
  // The new body loads every element first, even one that a condition would have skipped.
  if (node.kind == NodeKind::choice || node.name == "&&" || node.name == "||") {
    return true;
  }
  // Only the assignment's own target is stored back.
  const bool is_inner_assignment = node.kind == NodeKind::assignment && &node != &kernel.assignment;
  if (is_inner_assignment || node.name == "++" || node.name == "--") {
    return true;
  }
  // A thread's position no longer names its element, and volatile accesses must not be merged.
  if (is_grid_builtin(node) || contains(node.type, "volatile")) {
    return true;
  }
  // Only `array[i]` is rewritten, so the index and the pointers may appear nowhere else.
  const bool is_index_or_pointer =
      node.declaration == kernel.index.declaration || contains(node.type, "*");
  const bool is_part_of_element = std::ranges::count(kernel.elements, node.parent) > 0;
  return is_index_or_pointer && !is_part_of_element;
}

std::optional<ElementwiseKernel> match_elementwise(const Site& site) {
  const Node& body = site.body();
  const Node& declaration = body[0];
  const Node& index = declaration[0];
  const Node& initialiser = index[0];
  if (declaration.children.size() != 1 || !is_global_index(initialiser, "x")) {
    return std::nullopt;
  }
  const Node* const statement = statement_under_bounds_check(body);
  if (statement == nullptr || statement->kind != NodeKind::assignment) {
    return std::nullopt;
  }
  const auto is_the_index = [&](const Node& node) { return node.declaration == index.declaration; };
  const Node& bounds_check = body[1];
  const Node& comparison = bounds_check[0];
  const Node& count = comparison[1];
  if (!is_the_index(comparison[0]) || !refers_to_parameter(site.code, count)) {
    return std::nullopt;
  }

  constexpr std::int64_t element_bytes = 4;
  const Nodes elements = find_all(*statement, [&](const Node& node) {
    return node.kind == NodeKind::subscript && node.bytes == element_bytes &&
           refers_to_parameter(site.code, node[0]) && is_the_index(node[1]);
  });
  const Node& target = (*statement)[0];
  if (elements.empty() || elements.front() != &target) {
    return std::nullopt;
  }
  ElementwiseKernel kernel{index, count, *statement, elements};
  const auto is_obstacle = [&](const Node& node) {
    return prevents_vectorising(site.code, kernel, node);
  };
  if (holds_any(*statement, is_obstacle)) {
    return std::nullopt;
  }
  return kernel;
}

/// From the start of a statement up to its semicolon.
TokenRange tokens_before_semicolon(const Node& statement, const SourceText& source) {
  const std::size_t first = source.token_at(statement.begin);
  std::size_t semicolon = first;
  while (semicolon < source.size() && !source[semicolon].is(";")) {
    ++semicolon;
  }
  return {first, semicolon};
}

/// `out[i] = a[i]` becomes `out_four.at[part] = a_four.at[part]`.
std::string with_vector_elements(TokenRange statement, const Nodes& elements,
                                 const SourceText& source) {
  std::string text = source.spell(statement);
  const std::size_t start = source.offset_of(statement.begin);
  // The last element goes first, so that the offsets of the others stay valid.
  for (const Node* element : std::views::reverse(elements)) {
    text.replace(element->begin - start, element->end - element->begin,
                 array_name_of(*element) + "_four.at[part]");
  }
  return text;
}

std::string vectorised_body(const ElementwiseKernel& kernel, const SourceText& source) {
  const Node& target = *kernel.elements.front();
  std::set<std::string> arrays;
  std::set<std::string> arrays_read;
  for (const Node* element : kernel.elements) {
    arrays.insert(array_name_of(*element));
    const bool is_only_written = element == &target && kernel.assignment.name == "=";
    if (!is_only_written) {
      arrays_read.insert(array_name_of(*element));
    }
  }
  std::string loads;
  for (const std::string& array : arrays) {
    if (arrays_read.contains(array)) {
      loads += fmt::format("\n    auto {0}_four = tuning::load_four({0} + first);", array);
    } else {
      loads += fmt::format("\n    decltype(tuning::load_four({0})) {0}_four;", array);
    }
  }
  const TokenRange statement = tokens_before_semicolon(kernel.assignment, source);
  const std::string body = fmt::format(
      four_element_body, fmt::arg("count", kernel.count.name), fmt::arg("index", kernel.index.name),
      fmt::arg("arrays", join(std::vector(arrays.begin(), arrays.end()), ", ")),
      fmt::arg("loads", loads), fmt::arg("output", array_name_of(target)),
      fmt::arg("vector_statement", with_vector_elements(statement, kernel.elements, source)),
      fmt::arg("scalar_statement", source.spell(statement)));
  return replace_all(body, "\n", source.line_end());
}

/// Whether the grid looks like `(count + block - 1) / block`. A grid that covers only some of the
/// elements might cover more of them once it is rounded up to four elements a thread.
bool grid_covers_count(const Code& code, const LaunchSite& launch, const Node& count) {
  if (count.declaration.empty()) {
    return false;  // Only a variable can be recognised within the grid's expression.
  }
  const Node& grid = code.resolved(launch.grid_expression());
  // Two children are an operator's operands, or else the extents of a dim3(x, y).
  const std::size_t most_children = grid.kind == NodeKind::binary ? 2 : 1;
  const bool is_one_dimensional = grid.children.size() <= most_children;
  const bool grows_with_count = code.depends_on(
      grid, [&](const Node& node) { return node.declaration == count.declaration; });
  const bool rounds_up =
      code.depends_on(grid, [](const Node& node) { return node.is(NodeKind::binary, "+"); });
  const bool may_be_capped = code.depends_on(
      grid, [](const Node& node) { return node.name == "min" || node.kind == NodeKind::choice; });
  return is_one_dimensional && grows_with_count && rounds_up && !may_be_capped;
}

}  // namespace

void add_vector_loads(const Site& site, Tunings& tunings) {
  const Node& function = site.kernel.root();
  const auto kernel = match_elementwise(site);
  if (!kernel || holds_any(function, clashes_with_four_element_body)) {
    return;
  }
  const Edit new_body{site.source.file(), site.body().begin, site.body().end,
                      vectorised_body(*kernel, site.source)};
  Tuning tuning{.kind = TuningKind::vector_loads,
                .description = "four elements a thread, in 16-byte loads and stores",
                .slot = launch_slot,
                .edits = {new_body, include_support(site.source, "tuning.h")}};

  // A function's first children are its parameters.
  const Node* const count_parameter = site.code.declaration_of(kernel->count);
  const auto count_position = static_cast<std::size_t>(count_parameter - function.children.data());
  for (const LaunchSite& launch : site.launches) {
    if (!grid_covers_count(site.code, launch, launch.argument(count_position))) {
      return;
    }
    const std::string quarter =
        fmt::format("(dim3({}).x + 3) / 4", launch.source.spell(launch.grid));
    tuning.edits.push_back(launch.source.replace(launch.grid, quarter));
  }
  tunings.push_back(std::move(tuning));
}

}  // namespace assay::port
