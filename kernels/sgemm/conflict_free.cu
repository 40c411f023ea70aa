// Removes: bank conflicts, by padding the rows of a's tile. What is left is that a block does
// nothing while it waits for its loads.
#include "sgemm/small_tile.cuh"

#include <assay/problems.hpp>

namespace assay::kernels {
namespace {

ASSAY_EXTEND(sgemm, p) {
  const problems::Sgemm problem(p);
  p.variant("conflict-free", [=](Stream stream) {
     using namespace small_tile;
     const Product g(problem);
     sgemm_tiled<conflict_free_padding><<<g.tiles(side), threads, 0, stream>>>(g);
   }).note("padded against bank conflicts");
}

}  // namespace
}  // namespace assay::kernels
