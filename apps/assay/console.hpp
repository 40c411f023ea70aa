#pragma once

#include <assay/api/context.hpp>

#include <string>

namespace assay::cli {

/// Writes results to standard output.
void print_result(const std::string& text);

/// Writes "assay: message" to standard error, clearing any progress line first.
void print_message(const std::string& message);

/// Messages, and on a terminal one line of progress that rewrites itself.
Observer console_observer();

}  // namespace assay::cli
