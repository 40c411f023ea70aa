// How a run ends when it is interrupted, killed, crowded or let down by its cache.
#include "base/text.hpp"
#include "support/command.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <csignal>
#include <thread>

namespace assay::test {
namespace {

using testing::HasSubstr;

/// Each process that a variant leaves writes its number into the file `left`.
constexpr const char* forking_kernel = R"(#include <assay/assay.hpp>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <sys/wait.h>
#include <unistd.h>
void leave_copy() {
  const pid_t copy = fork();
  if (copy == 0) { sleep(600); _exit(0); }
  std::ofstream("left.new") << copy;
  std::rename("left.new", "left");
}
ASSAY_PROBLEM(forks, p) {
  auto out = p.output<int>("out", 1);
  p.expect(out, [](std::size_t) { return 1; });
  p.baseline("good", [=] { *out = 1; });
  p.variant("returns-twice", [=] { fork(); *out = 1; });
  p.variant("waits", [=] { const pid_t copy = fork(); if (copy == 0) _exit(0); waitpid(copy, nullptr, 0); *out = 1; });
  p.variant("stays", [=] { leave_copy(); *out = 1; });
  p.variant("crashes", [=] { leave_copy(); std::abort(); });
  p.variant("hangs", [=] { leave_copy(); sleep(600); });
})";

template <class Condition>
bool comes_true(const Condition& condition) {
  for (int look = 0; look < 12'000 && !condition(); ++look) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return condition();
}

class Endings : public CommandTest {
 protected:
  [[nodiscard]] bool has_left_copy() const { return fs::exists(folder.path() / "left"); }

  /// A zombie has ended too, though a container may have nobody to reap it.
  [[nodiscard]] bool has_copy_ended() const {
    const std::string status = "/proc/" + read_file(folder.path() / "left") + "/status";
    return system_file_value(status.c_str(), "State", ':').value_or("Z").starts_with('Z');
  }

  [[nodiscard]] Command hanging_run() const {
    return {assay_path(), "bench",        file,  "--device", "cpu", "--variant",
            "hangs",      "--time-limit", "600", "--out",    "run"};
  }

  fs::path file = folder.write("forks.cpp", forking_kernel);
};

TEST_F(Endings, AVariantThatForksCostsOneRowAndLeavesNoProcess) {
  const Json record = bench({file, "--variant", "returns-twice"}).json();
  EXPECT_EQ(row_of(record, "good")["status"], "pass");
  EXPECT_THAT(to_text(row_of(record, "returns-twice")["failure"]), HasSubstr("it forked"));
  EXPECT_EQ(bench({file, "--variant", "waits"}).status, 0);
  for (const char* variant : {"stays", "crashes"}) {
    EXPECT_EQ(bench({file, "--variant", variant}).json()["tally"]["failed"], 1) << variant;
    EXPECT_TRUE(comes_true([&] { return has_copy_ended(); })) << variant;
  }
}

TEST_F(Endings, NoChildOutlivesAKilledRunAndItsFolderIsFreeOnlyThen) {
  const Command second{"copy", "--dims", "1", "--out", "run"};
  std::ignore = run(hanging_run(), [&](pid_t process) {
    ASSERT_TRUE(comes_true([&] { return has_left_copy(); }));
    const Outcome refused = bench(second);
    EXPECT_EQ(refused.status, 2);
    EXPECT_THAT(refused.err, HasSubstr("another run is using run"));
    EXPECT_FALSE(fs::exists(folder.path() / "run/record.1.json"));
    kill(process, SIGKILL);
  });
  EXPECT_TRUE(comes_true([&] { return has_copy_ended(); }));
  EXPECT_EQ(bench(second).status, 0);
  EXPECT_FALSE(fs::exists(folder.path() / "run/.assay-lock"));
}

TEST_F(Endings, ASignalEndsACommandThatIsStuckAndLeavesNoOutput) {
  const fs::path pipe = folder.path() / "pipe";
  ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    Descriptor writer;  // It stays open and silent, so the command would wait for ever.
    const Outcome outcome =
        run({"env", "--default-signal", assay_path(), "device", "--from", pipe, "--out", "run"},
            [&](pid_t process) {
              ASSERT_TRUE(comes_true([&] {
                if (!writer) {
                  writer = Descriptor(open(pipe.c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC));
                }
                return static_cast<bool>(writer);
              }));
              kill(process, signal);
            });
    EXPECT_EQ(outcome.status, 130) << signal << outcome.err;
    EXPECT_FALSE(fs::exists(folder.path() / "run"));
  }
}

TEST_F(Endings, ADamagedCacheEntryIsBuiltAgain) {
  const fs::path cache = folder.path() / "cache";
  const fs::path program = folder.write("main.cu", "int main() { return 7; }");
  const auto with_cache = [&](const Command& arguments) {
    Command command{"env", "ASSAY_CACHE=" + cache.string(), assay_path()};
    extend(command, arguments);
    return run(command).status;
  };
  for (int round = 0; round < 2; ++round) {
    EXPECT_EQ(with_cache({"check", file, "--device", "cpu", "--variant", "good"}), 0) << round;
    EXPECT_EQ(with_cache({"run", program}), 7) << round;
    int damaged = 0;
    for (const fs::path& entry : fs::recursive_directory_iterator(cache)) {
      if (entry.extension() == ".o" || entry.extension() == ".so") {
        fs::resize_file(entry, 100);
        ++damaged;
      }
    }
    EXPECT_EQ(damaged, 3);
  }
}

TEST(Errors, OnlyAFaultOfAssaysOwnHasStatus4) {
  EXPECT_EQ(error_from(std::out_of_range("vector::at")).verdict(), Verdict::own_fault);
  EXPECT_EQ(error_from(bad_input("no")).verdict(), Verdict::bad_input);
  EXPECT_EQ(error_from(std::bad_alloc()).verdict(), Verdict::missing);
  const Error denied = error_from(
      fs::filesystem_error("status", "/a/b", std::make_error_code(std::errc::permission_denied)));
  EXPECT_STREQ(denied.what(), "cannot use /a/b: Permission denied");
}

}  // namespace
}  // namespace assay::test
