#include <assay/problems.hpp>

#include <climits>
#include <cub/device/device_reduce.cuh>

namespace assay::kernels {
namespace {

/// With no storage, only says how much it needs. CUB is a little faster with 32-bit offsets.
void cub_sum(void* storage, std::size_t& bytes, const float* in, float* sum, std::size_t n,
             Stream stream) {
  check(n <= INT_MAX ? cub::DeviceReduce::Sum(storage, bytes, in, sum, static_cast<int>(n), stream)
                     : cub::DeviceReduce::Sum(storage, bytes, in, sum, n, stream));
}

ASSAY_EXTEND(reduce, p) {
  const problems::Reduce reduce(p);
  std::size_t needed = 0;
  if (p.device().is_gpu) {
    cub_sum(nullptr, needed, nullptr, nullptr, reduce.n, nullptr);
  }
  const auto storage = p.scratch<char>(needed);
  p.baseline("vendor", [=](Stream stream) {
     std::size_t bytes = storage.size();
     cub_sum(storage, bytes, reduce.in, reduce.sum, reduce.n, stream);
   }).note("cub::DeviceReduce::Sum");
}

}  // namespace
}  // namespace assay::kernels
