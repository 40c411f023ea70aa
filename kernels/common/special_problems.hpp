// ASSAY_PROBLEM, for the built-in problems that a bare `assay bench` leaves out.
#pragma once

#include <assay/assay.hpp>

/// Listed among the built-in problems, but run only when it is named.
#define ASSAY_PROBLEM_ON_REQUEST(name, problem) \
  ASSAY_DETAIL_BLOCK(name, problem, definition_on_request, __COUNTER__)

/// Made for `assay ceilings` or `assay calibrate`, and not listed. Its name begins with an
/// underscore, to keep clear of users' problems.
#define ASSAY_INTERNAL_PROBLEM(name, problem) \
  ASSAY_DETAIL_BLOCK(name, problem, internal_definition, __COUNTER__)
