#include "harness/worker/serve.hpp"

#include "harness/plan/planner.hpp"
#include "harness/sample/case_runner.hpp"
#include "harness/sample/peer_copies.hpp"
#include "harness/worker/protocol.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>

namespace assay {
namespace {

// At 450 GB/s this takes 0.6 ms, of which the host's own delays are about 2%.
constexpr std::size_t peer_copy_bytes = 256 << 20;

class Server {
 public:
  Reply answer(const Request& request) {
    Reply reply;
    heartbeat_->beat(Phase::setting_up);
    try {
      if (request.run) {
        reply.rows =
            runner_->run(*request.run, library_->bodies_of(request.run->subject), request.settings);
      } else if (request.selection) {
        reply.plan = make_plan(*request.selection, *library_, opened_);
      } else if (request.survey) {
        reply.machine = survey(*request.survey);
      } else {
        opened_ = open_device(request.device);
        library_ = std::make_unique<Library>(opened_.device->info());
        runner_ = std::make_unique<CaseRunner>(*opened_.device, *heartbeat_);
        reply.device = opened_.device->info();
        reply.no_gpu_reason = opened_.no_gpu_reason;
      }
    } catch (const Error& error) {
      reply.error = error.what();
      reply.verdict = error.verdict();
    } catch (const std::exception& exception) {
      // While a case runs, it is a kernel file's code that throws.
      const Error error =
          request.run ? Error(Verdict::check_failed, exception.what()) : error_from(exception);
      reply.error = error.what();
      reply.verdict = error.verdict();
    }
    return reply;
  }

 private:
  Machine survey(bool with_topology) {
    Machine machine;
    try {
      machine.devices = list_gpus();
    } catch (const Error& error) {
      return {{opened_.device->info()}, error.what()};
    }
    if (with_topology) {
      std::vector<std::unique_ptr<Device>> gpus;
      std::vector<Device*> pointers;
      for (const DeviceInfo& info : machine.devices) {
        heartbeat_->beat(Phase::setting_up);
        pointers.push_back(gpus.emplace_back(open_device(info.id).device).get());
      }
      machine.topology = measure_topology(pointers, peer_copy_bytes, *heartbeat_);
    }
    return machine;
  }

  std::shared_ptr<Heartbeat> heartbeat_ = map_heartbeat(worker_heartbeat);
  std::unique_ptr<Library> library_;
  OpenedDevice opened_;
  std::unique_ptr<CaseRunner> runner_;
};

}  // namespace

void serve_as_worker() {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // A crash is an ordinary result here, and a dump of its buffers would take minutes.
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  fcntl(worker_channel, F_SETFD, FD_CLOEXEC);
  std::signal(SIGTTOU, SIG_IGN);  // Outside the foreground group, kernels may still print.

  Channel channel{Descriptor(worker_channel)};
  Server server;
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
