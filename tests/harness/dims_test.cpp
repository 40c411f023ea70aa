#include "harness/plan/dims.hpp"
#include "support/files.hpp"
#include "support/property.hpp"

namespace assay::test {
namespace {

TEST(Dims, SizesAreReadAsPeopleWriteThem) {
  EXPECT_EQ(parse_dims("4096 1e8 1.5E3 2^20 1_000 1'000'003"),
            (Sweep{{4096}, {100'000'000}, {1500}, {1 << 20}, {1000}, {1'000'003}}));
  EXPECT_EQ(parse_dims("256x384X640"), (Sweep{{256}, {384}, {640}}));
}

TEST(Dims, RangesIncludeTheirEnds) {
  EXPECT_EQ(parse_dims("256..1024*2 1..10+4 3..5 1e2..1e+3*10"),
            (Sweep{{256, 512, 1024}, {1, 5, 9}, {3, 4, 5}, {100, 1000}}));
  EXPECT_EQ(combine(parse_dims("1..2 7 3..4")),
            (std::vector<Shape>{{1, 7, 3}, {1, 7, 4}, {2, 7, 3}, {2, 7, 4}}));
}

TEST(Dims, AmbiguousOrEndlessInputIsRefused) {
  for (const auto& [text, words] : {std::pair{"1,000", "no commas"},
                                    {"1.000", "whole number"},
                                    {"64k", "not a size"},
                                    {"-2^2", "whole number"},
                                    {"2^64", "too large"},
                                    {"1e999", "too large"},
                                    {"nan", "not a size"},
                                    {"8..4", "does not rise"},
                                    {"4..8*1", "does not rise"},
                                    {"4..8+0", "whole number"},
                                    {"1..1e15", "limit of 10000"},
                                    {"1..200 1..200", "limit of 10000"},
                                    {"", "at least one"}}) {
    EXPECT_THAT([text = text] { combine(parse_dims(text)); }, refuses_with(words)) << text;
  }
}

TEST(Dims, ANameIsNotTakenForASize) {
  EXPECT_TRUE(looks_like_dims("-5"));
  EXPECT_TRUE(looks_like_dims("2^8..2^9*2"));
  EXPECT_FALSE(looks_like_dims("2dconv.cu"));
  EXPECT_FALSE(looks_like_dims("-a"));
}

TEST(Dims, AnyTextGivesPositiveSizesOrAnError) {
  expect_property([] {
    const auto text =
        *rc::gen::container<std::string>(rc::gen::elementOf(std::string("0112345..*+^ex _")));
    try {
      for (const Shape& shape : combine(parse_dims(text))) {
        RC_ASSERT(std::ranges::count(shape, 0) == 0);
      }
    } catch (const Error& error) {
      RC_ASSERT(error.verdict() == Verdict::bad_input);
    }
  });
}

TEST(Dims, APrintedShapeReadsBack) {
  expect_property([] {
    const auto shape =
        *rc::gen::nonEmpty(rc::gen::container<Shape>(rc::gen::inRange<std::size_t>(1, 1UL << 53U)));
    RC_ASSERT(combine(parse_dims(shape_text(shape))) == std::vector<Shape>(1, shape));
  });
}

}  // namespace
}  // namespace assay::test
