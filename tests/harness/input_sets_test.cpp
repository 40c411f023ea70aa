#include "record/claim.hpp"
#include "support/files.hpp"
#include "support/property.hpp"
#include "support/scripted_device.hpp"

#include <cmath>
#include <ranges>

namespace assay::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class InputSets : public testing::Test {
 protected:
  std::vector<Result> check(const std::function<void(Problem&)>& body, std::uint64_t seed = 1) {
    return device.run(body, {.seed = seed, .check_only = true});
  }

  ScriptedDevice device;
};

struct Mapping {
  Mapping(Problem& p, double (*reference)(double))
      : x(p.input<float>("x", {8, 32})),
        y(p.output<float>("y", {8, 32})),
        expectation(
            p.expect(y, [reference, in = x](std::size_t i) { return reference(in.host(i)); })) {}

  template <class Function>
  [[nodiscard]] auto by(Function function) const {
    return [function, in = x, out = y] {
      std::transform(in.data(), in.data() + in.size(), out.data(), function);
    };
  }

  Buffer<float> x;
  Buffer<float> y;
  Expectation expectation;
};

double unchanged(double x) { return x; }

std::string reason_for(const Result& row, const std::string& check) {
  const auto& omitted = row.check.value().not_made;
  const auto found = std::ranges::find(omitted, check, &OmittedCheck::name);
  return found != omitted.end() ? found->reason : "";
}

TEST_F(InputSets, NoSetLeavesADeclaredRangeOrTouchesAFilledInput) {
  expect_property([&] {
    const double scale = std::ldexp(1, *rc::gen::resize(100, rc::gen::inRange(-12, 12)));
    const double low = scale * *rc::gen::resize(100, rc::gen::inRange(-4, 4));
    const double high = low + scale * *rc::gen::inRange(1, 6);
    const bool is_domain = *rc::gen::arbitrary<bool>();
    bool has_strayed = false;
    const auto rows = check(
        [&](Problem& p) {
          auto x = p.input<double>({4, 8});
          x = is_domain ? x.domain(low, high) : x.uniform(low, high);
          const auto index = p.input<int>(32).uniform(3, 32);
          const auto fixed = p.input<float>(32).fill([](std::size_t i) { return i; });
          const auto y = p.output<double>(32);
          p.expect(y, [=](std::size_t i) { return x.host(index.host(i)); }).exact();
          p.baseline("gather", [=, &has_strayed] {
            for (std::size_t i = 0; i < 32; ++i) {
              const int from = index.data()[i];
              has_strayed |= x.data()[i] < low || x.data()[i] > high || from < 3 || from >= 32 ||
                             fixed.data()[i] != static_cast<float>(i);
              y.data()[i] = x.data()[from % 32];
            }
          });
        },
        *rc::gen::arbitrary<std::uint32_t>());
    RC_ASSERT(!has_strayed);
    RC_ASSERT(rows[0].status == Status::pass);
    RC_ASSERT(rows[0].check.value().input_sets.size() >= 9U);
  });
}

TEST_F(InputSets, ASetOnWhichTheReferenceIsUndefinedIsLeftOutAndNamed) {
  const Result row = check([](Problem& p) {
                       const Mapping m(p, [](double x) { return 1 / x; });
                       p.leave_out("Uneven rows", "callers scale them");
                       p.baseline("inverse", m.by([](float x) { return 1 / x; }));
                     }).front();
  EXPECT_EQ(row.status, Status::pass);
  EXPECT_THAT(reason_for(row, "zero-rows"), HasSubstr("NaN or infinite"));
  EXPECT_THAT(reason_for(row, "uneven-rows"), HasSubstr("callers scale them"));
  EXPECT_THAT(row.check->input_sets, Contains("large"));
}

