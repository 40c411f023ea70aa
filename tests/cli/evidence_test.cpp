#include "base/text.hpp"
#include "record/document.hpp"
#include "support/command.hpp"
#include "support/npy.hpp"
#include "support/porting.hpp"
#include "support/released.hpp"
#include "support/schema.hpp"
#include "tools/bundle/verify.hpp"

namespace assay::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

constexpr const char* filling_kernels = R"(#include <assay/assay.hpp>
#include <cstdlib>
#include "first.hpp"
ASSAY_PROBLEM(ramp, p) {
  auto out = p.output<float>("out", p.dim("n", {16}));
  p.expect(out, [](std::size_t i) { return i + 1.0; });
  auto fill = [=] { for (std::size_t i = 0; i < out.size(); ++i) out.data()[i] = i + FIRST; };
  p.baseline("one", [=] { fill(); });
  p.variant("other", [=] { fill(); });
})";

class Evidence : public CommandTest {
 protected:
  [[nodiscard]] std::string saved(const std::string& name, const Json& record) const {
    return folder.write(name + "/record.json", to_text(record));
  }

  void write_kernels() const {
    folder.write("k.cpp", filling_kernels);
    folder.write("first.hpp", "#define FIRST 1\n");
  }

  [[nodiscard]] evidence::Members bundled(const std::string& run) const {
    const Outcome outcome = assay({"bundle", run, "-o", "run.tar.gz"});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return evidence::open_bundle(folder.path() / "run.tar.gz");
  }

  /// With the manifest mended, as one who edits on purpose would.
  static VerifyRecord verified(evidence::Members members) {
    members.erase(evidence::manifest_member);
    std::string manifest;
    for (const auto& [name, contents] : members) {
      manifest += fmt::format("{}  {}\n", sha256(contents), name);
    }
    members[evidence::manifest_member] = manifest;
    return evidence::verify_bundle(members);
  }

  static void expect_every_edit_is_found_or_unchecked(const evidence::Members& members) {
    ASSERT_THAT(verified(members).problems, testing::IsEmpty());
    for (const auto& [name, contents] : members) {
      const bool is_like_the_last =
          name.starts_with("sources/built-in/") && !name.ends_with("naive.cu");
      if (name == evidence::manifest_member || is_like_the_last) {
        continue;
      }
      evidence::Members edited = members;
      edited[name] += "int more;\n";
      const VerifyRecord outcome = verified(edited);
      EXPECT_TRUE(!outcome.problems.empty() || std::ranges::count(outcome.unchecked, name) > 0)
          << name;
    }
  }
};

TEST_F(Evidence, TheReleasedRecordAndBundleOpenWhole) {
  const Outcome verified = assay({"verify", released_bundle(), "--json"});
  ASSERT_EQ(verified.status, 0) << verified.out << verified.err;
  EXPECT_EQ(verified.json().at("claim"), released_record().at("claim"));
  EXPECT_EQ(verified.json().at("recomputed_rows"), released_record().at("results").size());
  const Json reopened =
      Json::parse(document_of(*stored_record(released_record(), "").as<BenchRecord>()));
  for (const Json& change : Json::diff(released_record(), reopened)) {
    EXPECT_EQ(change.at("op"), "add") << change;
  }
}

TEST_F(Evidence, TheSchemaFitsEveryKindOfRecord) {
  const std::string trace = source_path("tests/fixtures/traces/pytorch.json");
  const std::string old = saved("old", released_record());
  std::vector<Json> records{released_record(),
                            bench({source_path("tests/fixtures/lies.cpp")}).json()};
  for (Command command : std::vector<Command>{
           {"bench", "--list"},
           {"device", "--model", "H100"},
           {"spec", "H100 3958 TFLOPS FP8"},
           {"explain", trace},
           {"explain", source_path("tests/fixtures/traces/mystery.csv")},
           {"amdahl", trace},
           {"compare", old, old},
           {"verify", released_bundle()},
           {"doctor"},
           {"calibrate", "--device", "cpu", "--trials", "2", "--benchmark", "3"}}) {
    command.emplace_back("--json");
    records.push_back(assay(command).json());
    EXPECT_EQ(assay({"report", saved("any", records.back()), "--format", "html"}).status, 0)
        << command.front();
    std::ignore = bundled("any");
    EXPECT_THAT(assay({"verify", "run.tar.gz"}).out, HasSubstr("Verified")) << command.front();
  }
  expect_schema_fits(records);
}

