// The library, as a caller with no command line sees it.
#include <assay/api/run.hpp>
#include <future>

#include "base/collect.hpp"
#include "base/layout.hpp"
#include "record/job.hpp"
#include "support/command.hpp"
#include "support/npy.hpp"
#include "support/property.hpp"
#include "support/schema.hpp"

namespace assay {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

class Library : public test::CommandTest {
 protected:
  [[nodiscard]] BenchJob job_for(const std::string& target, const std::string& out = "run") const {
    return {.targets = {{target, {one_shape({1000})}}},
            .execution = {.device = "cpu"},
            .sampling = {.rounds = 3},
            .wave_sizes = std::vector<int>(),
            .out = folder.path() / out};
  }

  /// The file names of a record's inputs, each of which must have its own hash.
  static std::vector<std::string> inputs_of(const std::string& record) {
    return collect<std::string>(Json::parse(record).at("job").at("inputs"), [](const Json& input) {
      const fs::path file = input.at("path").get<std::string>();
      EXPECT_EQ(input.at("sha256"), sha256(read_file(file))) << file;
      return file.filename();
    });
  }

  std::string dot = test::source_path("examples/host_only.cpp");
  Context context{.installation = {.cache = layout::prefix() / "test-cache"}};
};

TEST_F(Library, RunsAJobAndTheRecordGivesItBack) {
  const BenchJob job = job_for(dot);
  std::vector<std::string> steps;
  context.observer.progress = [&](const std::string& step) { steps.push_back(step); };
  context.command = {"my-tool", "--fast"};
  const Outcome outcome = assay::run(job, context);
  ASSERT_EQ(outcome.verdict, Verdict::done) << outcome.message;
  EXPECT_THAT(outcome.text, HasSubstr("dot/eight-sums"));
  EXPECT_THAT(steps, Contains(HasSubstr("dot 1000")));
  EXPECT_EQ(outcome.folder, job.out);
  EXPECT_EQ(read_file(outcome.folder / "record.json"), outcome.record);

  const Json record = Json::parse(outcome.record);
  EXPECT_EQ(record.at("environment").at("command"), "my-tool --fast");
  EXPECT_EQ(json_of(job_of(outcome.record)), json_of<Job>(job));
  EXPECT_THAT(inputs_of(outcome.record), ElementsAre("host_only.cpp"));
  test::expect_schema_fits({record});
}

TEST_F(Library, TheCommandLineMakesTheSameJob) {
  const test::Outcome typed =
      assay({"bench", dot, "--dims", "1000", "--device", "cpu", "--benchmark", "3", "--wave",
             "none", "--out", folder.path() / "run", "--json"});
  EXPECT_EQ(json_of(job_of(typed.out)), json_of<Job>(job_for(dot)));
}

TEST_F(Library, EveryFailureIsAVerdictWithItsCause) {
  const auto expect_refusal = [&](const Job& job, Verdict verdict, const std::string& cause) {
    const Outcome outcome = assay::run(job, context);
    EXPECT_EQ(outcome.verdict, verdict) << cause;
    EXPECT_THAT(outcome.message, HasSubstr(cause));
    EXPECT_EQ(outcome.record, "");
  };
  const auto changed = [&](const auto& change) {
    BenchJob job = job_for("copy");
    change(job);
    return job;
  };
  using enum Verdict;
  expect_refusal(job_for("nothing"), bad_input, "nothing");
  expect_refusal(changed([](BenchJob& job) { job.sampling.rounds = 0; }), bad_input, "--benchmark");
  expect_refusal(changed([](BenchJob& job) { job.execution.time_limit_seconds = NAN; }), bad_input,
                 "--time-limit");
  expect_refusal(changed([](BenchJob& job) { job.targets[0].dims = {one_shape({0})}; }), bad_input,
                 "--dims");
  expect_refusal(changed([](BenchJob& job) { job.shard = {1, 0}; }), bad_input, "--shard");
  expect_refusal(changed([](BenchJob& job) { job.wave_sizes = {{48}}; }), bad_input, "--wave");
  expect_refusal(changed([](BenchJob& job) { job.execution.device = "cuda:99"; }), missing, "");
  expect_refusal(BenchJob{.resume = true}, bad_input, "needs the run's folder");
  expect_refusal(ExplainJob{.paths = {folder.path() / "absent.csv"}}, bad_input, "absent.csv");
  expect_refusal(ProfileJob(), bad_input, "name the program");
  expect_refusal(SpecJob(), bad_input, "one or two claims");
  expect_refusal(PortJob(), bad_input, "name a file");
  EXPECT_FALSE(fs::exists(folder.path() / "run"));
  EXPECT_EQ(job_of("{"), std::nullopt);
  EXPECT_EQ(job_of(R"({"job": {"kind": "later"}})"), std::nullopt);

  context.installation.prefix = folder.path();
  expect_refusal(job_for("copy"), missing, "assay-worker");
  expect_refusal(DoctorJob(), missing, "tools.so");
}

TEST_F(Library, AStopEndsOnlyItsOwnJobAndKeepsTheFinishedRows) {
  auto other = std::async(std::launch::async, [job = job_for("copy", "other"), its = context] {
    return assay::run(job, its);
  });
  BenchJob job = job_for("spin");
  job.targets[0].dims = {{{1, 2, 3}}};
  const std::stop_source source;
  context.stop = source.get_token();
  context.observer.progress = [&](const std::string& step) {
    if (step.starts_with("[2/3]")) {
      source.request_stop();
    }
  };
  const Outcome outcome = assay::run(job, context);
  EXPECT_EQ(outcome.verdict, Verdict::interrupted);
  const Json record = Json::parse(outcome.record);
  EXPECT_EQ(record.at("complete"), false);
  EXPECT_EQ(record.at("results").back().at("case_number"), 1);
  EXPECT_EQ(other.get().verdict, Verdict::done);
  EXPECT_EQ(assay::run(DoctorJob(), context).verdict, Verdict::interrupted);
}

TEST_F(Library, TheContextChoosesTheWorkerAndTheCache) {
  context.worker.command = {"sh", "-c", R"(echo "$2" >>"$0"; exec "$@")", folder.path() / "roles",
                            layout::worker_program()};
  context.installation.cache = folder.path() / "cache";
  context.wants_text = false;
  const Outcome outcome = assay::run(job_for(dot), context);
  ASSERT_EQ(outcome.verdict, Verdict::done) << outcome.message;
  EXPECT_EQ(outcome.text, "");
  EXPECT_EQ(read_file(folder.path() / "roles"), "serve\n");
  EXPECT_FALSE(fs::is_empty(folder.path() / "cache"));
}

TEST_F(Library, AJobNamesItsDataByHashAndAChangeIsNoticed) {
  folder.write("x.npy", test::npy_file<float>("<f4", "(2,)", {1, 2}));
  folder.write("one.hpp", "constexpr float one = 1;\n");
  BenchJob job = job_for(folder.write("k.cpp", R"(#include <assay/assay.hpp>
#include "one.hpp"
ASSAY_PROBLEM(first, p) {
  auto x = p.input<float>("x", assay::npy("x.npy"));
  auto out = p.output<float>("out", 1);
  p.expect(out, [=](std::size_t) { return x.host(0); });
  p.baseline("plain", [=] { *out = one * x[0]; });
})"));
  job.targets[0].dims.clear();
  const Outcome outcome = assay::run(job, context);
  ASSERT_EQ(outcome.verdict, Verdict::done) << outcome.message;
  EXPECT_THAT(inputs_of(outcome.record), ElementsAre("k.cpp", "one.hpp", "x.npy"));

  job.goal = BenchGoal::check;
  job.inputs_folder =
      folder.write("given/x.npy", test::npy_file<float>("<f4", "(2,)", {5, 6})).parent_path();
  job.out = folder.path() / "check";
  EXPECT_THAT(inputs_of(assay::run(job, context).record),
              ElementsAre("x.npy", "k.cpp", "one.hpp", "x.npy"));

  folder.write("x.npy", test::npy_file<float>("<f4", "(2,)", {3, 4}));
  EXPECT_THAT(assay::run(ReportJob{.record = outcome.folder}, context).text,
              HasSubstr("x.npy has changed"));
}

TEST_F(Library, AJobNamesItsProfilesByHash) {
  const fs::path trace = test::source_path("tests/fixtures/traces/pytorch.json");
  const fs::path other = test::source_path("tests/fixtures/traces/mystery.csv");
  EXPECT_THAT(inputs_of(assay::run(ExplainJob{{trace}, {.versus = other}}).record),
              ElementsAre("pytorch.json", "mystery.csv"));
  EXPECT_THAT(inputs_of(assay::run(AmdahlJob{trace}).record), ElementsAre("pytorch.json"));
}

TEST(StoredJob, AProgramsWordsReadBackWhateverTheyHold) {
  test::expect_property([] {
    const auto word = rc::gen::container<std::string>(rc::gen::inRange<char>('\t', 127));
    const ProfileJob job{.program = *rc::gen::container<Command>(word)};
    const Json record{{"job", job_field(job, "", {})}};
    RC_ASSERT(std::get<ProfileJob>(job_of(to_text(record)).value()).program == job.program);
  });
}

}  // namespace
}  // namespace assay
