#pragma once

#include "device/open.hpp"
#include "harness/sample/case_runner.hpp"
#include "harness/worker/protocol.hpp"

#include <memory>

namespace assay {

/// Opens a device, plans and runs cases. It lives in a worker, or in the process of a Python
/// caller, whose callables cannot leave it.
class Server {
 public:
  /// `python` is null in a process that has no interpreter.
  Server(std::shared_ptr<Heartbeat> heartbeat, PythonHost* python)
      : heartbeat_(std::move(heartbeat)), python_(python) {}

  Reply answer(const Request& request);

  /// A device that is open already stays open, since opening a GPU takes longer than a short job.
  void open(const std::optional<std::string>& name);

  /// Ends a job in a process that goes on to other work.
  void rest() const;

  [[nodiscard]] const Heartbeat& heartbeat() const { return *heartbeat_; }
  [[nodiscard]] Device& device() const { return *opened_.device; }
  [[nodiscard]] ClockWatch& clock() const { return runner_->clock(); }

 private:
  Plan plan(const Selection& selection);
  std::vector<Point> answer_question(const SpaceQuestion& question);
  Machine survey(bool with_topology);

  std::shared_ptr<Heartbeat> heartbeat_;
  PythonHost* python_;
  std::unique_ptr<Library> library_;
  OpenedDevice opened_;
  std::unique_ptr<CaseRunner> runner_;
};

}  // namespace assay
