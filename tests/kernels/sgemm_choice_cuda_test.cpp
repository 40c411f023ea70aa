// The choice of a plan, which needs no GPU.
#include "kernels/sgemm_plans.hpp"

#include <gmock/gmock.h>
#include <assay/random.hpp>

#include <cmath>

namespace assay::test {
namespace {

SgemmArguments random_product(Random& random) {
  const auto size = [&](double most_log) {
    return static_cast<std::size_t>(std::exp2(random.uniform(-0.2, most_log)));
  };
  return {.m = size(18),
          .k = size(22),
          .n = size(18),
          .transpose_a = random.below(2) == 0,
          .transpose_b = random.below(2) == 0,
          .batches = random.below(3) == 0 ? size(18) : 1,
          .stride_c = 1};
}

void expect_a_fitting_plan(Card card, const SgemmArguments& call) {
  const auto plan = choice_on(card, call);
  ASSERT_TRUE(plan) << call.m << " " << call.k << " " << call.n;
  const SgemmRung rung = plan.value().rung;
  const bool is_half = rung == SgemmRung::wmma || rung == SgemmRung::wgmma;
  const bool is_split = rung == SgemmRung::emulated || rung == SgemmRung::split_tf32;
  const bool is_hopper = card != Card::a100 && card != Card::t4;
  EXPECT_LE(plan.value().workspace_bytes, call.workspace_bytes);
  EXPECT_TRUE(!is_half || call.precision == Precision::fp16);
  EXPECT_TRUE(!is_split || call.precision == Precision::fp32_emulated);
  EXPECT_TRUE(is_hopper || rung == SgemmRung::pipelined || rung == SgemmRung::wmma);
  EXPECT_TRUE(card != Card::h20 || rung != SgemmRung::widened);
}

TEST(SgemmChoice, EveryProductHasAPlanOfItsPrecisionThatTheCardCanRun) {
  Random random(21);
  for (int trial = 0; trial < 500; ++trial) {
    SgemmArguments call = random_product(random);
    for (const Card card : {Card::h100, Card::h200, Card::h20, Card::a100, Card::t4}) {
      for (const Precision precision :
           {Precision::fp32, Precision::fp32_emulated, Precision::fp16}) {
        call.precision = precision;
        call.workspace_bytes = precision == Precision::fp16 || trial % 2 == 0 ? SIZE_MAX : 0;
        expect_a_fitting_plan(card, call);
      }
    }
  }
}

TEST(SgemmChoice, TheWorkspaceIsBoundedHoweverLongKOrTheBatchIs) {
  for (const Precision precision : {Precision::fp32_emulated, Precision::fp16}) {
    const SgemmArguments call{.m = 2048,
                              .k = 1U << 24U,
                              .n = 2048,
                              .precision = precision,
                              .workspace_bytes = SIZE_MAX,
                              .batches = 1000,
                              .stride_c = 1};
    EXPECT_LT(choice_on(Card::h100, call).value().workspace_bytes, 1U << 30U);
  }
}

TEST(SgemmChoice, AVectorTimesALargeAlignedMatrixTakesOneKernelAndNoWorkspace) {
  const auto choice = [](Card card, std::size_t n) {
    return choice_on(card, {.m = 1, .k = 4096, .n = n, .workspace_bytes = SIZE_MAX}).value();
  };
  if (choice(Card::h100, 4096).rung != SgemmRung::widened) {
    GTEST_SKIP() << "this build has no code for Hopper";
  }
  EXPECT_EQ(choice(Card::h100, 4096).name, "vector");
  EXPECT_EQ(choice(Card::h100, 4096).workspace_bytes, 0);
  EXPECT_NE(choice(Card::h100, 4097).name, "vector");
  EXPECT_NE(choice(Card::a100, 4096).name, "vector");
}

}  // namespace
}  // namespace assay::test
