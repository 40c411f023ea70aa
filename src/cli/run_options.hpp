// What the commands that measure have in common.
#pragma once

#include "base/interrupt.hpp"
#include "bench/session.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/output.hpp"
#include "cluster/slurm.hpp"
#include "record/document.hpp"
#include "record/record_file.hpp"

#include <optional>

namespace assay::cli {

struct RunOptions {
  SessionOptions session;
  OutputOptions output;
};

/// The device, its time limit, the seed, and where the record goes.
void add_device_options(CLI::App& command, RunOptions& options);

/// Those, and the sampling.
void add_run_options(CLI::App& command, RunOptions& options);

/// Keeps record.json current while `run(on_update, folder)` fills `record`, then prints the record.
/// What was finished is kept and printed even if the run ends in an error.
template <class Record, class Run>
void keep_and_print(const OutputOptions& output, Record& record, const Run& run,
                    std::string (*text_of)(const Record&)) {
  RecordFile file(output.out);
  if (!output.resumes) {
    cluster::require_no_live_job(file.path().parent_path());
  }
  file.save(document_of(record));
  std::exception_ptr fault;
  try {
    run([&] { file.checkpoint([&] { return document_of(record); }); }, file.path().parent_path());
  } catch (const std::exception&) {
    fault = std::current_exception();
  }
  std::string document;
  try {
    const HeldInterrupts held;  // The finished rows are the user's.
    document = document_of(record);
    file.save(document);
    print_message("the record is " + file.path().string());
  } catch (const Error&) {
    fault = std::current_exception();
  }
  print_result(output.json ? document : text_of(record));
  if (fault) {
    std::rethrow_exception(fault);
  }
}

template <class Record>
void describe_session(const Session& session, Record& record) {
  record.environment = session.environment();
  record.settings = session.settings();
  record.notices = session.notices();
}

}  // namespace assay::cli
