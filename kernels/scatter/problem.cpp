// bins[index[i]] += values[i] at random indices. There is little locality to find, so cleverness
// is not expected to pay.
#include <assay/problems.hpp>

#include <cstdint>

namespace assay::kernels {
namespace {

constexpr std::size_t updates_per_bin = 16;

void scatter_loop(const std::uint32_t* index, const float* values, float* bins, std::size_t n,
                  std::size_t lookahead) {
  for (std::size_t i = 0; i < n; ++i) {
    if (lookahead > 0 && i + lookahead < n) {
      __builtin_prefetch(&bins[index[i + lookahead]], 1);
    }
    bins[index[i]] += values[i];
  }
}

ASSAY_PROBLEM(scatter, p) {
  const bool is_gpu = p.device().is_gpu;
  const auto n = p.dim("n", {is_gpu ? 1U << 26U : 1U << 21U, 1'000'003});
  const std::size_t bin_count = ceil_div(n, updates_per_bin);
  p.require(bin_count < UINT32_MAX, "the bins must fit a 32-bit index; use a smaller shape");
  const auto index = p.input<std::uint32_t>("index", n).uniform(0, static_cast<double>(bin_count));
  const auto values = p.input<float>("values", n);
  const auto bins = p.inout<float>("bins", bin_count);
  p.flops(n);
  p.expect_all(bins,
               [=](double* expected) {
                 for (std::size_t bin = 0; bin < bin_count; ++bin) {
                   expected[bin] = bins.host(bin);
                 }
                 for (std::size_t i = 0; i < n; ++i) {
                   expected[index.host(i)] += values.host(i);
                 }
               })
      .terms(updates_per_bin)
      .scale(2.4);

  p.baseline("plain", [=] { scatter_loop(index, values, bins, n, 0); }).note("a loop");
  p.variant("prefetched", [=] {
     scatter_loop(index, values, bins, n, 16);
   }).note("fetches each bin 16 updates early");
}

}  // namespace
}  // namespace assay::kernels
