#include "base/outputs.hpp"
#include "base/text.hpp"
#include "port/verify/buffers.hpp"
#include "support/files.hpp"
#include "support/property.hpp"

#include <cmath>

namespace assay::port {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Optional;

class CompareBuffers : public testing::Test {
 protected:
  /// Of a run with one launch and one buffer.
  template <class T>
  Journal journal_of(const std::string& parameters, const std::vector<T>& values,
                     std::uint32_t place = 0x7f00) {
    const std::string bytes(reinterpret_cast<const char*>(values.data()),
                            values.size() * sizeof(T));
    contents.write(sha256(bytes), bytes);
    return {{{"k",
              "k(" + parameters + ")",
              JournalLaunch::Record::at_once,
              {{"", bytes.size(), sha256(bytes)}},
              {place}}}};
  }

  template <class T>
  bool agree(const std::string& parameters, const std::vector<T>& one,
             const std::vector<T>& other) {
    return !compare(journal_of(parameters, one), journal_of(parameters, other)).kernel;
  }

  BufferComparison compare(const Journal& reference, const Journal& found,
                           const Journal* again = nullptr) {
    return compare_buffers(reference, again, found, contents.path(), default_tolerance);
  }

  test::TempFolder contents;
};

TEST_F(CompareBuffers, RealsHaveATolerance) {
  EXPECT_TRUE(agree<float>("float*", {1, 2, 1e-9F, NAN}, {1.00005F, 2, -1e-9F, -NAN}));
  EXPECT_FALSE(agree<float>("float*", {1, 2}, {1, 2.001F}));
  EXPECT_FALSE(agree<float>("float*", {1, 2}, {1, NAN}));
  EXPECT_FALSE(agree<float>("float*", {1, INFINITY}, {1, 1e30F}));
  EXPECT_FALSE(agree<float>("float*", {1, 2, 3, 3e38F}, {1.5F, 2, 3, 3e38F}));
  EXPECT_TRUE(agree<double>("double*", {1, 2}, {1 + 1e-9, 2}));
  EXPECT_FALSE(agree<double>("double*", {1, 2}, {1 + 1e-6, 2}));
}

TEST_F(CompareBuffers, IntegersMustBeEqualWhateverTheyLookLike) {
  EXPECT_FALSE(agree<int>("int const*, unsigned int*, float", {1'000'000'007}, {1'000'000'008}));
  EXPECT_FALSE(agree<int>("float*, int*", {5'000'000, 7}, {5'000'001, 7}));
  EXPECT_FALSE(agree<int>("float*, int*", {-1, 7}, {-2, 7}));
  EXPECT_FALSE(agree<std::int64_t>("Node*", {1LL << 40}, {(1LL << 40) + 1}));
}

TEST_F(CompareBuffers, AnyChangedIntegerIsFound) {
  test::expect_property([&] {
    auto values = *rc::gen::nonEmpty<std::vector<std::uint8_t>>();
    const auto before = values;
    values[*rc::gen::inRange<std::size_t>(0, values.size())] ^= 1U << *rc::gen::inRange(0, 8);
    RC_ASSERT(!agree("unsigned char*", before, values));
  });
}

TEST_F(CompareBuffers, AddressesMayDiffer) {
  using Words = std::vector<std::uint64_t>;
  EXPECT_FALSE(compare(journal_of("int**", Words{0x7f00'00001000}),
                       journal_of("int**", Words{0x7e11'00002000}, 0x7e11))
                   .kernel);
  EXPECT_TRUE(
      compare(journal_of("int**", Words{0x7f00'00001000}), journal_of("int**", Words{0}, 0x7e11))
          .kernel);
}

TEST_F(CompareBuffers, WhatVariesInTheOriginalIsNotHeldAgainstThePort) {
  using Ints = std::vector<int>;
  const Journal reference = journal_of("int*", Ints{1, 2, 3});
  const Journal shuffled = journal_of("int*", Ints{3, 1, 2});
  const Journal clocked = journal_of("int*", Ints{1, 2, 9});
  EXPECT_TRUE(compare(reference, shuffled, &reference).kernel);
  EXPECT_EQ(compare(reference, journal_of("int*", Ints{2, 3, 1}), &shuffled).kernel, std::nullopt);
  EXPECT_EQ(compare(reference, journal_of("int*", Ints{2, 3, 1}), &shuffled).compared_launches, 1);
  EXPECT_TRUE(compare(reference, clocked, &shuffled).kernel);
  const BufferComparison unsteady = compare(reference, shuffled, &clocked);
  EXPECT_EQ(unsteady.compared_launches, 0);
  EXPECT_THAT(unsteady.notes, ElementsAre(HasSubstr("was not compared")));
}

TEST_F(CompareBuffers, AMissingLaunchIsADifference) {
  EXPECT_EQ(compare(journal_of("int*", std::vector{1}), {}).difference,
            "it makes 0 launches, where the original makes 1");
}

TEST(Journal, NamesKernelsAlikeFromAGpuAndFromTheLaneModel) {
  const Journal journal = parse_journal(
      "launch\t_Z4fillIfEvPT_\t1\nbuffer\t\t8\tabc\nlaunch\tZ4fillIfEvPT_EUlvE_"
      "\t0\nlaunch\tf\t0\nlaunch\tcut");
  ASSERT_EQ(journal.launches.size(), 3);
  EXPECT_EQ(journal.launches[0].buffers.at(0).bytes, 8);
  EXPECT_EQ(journal.launches[0].kernel, "fill");
  EXPECT_EQ(journal.launches[1].kernel, "fill");
  EXPECT_THAT(journal.launches[1].signature, HasSubstr("(float*)"));
  EXPECT_EQ(journal.launches[2].kernel, "f");
}

TEST(Journal, AnyTextIsRead) {
  test::expect_property([] {
    const auto pieces = *rc::gen::container<std::vector<std::string>>(rc::gen::element<std::string>(
        "launch", "buffer", "state", "places", "fault", "\t", "\n", "1", "_Z", "-"));
    RC_ASSERT(std::cmp_less_equal(parse_journal(join(pieces, "")).launches.size(),
                                  std::ranges::count(pieces, "launch")));
  });
}

TEST(Outputs, DifferOnlyWhereItMatters) {
  const OutputRules rules{.tolerance = 1e-4, .ignores_times = true};
  EXPECT_EQ(output_difference({"sum 1.2345\nat 0x7f0012345678 in 3.5 ms\n"},
                              "at 0x550012345000 in 12 ms\nsum 1.2346\n", rules),
            std::nullopt);
  EXPECT_THAT(output_difference({"sum 1.2345\n"}, "sum 1.2355\n", rules),
              Optional(HasSubstr("'sum 1.2355'")));
  EXPECT_THAT(output_difference({"count 100000\n"}, "count 100001\n", rules),
              Optional(HasSubstr("100001")));
  EXPECT_THAT(output_difference({"a\nb\n"}, "a\n", rules), Optional(HasSubstr("nothing more")));
  EXPECT_EQ(output_difference({"pid 1 ok\n", "pid 2 ok\n"}, "pid 3 ok\n", rules), std::nullopt);
  EXPECT_THAT(output_difference({"pid 1 ok\n", "pid 2 ok\n"}, "pid 3 bad\n", rules),
              Optional(HasSubstr("bad")));
}

}  // namespace
}  // namespace assay::port
