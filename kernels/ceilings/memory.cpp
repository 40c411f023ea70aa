// The problems behind the ceilings for writing DRAM and for reading the last-level cache.
#include "common/all_cores.hpp"
#include "common/host_simd.hpp"
#include "common/special_problems.hpp"

#include <assay/problems.hpp>

#include <atomic>
#include <bit>
#include <cstdint>
#include <numeric>

namespace assay::kernels {
namespace {

ASSAY_INTERNAL_PROBLEM(_write, p) {
  const auto n = p.dim("n", {1 << 20});
  const auto value = p.input<float>("value", 1);
  const auto out = p.output<float>("out", n);
  p.expect(out, [=](std::size_t) { return value.host(0); }).exact();
  p.baseline("all-cores", [=] {
    on_all_cores(n, core_grain, [=](std::size_t begin, std::size_t end) {
      std::fill(out + begin, out + end, *value);
    });
  });
}

ASSAY_WIDE_VECTORS std::uint32_t sum_repeatedly(const std::uint32_t* first,
                                                const std::uint32_t* last, std::size_t repeats) {
  std::uint32_t sum = 0;
  for (std::size_t pass = 0; pass < repeats; ++pass) {
    asm volatile("" : : : "memory");  // Or the compiler would read once and multiply.
    sum = std::accumulate(first, last, sum);
  }
  return sum;
}

// Adds up the same words many times over, modulo 2^32.
ASSAY_INTERNAL_PROBLEM(_cache, p) {
  const auto n = std::bit_floor(std::max<std::size_t>(p.dim("n", {1 << 20}), 4));
  const auto repeats = p.parameter("repeats", {p.device().is_gpu ? 255U : 63U});
  const auto in = p.input<std::uint32_t>("in", n).uniform(0, 0x1p32);
  const auto total = p.inout<std::uint32_t>("total", 1);
  p.bytes(repeats * n * sizeof(std::uint32_t));
  p.expect(total, [=](std::size_t) {
    std::uint64_t sum = 0;
    for (std::size_t i = 0; i < n; ++i) {
      sum += in.host(i);
    }
    return static_cast<std::uint32_t>(total.host(0) + repeats * sum);
  });
  p.baseline("all-cores", [=] {
    on_all_cores(n, 1024, [=](std::size_t begin, std::size_t end) {
      std::atomic_ref(*total) += sum_repeatedly(in + begin, in + end, repeats);
    });
  });
}

}  // namespace
}  // namespace assay::kernels
