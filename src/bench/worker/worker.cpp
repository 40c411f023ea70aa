#include "bench/worker/worker.hpp"

#include "base/interrupt.hpp"
#include "base/layout.hpp"
#include "base/process.hpp"
#include "base/stopwatch.hpp"
#include "bench/worker/protocol.hpp"
#include "bench/worker/serve.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <thread>

namespace assay {
namespace {

constexpr int poll_milliseconds = 100;

// A reference is not expected to be quick, and neither is a driver's start on a cold node.
constexpr double slow_phase_factor = 10;
constexpr double least_setup_seconds = 120;

constexpr double exit_patience_seconds = 10;

Descriptor make_heartbeat_file() {
  Descriptor file(memfd_create("assay-heartbeat", MFD_CLOEXEC));
  if (!file || ftruncate(file.get(), sizeof(Heartbeat)) != 0) {
    throw missing("cannot share memory with the worker: {}", errno_text());
  }
  return file;
}

double limit_seconds(Phase phase, double launch_limit_seconds) {
  switch (phase) {
    case Phase::setting_up: return std::max(least_setup_seconds, launch_limit_seconds);
    case Phase::reference: return slow_phase_factor * launch_limit_seconds;
    default: return launch_limit_seconds;
  }
}

}  // namespace

struct Worker::Child {
  explicit Child(std::pair<Descriptor, Descriptor> ends = make_socket_pair())
      // What kernels print is not a result, so it goes to standard error.
      : process({layout::executable(), worker_command}, {{ends.second.get(), worker_channel},
                                                         {heartbeat_file.get(), worker_heartbeat},
                                                         {STDERR_FILENO, STDOUT_FILENO}}),
        channel(std::move(ends.first)) {}

  Descriptor heartbeat_file = make_heartbeat_file();
  std::shared_ptr<Heartbeat> heartbeat = map_heartbeat(heartbeat_file.get());
  Process process;
  Channel channel;
  bool is_idle = false;
};

/// A reply, or how the worker was lost. An error reply counts as a loss: the device may be broken.
struct Worker::Outcome {
  Reply reply;
  std::optional<Failure> loss;
  Phase phase = Phase::setting_up;
  int row = Heartbeat::no_row;
  int step = Heartbeat::no_step;

  /// The loss as the fault of the variant that was running.
  [[nodiscard]] std::string blame() const {
    const Failure failure = loss.value_or(Failure{});
    if (failure.cause == Cause::timeout) {
      return "it " + failure.message;
    }
    return "it crashed: " + reply.error.value_or("the process " + failure.message);
  }

  /// Enters the loss in the case, so that the next worker gets past it.
  void charge_to(Case& planned) const {
    const Failure& failure = loss.value();
    const bool is_variants_doing =
        row >= 0 && row < std::ssize(planned.rows) && is_pending(planned.rows[row]);
    if (!is_variants_doing && reply.error_status == static_cast<int>(ExitStatus::bad_input) &&
        !planned.is_unasked()) {
      raise(ExitStatus::bad_input, "setting up");
    }
    const auto is_this_loss = [&](const Loss& known) {
      return known.step == step && known.row == row;
    };
    if (step != Heartbeat::no_step && std::ranges::none_of(planned.losses, is_this_loss)) {
      planned.losses.push_back(
          {step, row, {failure.cause, is_variants_doing ? blame() : failure.message}});
    } else if (is_variants_doing) {
      planned.rows[row].fail({failure.cause, blame()});
    } else {
      const bool was_setting_up = phase == Phase::setting_up;
      const Failure unchecked{
          was_setting_up ? failure.cause : Cause::no_reference,
          fmt::format("it could not be checked: {} {}",
                      was_setting_up ? "the worker process" : "the reference", failure.message)};
      for (Result& pending : planned.rows) {
        if (is_pending(pending)) {
          pending.fail(unchecked);
        }
      }
    }
  }

