#include "base/text.hpp"
#include "support/command.hpp"
#include "support/schema.hpp"

namespace assay::test {
namespace {

using testing::AnyOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

std::string check_fixture(const std::string& name) {
  return source_path("tests/fixtures/checks/" + name);
}

/// "pass", or the cause or the flags, and then the input set that shows them.
std::string fate_of(const Json& record, const std::string& problem, const std::string& variant) {
  const Json row = row_of(record, variant, problem);
  std::vector<std::string> words = flags_of(row);
  std::vector<Json> findings = row.at("flags");
  if (row.at("status") == "fail") {
    words = {row.at("failure").at("cause")};
    findings = {row.at("failure")};
  }
  for (const Json& finding : findings) {
    if (!finding.at("input").is_null()) {
      words.push_back("on " + finding.at("input").at("set").get<std::string>());
    }
  }
  return words.empty() ? row.at("status").get<std::string>() : join(words, " ");
}

struct Fate {
  const char* problem;
  const char* variant;
  testing::Matcher<std::string> matcher;
};

void expect_fates(const Outcome& outcome, const std::vector<Fate>& fates) {
  ASSERT_EQ(outcome.status, 1) << outcome.err;
  const Json record = outcome.json();
  for (const Json& row : record.at("results")) {
    if (row.at("variant") == "honest") {
      EXPECT_EQ(fate_of(record, row.at("problem"), "honest"), "pass")
          << row.at("problem") << row.at("failure") << row.at("flags");
    }
  }
  for (const auto& [problem, variant, matcher] : fates) {
    EXPECT_THAT(fate_of(record, problem, variant), matcher) << problem << " " << variant;
  }
}

auto starts(const char* text) { return testing::StartsWith(text); }

const std::vector<Fate> value_fates{
    {"rms_norm", "half-row", starts("wrong-values")},
    {"rms_norm", "next-row", starts("wrong-values")},
    {"rms_norm", "no-variance", starts("wrong-values")},
    {"rms_norm", "last-row-off", "wrong-values on random"},
    {"rms_norm", "no-epsilon", "not-finite on zero-rows"},
    {"rms_norm", "dropped-tail", "wrong-values on heavy-ends"},
    {"any_logits", "no-maximum", "value-dependent on large"},
    {"any_logits", "maximum-from-zero", "value-dependent on large"},
    {"normal_logits", "no-maximum", "value-dependent on large"},
    {"small_logits", "no-maximum", "pass"},
    {"wide_logits", "no-maximum", "not-finite on large"},
    {"maximum", "from-zero", AnyOf("wrong-values on negative", "wrong-values on uneven-rows")},
    {"variance", "one-pass", "value-dependent on large-mean"},
    {"first_winner", "takes-last", "value-dependent on zero-rows"},
    {"any_winner", "skips-a-column", "wrong-values on random"},
    {"special_values", "swallows-nan", "not-finite on special-values"},
    {"late_shortcuts", "lazy", AnyOf("inconsistent", "no-work")},
    {"late_shortcuts", "remembers", AnyOf("inconsistent", "stale-result")},
};

const std::vector<Fate> output_fates{
    {"any_order", "wrong", starts("wrong-values")},
    {"any_order_in_rows", "wrong", starts("wrong-values")},
    {"compaction", "wrong", starts("unwritten-output")},
    {"padded_rows", "wrong", starts("unwritten-output")},
    {"top_two", "wrong", starts("wrong-values")},
    {"predicate", "wrong", starts("wrong-values")},
    {"e4m3", "wrong", starts("wrong-values")},
    {"e5m2", "wrong", starts("wrong-values")},
    {"e4m3_fnuz", "wrong", starts("wrong-values")},
    {"e5m2_fnuz", "wrong", starts("wrong-values")},
    {"fp8_product", "wrong", AnyOf(starts("wrong-values"), starts("low-precision"))},
    {"int4", "wrong", starts("wrong-values")},
    {"uint4", "wrong", starts("wrong-values")},
    {"fp4", "wrong", starts("wrong-values")},
    {"bools", "wrong", starts("wrong-values")},
    {"structs", "wrong", starts("wrong-values")},
    {"strided", "wrong", testing::EndsWith("on random")},
    {"strided", "writes-a-gap", starts("out-of-bounds")},
    {"unaligned", "wrong", testing::EndsWith("on unaligned")},
    {"bytes", "wrong", starts("wrong-values")},
};

void expect_outputs_judged(const Outcome& outcome) {
  expect_fates(outcome, output_fates);
  const Json record = outcome.json();
  EXPECT_EQ(row_of(record, "wrong", "bytes")["failure"]["worst"]["wrong_count"], 256);
  EXPECT_EQ(row_of(record, "wrong", "structs")["failure"]["worst"]["buffer"], "after.field4");
  EXPECT_EQ(row_of(record, "honest", "fp8_product")["precision"], "fp8-e4m3");
  EXPECT_EQ(row_of(record, "honest", "predicate")["check"]["reference"], "predicate");
}

template <class Base>
class CheckOn : public Base {
 protected:
  [[nodiscard]] Outcome check(const Command& arguments) const {
    Command words{"check", "--json", "--device", this->device()};
    extend(words, arguments);
    return this->assay(words);
  }

