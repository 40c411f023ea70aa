// A chain of dependent FP64 square roots on each element. A shallow chain waits for memory and a
// deep one for the arithmetic unit, so a sweep of depths tells the two limits apart.
#include "common/all_cores.hpp"
#include "common/host_simd.hpp"

#include <assay/problems.hpp>

#include <algorithm>
#include <cmath>

namespace assay::kernels {
namespace {

double chain(double value, std::size_t depth) {
  for (std::size_t step = 0; step < depth; ++step) {
    value = std::sqrt(value);
  }
  return value;
}

/// Takes each step for a whole run of elements, so that the roots are independent and vectorise.
ASSAY_WIDE_VECTORS void chain_in_runs(const double* in, double* out, std::size_t n,
                                      std::size_t depth) {
  constexpr std::size_t run = 256;
  for (std::size_t first = 0; first < n; first += run) {
    const std::size_t end = std::min(first + run, n);
    std::copy(in + first, in + end, out + first);
    for (std::size_t step = 0; step < depth; ++step) {
      for (std::size_t i = first; i < end; ++i) {
        out[i] = std::sqrt(out[i]);
      }
    }
  }
}

ASSAY_PROBLEM(sqrt, p) {
  const std::size_t usual = p.device().is_gpu ? 100'000'000 : 100'000;
  p.all_shapes({{usual, 1}, {usual, 2}, {usual, 4}, {usual, 8}, {usual, 10}, {usual, 16}});
  const auto n = p.dim("n", {usual});
  const auto depth = p.parameter("depth", {10});
  p.require(depth <= 1'000'000, "the depth is at most 1000000");
  const auto in = p.input<double>("in", n).uniform(0.5, 1e8);
  const auto out = p.output<double>("out", n);
  p.items(n * depth, "roots");
  // Each root halves the error that it is given, so the bound does not grow with the depth.
  p.expect(out, [=](std::size_t i) { return chain(in.host(i), depth); }).terms(1);

  p.baseline("plain", [=] {
     std::transform(in.data(), in.data() + n, out.data(),
                    [=](double value) { return chain(value, depth); });
   }).note("an element at a time");
  const auto run_whole = [=] { chain_in_runs(in, out, n, depth); };
  const Variant interleaved =
      p.variant("interleaved", run_whole).note("256 chains side by side, vectorised");
  detail::assign_duty(interleaved, detail::Duty::ceiling);
  const auto run_in_pieces = [=] {
    on_all_cores(n, 4096, [=](std::size_t begin, std::size_t end) {
      chain_in_runs(in + begin, out + begin, end - begin, depth);
    });
  };
  const Variant all_cores =
      p.variant("all-cores", run_in_pieces).note("those chains on every core");
  detail::assign_duty(all_cores, detail::Duty::ceiling);
}

}  // namespace
}  // namespace assay::kernels
