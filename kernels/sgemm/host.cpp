// The CPU's ladder.
#include "common/host_simd.hpp"
#include "common/openblas.hpp"

#include <assay/problems.hpp>

#include <algorithm>
#include <cstring>

namespace assay::kernels {
namespace {

void multiply_plainly(const float* a, const float* b, float* c, std::size_t m, std::size_t k,
                      std::size_t n) {
  std::fill_n(c, m * n, 0.0F);
  for (std::size_t row = 0; row < m; ++row) {
    for (std::size_t step = 0; step < k; ++step) {
      const float factor = a[row * k + step];
      for (std::size_t column = 0; column < n; ++column) {
        c[row * n + column] += factor * b[step * n + column];
      }
    }
  }
}

// Twelve vectors of sums fill most of AVX's sixteen registers, and a panel of b fits the L1 cache.
constexpr std::size_t patch_rows = 6;
constexpr std::size_t patch_columns = 16;
constexpr std::size_t panel_depth = 256;

using Vector = float __attribute__((vector_size(32)));

/// A strip of b, packed, with zeros past its last column.
struct Panel {
  Vector rows[panel_depth][2];
  std::size_t depth;
  std::size_t columns;
};

/// Adds `rows` rows of a, times the panel, to c.
ASSAY_WIDE_VECTORS void multiply_patch(const float* a, std::size_t k, std::size_t rows,
                                       const Panel& panel, float* c, std::size_t n) {
  Vector sums[patch_rows][2] = {};
  const float* a_rows[patch_rows];
  for (std::size_t row = 0; row < patch_rows; ++row) {
    a_rows[row] = a + std::min(row, rows - 1) * k;  // Rows past the edge repeat the last.
  }
  for (std::size_t step = 0; step < panel.depth; ++step) {
    for (std::size_t row = 0; row < patch_rows; ++row) {
      sums[row][0] += a_rows[row][step] * panel.rows[step][0];
      sums[row][1] += a_rows[row][step] * panel.rows[step][1];
    }
  }
  float patch[patch_rows][patch_columns];
  std::memcpy(patch, sums, sizeof(patch));
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t column = 0; column < panel.columns; ++column) {
      c[row * n + column] += patch[row][column];
    }
  }
}

void multiply_in_blocks(const float* a, const float* b, float* c, std::size_t m, std::size_t k,
                        std::size_t n) {
  std::fill_n(c, m * n, 0.0F);
  for (std::size_t first = 0; first < k; first += panel_depth) {
    for (std::size_t left = 0; left < n; left += patch_columns) {
      alignas(32) Panel panel{.depth = std::min(panel_depth, k - first),
                              .columns = std::min(patch_columns, n - left)};
      for (std::size_t step = 0; step < panel.depth; ++step) {
        std::memcpy(panel.rows[step], &b[(first + step) * n + left], panel.columns * sizeof(float));
      }
      for (std::size_t top = 0; top < m; top += patch_rows) {
        multiply_patch(&a[top * k + first], k, std::min(patch_rows, m - top), panel,
                       &c[top * n + left], n);
      }
    }
  }
}

ASSAY_EXTEND(sgemm, p) {
  const problems::Sgemm g(p);
  openblas::add_baseline(p, "OpenBLAS sgemm, all cores", std::max({g.m, g.k, g.n}), [=] {
    const auto m = static_cast<int>(g.m);
    const auto k = static_cast<int>(g.k);
    const auto n = static_cast<int>(g.n);
    openblas::call("cblas_sgemm", openblas::row_major, openblas::no_transpose,
                   openblas::no_transpose, m, n, k, 1.0F, g.a.data(), k, g.b.data(), n, 0.0F,
                   g.c.data(), n);
  });
  p.variant("plain", [=] {
     multiply_plainly(g.a, g.b, g.c, g.m, g.k, g.n);
   }).note("three loops, one core");
  p.variant("blocked", [=] {
     multiply_in_blocks(g.a, g.b, g.c, g.m, g.k, g.n);
   }).note("packed panels, 6 x 16 sums in registers, one core");
}

}  // namespace
}  // namespace assay::kernels
