// Removes: waiting on one load, and loop overhead for every root. Each thread has four independent
// chains.
#include "sqrt/chains.cuh"

#include <assay/problems.hpp>

namespace assay::kernels {
namespace {

ASSAY_EXTEND(sqrt, p) {
  const problems::Sqrt problem(p);
  const auto launch = [=](Stream stream) { launch_chains<4, ExactRoot>(problem, stream); };
  const Variant interleaved = p.variant("interleaved", launch).note("four chains a thread");
  detail::assign_duty(interleaved, detail::Duty::ceiling);
}

}  // namespace
}  // namespace assay::kernels
