// Removes: bank conflicts. One more float in each row of the tile spreads a column over all the
// banks.
#include "transpose/through_tile.cuh"

#include <assay/problems.hpp>

namespace assay::kernels {
namespace {

ASSAY_EXTEND(transpose, p) {
  const problems::Transpose t(p);
  p.variant("padded", [=](Stream stream) {
     launch_through_tile<32, 8, 1>(t, stream);
   }).note("tile rows padded by one");
}

}  // namespace
}  // namespace assay::kernels
