// out = the transpose of in. It moves what a copy moves, but one side wants columns.
#include "common/openblas.hpp"

#include <assay/problems.hpp>

#include <algorithm>

namespace assay::kernels {
namespace {

void transpose_in_tiles(const float* in, float* out, std::size_t rows, std::size_t columns,
                        std::size_t tile) {
  for (std::size_t top = 0; top < rows; top += tile) {
    for (std::size_t left = 0; left < columns; left += tile) {
      for (std::size_t column = left; column < std::min(left + tile, columns); ++column) {
        for (std::size_t row = top; row < std::min(top + tile, rows); ++row) {
          out[column * rows + row] = in[row * columns + column];
        }
      }
    }
  }
}

ASSAY_PROBLEM(transpose, p) {
  if (p.device().is_gpu) {
    p.shapes({{8192, 8192}, {4099, 8191}});
  } else {
    p.shapes({{1024, 1024}, {509, 1021}});
  }
  const auto rows = p.dim("rows");
  const auto columns = p.dim("columns");
  const auto in = p.input<float>("in", {rows, columns});
  const auto out = p.output<float>("out", {columns, rows});
  p.expect(out, [=](std::size_t i) { return in.host(i % rows * columns + i / rows); }).exact();

  openblas::add_baseline(p, "OpenBLAS somatcopy", rows * columns, [=] {
    const auto height = static_cast<int>(rows);
    const auto width = static_cast<int>(columns);
    openblas::call("cblas_somatcopy", openblas::row_major, openblas::transpose, height, width, 1.0F,
                   in.data(), width, out.data(), height);
  });
  p.variant("plain", [=] {
     transpose_in_tiles(in, out, rows, columns, std::max(rows, columns));
   }).note("a column at a time");
  p.variant("blocked", [=] {
     transpose_in_tiles(in, out, rows, columns, 16);
   }).note("tiles of one cache line a side");
}

}  // namespace
}  // namespace assay::kernels
