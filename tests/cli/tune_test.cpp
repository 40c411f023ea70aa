// assay tune, on host variants that sleep for as long as their configuration says.
#include "base/text.hpp"
#include "support/command.hpp"
#include "support/schema.hpp"

#include <csignal>
#include <thread>

namespace assay::test {
namespace {

using testing::HasSubstr;

constexpr const char* pausing_kernel = R"(#include <assay/assay.hpp>
#include <cstdlib>
#include <unistd.h>
ASSAY_PROBLEM(twice, p) {
  auto n = p.dim("n", {8});
  auto x = p.input<float>("x", n);
  auto y = p.output<float>("y", n);
  p.expect(y, [=](std::size_t i) { return 2 * x.host(i); }).exact();
  const auto scale = [=](int pause, int factor) {
    usleep(4000 * pause);
    for (std::size_t i = 0; i < n; ++i) y[i] = factor * x[i];
  };
  p.baseline("plain", [=] { scale(3, 2); });
  p.variant("tuned", [=](assay::Config c) { BODY; })SPACE;
})";

class Tune : public CommandTest {
 protected:
  void write_kernel(const std::string& space, const std::string& body = R"(scale(c["pause"], 2))",
                    const std::string& head = "") const {
    folder.write("k.cpp",
                 head + replace_all(replace_all(pausing_kernel, "SPACE", space), "BODY", body));
  }

  [[nodiscard]] Outcome tune(const Command& arguments = {}) const {
    Command command{"tune", "k.cpp", "--device", "cpu", "--benchmark", "9", "--json"};
    extend(command, arguments);
    return assay(command);
  }

  [[nodiscard]] Json stored() const {
    return Json::parse(read_file(folder.path() / "run/record.json"));
  }

  /// Each call of the variant adds its configuration to the file `calls`.
  void write_logging_kernel(const std::string& space) const {
    write_kernel(space, R"(std::ofstream("calls", std::ios::app) << c["pause"] << "\n";
                           while (c["pause"] == 7 && access("hold", F_OK) == 0) usleep(1000);
                           scale(c["pause"], 2))",
                 "#include <fstream>\n");
  }

  [[nodiscard]] bool was_called_with(int pause) const {
    const fs::path calls = folder.path() / "calls";
    return fs::exists(calls) && contains("\n" + read_file(calls), fmt::format("\n{}\n", pause));
  }
};

std::map<std::string, int> causes_in(const Json& record) {
  std::map<std::string, int> causes;
  for (const Json& one : record["evaluated"]) {
    ++causes[one["failure"].is_null() ? "none" : one["failure"]["cause"].get<std::string>()];
  }
  return causes;
}

TEST_F(Tune, ACandidateThatFailsCostsOnlyItself) {
  write_kernel(R"(.tune(ASSAY_MACRO(FACTOR), {2, 3, 4}).tune("pause", {2, 0, -1, 9999}))",
               R"(if (c["pause"] < 0) std::abort(); scale(c["pause"], FACTOR))",
               "#ifndef FACTOR\n#define FACTOR 2\n#endif\nstatic_assert(FACTOR != 4);\n");
  const Outcome outcome = tune({"--time-limit", "2", "--out", "run"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const Json record = outcome.json();
  EXPECT_EQ(record["best"][0]["config"], Json::parse(R"({"FACTOR": 2, "pause": 0})"));
  EXPECT_EQ(
      causes_in(record),
      (std::map<std::string, int>{
          {"none", 2}, {"wrong-values", 2}, {"crash", 2}, {"timeout", 2}, {"compile-error", 4}}));
  EXPECT_EQ(record["results"].size(), 2) << "the claim counts the winner alone";
  expect_schema_fits({record});

  ASSERT_EQ(assay({"report", "run", "-o", "page.html"}).status, 0);
  EXPECT_THAT(read_file(folder.path() / "page.html"), HasSubstr("FACTOR=2"));
  const Outcome packed = assay({"bundle", "run", "-o", "evidence.tar.gz"});
  ASSERT_EQ(packed.status, 0) << packed.err;
  const Outcome verified = assay({"verify", "evidence.tar.gz"});
  EXPECT_EQ(verified.status, 0) << verified.out << verified.err;
}

TEST_F(Tune, BenchRunsTheFirstConfigurationThatIsAllowed) {
  write_logging_kernel(
      R"(.tune("pause", {5, 1, 2}).where([](assay::Config c) { return c["pause"] < 5; }))");
  ASSERT_EQ(bench({"k.cpp"}).status, 0);
  EXPECT_TRUE(was_called_with(1));
  EXPECT_FALSE(was_called_with(5) || was_called_with(2));
}

TEST_F(Tune, NoRightConfigurationIsAFailure) {
  write_kernel(R"(.tune("pause", {0, 1}))", R"(scale(c["pause"], 3))");
  const Outcome outcome = tune({"--export", "best.json"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, HasSubstr("none of the 2 configurations"));
  EXPECT_FALSE(fs::exists(folder.path() / "best.json"));
}

TEST_F(Tune, ABadSpaceIsRefusedWithItsCause) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "no variant that can run has a space"},
      {R"(.tune("pause", std::initializer_list<int>{}))", "no values"},
      {R"(.tune("pause", {1, 2}).where([](assay::Config) { return false; }))", "allows no"},
      {R"(.tune("pause", {1, 2}).where([](assay::Config c) {
            return c["pause"] == 1 ? true : throw std::runtime_error("out of ideas"); }))",
       "out of ideas"}};
  for (const auto& [space, cause] : cases) {
    write_kernel(space, "scale(0, 2); (void)c", "#include <stdexcept>\n");
    const Outcome outcome = tune();
    EXPECT_EQ(outcome.status, 2) << space;
    EXPECT_THAT(outcome.err, HasSubstr(cause));
  }
}

