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
  const auto launch = [=](Stream stream) {
    check(ASSAY_GPU(MemcpyAsync)(copy.out, copy.in, copy.n * sizeof(float),
                                 ASSAY_GPU(MemcpyDeviceToDevice), stream));
  };
  const Variant vendor = p.baseline("vendor", launch).note(note);
  detail::assign_duty(vendor, detail::Duty::ceiling);
}

}  // namespace
}  // namespace assay::kernels
