// Takes the place of the library's Hopper rungs in the lane model, where obstacle_to rules them
// out.
#include "sgemm/library/plan.cuh"

namespace assay::kernels {

void add_wgmma(Tilings& /*tilings*/) {}
void add_split_tf32(Tilings& /*tilings*/) {}
void add_emulated(Tilings& /*tilings*/) {}
void add_vector(Tilings& /*tilings*/) {}

std::size_t emulated_workspace_bytes(const Gemm& /*g*/) {
  throw std::logic_error(obstacle_to(SgemmRung::emulated, 0));
}

}  // namespace assay::kernels