TEST_F(Evidence, VerifyNamesAnEditedMember) {
  evidence::Members members = evidence::open_bundle(released_bundle());
  members["commands.txt"] += "more";
  members["extra"] = "";
  EXPECT_THAT(evidence::verify_bundle(members).problems,
              testing::ElementsAre("commands.txt does not match its hash", "extra was added"));
}

TEST_F(Evidence, VerifyNamesAFigureThatItsSamplesDoNotGiveThoughTheHashesMatch) {
  for (const auto& [field, value] :
       std::vector<std::pair<std::string, Json>>{{"/results/0/median_ns", 1.0},
                                                 {"/results/1/speedup/low", 7.0},
                                                 {"/results/1/spread", 0.0},
                                                 {"/results/1/rate/gbs", 9e3},
                                                 {"/results/1/verdict", "unresolved"},
                                                 {"/claim", "improved 9 of 9"}}) {
    Json record = released_record();
    record[Json::json_pointer(field)] = value;
    std::ignore = bundled(saved("run", record));
    const Outcome verified = assay({"verify", "run.tar.gz"});
    EXPECT_EQ(verified.status, 1) << field;
    EXPECT_THAT(verified.out, HasSubstr(fs::path(field).filename().string()));
  }
}

TEST_F(Evidence, DamagedAndNewerFilesAreRefused) {
  const Outcome cut =
      assay({"verify", folder.write("cut.tar.gz", read_file(released_bundle()).substr(0, 900))});
  EXPECT_EQ(cut.status, 2);
  EXPECT_THAT(cut.err, HasSubstr("truncated"));
  Json record = released_record();
  EXPECT_THAT(assay({"report", folder.write("cut.json", to_text(record).substr(0, 900))}).err,
              HasSubstr("truncated"));
  EXPECT_THAT(
      assay({"report", folder.write("deep.json", R"({"a\"]": )" + std::string(100'000, '['))}).err,
      HasSubstr("nested deeper"));
  record["schema"] = 2;
  EXPECT_THAT(assay({"report", saved("run", record)}).err, HasSubstr("newer release"));
  const fs::path escaping = folder.write("out.tar.gz", evidence::packed({{"../../x", ""}}, "a"));
  EXPECT_THAT(assay({"verify", escaping}).err, HasSubstr("leads out of it"));
}

TEST_F(Evidence, AWriteThatFailsLeavesTheEarlierFile) {
  folder.write("report.html", "earlier");
  const Outcome outcome =
      run({"sh", "-c", R"(trap '' XFSZ; ulimit -f 2; exec "$@")", "sh", assay_path(), "report",
           saved("run", released_record()), "-o", "report.html"});
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.err, HasSubstr("cannot write report.html"));
  EXPECT_EQ(read_file(folder.path() / "report.html"), "earlier");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), fs::directory_iterator()), 2);
  EXPECT_EQ(run({"sh", "-c", R"(trap '' XFSZ; ulimit -f 1; exec "$@" >/dev/null)", "sh",
                 assay_path(), "device", "--model", "H100", "--out", "run"})
                .status,
            3);
  EXPECT_EQ(Json::parse(read_file(folder.path() / "run/record.json")), released_record());
}

TEST_F(Evidence, ABundleHoldsTheSourcesAndNoPathAndRunsAgainWithoutThem) {
  write_kernels();
  ASSERT_EQ(bench({"k.cpp", "--variant", "one", "--out", "run"}).status, 0);
  const evidence::Members members = bundled("run");
  EXPECT_EQ(members.at("sources/1/k.cpp"), filling_kernels);
  for (const auto& [name, contents] : members) {
    EXPECT_THAT(contents, Not(HasSubstr(folder.path().string()))) << name;
  }
  fs::remove(folder.path() / "k.cpp");
  fs::remove(folder.path() / "first.hpp");
  const Outcome again = assay({"verify", "run.tar.gz", "--rerun", "--json"});
  EXPECT_EQ(again.status, 0) << again.err;
  EXPECT_EQ(again.json().at("rerun").at("holds"), true);
  EXPECT_THAT(assay({"bundle", "run", "-o", "late.tar.gz"}).err,
              HasSubstr("k.cpp is not there any more"));
}

