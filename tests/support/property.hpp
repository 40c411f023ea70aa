#pragma once

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <cstdlib>

namespace assay::test {

/// Checks a RapidCheck property. The seed is fixed unless RC_PARAMS says otherwise.
template <class Property>
void expect_property(const Property& property) {
  setenv("RC_PARAMS", "seed=1 max_success=200", 0);
  EXPECT_TRUE(rc::check(property));
}

}  // namespace assay::test
