// Seeded CUDA programs whose kernels read and write shared memory, with some of the barriers that
// they need. Each statement has a line of its own, so that two race checkers can be compared by
// the pairs of lines that they report.
#pragma once

#include <assay/random.hpp>

#include <fmt/core.h>

#include <array>
#include <string>

namespace assay::test {

class RandomSharing {
 public:
  explicit RandomSharing(std::uint64_t seed) : random_(seed) {}

  std::string text(int kernels) {
    std::string source;
    std::string launches;
    for (int number = 0; number < kernels; ++number) {
      source += kernel(number);
      launches += fmt::format("kernel{}<<<1, {}>>>(out);\n", number, 32 * (1 + pick(3)));
    }
    return source + "int main() {\nunsigned* out;\ncudaMalloc(&out, 512);\n" + launches +
           "return cudaDeviceSynchronize();\n}\n";
  }

 private:
  unsigned pick(unsigned count) { return static_cast<unsigned>(random_.bits() % count); }

  template <std::size_t count>
  const char* pick(const std::array<const char*, count>& options) {
    return options.at(pick(count));
  }

  std::string kernel(int number) {
    std::string text = fmt::format(R"(__global__ void kernel{}(unsigned* out) {{
__shared__ unsigned s[256];
const unsigned t = threadIdx.x, n = blockDim.x;
unsigned v = t;
for (unsigned i = t; i < 256; i += n) s[i] = i;
__syncthreads();
)",
                                   number);
    for (unsigned count = 3 + pick(4); count > 0; --count) {
      text += access();
      text += synchronisation();
    }
    return text + "out[t] = v;\n}\n";
  }

  std::string access() {
    const char* guard = pick(
        std::array{"", "", "", "if (t < 16) ", "if (t == 5) ", "if (t % 2) ", "if (t >= 32) "});
    // No two threads share one of these places, so a write alone does not race.
    const char* own_place =
        pick(std::array{"t", "t", "t ^ 1", "t ^ 16", "t ^ 32", "(t + 1) % n", "n - 1 - t", "2 * t",
                        "t + 128", "t / 32 * 32 + (t + 5) % 32"});
    const char* common_place = pick(std::array{"0", "t / 32", "t / 2", "t % 32", "200"});
    const char* form = pick(
        std::array{"v += s[{0}];", "v += s[{0}];", "v += s[{1}];", "s[{0}] = v * 256 + t + 1;",
                   "s[{0}] = v * 256 + t + 1;", "s[{0}] += t + 1;", "atomicAdd(&s[{1}], t + 1);",
                   "((unsigned char*)s)[{0}] = 255 - t;", "v += ((unsigned short*)s)[{0}];"});
    return guard + fmt::format(fmt::runtime(form), own_place, common_place) + "\n";
  }

  const char* synchronisation() {
    return pick(std::array{"", "", "__syncthreads();\n", "__syncthreads();\n", "__syncthreads();\n",
                           "v += __syncthreads_or(t == 3);\n", "__syncwarp();\n", "__syncwarp();\n",
                           "__syncwarp(t % 32 < 16 ? 0xffffu : 0xffff0000u);\n",
                           "__threadfence_block();\n"});
  }

  Random random_;
};

}  // namespace assay::test
