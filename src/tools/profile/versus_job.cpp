#include "base/text.hpp"
#include "profilers/versus.hpp"
#include "report/terminal.hpp"
#include "tools/jobs.hpp"
#include "tools/profile/queries.hpp"
#include "workflows/job/provenance.hpp"

namespace assay::tools {
namespace {

/// A comment or a here-document may hold a lone quotation mark, which only the shell understands.
Command words_of_script(const std::string& script) try {
  return split_command(script);
} catch (const Error&) {
  return split(script, " \t\n");
}

}  // namespace

Verdict run_job(const VersusJob& job, JobRun& run) {
  const diagnose::VersusOptions options{trace::choose_profiler(job.profiler), job.rounds,
                                        job.time_limit_seconds, job.tolerance};
  hash_program(words_of_script(job.baseline), run);
  hash_program(words_of_script(job.variant), run);
  const diagnose::PairedTimes paired = diagnose::pair_programs(
      {"sh", "-c", job.baseline}, {"sh", "-c", job.variant}, options, run.observer());

  VersusRecord record{
      .environment = describe_machine(paired.device, run.command()),
      .hypothesis = job.hypothesis,
      .baseline = job.baseline,
      .variant = job.variant,
      .timed_on = paired.device.name.empty() ? "an unnamed GPU" : paired.device.name,
      .results = paired.kernels,
      .total = paired.total};
  record.notices.push_back(
      paired.difference ? "there are no times, since the programs disagree: " + *paired.difference
                        : "their output and exit status agree; their buffers were not compared");
  const std::string document = run.document(record);
  run.hand_over(document, [&] { return report::versus_text(record); });
  RecordFile file(job.out);
  run.save(file, document);
  run.observer().message("the record is " + file.path().string());
  return paired.difference ? Verdict::check_failed : Verdict::done;
}

}  // namespace assay::tools
