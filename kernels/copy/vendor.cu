#include <assay/problems.hpp>

namespace assay::kernels {
namespace {

ASSAY_EXTEND(copy, p) {
  const problems::Copy copy(p);
  p.baseline("vendor", [=](Stream stream) {
     check(cudaMemcpyAsync(copy.out, copy.in, copy.n * sizeof(float), cudaMemcpyDeviceToDevice,
                           stream));
   }).note("cudaMemcpyAsync");
}

}  // namespace
}  // namespace assay::kernels