TEST_F(InputSets, LostAccuracyIsAFlagAndAWrongAnswerAFailure) {
  const auto rows = check([](Problem& p) {
    Mapping m(p, [](double x) { return std::expm1(x); });
    m.x.uniform(-1, 1);
    p.baseline("careful", m.by([](float x) { return std::expm1(x); }));
    p.variant("cancels", m.by([](float x) { return std::exp(x) - 1; }));
    p.variant("wrong-at-zero", m.by([](float x) { return x == 0 ? 1 : std::expm1(x); }));
  });
  EXPECT_THAT(rows[0].flags, IsEmpty());
  EXPECT_THAT(rows[1].check->weak_sets, Contains(InputSet::tiny));
  EXPECT_EQ(rows[1].status, Status::pass);
  EXPECT_EQ(rows[2].failure.value().input.value().set, InputSet::zero_rows);
}

TEST_F(InputSets, ValuesThatOneRoundingMakesEqualAreTies) {
  const auto rows = check([](Problem& p) {
    const auto x = p.input<float>({64, 2});
    const auto winner = p.output<int>(64);
    p.expect(winner, [=](std::size_t row) { return x.host(2 * row + 1) > x.host(2 * row); });
    const auto ranking_by = [=](float (*key)(float)) {
      return [=] {
        for (std::size_t row = 0; row < 64; ++row) {
          winner.data()[row] = key(x.data()[2 * row + 1]) > key(x.data()[2 * row]) ? 1 : 0;
        }
      };
    };
    p.baseline("by-value", ranking_by([](float value) { return value; }));
    p.variant("shifted", ranking_by([](float value) { return value + 1; }));
    p.variant("coarse", ranking_by([](float value) { return value + 1e5F; }));
  });
  EXPECT_THAT(rows[0].flags, IsEmpty());
  EXPECT_THAT(rows[1].flags.at(0).message, HasSubstr("only among ties"));
  EXPECT_EQ(rows[2].status, Status::fail);
}

TEST_F(InputSets, SignedIntegersAreDataAndAlsoGetTheWholeOfTheirType) {
  const auto rows = check([](Problem& p) {
    const auto x = p.input<std::int8_t>(4096);
    const auto y = p.output<int>(4096);
    p.expect(y, [=](std::size_t i) { return std::abs(x.host(i)); });
    const auto by = [=](int (*magnitude)(std::int8_t)) {
      return [=] { std::transform(x.data(), x.data() + x.size(), y.data(), magnitude); };
    };
    p.baseline("wide", by([](std::int8_t value) { return std::abs(value); }));
    p.variant("narrow",
              by([](std::int8_t value) { return value == INT8_MIN ? INT8_MIN : std::abs(value); }));
  });
  EXPECT_THAT(rows[0].flags, IsEmpty());
  EXPECT_THAT(rows[1].check->weak_sets, Contains(InputSet::large));
}

TEST_F(InputSets, EqualIntegerKeysAreTiesAndAWrongMaximumIsNot) {
  const auto rows = check([](Problem& p) {
    const auto keys = p.input<int>({16, 32}).uniform(-1e9, 1e9);
    const auto place = p.output<int>(16);
    p.expect(place, [=](std::size_t row) {
      const auto columns = std::views::iota(std::size_t{0}, std::size_t{32});
      return *std::ranges::max_element(
          columns, {}, [&](std::size_t column) { return keys.host(32 * row + column); });
    });
    const auto by = [=](bool (*beats)(int, int)) {
      return [=] {
        for (std::size_t row = 0; row < 16; ++row) {
          const int* const first = keys + 32 * row;
          place.data()[row] = static_cast<int>(std::max_element(first, first + 32, beats) - first);
        }
      };
    };
    p.baseline("first", by([](int best, int key) { return key > best; }));
    p.variant("last", by([](int best, int key) { return key >= best; }));
    p.variant("positive-only", by([](int best, int key) { return key > std::max(best, 0); }));
  });
  EXPECT_THAT(rows[0].flags, IsEmpty());
  EXPECT_THAT(rows[1].flags.at(0).message, HasSubstr("only among ties"));
  EXPECT_EQ(rows[2].status, Status::fail);
}

