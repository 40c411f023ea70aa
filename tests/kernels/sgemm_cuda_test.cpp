#include "base/parallel.hpp"
#include "support/gpu.hpp"
#include "support/gpu_array.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <assay/random.hpp>
#include <assay/sgemm.hpp>
#include <cfloat>
#include <cmath>
#include <functional>
#include <utility>

namespace assay::test {
namespace {

constexpr double roundoff = 0x1p-24;

/// A matrix as BLAS stores it, with NaN in every gap.
struct Stored {
  Stored(std::size_t rows, std::size_t columns, bool transposed, std::size_t gap,
         const std::function<double(std::size_t, std::size_t)>& value)
      : is_transposed(transposed), offset(gap), pitch((transposed ? rows : columns) + gap) {
    values.resize(rows * columns == 0 ? offset : index(rows - 1, columns - 1) + 1, NAN);
    for (std::size_t row = 0; row < rows; ++row) {
      for (std::size_t column = 0; column < columns; ++column) {
        values[index(row, column)] = static_cast<float>(value(row, column));
      }
    }
  }

  [[nodiscard]] std::size_t index(std::size_t row, std::size_t column) const {
    return offset + (is_transposed ? column * pitch + row : row * pitch + column);
  }
  [[nodiscard]] double at(std::size_t row, std::size_t column) const {
    return values[index(row, column)];
  }

  bool is_transposed;
  std::size_t offset;
  std::size_t pitch;
  std::vector<float> values;
};

using Values = std::function<double(std::size_t, std::size_t)>;

Values uniform(std::uint64_t seed, double low = -1) {
  return [=](std::size_t row, std::size_t column) {
    return Random(Random(seed, row).bits(), column).uniform(low, 1);
  };
}

struct Accuracy {
  SgemmRung rung = SgemmRung::automatic;
  double worst = 0;             ///< The largest error over the sum of the magnitudes of its terms.
  double root_mean_square = 0;  ///< Of the same.
  std::size_t mismatches = 0;   ///< In what is not finite, the gaps of c included.
};

struct Product {
  SgemmArguments arguments;
  Values a = uniform(1);
  Values b = uniform(2);
  std::size_t gap = 0;

  [[nodiscard]] Accuracy run(SgemmRung rung) const {
    SgemmArguments call = arguments;
    const Stored left(call.m, call.k, call.transpose_a, gap, a);
    const Stored right(call.k, call.n, call.transpose_b, gap, b);
    const Stored before(
        call.m, call.n, false, gap,
        call.beta == 0 ? [](std::size_t, std::size_t) { return double{NAN}; } : uniform(3));
    const GpuArray gpu_a(left.values);
    const GpuArray gpu_b(right.values);
    const GpuArray gpu_c(before.values);
    call.a = gpu_a.data() + gap;
    call.b = gpu_b.data() + gap;
    call.c = gpu_c.data() + gap;
    call.lda = left.pitch;
    call.ldb = right.pitch;
    call.ldc = before.pitch;
    call.rung = rung;
    const std::array class_by_rung{call.precision, Precision::fp32, Precision::fp16,
                                   Precision::fp16, Precision::fp32_emulated};
    call.precision = class_by_rung.at(static_cast<std::size_t>(rung));
    call.workspace_bytes = sgemm_workspace_bytes(call);
    const GpuArray workspace(std::vector<char>(call.workspace_bytes, '\xFF'));
    call.workspace = workspace.data();
    sgemm(call);
    const SgemmRung used = sgemm_rung_used(call);
    Accuracy accuracy = judge(left, right, before, gpu_c.read());
    accuracy.rung = used;
    return accuracy;
  }

