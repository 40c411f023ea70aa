#include "cli/console.hpp"
#include "cli/output.hpp"
#include "cli/values.hpp"
#include "evidence/sources.hpp"
#include "report/page/html.hpp"

namespace assay::cli {
namespace {

enum class ReportFormat : std::uint8_t { md, csv, html };
constexpr auto enum_names(ReportFormat) { return std::array{"md", "csv", "html"}; }

struct PageOptions {
  std::string record;
  std::optional<ReportFormat> format;
  std::optional<std::string> file;
  bool publishes = false;
};

report::Diffs diffs_beside(const fs::path& record_file) {
  report::Diffs diffs;
  for (const char* const version : report::versions_with_diffs) {
    if (const fs::path file = record_file.parent_path() / fmt::format("{}.diff", version);
        fs::exists(file)) {
      diffs[version] = read_file(file);
    }
  }
  return diffs;
}

ExitStatus write_report(const PageOptions& options) {
  const fs::path record_file = record_file_of(options.record);
  refuse_to_overwrite(record_file, options.file);
  const StoredRecord record = load_record(record_file);
  const report::Page page = report::page_of(record, evidence::changed_sources(record));
  const std::string extension =
      lower_case(fs::path(options.file.value_or("")).extension().string());
  switch (
      options.format.value_or(enum_named<ReportFormat>(extension.substr(extension.empty() ? 0 : 1))
                                  .value_or(ReportFormat::md))) {
    case ReportFormat::md: deliver_file(options.file, report::markdown_of(page)); break;
    case ReportFormat::csv: deliver_file(options.file, report::csv_of(page)); break;
    case ReportFormat::html:
      deliver_file(options.file, report::html_of(page, record, diffs_beside(record_file)));
      break;
  }
  if (options.publishes) {
    print_message(report::standing_text(page.checklist));
  }
  return options.publishes && !page.checklist.holds() ? ExitStatus::check_failed : ExitStatus::done;
}

}  // namespace

Action add_report(CLI::App& command) {
  const auto options = std::make_shared<PageOptions>();
  command.description("Write a record as Markdown, CSV or one HTML page");
  command.add_option("record", options->record, "A record, or its folder")
      ->type_name("DIR")
      ->required();
  add_choice(
      command, "--format", names_of<ReportFormat>(),
      [options](const std::string& name) { options->format = enum_named<ReportFormat>(name); },
      "Default: by the extension of -o, else md");
  add_file_option(command, options->file);
  command.add_flag("--publish", options->publishes,
                   "Exit with 1 unless the checklist of a result holds");
  command.footer("Example:\n  assay report runs/sgemm --format html -o sgemm.html");
  return [options](const Invocation&) { return write_report(*options); };
}

}  // namespace assay::cli