TEST_F(InputSets, AValueDependentWinCountsOnlyAgainstABaselineThatIsAsWeak) {
  for (const bool baseline_is_weak : {false, true}) {
    const auto rows = device.run([&](Problem& p) {
      const Mapping m(p, unchanged);
      const auto taking = [&](double time_ns, float limit) {
        return [=, this, launch = m.by([=](float x) { return std::clamp(x, -limit, limit); })] {
          launch();
          device.elapsed_ns = time_ns;
        };
      };
      p.baseline("base", taking(1000, baseline_is_weak ? 2 : INFINITY));
      p.variant("quick", taking(500, 2));
    });
    EXPECT_TRUE(rows[1].has_flag(FlagKind::value_dependent));
    EXPECT_EQ(rows[1].verdict, stats::Verdict::faster);
    EXPECT_EQ(tally_of(rows).improved, baseline_is_weak ? 1 : 0);
  }
}

TEST_F(InputSets, TheBoundFollowsTheConditioningAndNoFurther) {
  // The result is a thousandth of the terms that it is the difference of.
  const auto rows = check([](Problem& p) {
    Mapping m(p, [](double x) { return x * x - 1e6; });
    m.x.uniform(999.5, 1000.5);
    m.expectation.terms(1);
    p.baseline("stable", m.by([](float x) { return x * x - 1e6F; }));
    p.variant("off", m.by([](float x) { return x * x - 1e6F + 20; }));
  });
  EXPECT_EQ(rows[0].status, Status::pass) << rows[0].failure.value_or(Failure{}).message;
  EXPECT_GT(rows[0].error.value(), 1e-5);
  EXPECT_EQ(rows[1].status, Status::fail);
}

TEST_F(InputSets, TheCheckSaysWhatItWouldMiss) {
  const auto missed_with = [&](double relative) {
    return check([=](Problem& p) {
             Mapping m(p, unchanged);
             m.expectation.tolerance(relative);
             p.baseline("copy", m.by(unchanged));
           })
        .front();
  };
  EXPECT_THAT(missed_with(1e-6).flags, IsEmpty());
  EXPECT_THAT(missed_with(0.1).check->would_pass, Contains("one row of 'y' 5% off"));
  EXPECT_TRUE(missed_with(0.1).has_flag(FlagKind::weak_check));

  const auto rows = check([](Problem& p) {
    const auto x = p.input<float>("x", {64, 256}).uniform(0, 1);
    const auto y = p.output<float>("y", 64);
    const auto sum_of = [=](const auto& value, std::size_t row) {
      double sum = 1e4;
      for (std::size_t column = 0; column < 256; ++column) {
        sum += value(row * 256 + column);
      }
      return sum;
    };
    p.expect(y, [=](std::size_t row) {
       return sum_of([&](std::size_t i) { return x.host(i); }, row);
     }).tolerance(0.03);
    p.baseline("sum", [=] {
      for (std::size_t row = 0; row < 64; ++row) {
        y.data()[row] = static_cast<float>(sum_of([&](std::size_t i) { return x.data()[i]; }, row));
      }
    });
  });
  EXPECT_THAT(
      rows[0].check->would_pass,
      ElementsAre("a neighbour's row in 'y'", "a dropped tail of each row", "fp16 precision"));
}

TEST_F(InputSets, APredicateThatZerosMeetIsAWeakCheck) {
  const auto rows = check([](Problem& p) {
    const auto x = p.input<int>(64);
    const auto y = p.output<int>(64);
    p.expect_that(y, [=] {
      const auto indices = std::views::iota(0, 64);
      return std::ranges::is_sorted(indices, {}, [&](int i) { return y.result(i); });
    });
    p.baseline("sort",
               [=] { std::partial_sort_copy(x.data(), x.data() + 64, y.data(), y.data() + 64); });
    p.variant("copy", [=] { std::copy_n(x.data(), 64, y.data()); });
  });
  EXPECT_THAT(rows[0].check->would_pass, ElementsAre("all zeros"));
  EXPECT_THAT(rows[1].failure.value().message, HasSubstr("fails the problem's own test"));
}

