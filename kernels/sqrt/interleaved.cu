// Removes: waiting on one load, and loop overhead for every root. Each thread has four independent
// chains.
#include "sqrt/chains.cuh"

#include <assay/problems.hpp>

namespace assay::kernels {
namespace {

ASSAY_EXTEND(sqrt, p) {
  const problems::Sqrt problem(p);
  p.variant("interleaved", [=](Stream stream) {
     launch_chains<4, ExactRoot>(problem, stream);
   }).note("four chains a thread");
}

}  // namespace
}  // namespace assay::kernels
