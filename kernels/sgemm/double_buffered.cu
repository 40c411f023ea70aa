// Removes: waiting for loads, and one barrier in two. The next tiles are on their way while these
// are multiplied. What is left is one shared-memory load for every two multiplies.
#include "sgemm/small_tile.cuh"

#include <assay/problems.hpp>

namespace assay::kernels {
namespace {

using namespace small_tile;

__global__ void __launch_bounds__(threads) sgemm_double_buffered(Product g) {
  __shared__ Tiles<conflict_free_padding> tiles[2];
  Worker worker(g);
  worker.fetch(0);
  unsigned current = 0;
  for (std::size_t first = 0; first < g.k; first += depth, current ^= 1U) {
    // Slower threads may still be reading the other buffer, but none is reading this one.
    worker.stash(tiles[current]);
    __syncthreads();
    worker.fetch(first + depth);
    worker.multiply(tiles[current]);
  }
  worker.store();
}

ASSAY_EXTEND(sgemm, p) {
  const problems::Sgemm problem(p);
  p.variant("double-buffered", [=](Stream stream) {
     const Product g(problem);
     sgemm_double_buffered<<<g.tiles(side), threads, 0, stream>>>(g);
   }).note("loads overlap the multiplies");
}

}  // namespace
}  // namespace assay::kernels
