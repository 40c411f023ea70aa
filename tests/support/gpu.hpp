#pragma once

#include "base/text.hpp"

#include <gtest/gtest.h>

namespace assay::test {

/// Skips the test, or fails it if ASSAY_REQUIRE_GPU is set. The caller must then return.
inline void lack_gpu(const std::string& reason) {
  if (environment_variable("ASSAY_REQUIRE_GPU")) {
    FAIL() << "ASSAY_REQUIRE_GPU is set, but " << reason;
  }
  GTEST_SKIP() << reason;
}

}  // namespace assay::test