TEST_F(Evidence, AWholeProjectIsPackedWithoutItsFoldersAndRunsAgainElsewhere) {
  folder.write("quiet/project/src/k.cpp", R"(#include <assay/assay.hpp>
#include "own.hpp"
#include <vendor/far.hpp>
float from_source(); float from_library();
ASSAY_PROBLEM(shift, p) {
  auto in = p.input<float>("in", assay::npy("numbers/x.npy"));
  auto out = p.output<float>("out", in.size());
  p.expect(out, [=](std::size_t i) { return in.host(i) + 10; });
  p.variant("mine", [=] { for (std::size_t i = 0; i < in.size(); ++i) out.data()[i] = in.data()[i] + OWN + FAR + from_source() + from_library(); });
})");
  folder.write("quiet/project/include/own.hpp", "#define OWN 1\n");
  folder.write("hushed/sdk/vendor/far.hpp", "#define FAR 2\n");
  folder.write("quiet/project/src/more.cpp", "float from_source() { return 3; }\n");
  folder.write("quiet/project/four.cpp", "float from_library() { return 4; }\n");
  folder.write("quiet/project/numbers/x.npy", npy_file<float>("<f4", "(3,)", {1, 2, 3}));
  const Outcome measured = run({"sh", "-c",
                                "cd quiet/project && c++ -fPIC -c four.cpp && ar rc libfour.a "
                                "four.o && \"$0\" bench src/k.cpp "
                                "--device cpu --benchmark 5 --out ../../run -- -Iinclude "
                                "-I../../hushed/sdk src/more.cpp -L. -lfour",
                                assay_path()});
  ASSERT_EQ(measured.status, 0) << measured.err << measured.out;
  const evidence::Members members = bundled("run");
  EXPECT_THAT(evidence::index_of(members).left_out, testing::IsEmpty());
  for (const auto& [name, contents] : members) {
    EXPECT_THAT(name, AllOf(Not(HasSubstr("quiet")), Not(HasSubstr("hushed"))));
  }
  expect_every_edit_is_found_or_unchecked(members);
  EXPECT_THAT(verified(members).unchecked, testing::IsEmpty());

  evidence::Members edited = members;
  edited["bundle.json"] = replace_all(members.at("bundle.json"), "\"-Isources/1\"", "\"-DOWN=0\"");
  EXPECT_THAT(verified(edited).problems, testing::ElementsAre(HasSubstr("is not the record's")));

  fs::remove_all(folder.path() / "quiet");
  fs::remove_all(folder.path() / "hushed");
  const Outcome again = assay({"verify", "run.tar.gz", "--rerun"});
  EXPECT_EQ(again.status, 0) << again.err << again.out;
}

TEST_F(Evidence, AProfilesFiguresAreWorkedOutAgainFromTheFileThatWasRead) {
  for (const char* name :
       {"pytorch.json", "ncu_raw.csv", "nsys_gpu_trace.csv", "rocprofv3_counters.csv"}) {
    SCOPED_TRACE(name);
    const fs::path profile =
        folder.write(name, read_file(source_path("tests/fixtures/traces/") + name));
    fs::remove_all(folder.path() / "run");
    ASSERT_EQ(assay({"explain", name, "--out", "run"}).status, 0);
    const evidence::Members members = bundled("run");
    EXPECT_THAT(verified(members).unchecked, testing::IsEmpty());
    EXPECT_EQ(verified(members).recomputed_profiles, 1);

    evidence::Members edited = members;
    Json record = Json::parse(members.at("record.json"));
    record["kernels"][0]["count"] = 977;
    edited["record.json"] = to_text(record);
    EXPECT_THAT(verified(edited).problems,
                testing::Contains(HasSubstr("is 977, but the profile gives")));

    write_file_atomically(profile, read_file(profile) + "\n");
    EXPECT_THAT(assay({"bundle", "run", "-o", "late.tar.gz"}).err, HasSubstr("has changed since"));
    EXPECT_THAT(assay({"verify", "late.tar.gz"}).out,
                testing::AllOf(testing::ContainsRegex("Unchecked.*record.json"),
                               testing::Not(HasSubstr("follow from its profile"))));
  }
}

