#include "sgemm/library/choice.cuh"

#include "sgemm/library/packed.cuh"

#include <algorithm>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace assay::kernels {
namespace {

constexpr TilingCosts h100_costs[]{
#include "sgemm/library/costs_h100.inc"
};

constexpr TilingCosts h200_costs[]{
#include "sgemm/library/costs_h200.inc"
};

/// In the order of all_tilings.
std::vector<Costs> costs_from(std::span<const TilingCosts> table) {
  std::vector<Costs> costs;
  for (const Tiling& tiling : all_tilings()) {
    const std::string_view name = tiling.costed_as != nullptr ? tiling.costed_as : tiling.name;
    const auto row = std::ranges::find(table, name, &TilingCosts::tiling);
    if (row == table.end()) {
      throw std::logic_error(std::string("the table of costs lacks ") + tiling.name);
    }
    costs.push_back(row->costs);
  }
  return costs;
}

const Costs& costs_of(const Tiling& tiling, const Gpu& gpu) {
  static const std::vector<Costs> h100 = costs_from(h100_costs);
  static const std::vector<Costs> h200 = costs_from(h200_costs);
  constexpr double between_their_memories = 4e12;
  const auto& table = gpu.memory_bytes_per_second < between_their_memories ? h100 : h200;
  return table[&tiling - all_tilings().data()];
}

bool serves(const RungRule& rule, Precision precision) {
  return rule.precision == precision ||
         (rule.precision == Precision::fp32 && precision == Precision::fp32_emulated);
}

/// For a caller who names no rung.
bool can_choose(const RungRule& rule, const Gemm& g, Precision precision, const Gpu& gpu) {
  const auto is_available = [&](SgemmRung rung) {
    return obstacle_to(rung, gpu.capability) == nullptr;
  };
  if (g.k == 0) {
    return rule.rung == SgemmRung::pipelined;  // It only scales c, so every precision is alike.
  }
  if (!serves(rule, precision) || g.k < rule.least_k || !is_available(rule.rung)) {
    return false;
  }
  switch (rule.rung) {
    case SgemmRung::widened: return gpu.has_fast_fp64;
    case SgemmRung::wmma: return !is_available(SgemmRung::wgmma);
    default: return true;
  }
}

/// Whether the rung errs no more than cuBLAS does. That sums small and skinny products in many
/// short runs, whose error only `widened` beats. Large ones it sums in order.
bool is_accurate(SgemmRung rung, const Gemm& g, Precision precision, const Gpu& gpu) {
  if (!gpu.has_fast_fp64 || obstacle_to(SgemmRung::widened, gpu.capability) != nullptr ||
      g.k <= 2) {
    return true;
  }
  const auto cells = static_cast<double>(g.c.cells()) * g.batches;
  const unsigned least_side = std::min(g.c.rows, g.c.columns);
  const bool is_summed_in_order = cells >= 0x1p18 && least_side > 16;
  const bool is_large = cells * g.k >= 0x1p24 && least_side > 8;
  switch (rung) {
    case SgemmRung::pipelined:
      return g.k <= 128 ? is_summed_in_order : is_large && precision == Precision::fp32;
    case SgemmRung::split_tf32:
    case SgemmRung::emulated: return is_large;
    default: return true;
  }
}

/// A large matrix times a vector runs at the memory's limit, where the tilings differ by less than
/// the prediction errs. Those that are made for it stay within a few percent of the best.
bool is_outclassed(const Tiling& tiling, const Gemm& g) {
  const double floats = static_cast<double>(g.c.cells()) * g.k;
  return tiling.rung == SgemmRung::widened && !tiling.is_for_vectors &&
         std::min(g.c.rows, g.c.columns) == 1 && floats >= 0x1p23;
}

void check_wishes(const Wishes& wishes, const Gpu& gpu) {
  const bool is_served = std::ranges::any_of(rung_rules, [&](const RungRule& rule) {
    return serves(rule, wishes.precision) &&
           (wishes.rung == SgemmRung::automatic || wishes.rung == rule.rung);
  });
  if (!is_served) {
    throw std::invalid_argument(
        "assay::sgemm: the precision must be fp32, fp32_emulated or fp16, and a named rung must be "
        "of it");
  }
  if (const char* obstacle = obstacle_to(wishes.rung, gpu.capability)) {
    throw std::invalid_argument(std::string("assay::sgemm: cannot use that rung: ") + obstacle);
  }
}

}  // namespace

