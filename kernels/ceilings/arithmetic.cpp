// The FP32 and FP64 ceilings: x = x * 1 + 3, many times over, on whole numbers. The result is
// exact, so one skipped operation shows. The 1 and the 3 are inputs, so no compiler can fold them.
#include "common/all_cores.hpp"
#include "common/special_problems.hpp"

#include <assay/problems.hpp>

#include <cstring>

namespace assay::kernels {
namespace {

// Enough independent vectors to hide an FMA's latency, and few enough for sixteen registers.
constexpr std::size_t chains = 12;

template <class T, std::size_t vector_bytes>
[[gnu::always_inline]] inline void run_chains(const T* in, const T* terms, T* out,
                                              std::size_t count, std::size_t steps) {
  using Vector [[gnu::vector_size(vector_bytes)]] = T;
  const T factor = terms[0];
  const T addend = terms[1];
  for (std::size_t first = 0; first < count; first += chains * vector_bytes / sizeof(T)) {
    Vector values[chains];
    std::memcpy(values, in + first, sizeof(values));
    for (std::size_t step = 0; step < steps; ++step) {
#pragma GCC unroll 12
      for (Vector& value : values) {
        value = value * factor + addend;
      }
    }
    std::memcpy(out + first, values, sizeof(values));
  }
}

#ifdef __x86_64__
template <class T>
[[gnu::target("avx512f")]] void run_with_avx512(const T* in, const T* terms, T* out,
                                                std::size_t count, std::size_t steps) {
  run_chains<T, 64>(in, terms, out, count, steps);
}

template <class T>
[[gnu::target("fma")]] void run_with_fma(const T* in, const T* terms, T* out, std::size_t count,
                                         std::size_t steps) {
  run_chains<T, 32>(in, terms, out, count, steps);
}
#endif

template <class T>
auto widest_chains() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f")) {
    return run_with_avx512<T>;
  }
  if (__builtin_cpu_supports("fma")) {
    return run_with_fma<T>;
  }
#endif
  return +[](const T* in, const T* terms, T* out, std::size_t count, std::size_t steps) {
    run_chains<T, 16>(in, terms, out, count, steps);
  };
}

template <class T>
void declare_chains(Problem& p) {
  constexpr std::size_t host_grain = chains * 64 / sizeof(T);
  const std::size_t per_multiprocessor = p.device().is_gpu ? 16'384 : 64 * host_grain;
  const std::size_t n = per_multiprocessor * p.device().multiprocessors;
  const auto steps = p.parameter("steps", {131'072 / sizeof(T)});
  const auto in =
      p.input<T>("in", n).fill([](std::size_t, Random& random) { return random.below(1000); });
  const auto terms = p.input<T>("terms", 2).fill([](std::size_t i) { return i == 0 ? 1 : 3; });
  const auto out = p.output<T>("out", n);
  p.flops(2 * n * steps);
  p.expect(out,
           [=](std::size_t i) { return in.host(i) + terms.host(1) * static_cast<double>(steps); })
      .exact()
      .terms(1);
  p.baseline("all-cores", [=] {
    on_all_cores(n, host_grain, [=](std::size_t begin, std::size_t end) {
      widest_chains<T>()(in + begin, terms, out + begin, end - begin, steps);
    });
  });
}

ASSAY_INTERNAL_PROBLEM(_fp32, p) { declare_chains<float>(p); }

ASSAY_INTERNAL_PROBLEM(_fp64, p) { declare_chains<double>(p); }

}  // namespace
}  // namespace assay::kernels