TEST_F(Evidence, AHostNamedAfterAWordOfTheRecordDoesNotSpoilItsBundle) {
  Json record = released_record();
  record["notices"] = {"hostname: bench", "username: cold"};
  EXPECT_THAT(bundled(saved("run", record)).at("record.json"), Not(HasSubstr("hostname: bench")));
  EXPECT_EQ(assay({"verify", "run.tar.gz", "--json"}).json().at("recomputed_rows"), 6);
}

TEST_F(Evidence, ARerunShowsAPassThatDoesNotHoldHere) {
  write_kernels();
  folder.write("first.hpp", R"(#define FIRST (std::getenv("ELSEWHERE") ? 2 : 1))");
  ASSERT_EQ(bench({"k.cpp", "--out", "run"}).status, 0);
  std::ignore = bundled("run");
  const Outcome again =
      run({"env", "ELSEWHERE=1", assay_path(), "verify", "run.tar.gz", "--rerun"});
  EXPECT_EQ(again.status, 1);
  EXPECT_THAT(again.out,
              AllOf(HasSubstr("ramp/other at 16 fails its check"), HasSubstr("does not hold")));
}

TEST_F(Evidence, APortsBundleHasEachVersionAndItsPageTheFindingsBesideTheDiff) {
  if (!has_libclang() || !can_compile_for_amd()) {
    GTEST_SKIP() << "porting needs libclang and a compiler for AMD; run scripts/install-hip";
  }
  folder.write(
      "app.cu",
      R"(__global__ void k(int* out) { out[threadIdx.x] = __shfl_sync(~0u, threadIdx.x, 0); }
int main() { int* out; cudaMalloc(&out, 256); k<<<1, 64>>>(out); })");
  const Outcome ported = assay({"port", "app.cu", "--out", "run", "--device", "cpu", "--json"});
  const evidence::Members members = bundled("run");
  EXPECT_THAT(members.at("original/app.cu"), HasSubstr("cudaMalloc"));
  EXPECT_THAT(members.at("baseline/app.cu"), HasSubstr("hipMalloc"));
  EXPECT_THAT(members.at("report.html"),
              testing::ContainsRegex("Line 1: .*class=\"added\".*warp32"));
  expect_every_edit_is_found_or_unchecked(members);
  evidence::Members undone = members;
  undone["ported/app.cu"] = members.at("baseline/app.cu");
  EXPECT_THAT(verified(undone).problems,
              testing::ElementsAre(HasSubstr("ported/ does not hold the code")));
  const Outcome again = assay({"verify", "run.tar.gz", "--rerun"});
  EXPECT_EQ(again.status, 0) << again.out << again.err;
  expect_schema_fits({ported.json()});
}

TEST_F(Evidence, PublishAddsWhatAResultNeedsAndAnEditUndoesIt) {
  write_kernels();
  const Command arguments{"k.cpp",       "--publish", "--warmup", "0",
                          "--benchmark", "2",         "--out",    "run"};
  const Outcome unstated = bench(arguments);
  EXPECT_EQ(unstated.status, 1);
  EXPECT_THAT(unstated.err,
              testing::EndsWith("Missing:\n  hypothesis stated: --hypothesis was not given\n"));
  Command stated = arguments;
  extend(stated, {"--hypothesis", "no change"});
  EXPECT_EQ(bench(stated).status, 0);
  EXPECT_THAT(assay({"report", "run"}).out, testing::StartsWith("## assay bench: result"));
  folder.write("first.hpp", "#define FIRST 1.0F\n");
  const Outcome edited = assay({"report", "run", "--publish"});
  EXPECT_EQ(edited.status, 1);
  EXPECT_THAT(edited.out, AllOf(HasSubstr(": exploration"), HasSubstr("first.hpp has changed")));
}

