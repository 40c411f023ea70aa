// A record's job repeats its command in parts, so each part must lose what the command loses.
#include "base/command_line.hpp"
#include "evidence/archive.hpp"
#include "record/job.hpp"
#include "support/command.hpp"

namespace assay::evidence {
namespace {

constexpr const char* slurm_options =
    "-p gpu -A lab7 --nodelist=zeta[01-04] -x omega9 --mail-user=maria@example.org "
    "--export=ALL,HF_TOKEN=hush0 --chdir=/scratch/quiet/x";

constexpr const char* run_command = "WANDB_KEY=hush1 srun --account lab7 {} --token hush2hush2";

const Command compiler_flags{"-I/home/maria/include", "-isystem", "/opt/quiet/include",
                             "-DAPI_KEY=hush3hush3",  "--token",  "hush4hush4"};

const Command profiled_program{"ssh", "maria@omega9", "/data/my runs/app", "--password",
                               "hush5hush5"};

class RedactedJob : public test::CommandTest {
 protected:
  /// A real record, as if its job had been this one.
  void write_record(const Job& job, const Command& command) const {
    Json record = bench({"copy", "--dims", "64"}).json();
    record["job"] = job_field(job, "/home/maria/quiet/work", {{"/data/my runs/a.cu", input_hash}});
    record["environment"]["command"] = shell_text(command);
    folder.write("run/record.json", to_text(record, 1));
  }

  static void expect_nothing_private(const std::string& text) {
    for (const char* const word :
         {"maria", "lab7", "zeta", "omega9", "example.org", "hush", "quiet", "my runs"}) {
      EXPECT_THAT(text, testing::Not(testing::HasSubstr(word)));
    }
  }

  /// Returns the job of the copy.
  [[nodiscard]] Json expect_redacted(const Job& job, const Command& command) const {
    write_record(job, command);
    const Json copy = assay({"redact", "run/record.json"}).json();
    expect_nothing_private(copy.at("environment").at("command"));
    expect_nothing_private(to_text(copy.at("job")));
    EXPECT_EQ(copy.at("job").at("inputs").at(0).at("sha256"), input_hash);
    EXPECT_TRUE(job_in(copy, "the copy"));
    return copy.at("job");
  }

  const std::string input_hash = sha256("a kernel");

  const BenchJob bench_job{.targets = {{"copy"}},
                           .variants = {"maria"},
                           .compiler_flags = compiler_flags,
                           .inputs_folder = "/data/quiet/inputs",
                           .slurm = slurm_options,
                           .out = "/data/my runs/first"};

  [[nodiscard]] static Command bench_command() {
    Command command{"assay",
                    "bench",
                    "copy",
                    "--variant",
                    "maria",
                    "--slurm",
                    slurm_options,
                    "--inputs",
                    "/data/quiet/inputs",
                    "--out",
                    "/data/my runs/first",
                    "--"};
    extend(command, compiler_flags);
    return command;
  }
};

TEST_F(RedactedJob, OfABenchOnACluster) {
  const Json job = expect_redacted(bench_job, bench_command());
  EXPECT_THAT(job.at("slurm").get<std::string>(), testing::StartsWith("-p gpu -A account-1 "));
  EXPECT_EQ(job.at("compiler_flags").size(), compiler_flags.size());
}

TEST_F(RedactedJob, OfAPort) {
  const PortJob job{.paths = {"/data/my runs/a.cu"},
                    .compiler_flags = compiler_flags,
                    .run_command = run_command};
  Command command{"assay", "port", "/data/my runs/a.cu", "--run", run_command, "--"};
  extend(command, compiler_flags);
  std::ignore = expect_redacted(job, command);
}

TEST_F(RedactedJob, OfAProfile) {
  Command command{"assay", "profile", "--"};
  extend(command, profiled_program);
  std::ignore = expect_redacted(ProfileJob{.program = profiled_program}, command);
}

TEST_F(RedactedJob, InEveryMemberOfABundle) {
  write_record(bench_job, bench_command());
  ASSERT_EQ(assay({"bundle", "run", "-o", "b.tar.gz"}).status, 0);
  const Members members = unpacked(folder.path() / "b.tar.gz");
  for (const auto& [name, contents] : members) {
    if (!name.starts_with("assay-bundle/sources/")) {
      expect_nothing_private(contents);
    }
  }
  const Json index = Json::parse(members.at("assay-bundle/bundle.json"));
  EXPECT_EQ(index.at("job").at("targets").at(0).at("name"), "copy");
  EXPECT_THAT(members.at("assay-bundle/record.json"), testing::HasSubstr(input_hash));
}

}  // namespace
}  // namespace assay::evidence
