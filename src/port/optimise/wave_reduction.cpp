// Ends a tree sum in shared memory with shuffles, which saves a barrier for each of its last steps.
//
//   for (int stride = blockDim.x / 2; stride > 0; stride /= 2) {
//     if (thread < stride) sums[thread] += sums[thread + stride];
//     __syncthreads();
//   }
//
// The loop's condition becomes `stride >= warpSize`, and the first wave adds up what is left. The
// additions keep their order, so a floating-point total keeps its bits at any wave size.
#include "base/text.hpp"
#include "port/optimise/rules.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

namespace assay::port {
namespace {

// {0} is the array.
constexpr std::string_view shuffled_last_steps = R"(
if (threadIdx.x < warpSize) {{
  auto wave_sum = {0}[threadIdx.x];
  for (int distance = warpSize / 2; distance > 0; distance /= 2) wave_sum += __shfl_down(wave_sum, distance);
  if (threadIdx.x == 0) {0}[0] = wave_sum;
}}
__syncthreads();)";

/// Recognises the loop at the top of this file, a part at a time.
class TreeSumMatcher {
 public:
  TreeSumMatcher(const Code& code, const Node& loop)
      : code_(code),
        loop_(loop),
        initialisation_(loop[0]),
        condition_(loop[1]),
        increment_(loop[2]),
        body_(loop[3]),
        stride_(initialisation_[0]),
        guard_(body_[0]),
        addition_(without_braces(guard_[1])),
        target_(addition_[0]),
        array_(target_[0]) {}

  [[nodiscard]] bool matches(std::int64_t threads) const {
    return starts_at_half_of(threads) && halves_down_to_zero() && has_guard_then_barrier() &&
           adds_upper_half() && can_shuffle_elements() && uses_only_the_total();
  }

  [[nodiscard]] const Node& condition() const { return condition_; }
  [[nodiscard]] const std::string& stride_name() const { return stride_.name; }
  [[nodiscard]] const std::string& array_name() const { return array_.name; }

 private:
  [[nodiscard]] bool is_stride(const Node& node) const {
    return node.declaration == stride_.declaration;
  }

  /// threadIdx.x, or a variable that holds it.
  [[nodiscard]] bool is_thread(const Node& node) const {
    return is_index(code_.resolved(node), "threadIdx", "x");
  }

  /// Whether an operation divides by two or shifts by one, given the spellings of those operators.
  static bool halves(const Node& operation, std::string_view divide, std::string_view shift) {
    const Node& amount = operation[1];
    return (operation.name == divide && amount.value == 2) ||
           (operation.name == shift && amount.value == 1);
  }

  /// `int stride = blockDim.x / 2`, or a constant of that value.
  [[nodiscard]] bool starts_at_half_of(std::int64_t threads) const {
    const bool declares_one_variable =
        initialisation_.children.size() == 1 && stride_.kind == NodeKind::variable;
    const Node& start = stride_[0];
    const bool halves_block_dim = halves(start, "/", ">>") && is_index(start[0], "blockDim", "x");
    return declares_one_variable && (halves_block_dim || start.value == threads / 2);
  }

  /// `stride > 0; stride /= 2`
  [[nodiscard]] bool halves_down_to_zero() const {
    const bool stops_at_zero = condition_.is(NodeKind::binary, ">") && is_stride(condition_[0]) &&
                               condition_[1].value == 0;
    const bool halves_stride = halves(increment_, "/=", ">>=") && is_stride(increment_[0]);
    return stops_at_zero && halves_stride;
  }

  /// `{ if (thread < stride) ...; __syncthreads(); }`. Any further statement would miss the steps
  /// that the loop no longer takes.
  [[nodiscard]] bool has_guard_then_barrier() const {
    const bool ends_in_barrier = body_.children.size() == 2 && body_[1].name == "__syncthreads";
    const bool is_if_without_else = guard_.kind == NodeKind::branch && guard_.children.size() == 2;
    const Node& test = guard_[0];
    const bool picks_lower_half = test.name == "<" && is_thread(test[0]) && is_stride(test[1]);
    return ends_in_barrier && is_if_without_else && picks_lower_half;
  }

