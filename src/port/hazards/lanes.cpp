#include "port/hazards/lanes.hpp"

#include <algorithm>

namespace assay::port {
namespace {

bool block_fits_one_warp(const std::array<std::int64_t, 3>& block) {
  // x * y * z <= 32, by division because the product could overflow.
  const auto [x, y, z] = block;
  return x <= 32 && y <= 32 / x && z <= 32 / (x * y);
}

/// The condition of `if (...) return;`. What it guards runs where it is false.
bool is_condition_of_return(const Node& condition) {
  const Node* const branch = condition.parent;
  if (branch == nullptr || branch->kind != NodeKind::branch) {
    return false;
  }
  return holds_any(branch->then_statement(),
                   [](const Node& node) { return node.kind == NodeKind::returns; });
}

bool is_device_entry_point(const Code& code, const Node& function) {
  if (function.is_kernel) {
    return true;
  }
  // A __device__ function with no caller here may have one in a program that was not given.
  if (function.is_device) {
    return code.calls_of(function).empty();
  }
  // A warp intrinsic in a host function must be inside a device lambda.
  return holds_any(function, warp_call_of);
}

}  // namespace

Kernel::Kernel(const Code& code, const Node& root)
    : code_(code),
      root_(root),
      functions_(code.reached_from(root)),
      launches_(code.calls_of(root)) {
  std::erase_if(launches_, [](const Node* call) { return call->kind != NodeKind::launch; });
  for (const Node* launch : launches_) {
    if (const auto block = code.extent_of(launch->launch_block())) {
      blocks_.push_back(*block);
    }
  }
}

Nodes Kernel::find(const NodeTest& holds) const {
  Nodes found;
  for (const Node* function : functions_) {
    std::ranges::copy(find_all(*function, holds), std::back_inserter(found));
  }
  return found;
}

bool Kernel::has_one_warp() const {
  const bool knows_every_block = !blocks_.empty() && blocks_.size() == launches_.size();
  return knows_every_block && std::ranges::all_of(blocks_, block_fits_one_warp);
}

bool Kernel::varies_by_thread(const Node& expression) const {
  return code_.depends_on(expression, [](const Node& node) {
    return is_index(node, "threadIdx") || node.is(NodeKind::call, "thread_rank");
  });
}

bool Kernel::is_lane_of_32(const Node& node) const {
  const auto are_thread_and = [&](const Node& thread, const Node& constant, std::int64_t value) {
    return code_.constant_of(constant) == value && varies_by_thread(thread);
  };
  if (node.is_binary("%")) {
    return are_thread_and(node.left(), node.right(), 32);
  }
  if (node.is_binary("&")) {
    return are_thread_and(node.left(), node.right(), 31) ||
           are_thread_and(node.right(), node.left(), 31);
  }
  return false;
}

bool Kernel::is_warp_of_32(const Node& node) const {
  const bool divides_by_32 = node.is_binary("/") && code_.constant_of(node.right()) == 32;
  const bool shifts_by_5 = node.is_binary(">>") && code_.constant_of(node.right()) == 5;
  if (!divides_by_32 && !shifts_by_5) {
    return false;
  }
  const auto is_block_size = [](const Node& part) { return is_index(part, "blockDim"); };
  return varies_by_thread(node.left()) || code_.depends_on(node.left(), is_block_size);
}

/// A thread's number within its block, and not its number in the grid, its lane or its warp.
bool Kernel::is_thread_number(const Node& expression) const {
  const auto changes_numbering = [](const Node& node) {
    const bool takes_lane = node.name == "%" || node.is_binary("&");
    const bool takes_warp = node.name == "/" || node.name == ">>";
    return takes_lane || takes_warp || is_index(node, "blockIdx");
  };
  return varies_by_thread(expression) && !code_.depends_on(expression, changes_numbering);
}

/// `!x`, `x == 0` or `x != 0`.
bool Kernel::is_test_for_zero(const Node& node) const {
  if (node.is_binary("==") || node.is_binary("!=")) {
    return code_.constant_of(node.left()) == 0 || code_.constant_of(node.right()) == 0;
  }
  return node.is_unary("!");
}

bool Kernel::picks_lanes(const Node& condition) const {
  // In blocks such as dim3(32, 8), threadIdx.x is the lane as it stands.
  const auto has_narrow_rows = [](const auto& block) { return block.front() <= 32; };
  const bool x_is_lane = !blocks_.empty() && std::ranges::all_of(blocks_, has_narrow_rows);

  return code_.depends_on(condition, [&](const Node& node) {
    if (x_is_lane && is_index(node, "threadIdx", "x")) {
      return true;
    }
    const bool is_remainder = node.is_binary("%") || node.is_binary("&");
    return (is_remainder || is_test_for_zero(node)) && varies_by_thread(node);
  });
}

bool Kernel::picks_first_warp(const Node& condition) const {
  const Node& test = code_.resolved(condition);
  if (test.kind != NodeKind::binary) {
    return false;
  }
  const auto bound = code_.constant_of(test.right());
  if (!bound) {
    // `thread < 32 && i < n`.
    const auto is_thread_below_32 = [&](const Node& part) {
      return part.is_binary("<") && code_.constant_of(part.right()) == 32 &&
             is_thread_number(part.left());
    };
    return test.is_binary("&&") && std::ranges::any_of(test.children, is_thread_below_32);
  }
  // An early return says the opposite: `if (thread >= 32) return;`, `if (warp != 0) return;`.
  const bool is_negated = is_condition_of_return(condition);
  const bool admits_below_bound = test.name == (is_negated ? ">=" : "<");
  const bool admits_only_bound = test.name == (is_negated ? "!=" : "==");
  const Node& compared = code_.resolved(test.left());
  if (admits_below_bound) {
    return *bound <= 32 && is_thread_number(compared);
  }
  return admits_only_bound && *bound == 0 && is_warp_of_32(compared);
}

// It walks up from the node through callers, and looks for an unguarded way to the kernel.
bool Kernel::is_always_guarded(const Node& node, const NodeTest& test) const {
  const auto passes = [&](const Node* guard) { return test(*guard); };
  Nodes waiting{&node};
  std::set<const Node*> seen;
  while (!waiting.empty()) {
    const Node& next = *waiting.back();
    waiting.pop_back();
    const Node* const function = enclosing(next, NodeKind::function);
    const bool is_in_this_kernel = std::ranges::count(functions_, function) > 0;
    if (!is_in_this_kernel || std::ranges::any_of(guards_of(next), passes)) {
      continue;
    }
    if (function == &root_) {
      return false;
    }
    if (seen.insert(function).second) {
      std::ranges::copy(code_.calls_of(*function), std::back_inserter(waiting));
    }
  }
  return true;
}

bool Kernel::is_in_first_warp(const Node& node) const {
  return has_one_warp() ||
         is_always_guarded(node, [&](const Node& guard) { return picks_first_warp(guard); });
}

std::vector<Kernel> kernels_of(const Code& code) {
  std::vector<Kernel> kernels;
  for (const Node* function : code.functions()) {
    if (is_device_entry_point(code, *function)) {
      kernels.emplace_back(code, *function);
    }
  }
  return kernels;
}

}  // namespace assay::port
