// The GPU side of the kernels that assay calibrate compares with themselves.
#include "calibration/chain.hpp"
#include "common/grid.cuh"

#include <assay/problems.hpp>

namespace assay::kernels {
namespace {

__global__ void chain(const std::uint32_t* seed, std::size_t steps, std::size_t extra,
                      std::uint32_t* result, std::uint32_t* spare) {
  const std::uint32_t value = scramble(*seed, steps);
  *spare = scramble(value, extra);
  *result = value;
}

__global__ void stream_copy(const std::uint32_t* in, std::uint32_t* out, std::size_t n) {
  for (std::size_t i = thread_index(); i < n; i += grid_stride()) {
    out[i] = in[i];
  }
}

ASSAY_EXTEND(_chain, p) {
  const auto steps = p.dim("steps");
  const auto seed = p.buffer<std::uint32_t>("seed");
  const auto result = p.buffer<std::uint32_t>("result");
  const auto spare = p.buffer<std::uint32_t>("spare");
  const auto with_extra = [=](std::size_t extra) {
    return [=](Stream stream) { chain<<<1, 1, 0, stream>>>(seed, steps, extra, result, spare); };
  };
  p.baseline("original", with_extra(usual_extra(steps)));
  detail::assign_duty(p.variant("twin", with_extra(usual_extra(steps))), detail::Duty::twin);
  detail::assign_duty(p.variant("longer", with_extra(longer_extra(steps))), detail::Duty::slowdown);
}

ASSAY_EXTEND(_stream, p) {
  const auto in = p.buffer<std::uint32_t>("in");
  const auto out = p.buffer<std::uint32_t>("out");
  const auto copy = [=](Stream stream) {
    stream_copy<<<grid_for(in.size(), 512), 512, 0, stream>>>(in, out, in.size());
  };
  p.baseline("original", copy);
  detail::assign_duty(p.variant("twin", copy), detail::Duty::twin);
}

}  // namespace
}  // namespace assay::kernels