TEST_F(InputSets, NoTwoRoundsInARowShareInputsAndTheLastCheckHasFreshOnes) {
  std::vector<float> timed;
  std::vector<float> all;
  const auto rows = device.run(
      [&](Problem& p) {
        const Mapping m(p, unchanged);
        p.baseline("copy", [&, m] {
          m.by(unchanged)();
          all.push_back(*m.x.data());
          if (device.is_timing) {
            timed.push_back(all.back());
          }
        });
        p.variant("remembers", [this, m, kept = std::vector<float>(), timed_calls = 0]() mutable {
          timed_calls += device.is_timing ? 1 : 0;
          if (timed_calls < 10) {
            kept.assign(m.x.data(), m.x.data() + m.x.size());
          }
          std::ranges::copy(kept, m.y.data());
        });
      },
      {.warmup = 0, .benchmark = 20});
  EXPECT_EQ(timed.size(), 20);
  EXPECT_EQ(std::ranges::adjacent_find(timed), timed.end());
  EXPECT_EQ(std::ranges::count(all, all.back()), 1);
  EXPECT_EQ(rows[1].failure.value().cause, Cause::stale_result);
  EXPECT_FALSE(rows[1].median_ns);
}

TEST_F(InputSets, AVariantThatWorksOnlyAtItsOwnShapeGetsItsSetsThere) {
  constexpr std::size_t own = 1 << 20;
  const auto rows = check([](Problem& p) {
    const auto n = p.dim("n", {own});
    const auto x = p.input<float>(n);
    const auto y = p.output<float>(n);
    p.expect(y, [=](std::size_t i) { return x.host(i); }).exact();
    p.baseline("any-size", [=] { std::copy_n(x.data(), n, y.data()); });
    p.variant("one-size", [=] { std::copy_n(x.data(), n == own ? n : 0, y.data()); });
  });
  EXPECT_EQ(rows[0].check->structured_dims, Shape{own / 2});
  EXPECT_EQ(rows[1].check->structured_dims, Shape{own});
  EXPECT_EQ(rows[1].status, Status::pass);
  EXPECT_THAT(rows[1].flags, IsEmpty());
}

TEST_F(InputSets, MistakesInADeclarationNameTheirFix) {
  struct Pair {
    float value;
    int index;
  };
  const auto declaring = [&](void (*body)(Problem&)) { return [=, this] { check(body); }; };
  EXPECT_THAT(declaring([](Problem& p) { p.output<Pair>("y", 1); }),
              refuses_with("name their members"));
  EXPECT_THAT(declaring([](Problem& p) { p.input<float>({4, 4}).strides(2, 1); }),
              refuses_with("overlap"));
  EXPECT_THAT(declaring([](Problem& p) { p.input<float>({4, 4}).strides(-4, 1); }),
              refuses_with("negative"));
  EXPECT_THAT(declaring([](Problem& p) { p.input<float>({4, 4}).strides(4); }),
              refuses_with("one stride for each"));
  EXPECT_THAT(declaring([](Problem& p) { p.input<int>(1).may_hold(NAN); }),
              refuses_with("cannot hold nan"));
  EXPECT_THAT(declaring([](Problem& p) { p.input<float>(1).normal(0, 0); }),
              refuses_with("positive deviation"));
  EXPECT_THAT(declaring([](Problem& p) { p.input<float>(1).uniform(0, 2).domain(0, 1); }),
              refuses_with("outside its domain"));
  EXPECT_THAT(declaring([](Problem& p) { p.expect_baseline(p.output<float>(5)).any_order(2); }),
              refuses_with("groups of 2"));
  EXPECT_THAT(declaring([](Problem& p) { p.leave_out("random", ""); }),
              refuses_with("structured input set"));
}

}  // namespace
}  // namespace assay::test
