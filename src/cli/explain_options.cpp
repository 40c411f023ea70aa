#include "cli/explain_options.hpp"

#include "cli/console.hpp"
#include "cli/values.hpp"

namespace assay::cli {
namespace {

constexpr std::size_t max_count = 1'000'000'000;
constexpr double max_work = 1e24;
constexpr std::size_t max_printed_notices = 20;

}  // namespace

void add_trace_options(CLI::App& command, ReportOptions& options) {
  add_number<std::size_t>(command, "--skip", options.explain.skip, 0, max_count,
                          "Leave out each kernel's first N launches, and all before the next");
  add_number<std::size_t>(command, "--top", options.rows, 1, max_count,
                          "Rows in each table (default 15)");
  add_output_options(command, options.output);
}

void add_report_options(CLI::App& command, ReportOptions& options) {
  diagnose::ExplainOptions& explain = options.explain;
  command
      .add_option("--kernel", explain.kernel,
                  "Only kernels with this name, or this in their name; takes * and ?")
      ->type_name("NAME");
  command
      .add_option("--vs", explain.other,
                  "Set the longest kernel beside another kernel, or beside another capture's")
      ->type_name("OTHER");
  add_choice(
      command, "--expect", names_of<Bottleneck>(),
      [&](const std::string& text) { explain.expected = enum_named<Bottleneck>(text); },
      "The verdict that you expect for the longest kernel")
      ->type_name("VERDICT");
  add_number(command, "--ops", explain.ops, 1.0, max_work,
             "Operations in one launch of the longest kernel")
      ->type_name("N");
  add_number(command, "--bytes", explain.bytes, 1.0, max_work, "Bytes that it must move")
      ->type_name("N");
  add_enum(command, "--precision", explain.precision,
           "Of those operations, for the roofline (default fp32)");
  command.add_option("--model", explain.model, "The GPU, where the files do not say")
      ->type_name("NAME");
  add_trace_options(command, options);
}

void print_notices(const std::vector<std::string>& notices) {
  for (std::size_t index = 0; index < std::min(notices.size(), max_printed_notices); ++index) {
    print_message(notices[index]);
  }
  if (notices.size() > max_printed_notices) {
    print_message(fmt::format("--json has {} more notices", notices.size() - max_printed_notices));
  }
}

}  // namespace assay::cli
