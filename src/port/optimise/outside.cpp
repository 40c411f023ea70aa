#include "port/optimise/outside.hpp"

#include "base/process.hpp"
#include "base/text.hpp"
#include "port/source/folders.hpp"
#include "record/json.hpp"

namespace assay::port {
namespace {

// The command may wait for a language model, which can think for a long while.
constexpr double rewrite_limit_seconds = 1800;

constexpr std::size_t max_quoted_error_bytes = 2000;

Json rewrite_request_json(const OutsideOptimiser& optimiser, const RewriteRequest& request,
                          const fs::path& folder) {
  Json json{{"schema", schema_version},
            {"kind", "optimizer-request"},
            {"try", request.try_number},
            {"program", request.program},
            {"architecture", optimiser.architecture},
            {"device", request.device ? Json(*request.device) : Json()},
            {"folder", folder.string()},
            {"files", Json::array()},
            {"kernels", Json::array()},
            {"changes", request.changes}};
  for (const auto& [file, text] : request.files) {
    json["files"].push_back(file);
  }
  for (const KernelReport& report : request.kernels) {
    json["kernels"].push_back({{"name", report.name},
                               {"total_ns", json_of(report.total_ns)},
                               {"diagnosis", report.diagnosis}});
  }
  return json;
}

}  // namespace

ProposedRewrite ask_for_rewrite(const OutsideOptimiser& optimiser, const RewriteRequest& request) {
  const TemporaryFolder scratch;
  const fs::path folder = scratch.path() / "source";
  const fs::path request_file = scratch.path() / "request.json";
  write_files(folder, request.files);
  write_file_atomically(request_file, to_text(rewrite_request_json(optimiser, request, folder), 1));

  const LimitedRun run = run_limited(
      {"sh", "-c", "exec <\"$ASSAY_REQUEST\"\n" + optimiser.command}, {},
      {{"ASSAY_REQUEST", request_file}, {"ASSAY_SOURCE", folder}}, rewrite_limit_seconds);
  if (run.status != 0) {
    return {.description = "no rewrite",
            .failure = fmt::format("the optimizer {}: {}",
                                   run.stop.value_or(describe_wait_status(run.status)),
                                   trim(run.errors).substr(0, max_quoted_error_bytes))};
  }

  ProposedRewrite rewrite;
  const std::vector<std::string> lines = split(run.output, "\r\n");
  rewrite.description = lines.empty() ? "a rewrite by the optimizer" : trim(lines.back());
  for (const fs::path& file : list_files(folder)) {
    rewrite.files[file.lexically_relative(folder)] = read_file(file);
  }
  return rewrite;
}

}  // namespace assay::port
