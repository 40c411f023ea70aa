// Removes: strided writes. What is left is that a column of the tile lies in a single bank of
// shared memory, so reading it takes 32 turns.
#include "transpose/through_tile.cuh"

#include <assay/problems.hpp>

namespace assay::kernels {
namespace {

ASSAY_EXTEND(transpose, p) {
  const problems::Transpose t(p);
  p.variant("tiled", [=](Stream stream) {
     launch_through_tile<32, 8, 0>(t, stream);
   }).note("32 x 32 tiles in shared memory");
}

}  // namespace
}  // namespace assay::kernels
