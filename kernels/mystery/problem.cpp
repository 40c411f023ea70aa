// Kernels with one planted bottleneck each, for testing a diagnosis and for learning to make one.
#include "common/special_problems.hpp"
#include "mystery/answers.hpp"

#include <assay/assay.hpp>

namespace assay::kernels {
namespace {

using namespace mystery;

// Its wins are planted, so they have no place in a claim that nobody asked them into.
ASSAY_PROBLEM_ON_REQUEST(mystery, p) {
  const auto number = p.parameter("case", {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11});
  p.require(number >= 1 && number <= case_count, "the cases are 1 to 11");
  const auto in = p.input<Word>("in", words).uniform(0, 4e9);
  const auto out = p.output<Word>("out", output_words(number));
  const auto word = [=](unsigned i) { return static_cast<Word>(in.host(i)); };
  if (number == 7) {
    p.expect_all(out, [=](std::uint64_t* counts) {
      for (unsigned i = 0; i < words; ++i) {
        ++counts[word(i) % bins];
      }
    });
  } else {
    p.expect(out, [=](std::size_t i) { return answer(number, word, static_cast<unsigned>(i)); });
  }
}

}  // namespace
}  // namespace assay::kernels
