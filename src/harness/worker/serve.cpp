#include "harness/worker/serve.hpp"

#include "harness/worker/server.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>

namespace assay {

void serve_as_worker(PythonHost* python) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // A crash is an ordinary result here, and a dump of its buffers would take minutes.
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  fcntl(worker_channel, F_SETFD, FD_CLOEXEC);
  std::signal(SIGTTOU, SIG_IGN);  // Outside the foreground group, kernels may still print.

  Channel channel{Descriptor(worker_channel)};
  Server server(map_heartbeat(worker_heartbeat), python);
  const pid_t worker = getpid();
  while (!channel.is_closed()) {
    if (const auto request = channel.receive(-1)) {
      const Reply reply = server.answer(value_of<Request>(*request));
      if (getpid() != worker) {  // A reference has forked, and only one copy may answer.
        _exit(0);
      }
      std::fflush(nullptr);
      if (!channel.send(json_of(reply))) {
        break;
      }
    }
  }
  // Handlers run, so that an attached profiler can write its report; the device is not torn down.
  std::exit(0);
}

}  // namespace assay