  /// `sums[thread] += sums[thread + stride]`, in shared memory.
  [[nodiscard]] bool adds_upper_half() const {
    const Node* const declared = code_.declaration_of(array_);
    if (!addition_.is(NodeKind::assignment, "+=") || declared == nullptr || !declared->is_shared) {
      return false;
    }
    const Node& addend = addition_[1];
    const Node& addend_index = addend[1];
    const bool writes_own_element = is_thread(target_[1]);
    const bool reads_same_array = addend[0].declaration == declared->declaration;
    const bool reads_a_stride_above =
        addend_index.name == "+" && is_thread(addend_index[0]) && is_stride(addend_index[1]);
    return writes_own_element && reads_same_array && reads_a_stride_above;
  }

  /// __shfl_down has overloads for types of 4 and 8 bytes.
  [[nodiscard]] bool can_shuffle_elements() const {
    return addition_.bytes == 4 || addition_.bytes == 8;
  }

  /// The shuffles store only element 0, so nothing may look at the partial sums afterwards.
  [[nodiscard]] bool uses_only_the_total() const {
    return std::ranges::all_of(code_.uses_of(array_.declaration), [&](const Node* use) {
      const Node& element = *use->parent;
      if (element.kind != NodeKind::subscript) {
        return false;  // The array becomes a pointer, whose uses are not followed.
      }
      const bool is_after_loop = use->begin >= loop_.end;
      const bool is_total = element[1].value == 0;
      const bool takes_address = element.parent->is(NodeKind::unary, "&");
      return !is_after_loop || (is_total && !takes_address);
    });
  }

  const Code& code_;
  const Node& loop_;
  const Node& initialisation_;  ///< `int stride = blockDim.x / 2`
  const Node& condition_;       ///< `stride > 0`
  const Node& increment_;       ///< `stride /= 2`
  const Node& body_;
  const Node& stride_;
  const Node& guard_;     ///< `if (thread < stride) ...`
  const Node& addition_;  ///< `sums[thread] += sums[thread + stride]`
  const Node& target_;    ///< `sums[thread]`
  const Node& array_;     ///< `sums`
};

/// Halving must come to exactly one full wave, whether that has 32 lanes or 64.
bool halves_to_one_wave(const BlockShape& block) {
  constexpr std::int64_t widest_wave = 64;
  const auto [x, y, z] = block;
  const bool is_one_dimensional = y * z == 1;
  return is_one_dimensional && x >= widest_wave && std::has_single_bit<std::uint64_t>(x);
}

Tuning finish_with_shuffles(const Node& loop, const TreeSumMatcher& sum, const SourceText& source) {
  const Edit stop_at_one_wave{source.file(), sum.condition().begin, sum.condition().end,
                              sum.stride_name() + " >= warpSize"};
  const std::string new_line = std::string(source.line_end()) + source.indent_at(loop.begin);
  const std::string last_steps =
      replace_all(fmt::format(shuffled_last_steps, sum.array_name()), "\n", new_line);
  return {.kind = TuningKind::wave_reduction,
          .description = fmt::format("shuffles over the wave for the last steps of the sum in {}",
                                     sum.array_name()),
          .edits = {stop_at_one_wave, source.insert(loop.end, last_steps)}};
}

}  // namespace

void add_wave_reduction(const Site& site, Tunings& tunings) {
  const auto block = site.constant_block();
  if (!block || !halves_to_one_wave(*block)) {
    return;
  }
  const std::int64_t threads = block->front();
  // Only the body's own statements are tried: a nested loop may not be run by every thread.
  for (const Node& statement : site.body().children) {
    if (!statement.is(NodeKind::loop, "for") || statement.is_from_macro()) {
      continue;
    }
    const TreeSumMatcher sum(site.code, statement);
    if (sum.matches(threads)) {
      tunings.push_back(finish_with_shuffles(statement, sum, site.source));
    }
  }
}

}  // namespace assay::port
