#pragma once

#include "record/record.hpp"
#include "workflows/bench/session.hpp"

#include <functional>

namespace assay {

/// Runs the session's plan into `record`, calling `on_update` whenever rows have been finished.
/// If it throws, as on Ctrl-C, the record holds the finished rows. A record with a shard gets only
/// that shard's cases. Inputs that show a fault are saved in `folder`.
void run_bench(Session& session, BenchRecord& record, const fs::path& folder,
               const std::function<void()>& on_update);

}  // namespace assay
