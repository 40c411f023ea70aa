#include "support/command.hpp"

#include "base/descriptor.hpp"
#include "base/layout.hpp"
#include "base/text.hpp"
#include "support/gpu.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace assay::test {

std::string assay_path() { return layout::command_line_program(); }

void CommandTest::write_script(const fs::path& name, const std::string& text) const {
  fs::permissions(folder.write(name, "#!/bin/sh\n" + text + "\n"), fs::perms::owner_all);
}

Outcome CommandTest::run(const Command& command,
                         const std::function<void(pid_t)>& meanwhile) const {
  // Shared between tests, so that each fixture is compiled once.
  setenv("ASSAY_CACHE", (layout::prefix() / "test-cache").c_str(), 0);
  const TempFolder streams;
  const fs::path out = streams.write("out", "");
  const fs::path err = streams.write("err", "");
  const Descriptor out_file(open(out.c_str(), O_WRONLY | O_CLOEXEC));
  const Descriptor err_file(open(err.c_str(), O_WRONLY | O_CLOEXEC));
  Process process(command, {{out_file.get(), STDOUT_FILENO}, {err_file.get(), STDERR_FILENO}},
                  folder.path());
  if (meanwhile) {
    meanwhile(process.id());
  }
  const int status = process.wait();
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read_file(out), read_file(err)};
}

Outcome CommandTest::assay(const Command& arguments) const {
  Command command{assay_path()};
  command.insert(command.end(), arguments.begin(), arguments.end());
  return run(command);
}

Outcome CommandTest::bench(const Command& arguments) const {
  Command all{"bench", "--json",      "--device", device(), "--warmup",
              "1",     "--benchmark", "5",        "--wave", "none"};
  all.insert(all.end(), arguments.begin(), arguments.end());
  return assay(all);
}

std::string GpuCommandTest::device() const {
  return environment_variable("ASSAY_TEST_DEVICE").value_or("cuda:0");
}

void GpuCommandTest::SetUp() {
  // Asked of a child: a context in this process would count as another user of the GPU.
  static const Outcome listing = assay({"bench", "spin", "--list", "--device", device()});
  if (listing.status == 3) {
    lack_gpu(listing.err);
    return;
  }
  ASSERT_EQ(listing.status, 0) << listing.err;
}

Json row_of(const Json& record, const std::string& variant, const std::string& problem) {
  std::vector<Json> found;
  for (const Json& row : record.at("results")) {
    if (row.at("variant") == variant && (problem.empty() || row.at("problem") == problem)) {
      found.push_back(row);
    }
  }
  if (found.size() != 1) {
    throw std::runtime_error(fmt::format("{} rows are {} {}", found.size(), problem, variant));
  }
  return found.front();
}

std::vector<std::string> flags_of(const Json& row) {
  std::vector<std::string> kinds;
  for (const Json& flag : row.at("flags")) {
    // These describe the machine's state, which a test does not control.
    if (flag.at("kind") != "throttled" && flag.at("kind") != "shared-device") {
      kinds.push_back(flag.at("kind"));
    }
  }
  return kinds;
}

void expect_all_right(const Outcome& outcome) {
  ASSERT_THAT(outcome.status, testing::AnyOf(0, 1)) << outcome.err;
  const Json record = outcome.json();
  int passes = 0;
  for (const Json& row : record.at("results")) {
    SCOPED_TRACE(fmt::format("{} {} {}", to_text(row.at("problem")), to_text(row.at("variant")),
                             to_text(row.at("dims"))));
    EXPECT_NE(row.at("status"), "fail") << row.at("failure");
    EXPECT_THAT(flags_of(row), testing::Each(testing::AnyOf("unlike-baseline", "not-confirmed")))
        << row.at("flags");
    passes += row.at("status") == "pass" ? 1 : 0;
  }
  EXPECT_GT(passes, 0);
  EXPECT_EQ(outcome.status, 0);
}

}  // namespace assay::test
