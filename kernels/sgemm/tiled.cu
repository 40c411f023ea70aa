// Removes: a global load for every multiply. A block copies tiles of a and b to shared memory,
// where each value serves 64 multiplies. What is left is that 16 threads store a's tile to the
// same bank at once.
#include "sgemm/small_tile.cuh"

#include <assay/problems.hpp>

namespace assay::kernels {
namespace {

ASSAY_EXTEND(sgemm, p) {
  const problems::Sgemm problem(p);
  p.variant("tiled", [=](Stream stream) {
     using namespace small_tile;
     const Product g(problem);
     sgemm_tiled<0><<<g.tiles(side), threads, 0, stream>>>(g);
   }).note("64 x 64 tiles in shared memory");
}

}  // namespace
}  // namespace assay::kernels
