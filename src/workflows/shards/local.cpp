#include "workflows/shards/local.hpp"

#include "base/descriptor.hpp"
#include "base/error.hpp"
#include "base/interrupt.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <thread>

namespace assay::shards {

void run_locally(const Spread& spread, const std::vector<std::string>& shards,
                 const Observer& observer, Endings& endings) {
  std::map<std::string, Process> running;
  for (const std::string& shard : shards) {
    Command command = spread.shard_command();
    command.push_back(shard);
    const Descriptor log(
        open(spread.log_of(shard).c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
    if (!log) {
      throw missing("cannot write {}: {}", spread.log_of(shard).string(), errno_text());
    }
    running.try_emplace(
        shard, command,
        std::vector<Process::Redirect>{{log.get(), STDOUT_FILENO}, {log.get(), STDERR_FILENO}},
        spread.working_folder);
  }
  while (!running.empty()) {
    observer.progress(
        fmt::format("{} of {} devices are done", shards.size() - running.size(), shards.size()));
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    throw_if_interrupted();
    for (auto entry = running.begin(); entry != running.end();) {
      const std::optional<int> status = entry->second.poll();
      if (status) {
        endings[entry->first] = "it " + describe_wait_status(*status);
      }
      entry = status ? running.erase(entry) : std::next(entry);
    }
  }
}

}  // namespace assay::shards
