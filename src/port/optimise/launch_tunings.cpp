// Tunings that depend on how a kernel is launched.
#include "base/text.hpp"
#include "port/optimise/site.hpp"
#include "port/source/support.hpp"

#include <fmt/core.h>

namespace assay::port {
namespace {

bool is_place_in_grid(const Node& node) {
  return node.kind == NodeKind::reference && (node.name == "threadIdx" || node.name == "blockIdx" ||
                                              node.name == "blockDim" || node.name == "gridDim");
}

/// Its threads know only their place in the whole grid, so any blocks that hold the same threads
/// do.
bool ignores_blocks(const Kernel& kernel) {
  std::size_t explained = 0;
  for (const char* axis : {"x", "y"}) {
    const auto is_extent = [&](const Node& node) {
      return node.is(NodeKind::binary, "*") &&
             ((is_index(node[0], "gridDim", axis) && is_index(node[1], "blockDim", axis)) ||
              (is_index(node[1], "gridDim", axis) && is_index(node[0], "blockDim", axis)));
    };
    explained += 2 * kernel.find(is_extent).size() +
                 3 * kernel
                         .find([&](const Node& node) {
                           return node.kind == NodeKind::binary && is_global_index(node, axis);
                         })
                         .size();
  }
  return explained > 0 && explained == kernel.find(is_place_in_grid).size() &&
         kernel
             .find([](const Node& node) {
               return node.is_shared || warp_call_of(node) != nullptr || is_wave_size(node) ||
                      node.name.starts_with("__syncthreads") ||
                      contains(node.type, "cooperative_groups") ||
                      (node.kind == NodeKind::reference && node.declaration.empty());
             })
             .empty();
}

bool has_launch_bounds(const Site& site) {
  const std::size_t name = site.source.token_at(site.kernel.root().begin);
  for (std::size_t index = name; site.source.offset_of(index) < site.body().begin; ++index) {
    if (site.source[index].is("__launch_bounds__")) {
      return true;
    }
  }
  return site.source[site.source.partner(name - 1 < site.source.size() ? name - 1 : name) - 1].is(
      "__launch_bounds__");
}

void add_block_sizes(const Site& site, Tunings& tunings) {
  if (!ignores_blocks(site.kernel) || has_launch_bounds(site)) {
    return;
  }
  const bool has_rows =
      !site.kernel.find([](const Node& node) { return is_global_index(node, "y"); }).empty();
  using Shapes = std::vector<std::array<std::int64_t, 3>>;
  for (const auto& shape :
       has_rows ? Shapes{{32, 8, 1}, {64, 4, 1}} : Shapes{{256, 1, 1}, {512, 1, 1}}) {
    if (shape == site.block()) {
      continue;
    }
    const std::string wanted =
        has_rows ? fmt::format("{}, {}", shape[0], shape[1]) : std::to_string(shape[0]);
    Tuning& tuning = tunings.emplace_back(
        Tuning{.kind = "block-size",
               .description = fmt::format("blocks of {} threads", replace_all(wanted, ", ", "x")),
               .slot = "launch"});
    for (const auto& [launch, source, grid, block] : site.launches) {
      const std::string reshaped = fmt::format("tuning::reshape({}, {}, dim3({}))",
                                               source.spell(grid), source.spell(block), wanted);
      tuning.edits.insert(tuning.edits.end(), {source.replace(grid, reshaped + ".grid"),
                                               source.replace(block, reshaped + ".block"),
                                               include_support(source, "tuning.h")});
    }
  }
}

void add_launch_bounds(const Site& site, Tunings& tunings) {
  const auto block = site.block();
  if (!block || has_launch_bounds(site) || std::ranges::max(*block) > 1024) {
    return;
  }
  std::size_t name = site.source.token_at(site.kernel.root().begin);
  while (name < site.source.size() && !site.source[name].is(site.kernel.root().name)) {
    ++name;
  }
  const std::string bounds =
      fmt::format("__launch_bounds__({})", (*block)[0] * (*block)[1] * (*block)[2]);
  tunings.push_back({.kind = "launch-bounds",
                     .description = bounds,
                     .slot = "launch",
                     .edits = {site.source.insert(site.source.offset_of(name), bounds + " ")}});
}

/// A variable that is given nothing but null and what an allocator returns.
bool owns_allocation(const Code& code, const Node& argument) {
  const Nodes values = code.values_of(argument.declaration);
  const auto is_allocation = [](const Node* value) {
    const Node* const call = enclosing(*value, NodeKind::call);
    return value->is(NodeKind::unary, "&") && call != nullptr &&
           call->name.starts_with("cudaMalloc");
  };
  return argument.kind == NodeKind::reference && std::ranges::any_of(values, is_allocation) &&
         std::ranges::all_of(values, [&](const Node* value) {
           return is_allocation(value) || value->kind == NodeKind::literal;
         });
}

/// Only where each pointer has an allocation of its own, and the kernel can come by no other.
void add_restrict(const Site& site, Tunings& tunings) {
  const Nodes parameters = parameters_of(site.kernel.root());
  Tuning tuning{.kind = "restrict", .description = "__restrict__ on its pointers"};
  std::vector<std::set<std::string>> allocations(site.launches.size());
  for (std::size_t index = 0; index < parameters.size(); ++index) {
    const Node& parameter = *parameters[index];
    const std::size_t name = site.source.token_at(parameter.end) - 1;
    if (!contains(parameter.type, "*")) {
      continue;
    }
    if (!site.source[name - 1].is("*") || contains(parameter.type, "volatile")) {
      return;
    }
    for (std::size_t launch = 0; launch < site.launches.size(); ++launch) {
      const Node& argument = site.launches[launch].launch[index + 1];
      if (!owns_allocation(site.code, argument) ||
          !allocations[launch].insert(argument.declaration).second) {
        return;
      }
    }
    tuning.edits.push_back(site.source.insert(site.source.offset_of(name), "__restrict__ "));
  }
  const bool has_other_pointers =
      !site.kernel
           .find([&](const Node& node) {
             const Node* const declared = site.code.declaration_of(node);
             const bool is_loaded = node.kind == NodeKind::member ||
                                    node.kind == NodeKind::subscript ||
                                    node.is(NodeKind::unary, "*") ||
                                    (declared != nullptr && declared->parent == nullptr);
             // Threads that wait for each other must see each other's writes.
             return (is_loaded && node.type.ends_with('*')) ||
                    node.name.starts_with("__threadfence") || contains(node.type, "grid_group");
           })
           .empty();
  if (tuning.edits.size() > 1 && !has_other_pointers) {
    tunings.push_back(std::move(tuning));
  }
}

/// `i = global index; if (i < n) out[i] = f(a[i], b[i]);`
struct Elementwise {
  const Node* index;
  const Node* count;
  const Node* statement;
  Nodes elements;
};

std::optional<Elementwise> elementwise_of(const Site& site) {
  const Node& body = site.body();
  const Node& index = body[0][0];
  const Node& test = body[1][0];
  const bool exits =
      body.children.size() == 3 && test.is(NodeKind::binary, ">=") &&
      (body[1][1].kind == NodeKind::returns || body[1][1][0].kind == NodeKind::returns);
  const Node& inner = exits ? body[2] : body[1][1];
  const Node& statement =
      inner.kind == NodeKind::block && inner.children.size() == 1 ? inner[0] : inner;
  if ((!exits && (body.children.size() != 2 || !test.is(NodeKind::binary, "<"))) ||
      body[0].children.size() != 1 || body[1].children.size() != 2 ||
      !is_global_index(index[0], "x") || test[0].declaration != index.declaration ||
      statement.kind != NodeKind::assignment) {
    return std::nullopt;
  }
  const auto is_parameter = [&](const Node& node) {
    const Node* const declared = site.code.declaration_of(node);
    return declared != nullptr && declared->kind == NodeKind::parameter;
  };
  const Nodes elements = find_all(statement, [&](const Node& node) {
    return node.kind == NodeKind::subscript && node.bytes == 4 && is_parameter(node[0]) &&
           node[1].declaration == index.declaration;
  });
  const Nodes others = find_all(statement, [&](const Node& node) {
    return node.is_from_macro() || is_place_in_grid(node) || node.kind == NodeKind::choice ||
           node.name == "&&" || node.name == "||" || node.name == "++" || node.name == "--" ||
           (node.kind == NodeKind::assignment && &node != &statement) ||
           !site.code.functions_named(node.name).empty() ||
           ((node.declaration == index.declaration || contains(node.type, "*")) &&
            std::ranges::count(elements, node.parent) == 0) ||
           contains(node.type, "volatile");
  });
  return is_parameter(test[1]) && others.empty() && !elements.empty() &&
                 elements.front() == &statement[0]
             ? std::optional(Elementwise{&index, &test[1], &statement, elements})
             : std::nullopt;
}

std::string vectorised_body(const Site& site, const Elementwise& found) {
  const auto& [index, count, statement, elements] = found;
  const std::size_t first = site.source.token_at(statement->begin);
  std::size_t last = first;
  while (last < site.source.size() && !site.source[last].is(";")) {
    ++last;
  }
  std::string wide = site.source.spell({first, last});
  std::map<std::string, bool> is_read;
  for (auto element = elements.rbegin(); element != elements.rend(); ++element) {
    const std::string& name = (**element)[0].name;
    wide.replace((*element)->begin - site.source.offset_of(first),
                 (*element)->end - (*element)->begin, name + "_four.at[part]");
    is_read[name] |= *element != elements.front() || statement->name != "=";
  }
  std::vector<std::string> names;
  std::string loads;
  for (const auto& [name, reads] : is_read) {
    names.push_back(name);
    loads += reads ? fmt::format("\n    auto {0}_four = tuning::load_four({0} + first);", name)
                   : fmt::format("\n    decltype(tuning::load_four({0})) {0}_four;", name);
  }
  return replace_all(
      fmt::format(R"({{
  const long long first = 4 * (static_cast<long long>(blockIdx.x) * blockDim.x + threadIdx.x);
  if (first + 3 < {count} && tuning::are_aligned({names})) {{{loads}
    for (int part = 0; part < 4; ++part) {wide};
    tuning::four_at({output} + first) = {output}_four;
  }} else {{
    for (long long {index} = first; {index} < {count} && {index} < first + 4; ++{index}) {narrow};
  }}
}})",
                  fmt::arg("count", count->name), fmt::arg("names", join(names, ", ")),
                  fmt::arg("loads", loads), fmt::arg("wide", wide),
                  fmt::arg("output", (*elements.front())[0].name), fmt::arg("index", index->name),
                  fmt::arg("narrow", site.source.spell({first, last}))),
      "\n", site.source.line_end());
}

