#include "kernels/sgemm_product.hpp"
#include "support/gpu.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

namespace assay::test {
namespace {

class GpuSgemm : public testing::Test {
 protected:
  void SetUp() override {
    int major = 0;
    if (cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0) != cudaSuccess) {
      lack_gpu("no GPU was found");
    }
    is_hopper = major == 9;
  }

  static void expect_right(const Accuracy& accuracy, const Product& product,
                           const std::string& name) {
    const SgemmArguments& call = product.arguments;
    SCOPED_TRACE(fmt::format("{}, {} of {}x{}x{}, transposes {} {}, gap {}", name, call.batches,
                             call.m, call.k, call.n, call.transpose_a, call.transpose_b,
                             product.gap));
    const bool is_half = accuracy.rung == SgemmRung::wmma || accuracy.rung == SgemmRung::wgmma;
    EXPECT_LE(accuracy.worst, is_half ? 0x1p-9 : 8 * roundoff);
    EXPECT_EQ(accuracy.mismatches, 0);
  }

  void expect_every_rung_right(const Product& product) const {
    const ProductTrial trial(product);
    for (const SgemmRung rung :
         {SgemmRung::automatic, SgemmRung::pipelined, SgemmRung::wmma, SgemmRung::wgmma,
          SgemmRung::emulated, SgemmRung::widened, SgemmRung::split_tf32}) {
      if (is_hopper || rung < SgemmRung::wgmma) {
        expect_right(trial.run(rung), product, fmt::format("rung {}", static_cast<int>(rung)));
      }
    }
  }

  static void expect_every_plan_right(const Product& product) {
    const ProductTrial trial(product);
    for (const NamedPlan& plan : plans_for(trial.arguments())) {
      expect_right(trial.run(plan), product, plan.name);
    }
  }