TEST_F(Evidence, AgainstBuildsARevisionWithItsOwnHeaders) {
  if (!find_program("git")) {
    GTEST_SKIP() << "there is no git";
  }
  write_kernels();
  const auto commit = [&] {
    return run({"sh", "-c",
                "git init -q && git add k.cpp first.hpp && git -c user.name=a -c user.email=a@b "
                "commit -qm c"})
        .status;
  };
  ASSERT_EQ(commit(), 0);
  folder.write("first.hpp", "#define FIRST 1.0F\n");
  const Json row = row_of(bench({"k.cpp", "--against", "HEAD"}).json(), "other");
  EXPECT_EQ(row.at("baseline"), "other@HEAD");
  EXPECT_TRUE(row.at("speedup").is_object());
  folder.write("first.hpp", "#define FIRST 2\n");
  const Json broken = bench({"k.cpp", "--against", "HEAD"}).json();
  EXPECT_EQ(row_of(broken, "other").at("status"), "fail");
  EXPECT_EQ(row_of(broken, "other@HEAD").at("status"), "pass");
  EXPECT_THAT(bench({"k.cpp", "--against", "nowhere"}).err, HasSubstr("is not a revision"));
}

TEST_F(Evidence, CompareFindsARegressionAndRefusesUnlikeRuns) {
  const std::string before = saved("before", released_record());
  EXPECT_EQ(assay({"compare", before, before}).status, 0);
  Json record = released_record();
  for (Json& sample : record["results"][0]["samples_ns"]) {
    sample = 1.5 * sample.get<double>();
  }
  const std::string after = saved("after", record);
  const Outcome slower = assay({"compare", before, after, "--threshold", "5%", "--json"});
  EXPECT_EQ(slower.status, 1);
  const Json row = slower.json().at("results").at(0);
  EXPECT_EQ(row.at("verdict"), "slower");
  EXPECT_EQ(row.at("change"), "regression");
  EXPECT_NEAR(row.at("speedup").at("value"), 1 / 1.5, 1e-9);
  EXPECT_EQ(assay({"compare", before, after, "--threshold", "60"}).status, 0);
  record["settings"]["cache"] = "hot";
  const Outcome unlike = assay({"compare", before, saved("hot", record)});
  EXPECT_EQ(unlike.status, 2);
  EXPECT_THAT(unlike.err, HasSubstr("cache state was cold and is hot"));
  EXPECT_EQ(assay({"compare", before, "hot", "--force"}).status, 1);
}

TEST_F(Evidence, CompareListsWhatCameWentAndBroke) {
  Json record = released_record();
  record["results"][0]["variant"] = "renamed";
  record["results"][1]["status"] = "fail";
  const Outcome outcome =
      assay({"compare", saved("before", released_record()), saved("after", record)});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, HasSubstr("1 added, 1 new-failure, 1 removed"));
}

TEST_F(Evidence, CompareReadsOtherToolsAsUnchecked) {
  const auto google = [&](const char* name, int micros) {
    return folder.write(name, fmt::format(R"({{"context": {{"num_cpus": 2}}, "benchmarks": [
      {{"name": "BM_a/8", "run_type": "iteration", "real_time": {}, "time_unit": "us", "rate": NaN}}]}})",
                                          micros));
  };
  const auto nvbench = [&](const char* name, int micros) {
    return folder.write(
        name,
        fmt::format(
            R"({{"devices": [{{"id": 0, "name": "H100"}}], "benchmarks": [{{"name": "a", "states": [
      {{"name": "Device=0", "device": 0, "summaries": [{{"tag": "nv/cold/time/gpu/mean", "data": [{{"name": "value", "value": "{}e-6"}}]}}]}}]}}]}})",
            micros));
  };
  for (const auto& [before, after] :
       {std::pair{google("g1", 2), google("g2", 4)}, {nvbench("n1", 2), nvbench("n2", 4)}}) {
    const Outcome outcome = assay({"compare", before, after, "--json"});
    EXPECT_EQ(outcome.status, 1);
    const Json row = outcome.json().at("results").at(0);
    EXPECT_NEAR(row.at("median_ns"), 4000, 1e-6);
    EXPECT_EQ(row.at("checked"), false);
    EXPECT_EQ(row.at("status"), nullptr);
  }
}

}  // namespace
}  // namespace assay::test
