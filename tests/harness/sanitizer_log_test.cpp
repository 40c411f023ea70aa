#include "harness/sanitize/findings.hpp"
#include "support/property.hpp"

#include <gmock/gmock.h>

namespace assay::test {
namespace {

using testing::HasSubstr;

constexpr std::string_view barrier_log = R"(========= COMPUTE-SANITIZER
========= Barrier error detected. Invalid arguments.
=========     at __syncwarp(unsigned int)+0xa0 in sm_30_intrinsics.hpp:110
=========     by thread (0,0,0) in block (0,0,0)
=========         Device Frame: syn(float *)+0x90 in s.cu:12
========= 
========= Barrier error detected. Invalid arguments.
=========     at __syncwarp(unsigned int)+0xa0 in sm_30_intrinsics.hpp:110
=========     by thread (1,0,0) in block (0,0,0)
=========         Device Frame: syn(float *)+0x90 in s.cu:12
========= 
========= ERROR SUMMARY: 17 errors
)";

constexpr std::string_view race_log = R"(========= COMPUTE-SANITIZER
========= Warning: Race reported between Write access at warp(float *)+0xd0 in s.cu:7
=========     and Read access at warp(float *)+0xe0 in s.cu:8 [124 hazards]
========= 
========= Error: Race reported between Read access at cell(float *)+0x120 in s.cu:3
=========     and Write access at cell(float *)+0x130 in s.cu:4 [4 hazards]
========= 
========= RACECHECK SUMMARY: 2 hazards displayed (1 error, 1 warning)
)";

TEST(SanitizerLogs, EachPlaceIsListedOnceWithTheUsersLine) {
  const SanitizerLog log = read_sanitizer_log(SanitizerTool::synccheck, barrier_log);
  ASSERT_EQ(log.findings.size(), 1);
  EXPECT_EQ(log.findings[0].cause, Cause::bad_mask);
  EXPECT_THAT(log.findings[0].text, testing::EndsWith("called from syn(float *) in s.cu:12"));
  EXPECT_FALSE(log.obstacle);
}

TEST(SanitizerLogs, ARaceWithinAWarpIsOnlyAWarning) {
  const SanitizerLog log = read_sanitizer_log(SanitizerTool::racecheck, race_log);
  ASSERT_EQ(log.findings.size(), 2);
  EXPECT_TRUE(log.findings[0].is_warning);
  EXPECT_FALSE(log.findings[1].is_warning);
  EXPECT_EQ(log.findings[1].text,
            "racecheck reports: Race reported between Read access at cell(float *) in s.cu:3 and "
            "Write access at cell(float *) in s.cu:4");
}

TEST(SanitizerLogs, AToolThatCouldNotWorkIsNotClean) {
  const SanitizerLog log = read_sanitizer_log(
      SanitizerTool::memcheck,
      "========= Error: Device not supported. Please refer to the \"Supported Devices\" section\n"
      "========= ERROR SUMMARY: 1 error\n");
  EXPECT_TRUE(log.findings.empty());
  EXPECT_THAT(log.obstacle.value(), HasSubstr("Device not supported"));

  expect_property([] {
    const std::size_t kept =
        *rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, race_log.find("SUMMARY")));
    RC_ASSERT(read_sanitizer_log(SanitizerTool::racecheck, race_log.substr(0, kept))
                  .obstacle.has_value());
  });
}

}  // namespace
}  // namespace assay::test
