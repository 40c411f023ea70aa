#include "reduce/vendor_sum.cuh"

#include <assay/problems.hpp>

namespace assay::kernels {
namespace {

ASSAY_EXTEND(reduce, p) {
  const problems::Reduce reduce(p);
  std::size_t needed = 0;
  if (p.device().is_gpu && vendor_sum_obstacle == nullptr) {
    vendor_sum(nullptr, needed, nullptr, nullptr, reduce.n, nullptr);
  }
  const auto storage = p.scratch<char>(needed);
  p.baseline("vendor",
             [=](Stream stream) {
               std::size_t bytes = storage.size();
               vendor_sum(storage, bytes, reduce.in, reduce.sum, reduce.n, stream);
             })
      .note(vendor_sum_name)
      .skip_if(vendor_sum_obstacle != nullptr, vendor_sum_obstacle);
}

}  // namespace
}  // namespace assay::kernels
