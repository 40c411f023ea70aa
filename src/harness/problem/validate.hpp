#pragma once

#include "harness/problem/declaration.hpp"

namespace assay {

/// Throws, with the fix, if the problem could not be run or its check would mean nothing.
void validate(const Declaration& declaration);

}  // namespace assay
