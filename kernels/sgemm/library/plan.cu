#include "sgemm/library/plan.cuh"

#include "sgemm/library/packed.cuh"

#include <algorithm>
#include <array>

namespace assay::kernels {
namespace {

constexpr unsigned part_granule = 64;
constexpr unsigned most_pieces = 65'535;  // The most that a grid has in y.
constexpr std::size_t most_partial_cells = std::size_t{1} << 23U;

// A batch is packed a few products at a time, which bounds its workspace.
constexpr std::size_t most_packed_floats = std::size_t{1} << 26U;

unsigned round_up(unsigned count, unsigned granule) { return blocks(count, granule) * granule; }

/// `g` with k split into at most so many parts.
Gemm in_parts(Gemm g, unsigned parts) {
  const unsigned steps = round_up(blocks(g.k, parts), part_granule);
  g.parts = blocks(g.k, steps);
  g.part_steps = g.parts > 1 ? steps : g.k;
  return g;
}

std::size_t own_workspace_bytes(const Plan& plan, const Gemm& launch) {
  if (plan.tiling->rung == SgemmRung::emulated) {
    return emulated_workspace_bytes(launch);
  }
  Carver carver(nullptr);
  carver.take_operands(launch, rule_of(plan.tiling->rung).halves);
  return carver.bytes();
}

}  // namespace

const RungRule& rule_of(SgemmRung rung) {
  return *std::ranges::find(rung_rules, rung, &RungRule::rung);
}

std::size_t partial_bytes(const Plan& plan, const Gemm& launch) {
  const std::size_t each = plan.tiling->rung == SgemmRung::widened ? sizeof(double) : sizeof(float);
  return launch.parts > 1 ? launch.pieces() * launch.c.cells() * each : 0;
}

std::size_t blocks_per_piece(const Blocking& blocking, const Output& c) {
  return std::size_t{blocks(c.rows, blocking.rows * blocking.stacked)} * blocking.stacked *
         blocks(c.columns, blocking.columns);
}

const char* obstacle_to(SgemmRung rung, int capability) {
  if (rung == SgemmRung::automatic || rung == SgemmRung::pipelined || rung == SgemmRung::wmma) {
    return capability < 70 ? "it needs compute capability 7.0 or later" : nullptr;
  }
#ifdef ASSAY_BUILT_FOR_HOPPER
  return capability != 90 ? "it needs a Hopper GPU (sm_90)" : nullptr;
#elif defined(ASSAY_LANES_WAVE)
  return rung != SgemmRung::widened ? "the lane model does not model wgmma or TMA" : nullptr;
#else
  return "it needs a Hopper GPU (sm_90) and a build for one";
#endif
}

const Tilings& all_tilings() {
  static const Tilings all = [] {
    Tilings tilings;
    for (const auto add : {add_pipelined, add_shallow, add_widened, add_split_tf32, add_emulated,
                           add_wmma, add_wgmma, add_vector}) {
      add(tilings);
    }
    return tilings;
  }();
  return all;
}

Gemm first_launch(const Plan& plan, const Gemm& g) {
  const RungRule& rule = rule_of(plan.tiling->rung);
  Gemm launch = g;
  const unsigned stages = blocks(g.k, std::size_t{plan.parts} * rule.longest_sum);
  launch.k = std::min(g.k, round_up(blocks(g.k, stages), part_granule));
  launch = in_parts(launch, plan.parts);
  launch.batches = std::min(g.batches, most_pieces / launch.parts);
  if (rule.halves > 0) {
    const std::size_t floats = (std::size_t{g.a.lines} + g.b.lines) * round_up(launch.k, 64);
    launch.batches = std::min(launch.batches, blocks(most_packed_floats, floats + 1));
  }
  return launch;
}

bool can_run(const Tiling& tiling, const Gemm& g, const Gpu& gpu) {
  return (tiling.can_take == nullptr || tiling.can_take(g)) &&
         tiling.blocking(g).shared_bytes <= gpu.most_shared_bytes;
}

std::optional<Plan> plan_with(const Tiling& tiling, unsigned fill, const Gemm& g, const Gpu& gpu) {
  if (std::min(g.c.rows, g.c.columns) > tiling.widest || !can_run(tiling, g, gpu)) {
    return std::nullopt;
  }
  if (fill == 0) {
    return Plan{&tiling, 1};
  }
  if (g.k <= part_granule) {
    return std::nullopt;
  }
  const std::size_t tiles = blocks_per_piece(tiling.blocking(g), g.c) * g.batches;
  const auto parts_for = [&](unsigned blocks_each) {
    const std::size_t wanted = std::size_t{blocks_each} * gpu.multiprocessors / tiles;
    return in_parts(g, std::max(static_cast<unsigned>(wanted), 1U)).parts;
  };
  const unsigned parts = parts_for(fill);
  const unsigned lesser_fill = *(std::ranges::find(fills, fill) - 1);
  if (parts == parts_for(lesser_fill) || g.c.cells() * g.batches * parts > most_partial_cells) {
    return std::nullopt;
  }
  return Plan{&tiling, parts};
}

std::size_t workspace_bytes(const Plan& plan, const Gemm& g) {
  const Gemm launch = first_launch(plan, g);
  return own_workspace_bytes(plan, launch) + partial_bytes(plan, launch);
}

void run(const Plan& plan, const Gemm& g, const LaunchSite& site) {
  const Gemm first = first_launch(plan, g);
  Gemm launch = first;
  launch.partials = static_cast<char*>(site.workspace) + own_workspace_bytes(plan, first);
  LaunchSite next = site;
  for (unsigned batch = 0; batch < g.batches; batch += first.batches) {
    launch.batches = std::min(first.batches, g.batches - batch);
    launch.c = g.c.from(batch);
    unsigned step = 0;
    do {
      launch.a = g.a.from(batch, step);
      launch.b = g.b.from(batch, step);
      launch.k = std::min(first.k, g.k - step);
      launch.part_steps = std::min(first.part_steps, launch.k);
      launch.parts = blocks(launch.k, std::max(launch.part_steps, 1U));
      plan.tiling->run(launch, next);
      if (launch.parts > 1) {
        add_up_parts(launch, plan.tiling->rung == SgemmRung::widened, next);
      }
      launch.c.beta = 1;
      next.is_first = false;
      step += first.k;
    } while (step < g.k);
  }
}

}  // namespace assay::kernels
