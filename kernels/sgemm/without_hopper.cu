// Takes the place of the library's Hopper rungs in the lane model, where obstacle_to rules them
// out.
#include "sgemm/library/rungs.cuh"

namespace assay::kernels {

[[noreturn]] static void refuse() { throw std::logic_error(obstacle_to(SgemmRung::wgmma, 0)); }

void run_wgmma(const PackedPair&, const Output&, const LaunchSite&) { refuse(); }
std::size_t emulated_workspace_bytes(const Gemm&) { refuse(); }
void run_emulated(const Gemm&, void*, const LaunchSite&) { refuse(); }
const int* emulated_fallback_flag(const Gemm&, void*) { refuse(); }

}  // namespace assay::kernels
