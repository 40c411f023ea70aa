#include <assay/problems.hpp>

namespace assay::kernels {
namespace {

#ifdef __HIPCC__
constexpr const char* note = "hipMemcpyAsync";
#else
constexpr const char* note = "cudaMemcpyAsync";
#endif

ASSAY_EXTEND(copy, p) {
  const problems::Copy copy(p);
  p.baseline("vendor", [=](Stream stream) {
     check(ASSAY_GPU(MemcpyAsync)(copy.out, copy.in, copy.n * sizeof(float),
                                  ASSAY_GPU(MemcpyDeviceToDevice), stream));
   }).note(note);
}

}  // namespace
}  // namespace assay::kernels