TEST_F(Tune, AMacroThatTheFileDefinesForItselfIsNotTakenAsTuned) {
  write_kernel(".tune(ASSAY_MACRO(PAUSE), {1, 0})", "scale(PAUSE, 2); (void)c",
               "#define PAUSE 1\n");
  const Outcome outcome = tune();
  EXPECT_THAT(outcome.out + outcome.err, HasSubstr("#ifndef"));
}

TEST_F(Tune, ABillionPointsAreSearchedWithoutBeingListed) {
  write_kernel(R"(.tune("a", many).tune("b", many).tune("c", many))", "scale(0, 2); (void)c",
               "#include <vector>\n#include <numeric>\nconst auto many = [] { std::vector<int> "
               "v(1000); std::iota(v.begin(), v.end(), 0); return v; }();\n");
  const Outcome outcome = tune({"--evaluations", "24", "--fresh"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(outcome.json()["evaluated"].size(), 24);
  EXPECT_EQ(outcome.json()["spaces"][0]["points"], 1e9);
}

TEST_F(Tune, TheExportedHeaderCompilesAndGivesEachShapesWinner) {
  write_kernel(R"(.tune("fits", {8, 16}))", R"(scale(c["fits"] == int(n) ? 0 : 2, 2))");
  const Outcome outcome =
      tune({"--dims", "8", "--dims", "16", "--export", "best.hpp", "--export", "best.json"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(outcome.json()["cover"].size(), 2);
  folder.write("use.cpp", R"(#include "best.hpp"
    using tuned::twice_tuned::best;
    static_assert(best[0].config.fits == 8 && best[1].dims[0] == 16 && best[1].config.fits == 16);)");
  const Outcome compiled = run({"c++", "-std=c++17", "-Werror", "-Wall", "-c", "use.cpp"});
  EXPECT_EQ(compiled.status, 0) << compiled.err << read_file(folder.path() / "best.hpp");
  EXPECT_EQ(Json::parse(read_file(folder.path() / "best.json"))["best"][1]["config"]["fits"], 16);
  EXPECT_EQ(tune({"--export", "k.cpp"}).status, 2);
}

TEST_F(Tune, ASecondRunGoesOnFromTheFirst) {
  // The folder's name makes the source new to the cache.
  write_kernel(R"(.tune("pause", {0, 1}).tune("idle", {0, 1, 2, 3}))", R"(scale(c["pause"], 2))",
               fmt::format("const char* place = \"{}\";\n", folder.path().string()));
  EXPECT_EQ(tune({"--evaluations", "3"}).json()["evaluated"].size(), 3);
  EXPECT_EQ(tune({"--evaluations", "3"}).json()["evaluated"].size(), 6);
  EXPECT_EQ(tune({"--evaluations", "3", "--fresh"}).json()["evaluated"].size(), 3);
}

TEST_F(Tune, AnInterruptedRunKeepsWhatIsDoneAndGoesOn) {
  write_logging_kernel(R"(.tune("pause", {0, 1, 2, 3, 4, 7}).tune("idle", {0, 1, 2, 3}))");
  folder.write("hold", "");
  const Outcome stopped = run({assay_path(), "tune", "k.cpp", "--device", "cpu", "--benchmark", "9",
                               "--fresh", "--out", "run"},
                              [&](pid_t pid) {
                                for (int look = 0; look < 6000 && !was_called_with(7); ++look) {
                                  std::this_thread::sleep_for(std::chrono::milliseconds(10));
                                }
                                kill(pid, SIGINT);
                              });
  ASSERT_EQ(stopped.status, 130) << stopped.err;
  EXPECT_THAT(stopped.err, HasSubstr("assay tune --resume"));
  const Json kept = stored()["evaluated"];
  ASSERT_FALSE(kept.empty());

  fs::remove(folder.path() / "hold");
  const Outcome resumed = assay({"tune", "--resume", "run"});
  ASSERT_EQ(resumed.status, 0) << resumed.err;
  const Json record = stored();
  EXPECT_EQ(record["evaluated"].size(), 24);
  EXPECT_EQ(record["evaluated"][0], kept[0]);
  EXPECT_EQ(record["best"][0]["config"]["pause"], 0);
}

TEST_F(Tune, SeveralDevicesShareTheSearch) {
  write_kernel(R"(.tune("pause", {5, 4, 3, 2, 0, 6}))");
  const Outcome outcome = assay({"tune", "k.cpp", "--device", "cpu,cpu", "--benchmark", "9",
                                 "--fresh", "--json", "--out", "run"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(outcome.json()["evaluated"].size(), 6);
  EXPECT_EQ(stored()["best"][0]["config"]["pause"], 0);
}

TEST_F(Tune, AJobArraySharesTheSearch) {
  write_kernel(R"(.tune("pause", {5, 4, 3, 2, 0, 6}))");
  const Outcome outcome =
      run({source_path("tests/support/with-slurm"), assay_path(), "tune", "k.cpp", "--device",
           "cpu", "--benchmark", "9", "--fresh", "--slurm", "", "--shards", "2", "--out", "run"});
  if (outcome.status == 77) {
    GTEST_SKIP() << outcome.out;
  }
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(stored()["evaluated"].size(), 6);
  EXPECT_EQ(stored()["best"][0]["config"]["pause"], 0);
}

TEST_F(Tune, AReplayFindsTheBottomOfABowlInAFractionOfItsPoints) {
  Json cache{{"kernel_name", "bowl"}, {"problem_size", {64}}};
  for (int x = 0; x < 30; ++x) {
    cache["tune_params"]["x"].push_back(x);
    cache["tune_params"]["y"].push_back(x);
    for (int y = 0; y < 30; ++y) {
      const Json time = x == 3 ? Json("CompilationFailedConfig")
                               : Json(1 + 0.01 * ((x - 21) * (x - 21) + (y - 8) * (y - 8)));
      cache["cache"][fmt::format("{},{}", x, y)] = {{"x", x}, {"y", y}, {"time", time}};
    }
  }
  folder.write("bowl.json", cache.dump());
  ASSERT_EQ(run({"gzip", "--keep", "bowl.json"}).status, 0);
  for (const char* const file : {"bowl.json", "bowl.json.gz"}) {
    const Outcome outcome = assay({"tune", "--replay", file, "--evaluations", "60", "--json"});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(outcome.json()["evaluated"].size(), 60);
    EXPECT_EQ(outcome.json()["best"][0]["config"], Json::parse(R"({"x": 21, "y": 8})"));
    expect_schema_fits({outcome.json()});
  }
  folder.write("unclosed.json", R"({"tune_params": {"x": [1, 2]}, "cache": {
    "1": {"x": 1, "time": NaN}, "2": {"x": 2, "time": 3, "GB/s": Infinity},)");
  EXPECT_EQ(assay({"tune", "--replay", "unclosed.json", "--json"}).json()["best"][0]["median_ns"],
            3e6);
  folder.write("other.json", R"({"results": []})");
  EXPECT_THAT(assay({"tune", "--replay", "other.json"}).err, HasSubstr("lacks 'tune_params'"));
}

using GpuTune = GpuCommandTest;

TEST_F(GpuTune, TheExampleHasACheckedWinnerAtEachShape) {
  const Outcome outcome = assay({"tune", source_path("examples/tuned_transpose.cu"), "--device",
                                 device(), "--fresh", "--json"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const Json record = outcome.json();
  EXPECT_EQ(causes_in(record), (std::map<std::string, int>{{"none", 64}}));
  ASSERT_EQ(record["best"].size(), 2);
  EXPECT_EQ(record["results"][1]["status"], "pass");
}

}  // namespace
}  // namespace assay::test
