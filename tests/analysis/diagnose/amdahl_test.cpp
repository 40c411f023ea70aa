#include "analysis/diagnose/phase_table.hpp"
#include "support/property.hpp"
#include "support/traces.hpp"

#include <cmath>

namespace assay::test {
namespace {

using diagnose::apply_amdahl;
using diagnose::load_program;
using diagnose::parse_phase_table;
using testing::ElementsAre;

TEST(Amdahl, GivesTheGainTheCeilingAndTheRanking) {
  const AmdahlRecord record =
      apply_amdahl(load_program(trace_fixture("phases.csv"), 0), {{"attention", 10}}, 1.8);
  EXPECT_NEAR(record.speedup.value(), 100 / 81.1, 1e-12);
  EXPECT_NEAR(record.ceiling.value(), 100 / 79.0, 1e-12);
  EXPECT_EQ(record.ranking.front().name, "layernorm");
  EXPECT_NEAR(record.ranking.front().gain_per_effort.value(), (100 / 94.0 - 1) / 0.5, 1e-12);
  EXPECT_THAT(record.target.value().parts, ElementsAre("gemm_qkv", "attention"));
}

TEST(Amdahl, NamesTakePatternsAndEverythingHasNoCeiling) {
  const diagnose::Program program = load_program(trace_fixture("phases.csv"), 0);
  EXPECT_NEAR(apply_amdahl(program, {{"GEMM*", 2}}, {}).speedup.value(), 100 / 77.0, 1e-12);
  EXPECT_EQ(apply_amdahl(program, {{"*", 2}}, {}).ceiling, std::nullopt);
  EXPECT_FALSE(apply_amdahl(program, {{"*", 2}}, 2.5).target.value().is_reachable);
  EXPECT_THAT([&] { apply_amdahl(program, {{"conv", 2}}, {}); },
              refuses_with("choose from copy, gemm_qkv"));
  EXPECT_EQ(diagnose::parse_speedup("op==<2>=1.5x").pattern, "op==<2>");
  for (const char* text : {"attention", "a=0", "a=-1", "a=nan", "=2"}) {
    EXPECT_THAT([&] { diagnose::parse_speedup(text); }, refuses_with("NAME=FACTOR"));
  }
}

TEST(Amdahl, InATraceOnlyTimeThatIsNotHiddenCanBeSaved) {
  const diagnose::Program program = load_program(trace_fixture("pytorch.json"), 0);
  EXPECT_NEAR(apply_amdahl(program, {{"nccl*", INFINITY}}, {}).speedup.value(),
              99'999.0 / (99'999 - 15'000), 1e-12);
  EXPECT_NEAR(apply_amdahl(program, {{"kernels", 2}}, {}).ceiling.value(),
              99'999.0 / (99'999 - 85'125), 1e-12);
}

TEST(PhaseTable, ReadsAsPeopleTypeAndSaveIt) {
  for (const char* text : {
           "copy in 1.5\nattention 21\n",
           "copy in, 1.5\nattention, 21\n",
           "copy in: 1500 us\nattention: 0.021 s\n",
           "copy in 1,5\nattention 21\n",
           "Run 3\n\nPhase;ms;Notes\ncopy in;1,5;slow\n;;\nattention;21;\nTotal;22,5\n",
           "Duration [us]\tKernel\n1,500.0\tcopy in\n21,000.0\tattention\n",
           "| Name | ms |\n|---|---:|\n| copy in | 1.5 |\n| attention | 21 |\n",
           "# mine\nphase   time (s)  effort\ncopy in 0.0015  2\nattention 2.1e-2 3\n",
           "\"name\",\"time_ms\"\n\"copy in\",\"1,5\"\nattention,21\n",
       }) {
    SCOPED_TRACE(text);
    const diagnose::Program program = parse_phase_table(text, "table");
    ASSERT_EQ(program.parts.size(), 2);
    EXPECT_EQ(program.parts[0].name, "copy in");
    EXPECT_NEAR(program.parts[0].time_ns, 1.5e6, 1e-6);
    EXPECT_NEAR(program.total_ns, 22.5e6, 1e-6);
  }
}

TEST(PhaseTable, ASpaceAfterEachCommaKeepsTheNamesAndTheUnit) {
  const diagnose::Program program = parse_phase_table("phase, seconds\nload, 1.5\n", "table");
  EXPECT_EQ(program.parts.at(0).name, "load");
  EXPECT_EQ(program.total_ns, 1.5e9);
}

TEST(PhaseTable, NamesWhatIsAmbiguousOrWrong) {
  for (const auto& [text, message] : {std::pair{"name;time\na;1.500\n", "decimal or thousands"},
                                      {"name,time\na,1,5\n", "line 2: there are more cells"},
                                      {"a,18 ms\nb,3\n", "line 2: this time has no unit"},
                                      {"a,18\nb,soon\n", "line 2: expected a name and a time"},
                                      {"a,18\nb,-1\n", "'-1' is not a time"},
                                      {"a,18 km\n", "'18 km' is not a time"},
                                      {"a,18,0\n", "an effort is a number above 0"},
                                      {"a,18\ntotal,9\n", "less than the rows' sum"},
                                      {"a,0\n", "add up to nothing"},
                                      {"nothing here", "attention 21 ms"}}) {
    const std::string table = text;
    EXPECT_THAT([&] { parse_phase_table(table, "table"); }, refuses_with(message)) << table;
  }
}

TEST(Amdahl, NoSpeedupPassesItsCeilingOrItsFactor) {
  expect_property([] {
    const auto times =
        *rc::gen::nonEmpty(rc::gen::container<std::vector<int>>(rc::gen::inRange(1, 1000)));
    const double factor = *rc::gen::inRange(1, 50);
    const char separator = *rc::gen::elementOf(std::string(",;\t| "));
    std::string text = fmt::format("rest{}7\n", separator);
    double total = 7;
    for (std::size_t index = 0; index < times.size(); ++index) {
      text += fmt::format("part_{}{}{}\n", index, separator, times[index]);
      total += times[index];
    }
    const AmdahlRecord record =
        apply_amdahl(parse_phase_table(text, "table"), {{"part_0", factor}}, {});
    RC_ASSERT(std::abs(record.speedup.value() - total / (total - times[0] + times[0] / factor)) <
              1e-9);
    RC_ASSERT(record.speedup.value() <= std::min(record.ceiling.value(), factor) + 1e-9);
  });
}

}  // namespace
}  // namespace assay::test
