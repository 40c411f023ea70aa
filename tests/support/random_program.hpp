// Seeded CUDA programs of shuffles, votes and reductions under divergence. All that they do is
// defined by NVIDIA, so a GPU and the lane model at wave 32 must print the same.
#pragma once

#include <assay/random.hpp>

#include <fmt/core.h>

#include <array>
#include <string>

namespace assay::test {

// NOLINTBEGIN(misc-no-recursion): to a depth of three.
class RandomProgram {
 public:
  explicit RandomProgram(std::uint64_t seed) : random_(seed) {}

  /// Its output is a line for each kernel, with a hash of every thread's result.
  std::string text(int kernels) {
    std::string source = R"(#include <cstdio>
#include <vector>
__device__ unsigned mix(unsigned a, unsigned b) { return (a ^ b ^ a >> 15) * 2654435761u + 1; }
template <class T>
__device__ unsigned exchange(unsigned mask, T value, unsigned lane) {
  const T other = __shfl_sync(mask, value, lane);
  return mask >> lane % 32 & 1 ? (unsigned)(unsigned long long)other : 7;
}
void report(int number, void (*kernel)(unsigned*), dim3 block) {
  std::vector<unsigned> host(3 * block.x * block.y);
  unsigned* out = nullptr;
  cudaMalloc(&out, host.size() * sizeof(unsigned));
  kernel<<<3, block>>>(out);
  cudaMemcpy(host.data(), out, host.size() * sizeof(unsigned), cudaMemcpyDeviceToHost);
  unsigned hash = cudaGetLastError();
  for (unsigned value : host) hash = (hash ^ value) * 16777619u;
  printf("%d %08x\n", number, hash);
}
)";
    std::string calls;
    for (int number = 0; number < kernels; ++number) {
      source += fmt::format(R"(__global__ void kernel{}(unsigned* out) {{
const unsigned threads = blockDim.x * blockDim.y, id = threadIdx.y * blockDim.x + threadIdx.x, lane = id % 32;
const unsigned m0 = threads - id / 32 * 32 >= 32 ? ~0u : (1u << threads % 32) - 1;
unsigned v = mix(id, blockIdx.x);
)",
                            number);
      source += statements(0) + "v = mix(v, __syncthreads_count(v & 8));\n";
      source += statements(0) + "out[blockIdx.x * threads + id] = v;\n}\n";
      const unsigned across = pick(2) == 0 ? 32 : 1 + pick(70);
      calls +=
          fmt::format("report({0}, kernel{0}, dim3({1}, {2}));\n", number, across, 1 + pick(3));
    }
    return source + "int main() {\n" + calls + "}\n";
  }

 private:
  static constexpr int deepest = 3;

  unsigned pick(unsigned count) { return static_cast<unsigned>(random_.bits() % count); }

  template <std::size_t count>
  const char* pick(const std::array<const char*, count>& options) {
    return options.at(pick(count));
  }

  std::string condition() {
    const char* form = pick(std::array{"(v >> {} & 1)", "(lane < {})", "(lane % 5 != {} % 5)"});
    return fmt::format(fmt::runtime(form), pick(32));
  }

  /// At each depth, the variable m`depth` holds the lanes that are there.
  std::string statements(int depth) {
    std::string text;
    for (unsigned count = 2 + pick(3); count > 0; --count) {
      text += depth < deepest && pick(3) == 0 ? divergence(depth) : operation(depth);
    }
    return text;
  }

  std::string divergence(int depth) {
    const std::string test = condition();
    const std::string first = statements(depth + 1);
    if (pick(2) == 0) {
      return fmt::format(
          "{{ const bool c = {2}; unsigned m{1} = __ballot_sync(m{0}, c);\n"
          "if (c) {{\n{3}}} else {{ m{1} ^= m{0};\n{4}}} }}\n",
          depth, depth + 1, test, first, statements(depth + 1));
    }
    return fmt::format(
        "{{ unsigned left = v % 4, m{1} = __ballot_sync(m{0}, left > 0);\n"
        "for (; left > 0; --left) {{\n{2}m{1} = __ballot_sync(m{1}, left > 1); }} }}\n",
        depth, depth + 1, first);
  }

  std::string operation(int depth) {
    if (pick(2) == 0) {
      return shuffle(depth);
    }
    const char* form = pick(std::array{
        "__ballot_sync(m{0}, {1})", "__any_sync(m{0}, {1})", "__all_sync(m{0}, {1})",
        "__match_any_sync(m{0}, v % 3)", "__reduce_add_sync(m{0}, v)",
        "__reduce_min_sync(m{0}, (int)v)", "__reduce_xor_sync(m{0}, v)",
        "__ballot_sync(__match_any_sync(m{0}, v % 3), {1})", "exchange(m{0}, 3.0 * v, v >> 9)",
        "exchange(m{0}, 0x100000001ull * v, id * 7)"});
    return fmt::format("v = mix(v, {});\n", fmt::format(fmt::runtime(form), depth, condition()));
  }

  /// A lane outside the mask gives an undefined value, so a result counts only if the source,
  /// worked out here from the programming guide, is inside.
  std::string shuffle(int depth) {
    constexpr std::array<std::array<const char*, 2>, 4> kinds{{
        {"", "lane / w * w + d % w"},
        {"_up", "lane % w >= d % 32 ? lane - d % 32 : lane"},
        {"_down", "lane % w + d % 32 < w ? lane + d % 32 : lane"},
        {"_xor", "(lane ^ d % 32) / w <= lane / w ? lane ^ d % 32 : lane"},
    }};
    const auto [suffix, source] = kinds.at(pick(kinds.size()));
    const unsigned width = 32U >> pick(6);
    const std::string operand =
        pick(3) == 0 ? "v % 40" : std::to_string(pick(pick(2) == 0 ? 8 : 70));
    return fmt::format(
        "{{ const unsigned w = {}, d = {}, got = __shfl{}_sync(m{}, v, d, w);\n"
        "if (m{} >> ({}) & 1) v = mix(v, got); }}\n",
        width, operand, suffix, depth, depth, source);
  }

  Random random_;
};
// NOLINTEND(misc-no-recursion)

}  // namespace assay::test
