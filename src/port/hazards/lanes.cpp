#include "port/hazards/lanes.hpp"

#include "base/text.hpp"

#include <algorithm>

namespace assay::port {

const WarpCall* warp_call_named(std::string_view name) {
  using enum WarpOperation;
  static constexpr std::array<WarpCall, 24> calls{{
      {"__shfl_sync", shuffle, true},
      {"__shfl", shuffle, false},
      {"__shfl_up_sync", shuffle_up, true},
      {"__shfl_up", shuffle_up, false},
      {"__shfl_down_sync", shuffle_down, true},
      {"__shfl_down", shuffle_down, false},
      {"__shfl_xor_sync", shuffle_xor, true},
      {"__shfl_xor", shuffle_xor, false},
      {"__ballot_sync", ballot, true},
      {"__ballot", ballot, false},
      {"__activemask", ballot, false},
      {"__match_any_sync", ballot, true},
      {"__match_all_sync", vote, true},
      {"__any_sync", vote, true},
      {"__any", vote, false},
      {"__all_sync", vote, true},
      {"__all", vote, false},
      {"__reduce_add_sync", vote, true},
      {"__reduce_min_sync", vote, true},
      {"__reduce_max_sync", vote, true},
      {"__reduce_and_sync", vote, true},
      {"__reduce_or_sync", vote, true},
      {"__reduce_xor_sync", vote, true},
      {"__syncwarp", barrier, true},
  }};
  const auto* const found =
      name.starts_with("__") ? std::ranges::find(calls, name, &WarpCall::name) : calls.end();
  return found != calls.end() ? found : nullptr;
}

const WarpCall* warp_call_of(const Node& node) {
  return node.kind == NodeKind::call ? warp_call_named(node.name) : nullptr;
}

// A declaration's identity opens with its file, if that is the user's.
bool is_wave_size(const Node& node) {
  return node.is(NodeKind::reference, "warpSize") && node.declaration.starts_with('@');
}

bool is_asked_wave_size(const Node& node) {
  const bool is_queried = node.is(NodeKind::unary, "&") && node.parent != nullptr &&
                          (*node.parent)[1].name == "cudaDevAttrWarpSize";
  return is_queried || (node.is(NodeKind::member, "warpSize") && node.declaration.starts_with('@'));
}

Kernel::Kernel(const Code& code, const Node& root)
    : code_(code),
      root_(root),
      functions_(code.reached_from(root)),
      launches_(code.calls_of(root)) {
  std::erase_if(launches_, [](const Node* call) { return call->kind != NodeKind::launch; });
  for (const Node* launch : launches_) {
    if (const auto block = code.extent_of((*launch)[0][1])) {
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
  return !blocks_.empty() && blocks_.size() == launches_.size() &&
         std::ranges::all_of(blocks_, [](const auto& block) {
           return block[0] <= 32 && block[1] <= 32 / block[0] &&
                  block[2] <= 32 / (block[0] * block[1]);
         });
}

bool Kernel::varies_by_thread(const Node& expression) const {
  return code_.depends_on(expression, [](const Node& node) {
    return is_index(node, "threadIdx") || node.is(NodeKind::call, "thread_rank");
  });
}

bool Kernel::is_lane_of_32(const Node& node) const {
  const auto is = [&](const char* operation, std::size_t side, std::int64_t value) {
    return node.is(NodeKind::binary, operation) && code_.constant_of(node[side]) == value &&
           varies_by_thread(node[1 - side]);
  };
  return is("%", 1, 32) || is("&", 1, 31) || is("&", 0, 31);
}

bool Kernel::is_warp_of_32(const Node& node) const {
  const bool divides = (node.is(NodeKind::binary, "/") && code_.constant_of(node[1]) == 32) ||
                       (node.is(NodeKind::binary, ">>") && code_.constant_of(node[1]) == 5);
  return divides && (varies_by_thread(node[0]) || code_.depends_on(node[0], [](const Node& part) {
           return is_index(part, "blockDim");
         }));
}

bool Kernel::is_thread_number(const Node& expression) const {
  return varies_by_thread(expression) && !code_.depends_on(expression, [&](const Node& node) {
    return is_index(node, "blockIdx") || node.name == "%" || node.is(NodeKind::binary, "&") ||
           node.name == "/" || node.name == ">>";
  });
}

bool Kernel::picks_lanes(const Node& condition) const {
  const bool has_rows_of_32 =
      !blocks_.empty() &&
      std::ranges::all_of(blocks_, [](const auto& block) { return block[0] <= 32; });
  return code_.depends_on(condition, [&](const Node& node) {
    const bool is_remainder = node.is(NodeKind::binary, "%") || node.is(NodeKind::binary, "&");
    const bool is_first = (node.is(NodeKind::binary, "==") || node.is(NodeKind::binary, "!=")) &&
                          (code_.constant_of(node[0]) == 0 || code_.constant_of(node[1]) == 0);
    return ((is_remainder || is_first || node.is(NodeKind::unary, "!")) &&
            varies_by_thread(node)) ||
           (has_rows_of_32 && is_index(node, "threadIdx", "x"));
  });
}

bool Kernel::picks_first_warp(const Node& condition) const {
  const Node& test = code_.resolved(condition);
  const bool is_exit = condition.parent != nullptr && condition.parent->kind == NodeKind::branch &&
                       holds_any((*condition.parent)[1],
                                 [](const Node& node) { return node.kind == NodeKind::returns; });
  const auto bound = test.kind == NodeKind::binary ? code_.constant_of(test[1]) : std::nullopt;
  if (!bound) {
    return test.is(NodeKind::binary, "&&") &&
           std::ranges::any_of(test.children, [&](const Node& part) {
             return part.is(NodeKind::binary, "<") && code_.constant_of(part[1]) == 32 &&
                    is_thread_number(part[0]);
           });
  }
  const Node& left = code_.resolved(test[0]);
  return (test.name == (is_exit ? ">=" : "<") && *bound <= 32 && is_thread_number(left)) ||
         (test.name == (is_exit ? "!=" : "==") && *bound == 0 && is_warp_of_32(left));
}

bool Kernel::is_always_guarded(const Node& node, const NodeTest& test) const {
  Nodes waiting{&node};
  std::set<const Node*> seen;
  while (!waiting.empty()) {
    const Node& next = *waiting.back();
    waiting.pop_back();
    const Node* const function = enclosing(next, NodeKind::function);
    if (std::ranges::count(functions_, function) == 0 ||
        std::ranges::any_of(guards_of(next), [&](const Node* guard) { return test(*guard); })) {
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
    // A host function with such a call holds a device lambda.
    if (function->is_kernel || (function->is_device ? code.calls_of(*function).empty()
                                                    : holds_any(*function, warp_call_of))) {
      kernels.emplace_back(code, *function);
    }
  }
  return kernels;
}

}  // namespace assay::port
