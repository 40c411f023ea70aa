// Promises the compiler that a kernel's pointers do not alias, where every launch shows it.
//
//   f(const float* x, float* y)   becomes   f(const float* __restrict__ x, float* __restrict__ y)
#include "base/text.hpp"
#include "port/optimise/rules.hpp"

#include <algorithm>

namespace assay::port {
namespace {

/// The `&pointer` in `cudaMalloc(&pointer, bytes)`, or in a call such as cudaMallocManaged.
bool is_filled_by_allocator(const Node* value) {
  const Node* const call = enclosing(*value, NodeKind::call);
  return value->is(NodeKind::unary, "&") && call != nullptr && call->name.starts_with("cudaMalloc");
}

/// Whether an argument is a variable that holds nothing but null and its own allocations.
bool owns_allocation(const Code& code, const Node& argument) {
  if (argument.kind != NodeKind::reference) {
    return false;
  }
  const Nodes values = code.values_of(argument.declaration);
  const auto is_allocation_or_null = [](const Node* value) {
    return is_filled_by_allocator(value) || value->kind == NodeKind::literal;
  };
  return std::ranges::any_of(values, is_filled_by_allocator) &&
         std::ranges::all_of(values, is_allocation_or_null);
}

bool passes_separate_allocations(const Code& code, const LaunchSite& launch,
                                 const std::vector<std::size_t>& pointer_positions) {
  std::set<std::string> variables;
  for (const std::size_t position : pointer_positions) {
    const Node& argument = launch.argument(position);
    if (!owns_allocation(code, argument)) {
      return false;
    }
    variables.insert(argument.declaration);
  }
  return variables.size() == pointer_positions.size();
}

/// A pointer that is read from memory or from a global variable may alias any parameter.
bool loads_a_pointer(const Code& code, const Node& node) {
  const Node* const declared = code.declaration_of(node);
  const bool is_global = declared != nullptr && declared->parent == nullptr;
  const bool reads_memory = node.kind == NodeKind::member || node.kind == NodeKind::subscript ||
                            node.is(NodeKind::unary, "*");
  return node.type.ends_with('*') && (is_global || reads_memory);
}

/// Blocks that wait for each other must see each other's writes, and __restrict__ lets the compiler
/// keep an old value.
bool synchronises_across_blocks(const Node& node) {
  return node.name.starts_with("__threadfence") || contains(node.type, "grid_group");
}

}  // namespace

void add_restrict(const Site& site, Tunings& tunings) {
  const Nodes parameters = parameters_of(site.kernel.root());
  Tuning tuning{.kind = TuningKind::restrict_pointers,
                .description = "__restrict__ on its pointers"};
  std::vector<std::size_t> pointer_positions;
  for (std::size_t position = 0; position < parameters.size(); ++position) {
    const Node& parameter = *parameters[position];
    if (!contains(parameter.type, "*")) {
      continue;
    }
    const std::size_t name = site.source.token_at(parameter.end) - 1;
    // In any form but `T* name`, the pointer has a qualifier already or hides in a typedef.
    const bool is_plain_pointer = site.source[name - 1].is("*");
    if (!is_plain_pointer || contains(parameter.type, "volatile")) {
      return;
    }
    pointer_positions.push_back(position);
    tuning.edits.push_back(site.source.insert(site.source.offset_of(name), "__restrict__ "));
  }
  if (pointer_positions.size() < 2) {
    return;  // A lone pointer has nothing to alias.
  }
  for (const LaunchSite& launch : site.launches) {
    if (!passes_separate_allocations(site.code, launch, pointer_positions)) {
      return;
    }
  }
  const bool has_other_pointers =
      site.reaches([&](const Node& node) { return loads_a_pointer(site.code, node); });
  if (!has_other_pointers && !site.reaches(synchronises_across_blocks)) {
    tunings.push_back(std::move(tuning));
  }
}

}  // namespace assay::port