  /// For a loss that is no variant's fault.
  [[noreturn]] void raise(ExitStatus status, std::string_view doing) const {
    if (reply.error) {
      throw Error(static_cast<ExitStatus>(reply.error_status), *reply.error);
    }
    throw Error(status, fmt::format("while {}, the worker process {}", doing,
                                    loss.value_or(Failure{}).message));
  }
};

Worker::Worker(std::optional<std::string> device, double time_limit_seconds, OnActivity on_activity)
    : device_name_(std::move(device)),
      time_limit_seconds_(time_limit_seconds),
      on_activity_(std::move(on_activity)) {
  start();
  device_name_ = device_.id;  // A restart must not fall back to another device.
}

Worker::~Worker() {
  if (child_ && child_->is_idle) {
    child_->channel = Channel(Descriptor());  // Closing it asks the worker to exit.
    for (const Stopwatch watch;
         !child_->process.poll() && watch.elapsed_seconds() < exit_patience_seconds;) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  }
}

void Worker::start() {
  child_ = std::make_unique<Child>();
  const Outcome outcome = exchange({.device = device_name_});
  if (outcome.loss) {
    outcome.raise(ExitStatus::missing, "opening the device");
  }
  device_ = outcome.reply.device;
  no_gpu_reason_ = no_gpu_reason_ ? no_gpu_reason_ : outcome.reply.no_gpu_reason;
}

Worker::Outcome Worker::exchange(const Request& request) {
  Child& child = *child_;
  Channel& channel = child.channel;
  const Heartbeat& heartbeat = *child.heartbeat;
  Outcome outcome;
  child.is_idle = false;
  const bool was_sent = channel.send(request);
  std::uint64_t beats = heartbeat.beats;
  // Counted in polls, not by the clock, so that a suspended run does not look like a hang.
  double silent_seconds = 0;
  while (!outcome.loss) {
    const std::optional<Json> message = channel.receive(poll_milliseconds);
    throw_if_interrupted();
    outcome.phase = heartbeat.phase;
    outcome.row = heartbeat.row;
    outcome.step = heartbeat.step;
    if (message) {
      outcome.reply = message->get<Reply>();
      if (!outcome.reply.error) {
        child.is_idle = true;
        return outcome;
      }
      outcome.loss = {Cause::crash, fmt::format("failed: {}", *outcome.reply.error)};
    } else if (!was_sent || channel.is_closed() || child.process.poll()) {
      outcome.loss = {Cause::crash, describe_wait_status(child.process.wait())};
    } else {
      const std::uint64_t now = heartbeat.beats;
      silent_seconds =
          now == std::exchange(beats, now) ? silent_seconds + poll_milliseconds / 1000.0 : 0;
      if (const double limit = limit_seconds(outcome.phase, time_limit_seconds_);
          silent_seconds > limit) {
        outcome.loss = {
            Cause::timeout,
            fmt::format("did not finish in {:g} s; if it is slow and not hung, raise --time-limit",
                        limit)};
      }
    }
    if (request.run && outcome.row >= 0 && outcome.row < std::ssize(request.run->rows)) {
      on_activity_(
          fmt::format("{} {}", name_of(outcome.phase), request.run->rows[outcome.row].variant));
    } else if (outcome.phase == Phase::reference) {
      on_activity_(std::string(name_of(outcome.phase)));
    }
  }
  child_.reset();
  return outcome;
}

Machine Worker::survey(bool measure_topology) {
  Outcome outcome = exchange({.survey = measure_topology});
  if (outcome.loss) {
    outcome.raise(ExitStatus::missing, "surveying the GPUs");
  }
  return std::move(outcome.reply.machine);
}

Plan Worker::plan(const Selection& selection) {
  if (!child_) {
    start();
  }
  Outcome outcome = exchange({.selection = selection});
  if (outcome.loss) {
    outcome.raise(ExitStatus::bad_input, "loading the kernel files and declaring their problems");
  }
  return std::move(outcome.reply.plan);
}

std::vector<Result> Worker::run(Case planned, const Settings& settings) {
  while (std::ranges::any_of(planned.rows, is_pending)) {
    if (!child_) {
      start();
    }
    Outcome outcome = exchange({.run = planned, .settings = settings});
    if (!outcome.loss) {
      return std::move(outcome.reply.rows);
    }
    outcome.charge_to(planned);
  }
  return std::move(planned.rows);
}

}  // namespace assay
