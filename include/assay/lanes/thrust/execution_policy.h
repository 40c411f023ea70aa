// Adds the policies that name a stream. The host back end waits for every stream.
#pragma once

#include <thrust/detail/config.h>
#include_next <thrust/execution_policy.h>
#include <thrust/system_error.h>

namespace assay::lanes {

struct ThrustStreamPolicy : thrust::system::cpp::detail::par_t {
  [[nodiscard]] ThrustStreamPolicy on(cudaStream_t /*stream*/) const { return {}; }
};

}  // namespace assay::lanes

namespace thrust::cuda {
inline constexpr assay::lanes::ThrustStreamPolicy par;
inline constexpr assay::lanes::ThrustStreamPolicy par_nosync;
}  // namespace thrust::cuda

namespace thrust::hip {
using cuda::par;
using cuda::par_nosync;
}  // namespace thrust::hip
