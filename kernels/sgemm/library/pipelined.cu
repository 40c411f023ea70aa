// Picks the tiling and the copiers of the pipelined rung.
#include "sgemm/library/pipelined.cuh"
#include "sgemm/library/rungs.cuh"

#include <algorithm>
#include <array>

namespace assay::kernels {
namespace {

using namespace pipelined;

template <class T, class CopierA>
void launch_with_a(const Gemm& g, Stream stream, const int* is_wanted) {
  if (g.b.is_k_major) {
    launch_with<T, CopierA, TransposingCopier<T::columns, T::depth, T::threads>>(g, stream,
                                                                                 is_wanted);
  } else if (g.b.is_aligned() && g.b.lines % 4 == 0) {
    launch_with<T, CopierA, StraightCopier<T::columns, T::depth, T::threads, 4>>(g, stream,
                                                                                 is_wanted);
  } else {
    launch_with<T, CopierA, StraightCopier<T::columns, T::depth, T::threads, 1>>(g, stream,
                                                                                 is_wanted);
  }
}

template <class T>
void launch(const Gemm& g, Stream stream, const int* is_wanted) {
  if (g.a.is_k_major) {
    launch_with_a<T, TransposingCopier<T::rows, T::depth, T::threads>>(g, stream, is_wanted);
  } else {
    launch_with_a<T, StraightCopier<T::rows, T::depth, T::threads, 1>>(g, stream, is_wanted);
  }
}

struct Choice {
  unsigned rows;
  unsigned columns;
  unsigned cost;  ///< The relative time for one element of a tile, measured on an H100.
  void (*launch)(const Gemm&, Stream, const int*);
};

template <class T>
constexpr Choice choice(unsigned cost) {
  return {T::rows, T::columns, cost, launch<T>};
}

// Rows, columns, columns a thread, slices, steps a slice, stages, blocks a multiprocessor.
const std::array choices{
    choice<Tiling<64, 128, 8, 1, 16, 3, 3>>(60),
    choice<Tiling<32, 64, 8, 8, 4, 4, 2>>(72),
    choice<Tiling<32, 32, 4, 4, 8, 3, 4>>(81),
};

}  // namespace

void run_pipelined(const Gemm& g, const LaunchSite& site, const int* is_wanted) {
  // The busiest multiprocessor sets the time.
  const auto time_of = [&](const Choice& tiling) {
    const std::size_t tiles =
        ceil_div(g.c.rows, tiling.rows) * ceil_div(g.c.columns, tiling.columns);
    return ceil_div(tiles, site.multiprocessors) * tiling.rows * tiling.columns * tiling.cost;
  };
  std::ranges::min(choices, {}, time_of).launch(g, site.stream, is_wanted);
}

}  // namespace assay::kernels