Workload workload_of(const Plan& plan, const Gemm& g, const Gpu& gpu) {
  const Gemm launch = first_launch(plan, g);
  const Blocking blocking = plan.tiling->blocking(launch);
  const std::size_t tiles = blocks_per_piece(blocking, g.c);
  const std::size_t busiest = ceil_div(tiles * launch.pieces(), gpu.multiprocessors);
  constexpr std::size_t reserved_bytes = 1024;  // For each block, beside its own.
  const std::size_t resident =
      std::min<std::size_t>(blocking.resident, (gpu.most_shared_bytes + reserved_bytes) /
                                                   (blocking.shared_bytes + reserved_bytes));
  const double lines = static_cast<double>(g.a.lines) + g.b.lines;
  const auto cells = static_cast<double>(g.c.cells());
  const double steps = static_cast<double>(launch.k) * launch.batches;
  const double tiles_down = blocks(g.c.rows, blocking.rows);
  const double tiles_across = blocks(g.c.columns, blocking.columns);
  const double row_share = g.c.rows / tiles_down / blocking.rows;
  const double column_share = g.c.columns / tiles_across / blocking.columns;

  // From a third of the L2 cache's size to the whole, less and less stays in it from call to call.
  const double footprint = sizeof(float) * (lines * g.k + cells) * g.batches;
  const double missing =
      std::clamp(1.5 * footprint / static_cast<double>(gpu.l2_bytes) - 0.5, 0.0, 1.0);
  const bool is_x_b = streams_b(g.c);
  const Operand& x = is_x_b ? g.b : g.a;
  return {
      .launches = static_cast<double>(blocks(g.k, std::max(launch.k, 1U))) *
                  blocks(g.batches, std::max(launch.batches, 1U)),
      .waves = static_cast<double>(ceil_div(busiest, resident)),
      .blocks = static_cast<double>(busiest),
      .turns = static_cast<double>(blocks(launch.part_steps, blocking.steps)),
      .x_share = is_x_b ? column_share : row_share,
      .y_share = is_x_b ? row_share : column_share,
      .read_bytes = sizeof(float) * lines * steps * missing,
      .written_bytes = sizeof(float) * cells * launch.batches * missing,
      .fetched_bytes = sizeof(float) * (g.c.rows * tiles_across + g.c.columns * tiles_down) * steps,
      .packed_bytes = sizeof(__half) * lines * steps * rule_of(plan.tiling->rung).halves,
      .partial_bytes = static_cast<double>(partial_bytes(plan, launch)),
      .is_x_k_major = x.is_k_major,
      .is_x_aligned = x.is_aligned(),
      .is_c_aligned = g.c.takes_vectors(4),
  };
}

std::vector<Plan> candidate_plans(const Gemm& g, const Wishes& wishes, const Gpu& gpu) {
  check_wishes(wishes, gpu);
  const auto is_wanted = [&](SgemmRung rung) {
    if (wishes.rung == SgemmRung::automatic) {
      return can_choose(rule_of(rung), g, wishes.precision, gpu) &&
             is_accurate(rung, g, wishes.precision, gpu);
    }
    return rung == (g.k >= rule_of(wishes.rung).least_k ? wishes.rung : SgemmRung::pipelined);
  };
  std::vector<Plan> plans;
  for (const Tiling& tiling : all_tilings()) {
    if (tiling.is_fastest != nullptr) {
      if (is_wanted(tiling.rung) && can_run(tiling, g, gpu) && tiling.is_fastest(g, gpu)) {
        return {Plan{&tiling, 1}};
      }
      continue;
    }
    if (!is_wanted(tiling.rung) || is_outclassed(tiling, g)) {
      continue;
    }
    for (const unsigned fill : std::span(fills).first(wishes.may_split ? std::size(fills) : 1)) {
      const std::optional<Plan> plan = plan_with(tiling, fill, g, gpu);
      if (plan && workspace_bytes(*plan, g) <= wishes.most_workspace_bytes) {
        plans.push_back(*plan);
      }
    }
  }
  return plans;
}

double predicted_ns(const Plan& plan, const Gemm& g, const Gpu& gpu) {
  return predicted_ns(workload_of(plan, g, gpu), costs_of(*plan.tiling, gpu));
}

std::optional<Plan> best_plan(const Gemm& g, const Wishes& wishes, const Gpu& gpu) {
  const std::vector<Plan> plans = candidate_plans(g, wishes, gpu);
  if (plans.empty()) {
    return std::nullopt;
  }
  return std::ranges::min(plans, {}, [&](const Plan& plan) { return predicted_ns(plan, g, gpu); });
}

}  // namespace assay::kernels
