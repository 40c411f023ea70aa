#pragma once

#include <assay/api/run.hpp>

namespace assay {

class Server;

/// Like run, with `server` in place of a worker. It keeps the record in a folder only if the job
/// names one.
Outcome run_in_process(const Job& job, const Context& context, Server& server);

}  // namespace assay
