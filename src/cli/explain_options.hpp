// What explain and profile have in common.
#pragma once

#include "cli/output.hpp"
#include "diagnose/explain.hpp"

namespace assay::cli {

struct ReportOptions {
  diagnose::ExplainOptions explain;
  OutputOptions output;
  std::size_t rows = 15;
};

void add_report_options(CLI::App& command, ReportOptions& options);

/// --skip and --top, which amdahl takes too.
void add_trace_options(CLI::App& command, ReportOptions& options);

void print_notices(const std::vector<std::string>& notices);

}  // namespace assay::cli
