#pragma once

#include <array>

namespace assay::test {

/// What was planted in each case of the mystery problem.
constexpr std::array mystery_verdicts{"dram-bandwidth",    "uncoalesced-access", "compute",
                                      "bank-conflicts",    "divergence",         "low-parallelism",
                                      "atomic-contention", "register-spill",     "latency",
                                      "cache-bandwidth",   "launch-overhead"};

}  // namespace assay::test