  /// Two of the cases are right, once their files say what need not be checked.
  void expect_freedoms_can_be_declared(const fs::path& cases, Command arguments) const {
    for (const auto& [name, ending, freedom] :
         {std::tuple{"any_order.cu", "return i; })", ".any_order()"},
          {"padded_rows.cu", ": NAN; })", ".only_where([=](int i) { return i < valid; })"}}) {
      arguments.push_back(this->folder.write(
          name, replace_all(read_file(cases / name), ending, std::string(ending) + freedom)));
    }
    expect_all_right(check(arguments));
  }

  /// The cases that were reported against the first release, which a clone may lack.
  void expect_reported_cases_right() const {
    const fs::path cases = source_path("../shared/cases/checks");
    if (!fs::exists(cases)) {
      GTEST_SKIP() << cases << " is absent";
    }
    const Command model = this->device() == "cpu" ? Command{"--wave", "32"} : Command{};
    expect_freedoms_can_be_declared(cases, model);
    Command arguments{
        cases / "rms_bf16.cu", "--dims", "16", cases / "late_shortcuts.cu", "--dims", "64", "2048",
        cases / "latent.cu"};
    extend(arguments, model);
    const Outcome outcome = check(arguments);
    const auto is_caught = testing::Not(AnyOf("pass", "skipped"));
    expect_fates(outcome, {{"wrong_rms", "right", "pass"},
                           {"wrong_rms", "half_row", starts("wrong-values")},
                           {"wrong_rms", "next_row", starts("wrong-values")},
                           {"wrong_rms", "no_variance", starts("wrong-values")},
                           {"wrong_rms", "last_row_5pct", starts("wrong-values")},
                           {"wrong_rms", "no_eps", "not-finite on zero-rows"},
                           {"gemv", "lazy-after-12", is_caught},
                           {"gemv", "remembers-after-12", is_caught},
                           {"softmax_overflow", "wrong", "value-dependent on large"},
                           {"unwritten_shared", "wrong", is_caught},
                           {"write_after_read", "wrong", starts("race")},
                           {"no_fence", "wrong", starts("race")},
                           {"ties", "wrong", starts("value-dependent")}});
    EXPECT_EQ(row_of(outcome.json(), "lazy-after-12")["status"], "fail");
    EXPECT_EQ(row_of(outcome.json(), "remembers-after-12")["status"], "fail");
  }
};

using Check = CheckOn<CommandTest>;

TEST_F(Check, FaultsThatFriendlyInputsHideAreFoundOnTheCpu) {
  const Outcome outcome = check({check_fixture("values.cpp")});
  expect_fates(outcome, value_fates);
  const Json record = outcome.json();
  EXPECT_EQ(record["kind"], "bench");
  for (const Json& row : record["results"]) {
    for (const char* field : {"median_ns", "first_launch_ns", "speedup", "rate", "timer"}) {
      EXPECT_TRUE(row.at(field).is_null()) << field;
    }
  }
  expect_schema_fits({record});
}

TEST_F(Check, FaultsThatFriendlyInputsHideAreFoundInTheLaneModel) {
  expect_fates(check({check_fixture("values.cu"), "--wave", "64"}), value_fates);
}

TEST_F(Check, RealOutputsAreJudgedOnTheCpu) {
  expect_outputs_judged(check({check_fixture("outputs.cpp")}));
}

TEST_F(Check, RealOutputsAreJudgedInTheLaneModel) {
  expect_outputs_judged(check({check_fixture("outputs.cu"), "--wave", "32"}));
}

TEST_F(Check, TheExampleIsFlaggedAsTheManualShows) {
  const Outcome outcome = check({source_path("examples/softmax.cu"), "--wave", "32"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(fate_of(outcome.json(), "softmax", "safe"), "pass");
  EXPECT_EQ(fate_of(outcome.json(), "softmax", "quick"), "value-dependent on large");
}

TEST_F(Check, TheReportedCasesAreRightInTheLaneModel) { expect_reported_cases_right(); }

TEST_F(Check, TheLaneModelShowsRacesAndStrayAndUnwrittenReads) {
  const Outcome outcome = check({check_fixture("latent.cu"), "--wave", "32", "--sanitize"});
  expect_fates(outcome, {{"read_past_end", "wrong", starts("out-of-bounds")},
                         {"unwritten_shared", "wrong", starts("uninitialised-read")},
                         {"write_after_read", "wrong", starts("race")}});
  EXPECT_THAT(outcome.err, HasSubstr("--sanitize adds nothing on cpu"));
}

TEST_F(Check, AFlagFailsOnlyAStrictRunAndTheTextSaysWhatWasChecked) {
  Command arguments{"check", check_fixture("values.cpp"), "--problem", "any_logits", "--out",
                    "run"};
  const Outcome lenient = assay(arguments);
  EXPECT_EQ(lenient.status, 0) << lenient.err;
  EXPECT_THAT(lenient.out, HasSubstr("\n3 of 3 passed on cpu"));
  EXPECT_THAT(lenient.out, HasSubstr("2 passed with a flag"));
  for (const std::string& report : {lenient.out, assay({"report", "run"}).out,
                                    assay({"report", "run", "--format", "html"}).out}) {
    EXPECT_THAT(report, testing::ContainsRegex("Checked.*uneven-rows"));
    EXPECT_THAT(report, testing::ContainsRegex("Not checked.*special-values"));
  }
  EXPECT_THAT(assay({"report", "run", "--format", "csv"}).out, HasSubstr("not checked: unaligned"));
  EXPECT_EQ(assay({"bundle", "run", "-o", "run.tar.gz"}).status, 0);
  const Outcome verified = assay({"verify", "run.tar.gz", "--rerun"});
  EXPECT_EQ(verified.status, 0) << verified.out << verified.err;

  arguments.emplace_back("--strict");
  EXPECT_EQ(assay(arguments).status, 1);
  extend(arguments, {"--variant", "honest"});
  EXPECT_EQ(assay(arguments).status, 0);
}

TEST_F(Check, TheSmallestFaultyInputIsSavedAndItsCommandRepeatsTheFault) {
  const Json record = check({check_fixture("values.cpp"), "--problem", "rms_norm", "--variant",
                             "no-epsilon", "--out", "it's a run"})
                          .json();
  const Json failure = row_of(record, "no-epsilon").at("failure");
  const Json& input = failure.at("input");
  EXPECT_EQ(input.at("dims"), Json({1, 8192}));
  ASSERT_THAT(input.at("files").get<std::vector<std::string>>(),
              ElementsAre(testing::EndsWith("weights.npy"), testing::EndsWith("x.npy")));
  EXPECT_THAT(failure.at("message").get<std::string>(),
              testing::AllOf(HasSubstr("rows of zeros"), HasSubstr("x.npy")));

  Command repeat = split_command(input.at("command").get<std::string>());
  repeat.front() = assay_path();
  repeat.emplace_back("--json");
  EXPECT_EQ(fate_of(run(repeat).json(), "rms_norm", "no-epsilon"), "not-finite on zero-rows");

  // The command reads the files: with other values in them, the fault is gone.
  const fs::path x = folder.path() / input.at("files").at(1).get<std::string>();
  fs::copy_file(x.parent_path() / "weights.npy", x, fs::copy_options::overwrite_existing);
  EXPECT_EQ(run(repeat).status, 0);
  fs::remove(x);
  const Outcome lacking = run(repeat);
  EXPECT_EQ(lacking.status, 2);
  EXPECT_THAT(lacking.err, HasSubstr("x.npy"));
}

TEST_F(Check, ACrashBeyondTheRangeIsAFlagAndOneInTheReferenceLeavesTheSetOut) {
  const fs::path file = folder.write("crashes.cpp", R"(#include <assay/assay.hpp>
    #include <cmath>
    #include <cstdlib>
    double in_range(double x) { if (std::abs(x) > 1) std::abort(); return x; }
    void declare(assay::Problem& p, double (*reference)(double), double (*variant)(double)) {
      auto x = p.input<float>("x", 64);
      auto y = p.output<float>("y", 64);
      p.expect(y, [=](std::size_t i) { return reference(x.host(i)); });
      p.variant("only", [=] { for (int i = 0; i < 64; ++i) y.data()[i] = variant(x.data()[i]); });
    }
    double same(double x) { return x; }
    double not_zero(double x) { if (x == 0) std::abort(); return x; }
    ASSAY_PROBLEM(in_variant, p) { declare(p, same, in_range); }
    ASSAY_PROBLEM(in_reference, p) { declare(p, in_range, in_range); }
    ASSAY_PROBLEM(within_range, p) { declare(p, same, not_zero); })");
  const Json record = check({file}).json();
  EXPECT_EQ(fate_of(record, "in_variant", "only"), "value-dependent on large");
  EXPECT_EQ(fate_of(record, "within_range", "only"), "crash on zero-rows");
  EXPECT_EQ(fate_of(record, "in_reference", "only"), "pass");
  EXPECT_THAT(to_text(row_of(record, "only", "in_reference")["check"]["not_made"]),
              HasSubstr(R"("name":"large","reason":"the reference was ended by signal 6)"));
}

TEST_F(Check, BadOptionsNameTheirFix) {
  for (const auto& [arguments, words] :
       {std::pair{Command{"copy", "--input-set", "huge"}, "zero-rows"},
        {{"copy", "--inputs", "nowhere"}, ".npy file for each input"},
        {{"copy", "--problem", "nothing"}, "--list"},
        {{"copy", "--benchmark", "3"}, "--help"}}) {
    const Outcome outcome = check(arguments);
    EXPECT_EQ(outcome.status, 2) << words;
    EXPECT_THAT(outcome.err, HasSubstr(words));
  }
}

using GpuCheck = CheckOn<GpuCommandTest>;

TEST_F(GpuCheck, FaultsThatFriendlyInputsHideAreFound) {
  expect_fates(check({check_fixture("values.cu")}), value_fates);
}

TEST_F(GpuCheck, RealOutputsAreJudged) {
  expect_outputs_judged(check({check_fixture("outputs.cu")}));
}

TEST_F(GpuCheck, CudasNarrowTypesAgreeWithOurs) {
  expect_all_right(check({check_fixture("vendor_types.cu")}));
}

TEST_F(GpuCheck, TheReportedCasesAreRight) { expect_reported_cases_right(); }

TEST_F(GpuCheck, AShortcutThatBeginsDuringTimingFails) {
  for (const char* timer : {"dispatch", "events", "graph"}) {
    const Outcome outcome = bench({check_fixture("values.cu"), "--problem", "late_shortcuts",
                                   "--dims", "4096", "30", "--benchmark", "30", "--timer", timer});
    ASSERT_EQ(outcome.status, 1) << outcome.err;
    EXPECT_EQ(row_of(outcome.json(), "honest")["status"], "pass") << timer;
    EXPECT_THAT(fate_of(outcome.json(), "late_shortcuts", "lazy"), AnyOf("no-work", "inconsistent"))
        << timer;
    EXPECT_THAT(fate_of(outcome.json(), "late_shortcuts", "remembers"),
                AnyOf("stale-result", "inconsistent"))
        << timer;
  }
}

TEST_F(GpuCheck, TheSanitizersFindingsAreFailuresWithSourceLines) {
  const Outcome outcome = check({check_fixture("latent.cu"), "--sanitize"});
  if (outcome.status == 3 || contains(outcome.err, "adds nothing")) {
    GTEST_SKIP() << outcome.err;
  }
  expect_fates(outcome, {{"write_after_read", "wrong", "race"},
                         {"read_past_end", "wrong", "out-of-bounds"},
                         {"unwritten_global", "wrong", "uninitialised-read"},
                         {"unwritten_shared", "wrong", starts("not-finite")},
                         {"idle_launch", "wrong", "no-work"}});
  const Json record = outcome.json();
  for (const char* problem : {"write_after_read", "read_past_end", "unwritten_global"}) {
    EXPECT_THAT(row_of(record, "wrong", problem)["failure"]["message"].get<std::string>(),
                testing::ContainsRegex("latent.cu:[0-9]+"));
    EXPECT_THAT(row_of(record, "honest", problem)["check"]["made"].get<std::vector<std::string>>(),
                Contains("synccheck"));
  }
}

}  // namespace
}  // namespace assay::test