/// Each grid must be worked out from the count, or a quarter of it might reach other elements.
void add_vector_loads(const Site& site, Tunings& tunings) {
  const auto found = elementwise_of(site);
  const bool has_our_names = holds_any(site.kernel.root(), [](const Node& node) {
    return node.name == "first" || node.name == "part" || node.name.ends_with("_four");
  });
  if (!found || has_our_names) {
    return;
  }
  const auto position =
      site.code.declaration_of(*found->count) - site.kernel.root().children.data();
  Tuning tuning{.kind = "vector-loads",
                .description = "four elements a thread, in 16-byte loads and stores",
                .slot = "launch",
                .edits = {{site.source.file(), site.body().begin, site.body().end,
                           vectorised_body(site, *found)},
                          include_support(site.source, "tuning.h")}};
  for (const auto& [launch, source, grid, block] : site.launches) {
    const Node& count = launch[position + 1];
    const Node& blocks = site.code.resolved(launch[0][0]);
    if (count.declaration.empty() ||
        blocks.children.size() > 1 + static_cast<std::size_t>(blocks.kind == NodeKind::binary) ||
        !site.code.depends_on(
            blocks, [&](const Node& node) { return node.declaration == count.declaration; }) ||
        !site.code.depends_on(blocks,
                              [](const Node& node) { return node.is(NodeKind::binary, "+"); }) ||
        site.code.depends_on(blocks, [](const Node& node) {
          return node.name == "min" || node.kind == NodeKind::choice;
        })) {
      return;
    }
    tuning.edits.push_back(
        source.replace(grid, fmt::format("(dim3({}).x + 3) / 4", source.spell(grid))));
  }
  tunings.push_back(std::move(tuning));
}

}  // namespace

void add_launch_tunings(const Site& site, Tunings& tunings) {
  if (!site.launches.empty()) {
    for (const auto add : {add_block_sizes, add_vector_loads, add_restrict, add_launch_bounds}) {
      add(site, tunings);
    }
  }
}

}  // namespace assay::port
