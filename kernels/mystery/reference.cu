#include "mystery/cases.cuh"

namespace assay::kernels {
namespace {

using namespace mystery;

__global__ void tabulate_answers(std::size_t number, const Word* in, std::uint64_t* expected) {
  expected[thread_number()] = answer(number, [=](unsigned i) { return in[i]; }, thread_number());
}

/// A row of blocks for each bin, so that it shares no method with the variants.
__global__ void count_bins(const Word* in, std::uint64_t* expected) {
  unsigned long long count = 0;
  for (unsigned i = thread_number(); i < words; i += gridDim.x * threads) {
    count += in[i] % bins == blockIdx.y ? 1 : 0;
  }
  atomicAdd(reinterpret_cast<unsigned long long*>(&expected[blockIdx.y]), count);
}

ASSAY_EXTEND(mystery, p) {
  const auto number = p.dim("case");
  const auto in = p.buffer<Word>("in");
  p.expect_on_gpu(p.buffer<Word>("out"), [=](Stream stream, std::uint64_t* expected) {
    if (number == 7) {
      count_bins<<<dim3(threads, bins), threads, 0, stream>>>(in, expected);
    } else {
      tabulate_answers<<<output_words(number) / threads, threads, 0, stream>>>(number, in,
                                                                               expected);
    }
  });
}

}  // namespace
}  // namespace assay::kernels
