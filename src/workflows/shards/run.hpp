#pragma once

#include "base/error.hpp"
#include "base/interrupt.hpp"
#include "workflows/shards/local.hpp"
#include "workflows/shards/merge.hpp"
#include "workflows/shards/slurm.hpp"

#include <thread>

namespace assay::shards {

/// Runs the shards that have no whole record yet, and merges all into `record`. If it throws, as on
/// Ctrl-C, the record holds the shards that finished.
template <class Record>
void run_spread(Spread& spread, const Observer& observer, Record& record) {
  // A network file system may hide a new file from other machines for a while.
  constexpr int most_looks = 30;
  Endings endings;
  try {
    if (spread.job) {
      follow(spread, observer, endings);
    }
    std::vector<std::string> absent = gather(spread, endings, record);
    if (record.complete) {
      return;
    }
    endings.clear();
    if (spread.slurm) {
      require_slurm();
      submit(spread, absent, observer);
      follow(spread, observer, endings);
    } else {
      run_locally(spread, absent, observer, endings);
    }
    const auto is_late = [&](const std::string& shard) {
      return endings.contains(shard) && endings.at(shard).ends_with("COMPLETED") &&
             !fs::exists(spread.folder / shard / "record.json");
    };
    for (int look = 0; look < most_looks && std::ranges::any_of(absent, is_late); ++look) {
      std::this_thread::sleep_for(std::chrono::seconds(1));
      throw_if_interrupted();
    }
  } catch (const Error& error) {
    const HeldInterrupts held;
    for (const std::string& shard : spread.shard_names()) {
      endings.try_emplace(shard, error.verdict() == Verdict::interrupted
                                     ? "the run was interrupted"
                                     : "the run stopped at an error");
    }
    gather(spread, endings, record);
    throw;
  }
  gather(spread, endings, record);
}

}  // namespace assay::shards
