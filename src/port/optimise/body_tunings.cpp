// Tunings within a kernel's body.
#include "base/text.hpp"
#include "port/optimise/site.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <bit>

namespace assay::port {
namespace {

/// Only where each use names one element, so that nothing counts on the rows' length.
void add_padding(const Site& site, Tunings& tunings) {
  for (const Node* array : find_all(site.body(), [](const Node& node) { return node.is_shared; })) {
    int row = 0;
    const std::size_t close = site.source.token_at(array->end) - 1;
    const auto names_element = [](const Node* use) {
      const Node& element = *use->parent->parent;
      return use->parent->kind == NodeKind::subscript && element.kind == NodeKind::subscript &&
             &element[0] == use->parent && !element.parent->is(NodeKind::unary, "&") &&
             !contains(element.parent->type, "&") && element.parent->kind != NodeKind::cast;
    };
    if (RE2::FullMatch(array->type, R"([^\[]*\[\d+\]\[(\d+)\])", &row) && row % 16 == 0 &&
        site.source[close].is("]") &&
        std::ranges::all_of(site.code.uses_of(array->declaration), names_element)) {
      const TokenRange length{site.source.partner(close) + 1, close};
      const std::string text = site.source.spell(length);
      tunings.push_back(
          {.kind = "lds-padding",
           .description = fmt::format("one element of padding in each row of {}", array->name),
           .edits = {site.source.replace(
               length, length.end - length.begin == 1 ? text + " + 1" : "(" + text + ") + 1")}});
    }
  }
}

/// A compiler unrolls a loop of known length by itself.
void add_unrolling(const Site& site, Tunings& tunings) {
  const auto is_loop = [](const Node& node) { return node.kind == NodeKind::loop; };
  Tuning tuning{.kind = "unroll", .description = "#pragma unroll 8 on its inner loops"};
  for (const Node* loop : find_all(site.body(), is_loop)) {
    const std::size_t first = site.source.token_at(loop->begin);
    const Node* const condition = condition_of(*loop);
    if (site.source[first].is("for") && site.source[first].starts_line &&
        site.source.directive_of(first - 1) == nullptr && find_all(*loop, is_loop).size() == 1 &&
        condition != nullptr && condition->name.starts_with('<') && !(*condition)[1].value) {
      tuning.edits.push_back(site.source.insert(
          loop->begin, fmt::format("#pragma unroll 8{}{}", site.source.line_end(),
                                   site.source.indent_at(loop->begin))));
    }
  }
  if (!tuning.edits.empty()) {
    tunings.push_back(std::move(tuning));
  }
}

/// `for (s = threads / 2; s > 0; s /= 2) { if (t < s) sums[t] += sums[t + s]; __syncthreads(); }`
const Node* sum_in_tree(const Site& site, const Node& loop, std::int64_t threads) {
  const Node& stride = loop[0][0];
  const auto is_stride = [&](const Node& node) { return node.declaration == stride.declaration; };
  const auto is_thread = [&](const Node& node) {
    return is_index(site.code.resolved(node), "threadIdx", "x");
  };
  const auto halves = [&](const Node& node, std::string_view suffix) {
    return (node.name == fmt::format("/{}", suffix) && node[1].value == 2) ||
           (node.name == fmt::format(">>{}", suffix) && node[1].value == 1);
  };
  const Node& step = loop[3][0];
  const Node& sum =
      step[1].kind == NodeKind::block && step[1].children.size() == 1 ? step[1][0] : step[1];
  const Node* const array = site.code.declaration_of(sum[0][0]);
  const bool is_tree =
      stride.kind == NodeKind::variable && loop[0].children.size() == 1 &&
      (stride[0].value == threads / 2 ||
       (halves(stride[0], "") && is_index(stride[0][0], "blockDim", "x"))) &&
      loop[1].is(NodeKind::binary, ">") && is_stride(loop[1][0]) && loop[1][1].value == 0 &&
      halves(loop[2], "=") && is_stride(loop[2][0]) && loop[3].children.size() == 2 &&
      loop[3][1].name == "__syncthreads" && step.kind == NodeKind::branch &&
      step.children.size() == 2 && step[0].name == "<" && is_thread(step[0][0]) &&
      is_stride(step[0][1]) && sum.is(NodeKind::assignment, "+=") && is_thread(sum[0][1]) &&
      array != nullptr && array->is_shared && sum[1][0].declaration == array->declaration &&
      sum[1][1].name == "+" && is_thread(sum[1][1][0]) && is_stride(sum[1][1][1]) &&
      (sum.bytes == 4 || sum.bytes == 8);
  const auto reads_total = [&](const Node* use) {
    return use->begin < loop.end ||
           (use->parent->kind == NodeKind::subscript && (*use->parent)[1].value == 0 &&
            !use->parent->parent->is(NodeKind::unary, "&"));
  };
  const auto is_element = [](const Node* use) { return use->parent->kind == NodeKind::subscript; };
  return is_tree && std::ranges::all_of(site.code.uses_of(array->declaration), reads_total) &&
                 std::ranges::all_of(site.code.uses_of(array->declaration), is_element)
             ? &sum
             : nullptr;
}

/// The last steps of a tree become shuffles over the whole wave, whatever its size. The sums keep
/// their order.
void add_wave_reduction(const Site& site, Tunings& tunings) {
  const auto block = site.block();
  if (!block || (*block)[0] < 64 || !std::has_single_bit<std::uint64_t>((*block)[0]) ||
      (*block)[1] * (*block)[2] != 1) {
    return;
  }
  for (const Node& loop : site.body().children) {
    const Node* const sum = loop.is(NodeKind::loop, "for") && !loop.is_from_macro()
                                ? sum_in_tree(site, loop, (*block)[0])
                                : nullptr;
    if (sum == nullptr) {
      continue;
    }
    const std::string finish = fmt::format(R"(
if (threadIdx.x < warpSize) {{
  auto wave_sum = {0}[threadIdx.x];
  for (int distance = warpSize / 2; distance > 0; distance /= 2) wave_sum += __shfl_down(wave_sum, distance);
  if (threadIdx.x == 0) {0}[0] = wave_sum;
}}
__syncthreads();)",
                                           (*sum)[0][0].name);
    tunings.push_back(
        {.kind = "wave-reduction",
         .description = fmt::format("shuffles over the wave for the last steps of the sum in {}",
                                    (*sum)[0][0].name),
         .edits = {
             {site.source.file(), loop[1].begin, loop[1].end, loop[0][0].name + " >= warpSize"},
             site.source.insert(loop.end, replace_all(finish, "\n",
                                                      std::string(site.source.line_end()) +
                                                          site.source.indent_at(loop.begin)))}});
  }
}

}  // namespace

void add_body_tunings(const Site& site, Tunings& tunings) {
  for (const auto add : {add_padding, add_wave_reduction, add_unrolling}) {
    add(site, tunings);
  }
}

}  // namespace assay::port
