// The starting point: one chain a thread.
#include "sqrt/chains.cuh"

#include <assay/problems.hpp>

namespace assay::kernels {
namespace {

ASSAY_EXTEND(sqrt, p) {
  const problems::Sqrt problem(p);
  p.baseline("plain", [=](Stream stream) {
     launch_chains<1, ExactRoot>(problem, stream);
   }).note("one chain a thread");
}

}  // namespace
}  // namespace assay::kernels