  bool is_hopper = false;
};

TEST_F(GpuSgemm, EveryRungTakesTransposesPitchesAndScalars) {
  for (const auto [m, k, n] :
       {std::array<std::size_t, 3>{1, 1, 1}, {3, 131, 2}, {67, 257, 131}, {144, 192, 272}}) {
    for (const unsigned layout : {0, 1, 2, 3}) {
      const SgemmArguments shape{
          .m = m, .k = k, .n = n, .transpose_a = layout % 2 == 1, .transpose_b = layout >= 2};
      expect_every_rung_right({.arguments = shape, .gap = layout == 0 ? 0U : 4U});
      SgemmArguments scaled = shape;
      scaled.alpha = -1.5F;
      scaled.beta = layout == 3 ? 0 : 0.25F;
      expect_every_rung_right({.arguments = scaled, .gap = layout});
    }
  }
}

// Large enough for every tiling, and for several tiles on each multiprocessor.
TEST_F(GpuSgemm, EveryRungIsRightOnLargeAndSkinnyShapes) {
  expect_every_rung_right({{.m = 1021, .k = 131, .n = 1019, .transpose_a = true, .beta = 1}});
  expect_every_rung_right({{.m = 512, .k = 128, .n = 512, .transpose_b = true}});
  expect_every_rung_right({{.m = 2051, .k = 129, .n = 3076, .alpha = 2}});
  expect_every_rung_right({{.m = 1, .k = 130, .n = 20'011}});
  expect_every_rung_right({{.m = 20'011, .k = 130, .n = 1}});
}

TEST_F(GpuSgemm, NoProductsOnlyScaleC) {
  const Values never_read = [](std::size_t, std::size_t) { return NAN; };
  expect_every_rung_right(
      {{.m = 5, .k = 200, .n = 7, .alpha = 0, .beta = 2}, never_read, never_read});
  expect_every_rung_right({{.m = 5, .k = 0, .n = 7}});
  expect_every_rung_right({{.m = 0, .k = 200, .n = 7}});
}

TEST_F(GpuSgemm, EveryPlanTakesEveryLayoutAndBatches) {
  for (const auto [m, k, n] : {std::array<std::size_t, 3>{1, 701, 1},
                               {1, 2999, 132},
                               {68, 1901, 1},
                               {3, 200, 1100},
                               {300, 132, 5},
                               {20, 30, 700},
                               {150, 127, 141},
                               {60, 1100, 148},
                               {140, 260, 132}}) {
    for (const unsigned layout : {0, 1, 2, 3}) {
      SgemmArguments shape{
          .m = m, .k = k, .n = n, .transpose_a = layout % 2 == 1, .transpose_b = layout >= 2};
      shape.batches = 1 + layout % 3;
      expect_every_plan_right({.arguments = shape, .gap = layout == 0 ? 0U : 4U});
      shape.alpha = -1.5F;
      shape.beta = layout == 3 ? 0 : 0.25F;
      expect_every_plan_right({.arguments = shape, .gap = 1 + layout % 3});
    }
  }
}

TEST_F(GpuSgemm, EveryPlanSumsALongKInStagesAndRepeatsBitForBit) {
  const Product product{{.m = 9, .k = 300'001, .n = 12, .beta = 2}, uniform(1, 0), uniform(2, 0)};
  const ProductTrial trial(product);
  for (const NamedPlan& plan : plans_for(trial.arguments())) {
    const Accuracy accuracy = trial.run(plan);
    // One sum in FP32 of so many positive terms is off by over a thousand roundoffs.
    const bool is_half = plan.rung == SgemmRung::wmma || plan.rung == SgemmRung::wgmma;
    EXPECT_LE(accuracy.worst, is_half ? 0x1p-12 : 32 * roundoff) << plan.name;
    EXPECT_EQ(trial.run(plan).results, accuracy.results) << plan.name;
  }
}

TEST_F(GpuSgemm, ABatchMayBeLongerThanAGrid) {
  expect_every_rung_right({{.m = 2, .k = 128, .n = 3, .batches = 66'000}});
}

TEST_F(GpuSgemm, TheRungFollowsThePrecisionAndTheShape) {
  const auto rung_for = [](std::size_t m, std::size_t side, Precision precision) {
    return ProductTrial({{.m = m, .k = side, .n = side, .precision = precision}})
        .run(SgemmRung::automatic)
        .rung;
  };
  const auto on_hopper = [&](SgemmRung rung) { return is_hopper ? rung : SgemmRung::pipelined; };
  EXPECT_THAT(rung_for(1024, 1024, Precision::fp32),
              testing::AnyOf(SgemmRung::pipelined, SgemmRung::widened));
  EXPECT_EQ(rung_for(1, 2048, Precision::fp32_emulated), on_hopper(SgemmRung::widened));
  EXPECT_EQ(rung_for(128, 4096, Precision::fp32_emulated), on_hopper(SgemmRung::split_tf32));
  EXPECT_EQ(rung_for(2048, 2048, Precision::fp32_emulated), on_hopper(SgemmRung::emulated));
  EXPECT_EQ(rung_for(64, 64, Precision::fp16), is_hopper ? SgemmRung::wgmma : SgemmRung::wmma);
}

TEST_F(GpuSgemm, Fp32AndEmulationDoWithoutAWorkspace) {
  for (const Precision precision : {Precision::fp32, Precision::fp32_emulated}) {
    const Product product{{.m = 40, .k = 50'000, .n = 40, .precision = precision}};
    EXPECT_GT(sgemm_workspace_bytes(product.arguments), 0);
    expect_right(ProductTrial(product).run(0, sgemm), product, "no workspace");
  }
}

// The row-major product is the column-major one with a and b, and m and n, exchanged.
TEST_F(GpuSgemm, TheColumnMajorEntriesTakeTheArgumentsOfCublas) {
  SgemmHandle handle;
  for (const unsigned layout : {0, 1, 2, 3}) {
    const Product product{.arguments = {.m = 37,
                                        .k = 3000 * (1 + layout),
                                        .n = 70,
                                        .transpose_a = layout % 2 == 1,
                                        .transpose_b = layout >= 2,
                                        .alpha = 2,
                                        .beta = -1,
                                        .batches = layout == 0 ? 1U : 3U},
                          .gap = layout};
    const auto multiply = [&](const SgemmArguments& g) {
      const auto narrow = [](std::size_t size) { return static_cast<int>(size); };
      if (g.batches == 1) {
        return sgemm_column_major(handle, 0, 0, narrow(g.n), narrow(g.m), narrow(g.k), &g.alpha,
                                  g.b, narrow(g.ldb), g.a, narrow(g.lda), &g.beta, g.c,
                                  narrow(g.ldc));
      }
      return sgemm_column_major_batched(
          handle, g.transpose_b ? 1 : 0, g.transpose_a ? 2 : 0, narrow(g.n), narrow(g.m),
          narrow(g.k), &g.alpha, g.b, narrow(g.ldb), narrow(g.stride_b), g.a, narrow(g.lda),
          narrow(g.stride_a), &g.beta, g.c, narrow(g.ldc), narrow(g.stride_c), narrow(g.batches));
    };
    expect_right(ProductTrial(product).run(0, multiply), product, "column-major");
  }
}

TEST(SgemmColumnMajor, BadArgumentsAreNamedAsTheCallerNamedThem) {
  SgemmHandle handle;
  const float one = 1;
  const auto refuses = [&](int transa, int m, int lda, const char* words) {
    EXPECT_THAT(
        [&] {
          sgemm_column_major(handle, transa, 0, m, 4, 8, &one, nullptr, lda, nullptr, 8, &one,
                             nullptr, 4);
        },
        testing::ThrowsMessage<std::invalid_argument>(testing::HasSubstr(words)));
  };
  refuses(0, -1, 4, "m is -1");
  refuses(1, 4, 4, "lda is 4, and must be at least 8");
  refuses('N', 4, 4, "must be CUBLAS_OP_N");
}

TEST_F(GpuSgemm, BadArgumentsAreRefusedBeforeAnyLaunch) {
  const GpuArray memory(std::vector<float>(16));
  const auto refuses = [&](SgemmArguments call, const char* words) {
    call.m = call.k = call.n = 4;
    call.a = call.b = call.c = memory.data();
    EXPECT_THAT([&] { sgemm(call); },
                testing::ThrowsMessage<std::invalid_argument>(testing::HasSubstr(words)));
  };
  refuses({.lda = 3}, "lda is less");
  refuses({.batches = 2}, "stride_c is 0");
  refuses({.precision = Precision::fp64}, "precision must be");
  refuses({.rung = SgemmRung::wmma}, "a named rung must be of it");
  refuses({.precision = Precision::fp16}, "needs a workspace of 1024 bytes");
}

class GpuEmulation : public GpuSgemm {
 protected:
  void SetUp() override {
    GpuSgemm::SetUp();
    if (!IsSkipped() && !HasFailure() && !is_hopper) {
      GTEST_SKIP() << "emulation needs a Hopper GPU";
    }
  }

  /// Errors are relative to each element's own terms, so small elements count as much as large.
  static void expect_fp32_accuracy(const Product& product, SgemmRung expected_rung,
                                   double most_ratio = 1) {
    const ProductTrial trial(product);
    // With no workspace k is not split across blocks, which would make it better than plain FP32.
    const Accuracy plain = trial.run(0, [](SgemmArguments call) {
      call.rung = SgemmRung::pipelined;
      return sgemm(call);
    });
    fmt::print("k {}, in units of 2^-24: FP32 {:.2f} (worst {:.2f})", product.arguments.k,
               plain.root_mean_square / roundoff, plain.worst / roundoff);
    for (const SgemmRung rung : {SgemmRung::emulated, SgemmRung::split_tf32, SgemmRung::widened}) {
      SCOPED_TRACE(static_cast<int>(rung));
      const Accuracy accuracy = trial.run(rung);
      if (rung == SgemmRung::emulated) {
        EXPECT_EQ(accuracy.rung, expected_rung);
      }
      EXPECT_EQ(accuracy.mismatches, 0);
      EXPECT_LE(accuracy.worst, std::max(8 * roundoff, most_ratio * plain.worst));
      fmt::print(", {:.2f} ({:.2f})", accuracy.root_mean_square / roundoff,
                 accuracy.worst / roundoff);
    }
    fmt::print("\n");
  }

  static Values scaled(const Values& values,
                       const std::function<int(std::size_t, std::size_t)>& exponent) {
    return [=](std::size_t row, std::size_t column) {
      return std::ldexp(values(row, column), exponent(row, column));
    };
  }

  static Values with_element(const Values& values, double value) {
    return [=](std::size_t row, std::size_t column) {
      return row == 5 && column == 9 ? value : values(row, column);
    };
  }

  static constexpr SgemmArguments shape{.m = 120, .k = 512, .n = 124};
};

TEST_F(GpuEmulation, HoldsForLongSumsOfEitherOrOneSign) {
  for (const std::size_t k : {128, 4096, 65'536}) {
    expect_fp32_accuracy({{.m = 40, .k = k, .n = 48}}, SgemmRung::emulated);
    expect_fp32_accuracy({{.m = 40, .k = k, .n = 48}, uniform(1, 0), uniform(2, 0)},
                         SgemmRung::emulated);
  }
}

TEST_F(GpuEmulation, HoldsWithRowsAndColumnsAcrossTheExponentRange) {
  const auto by_row = [](int first, int step) {
    return [=](std::size_t row, std::size_t) { return first + step * static_cast<int>(row); };
  };
  const auto by_column = [](int first, int step) {
    return [=](std::size_t, std::size_t column) { return first + step * static_cast<int>(column); };
  };
  expect_fp32_accuracy({shape, scaled(uniform(1), by_row(-120, 2))}, SgemmRung::emulated);
  expect_fp32_accuracy({shape, uniform(1), scaled(uniform(2), by_column(-126, 2))},
                       SgemmRung::emulated);
  expect_fp32_accuracy(
      {shape, scaled(uniform(1), by_row(8, 1)), scaled(uniform(2), by_column(-8, -1))},
      SgemmRung::emulated);
  // Denormal inputs with normal results, then denormal results.
  expect_fp32_accuracy(
      {shape, scaled(uniform(1), by_row(-140, 0)), scaled(uniform(2), by_column(127, -1))},
      SgemmRung::emulated);
  expect_fp32_accuracy(
      {shape, scaled(uniform(1), by_row(-70, 0)), scaled(uniform(2), by_column(-20, -1))},
      SgemmRung::emulated);
}

TEST_F(GpuEmulation, HoldsUnderCancellationAndSparsity) {
  const Values paired = [](std::size_t row, std::size_t step) {
    return uniform(1)(row, step / 2) * (step % 2 == 0 ? 1 : -1.0001);
  };
  const Values repeated = [](std::size_t step, std::size_t column) {
    return uniform(2)(step / 2, column);
  };
  expect_fp32_accuracy({shape, paired, repeated}, SgemmRung::emulated);
  const Values rectified = [](std::size_t row, std::size_t step) {
    return row == 3 ? 0 : std::max(uniform(1)(row, step), 0.0);
  };
  expect_fp32_accuracy({shape, rectified, with_element(uniform(2), 1e-20)}, SgemmRung::emulated);
}

TEST_F(GpuEmulation, KeepsWideDataAndOutliersOnTensorCores) {
  const auto exponent_within = [](int range) {
    return [=](std::size_t row, std::size_t step) {
      return -static_cast<int>(Random(row, step).below(range));
    };
  };
  const auto rarely_large = [](std::size_t row, std::size_t step) {
    return Random(row, step).below(300) == 0 ? 12 : 0;
  };
  expect_fp32_accuracy({shape, scaled(uniform(1, 0), exponent_within(40))}, SgemmRung::emulated);
  expect_fp32_accuracy({shape, scaled(uniform(1), exponent_within(140))}, SgemmRung::emulated);
  // One term makes most of such a sum, so both err by about as much, and either may be the worse.
  expect_fp32_accuracy({shape, scaled(uniform(1), rarely_large), scaled(uniform(2), rarely_large)},
                       SgemmRung::emulated, 2);
}

TEST_F(GpuEmulation, OnlyTheTilesThatNeedItTakeTheFp32Path) {
  const SgemmArguments large{.m = 200, .k = 128, .n = 300, .beta = 1};
  const Accuracy clean = ProductTrial({large}).run(SgemmRung::emulated);
  const ProductTrial trial({large, uniform(1), with_element(uniform(2), INFINITY)});
  const Accuracy mixed = trial.run(SgemmRung::emulated);
  EXPECT_EQ(mixed.rung, SgemmRung::pipelined);
  EXPECT_EQ(mixed.mismatches, 0);
  EXPECT_LE(mixed.worst, 8 * roundoff);
  std::array<std::size_t, 2> changed{};  // In the first tile of columns, and in the others.
  for (std::size_t cell = 0; cell < clean.results.size(); ++cell) {
    changed.at(cell % large.n < 128 ? 0 : 1) += mixed.results[cell] != clean.results[cell] ? 1 : 0;
  }
  EXPECT_GT(changed[0], large.m);
  EXPECT_EQ(changed[1], 0);
}

TEST_F(GpuEmulation, TakesTheFp32PathWhereScalingCannotHold) {
  // Each line spans 2^120, yet every product is near 1.
  const auto ramp = [](std::size_t step) { return static_cast<int>(step % 120) - 60; };
  SgemmArguments accumulating = shape;
  accumulating.beta = 1;
  expect_fp32_accuracy(
      {accumulating, scaled(uniform(1), [=](std::size_t, std::size_t step) { return ramp(step); }),
       scaled(uniform(2), [=](std::size_t step, std::size_t) { return -ramp(step); })},
      SgemmRung::pipelined);
  // The identity picks out one tiny element on its own.
  const Values identity = [](std::size_t row, std::size_t column) { return row == column ? 1 : 0; };
  expect_fp32_accuracy({shape, identity, with_element(uniform(2), 1e-20)}, SgemmRung::pipelined);
  expect_fp32_accuracy({{.m = 40, .k = 127, .n = 48}}, SgemmRung::pipelined);
}

TEST_F(GpuEmulation, InfinityAndNanGoWhereFp32PutsThem) {
  for (const double special : {INFINITY, -INFINITY, NAN}) {
    expect_fp32_accuracy({shape, with_element(uniform(1), special)}, SgemmRung::pipelined);
    expect_fp32_accuracy({shape, uniform(1), with_element(uniform(2), special)},
                         SgemmRung::pipelined);
  }
  const auto huge = [](std::size_t, std::size_t) { return 100; };
  expect_fp32_accuracy({shape, scaled(uniform(1, 0), huge), scaled(uniform(2, 0), huge)},
                       SgemmRung::emulated);
}

}  // namespace
}  // namespace assay::test
