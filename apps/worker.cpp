// lib/assay/assay-worker, which only Assay starts:
//   assay-worker serve PREFIX          runs kernels for its parent
//   assay-worker replay PREFIX FILE    launches them again under a profiler
//   assay-worker guard                 ends the children of a parent that was killed
#include <cstdio>

#include "base/error.hpp"
#include "base/guardian.hpp"
#include "base/job_scope.hpp"
#include "harness/worker/replay.hpp"
#include "harness/worker/serve.hpp"

namespace assay {
namespace {

void play_role(const Command& words) {
  if (words.size() == 1 && words[0] == guardian::role) {
    guardian::keep_watch();
  }
  const bool serves = words.size() == 2 && words[0] == serving_role;
  const bool replays = words.size() == 3 && words[0] == replaying_role;
  if (!serves && !replays) {
    throw bad_input("only Assay starts this program; run assay instead");
  }
  current_job().context.installation.prefix = words[1];
  if (serves) {
    serve_as_worker();
  }
  serve_replay(words[2]);
}

}  // namespace
}  // namespace assay

int main(int argc, char** argv) {
  try {
    assay::play_role({argv + 1, argv + argc});
    return 0;
  } catch (const std::exception& exception) {
    const assay::Error error = assay::error_from(exception);
    std::fputs(fmt::format("assay: {}\n", error.what()).c_str(), stderr);
    return assay::exit_status_of(error.verdict());
  }
}
