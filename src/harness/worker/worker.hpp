#pragma once

#include <assay/api/context.hpp>
#include "harness/plan/plan.hpp"
#include "record/hardware.hpp"

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace assay {

struct Request;
class Server;

/// The GPUs, or the CPU if there is none.
struct Machine {
  std::vector<DeviceInfo> devices;
  std::optional<std::string> no_gpu_reason;
  std::optional<Topology> topology;
};

/// Asks which of the points a variant's constraint allows. It also has the subject's candidates
/// compiled, if they are Python's.
struct SpaceQuestion {
  Subject subject;
  Shape dims;
  std::string variant;
  std::vector<Point> points;
};

struct WorkerOptions {
  std::optional<std::string> device;  ///< As --device names it. Absent: the default one.
  double time_limit_seconds = Settings().time_limit_seconds;
  double compile_limit_seconds = Settings().compile_limit_seconds;
  bool runs_python = false;

  /// If set, it answers in this process and no child is started. Nothing then ends a hang.
  Server* server = nullptr;
};

/// Runs kernel code in a child process, so that a crash or a hang costs one row and not the run.
class Worker {
 public:
  /// Told a few times a second what the worker is doing.
  using OnActivity = std::function<void(const std::string&)>;

  /// Opens the device.
  Worker(WorkerOptions options, OnActivity on_activity);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  [[nodiscard]] const DeviceInfo& device() const { return device_; }
  [[nodiscard]] const std::optional<std::string>& no_gpu_reason() const { return no_gpu_reason_; }

  Machine survey(bool measure_topology);
  Plan plan(const Selection& selection);
  std::vector<Point> ask(const SpaceQuestion& question);

  /// A variant that takes the process down fails, and the others start again without it.
  std::vector<Result> run(Case planned, const Settings& settings);

 private:
  struct Child;
  struct Exchange;

  void start();
  Exchange exchange(const Request& request);
  [[nodiscard]] Exchange exchange_in_process(const Request& request) const;

  WorkerOptions options_;
  OnActivity on_activity_;
  std::unique_ptr<Child> child_;
  DeviceInfo device_;
  std::optional<std::string> no_gpu_reason_;
};

/// Asks a worker of its own, which leaves no device open.
Machine survey_machine(const Observer& observer, bool measure_topology);

}  // namespace assay