  [[nodiscard]] Accuracy judge(const Stored& left, const Stored& right, const Stored& before,
                               std::vector<float> after) const {
    const std::size_t n = arguments.n;
    std::vector<double> errors(arguments.m * n);
    parallel_for(errors.size(), 64, [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) {
        double sum = arguments.beta == 0 ? 0 : arguments.beta * before.at(i / n, i % n);
        double magnitude = std::abs(sum);
        for (std::size_t step = 0; step < arguments.k && arguments.alpha != 0; ++step) {
          const double term = arguments.alpha * left.at(i / n, step) * right.at(step, i % n);
          sum += term;
          magnitude += std::abs(term);
        }
        const double value = std::exchange(after[before.index(i / n, i % n)], NAN);
        const bool agrees =
            value == static_cast<float>(sum) || (std::isnan(value) && std::isnan(sum));
        // Each term of a denormal sum rounds to a multiple of the smallest float.
        errors[i] = agrees ? 0
                           : std::abs(value - sum) /
                                 (magnitude + static_cast<double>(arguments.k) * FLT_MIN);
      }
    });
    Accuracy accuracy;
    accuracy.mismatches =
        std::ranges::count_if(after, [](float value) { return !std::isnan(value); });
    for (const double error : errors) {
      accuracy.mismatches += std::isfinite(error) ? 0 : 1;
      accuracy.worst = std::fmax(accuracy.worst, error);
      accuracy.root_mean_square += error * error / static_cast<double>(errors.size());
    }
    accuracy.root_mean_square = std::sqrt(accuracy.root_mean_square);
    return accuracy;
  }
};

class GpuSgemm : public testing::Test {
 protected:
  void SetUp() override {
    int major = 0;
    if (cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0) != cudaSuccess) {
      lack_gpu("no GPU was found");
    }
    is_hopper = major == 9;
  }

  void expect_every_rung_right(const Product& product) const {
    const SgemmArguments& call = product.arguments;
    for (const SgemmRung rung :
         {SgemmRung::pipelined, SgemmRung::wmma, SgemmRung::wgmma, SgemmRung::emulated}) {
      if (is_hopper || rung < SgemmRung::wgmma) {
        SCOPED_TRACE(fmt::format("rung {}, {}x{}x{}, transposes {} {}, gap {}",
                                 static_cast<int>(rung), call.m, call.k, call.n, call.transpose_a,
                                 call.transpose_b, product.gap));
        const Accuracy accuracy = product.run(rung);
        const bool is_half = rung == SgemmRung::wmma || rung == SgemmRung::wgmma;
        EXPECT_LE(accuracy.worst, is_half ? 0x1p-9 : 8 * roundoff);
        EXPECT_EQ(accuracy.mismatches, 0);
      }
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

TEST_F(GpuSgemm, TheRungFollowsThePrecisionAndTheShape) {
  const auto rung_for = [](std::size_t side, Precision precision) {
    return Product{{.m = side, .k = side, .n = side, .precision = precision}}
        .run(SgemmRung::automatic)
        .rung;
  };
  EXPECT_EQ(rung_for(64, Precision::fp32), SgemmRung::pipelined);
  EXPECT_EQ(rung_for(256, Precision::fp32_emulated), SgemmRung::pipelined);
  EXPECT_EQ(rung_for(832, Precision::fp32_emulated),
            is_hopper ? SgemmRung::emulated : SgemmRung::pipelined);
  EXPECT_EQ(rung_for(64, Precision::fp16), is_hopper ? SgemmRung::wgmma : SgemmRung::wmma);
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
  static void expect_fp32_accuracy(const Product& product, SgemmRung expected_rung) {
    const Accuracy emulated = product.run(SgemmRung::emulated);
    const Accuracy plain = product.run(SgemmRung::pipelined);
    EXPECT_EQ(emulated.rung, expected_rung);
    EXPECT_EQ(emulated.mismatches, 0);
    EXPECT_LE(emulated.worst, std::max(8 * roundoff, plain.worst));
    fmt::print(
        "k {}: in units of 2^-24, emulated {:.2f} (worst {:.2f}), FP32 {:.2f} (worst {:.2f})\n",
        product.arguments.k, emulated.root_mean_square / roundoff, emulated.worst / roundoff,
        plain.root_mean_square / roundoff, plain.worst / roundoff);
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
