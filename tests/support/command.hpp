// Runs the real binary, as a user would.
#pragma once

#include "base/json.hpp"
#include "base/process.hpp"
#include "support/files.hpp"

#include <gtest/gtest.h>

#include <functional>
#include <string>
#include <vector>

namespace assay::test {

struct Outcome {
  int status = -1;
  std::string out;
  std::string err;

  [[nodiscard]] Json json() const { return Json::parse(out); }
};

std::string assay_path();

/// A test that runs programs in a folder of its own.
class CommandTest : public testing::Test {
 protected:
  /// `meanwhile` gets the process id of the running command.
  [[nodiscard]] Outcome run(const Command& command,
                            const std::function<void(pid_t)>& meanwhile = {}) const;

  [[nodiscard]] Outcome assay(const Command& arguments) const;

  /// A shell script in this test's folder.
  void write_script(const fs::path& name, const std::string& text) const;

  /// `assay bench --json` on this test's device, with few rounds and no lane model.
  [[nodiscard]] Outcome bench(const Command& arguments) const;

  [[nodiscard]] virtual std::string device() const { return "cpu"; }

  TempFolder folder;
};

/// Skipped, with the reason, where there is no GPU. ASSAY_TEST_DEVICE names another than cuda:0.
class GpuCommandTest : public CommandTest {
 protected:
  void SetUp() override;
  [[nodiscard]] std::string device() const override;
};

/// The one row of a record with this variant, in this problem if one is named.
Json row_of(const Json& record, const std::string& variant, const std::string& problem = "");

std::vector<std::string> flags_of(const Json& row);

/// Expects that every row that ran passed, on the odd shapes too, and that some did run.
void expect_all_right(const Outcome& outcome);

}  // namespace assay::test
