#include "harness/worker/worker.hpp"

#include "base/interrupt.hpp"
#include "base/layout.hpp"
#include "base/process.hpp"
#include "base/stopwatch.hpp"
#include "harness/worker/protocol.hpp"
#include "harness/worker/serve.hpp"
#include "harness/worker/server.hpp"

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

double limit_seconds(Phase phase, const WorkerOptions& options) {
  switch (phase) {
    case Phase::setting_up: return std::max(least_setup_seconds, options.time_limit_seconds);
    case Phase::reference: return slow_phase_factor * options.time_limit_seconds;
    case Phase::compiling: return options.compile_limit_seconds;
    default: return options.time_limit_seconds;
  }
}

}  // namespace

struct Worker::Child {
  explicit Child(bool runs_python, std::pair<Descriptor, Descriptor> ends = make_socket_pair())
      // What kernels print is not a result, so it goes to standard error.
      : process(layout::worker_command(serving_role, runs_python),
                {{ends.second.get(), worker_channel},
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
struct Worker::Exchange {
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
    if (!is_variants_doing && reply.verdict == Verdict::bad_input && !planned.is_unasked()) {
      raise(Verdict::bad_input, "setting up");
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
      const bool was_setting_up = phase == Phase::setting_up || phase == Phase::compiling;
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
  [[noreturn]] void raise(Verdict verdict, std::string_view doing) const {
    if (reply.error) {
      throw Error(reply.verdict, *reply.error);
    }
    throw Error(verdict, fmt::format("while {}, the worker process {}", doing,
                                     loss.value_or(Failure{}).message));
  }
};

Worker::Worker(WorkerOptions options, OnActivity on_activity)
    : options_(std::move(options)), on_activity_(std::move(on_activity)) {
  start();
  options_.device = device_.id;  // A restart must not fall back to another device.
}

Worker::~Worker() {
  if (options_.server != nullptr) {
    options_.server->rest();
  }
  if (child_ && child_->is_idle) {
    child_->channel = Channel(Descriptor());  // Closing it asks the worker to exit.
    for (const Stopwatch watch;
         !child_->process.poll() && watch.elapsed_seconds() < exit_patience_seconds;) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  }
}

void Worker::start() {
  if (options_.server == nullptr) {
    child_ = std::make_unique<Child>(options_.runs_python);
  }
  const Exchange exchanged = exchange({.device = options_.device});
  if (exchanged.loss) {
    exchanged.raise(Verdict::missing, "opening the device");
  }
  device_ = exchanged.reply.device;
  no_gpu_reason_ = no_gpu_reason_ ? no_gpu_reason_ : exchanged.reply.no_gpu_reason;
}

Worker::Exchange Worker::exchange_in_process(const Request& request) const {
  Exchange exchanged;
  try {
    exchanged.reply = options_.server->answer(request);
  } catch (const PythonInterrupt&) {
    throw Error(Verdict::interrupted, "interrupted");
  }
  const Heartbeat& heartbeat = options_.server->heartbeat();
  exchanged.phase = heartbeat.phase;
  exchanged.row = heartbeat.row;
  exchanged.step = heartbeat.step;
  if (!exchanged.reply.error) {
    return exchanged;
  }
  exchanged.loss = {Cause::crash, fmt::format("failed: {}", *exchanged.reply.error)};
  try {
    if (request.run) {
      options_.server->device().synchronize();
    }
  } catch (const Error& error) {
    const bool is_variants_doing =
        exchanged.row >= 0 && exchanged.row < std::ssize(request.run.value().rows);
    throw Error(
        Verdict::check_failed,
        fmt::format("{} broke the GPU's context ({}), so Python must be restarted. With 'assay "
                    "bench FILE.py', such a fault costs one row",
                    is_variants_doing ? request.run.value().rows[exchanged.row].kernel_name()
                                      : "the reference",
                    error.what()));
  }
  return exchanged;
}

Worker::Exchange Worker::exchange(const Request& request) {
  if (options_.server != nullptr) {
    return exchange_in_process(request);
  }
  Child& child = *child_;
  Channel& channel = child.channel;
  const Heartbeat& heartbeat = *child.heartbeat;
  Exchange exchanged;
  child.is_idle = false;
  const bool was_sent = channel.send(json_of(request));
  std::uint64_t beats = heartbeat.beats;
  // Counted in polls, not by the clock, so that a suspended run does not look like a hang.
  double silent_seconds = 0;
  while (!exchanged.loss) {
    const std::optional<Json> message = channel.receive(poll_milliseconds);
    throw_if_interrupted();
    exchanged.phase = heartbeat.phase;
    exchanged.row = heartbeat.row;
    exchanged.step = heartbeat.step;
    if (message) {
      exchanged.reply = value_of<Reply>(*message);
      if (!exchanged.reply.error) {
        child.is_idle = true;
        return exchanged;
      }
      exchanged.loss = {Cause::crash, fmt::format("failed: {}", *exchanged.reply.error)};
    } else if (!was_sent || channel.is_closed() || child.process.poll()) {
      exchanged.loss = {Cause::crash, describe_wait_status(child.process.wait())};
    } else {
      const std::uint64_t now = heartbeat.beats;
      silent_seconds =
          now == std::exchange(beats, now) ? silent_seconds + poll_milliseconds / 1000.0 : 0;
      if (const double limit = limit_seconds(exchanged.phase, options_); silent_seconds > limit) {
        exchanged.loss = {
            Cause::timeout,
            fmt::format("did not finish in {:g} s; if it is slow and not hung, raise {}", limit,
                        exchanged.phase == Phase::compiling ? "--compile-limit" : "--time-limit")};
      }
    }
    if (request.run && exchanged.row >= 0 && exchanged.row < std::ssize(request.run->rows)) {
      on_activity_(
          fmt::format("{} {}", name_of(exchanged.phase), request.run->rows[exchanged.row].variant));
    } else if (exchanged.phase == Phase::reference) {
      on_activity_(std::string(name_of(exchanged.phase)));
    }
  }
  child_.reset();
  return exchanged;
}

Machine Worker::survey(bool measure_topology) {
  Exchange exchanged = exchange({.survey = measure_topology});
  if (exchanged.loss) {
    exchanged.raise(Verdict::missing, "surveying the GPUs");
  }
  return std::move(exchanged.reply.machine);
}

Plan Worker::plan(const Selection& selection) {
  if (!child_ && options_.server == nullptr) {
    start();
  }
  Exchange exchanged = exchange({.selection = selection});
  if (exchanged.loss) {
    exchanged.raise(Verdict::bad_input, "loading the kernel files and declaring their problems");
  }
  return std::move(exchanged.reply.plan);
}

std::vector<Point> Worker::ask(const SpaceQuestion& question) {
  if (!child_ && options_.server == nullptr) {
    start();
  }
  Exchange exchanged = exchange({.question = question});
  // Candidates that could not be compiled together are compiled one by one, where a fault is
  // theirs.
  if (exchanged.loss && !question.points.empty()) {
    exchanged.raise(Verdict::bad_input,
                    fmt::format("running the constraint of '{}'", question.variant));
  }
  return std::move(exchanged.reply.allowed);
}

std::vector<Result> Worker::run(Case planned, const Settings& settings) {
  while (std::ranges::any_of(planned.rows, is_pending)) {
    if (!child_ && options_.server == nullptr) {
      start();
    }
    Exchange exchanged = exchange({.run = planned, .settings = settings});
    if (!exchanged.loss) {
      return std::move(exchanged.reply.rows);
    }
    exchanged.charge_to(planned);
  }
  return std::move(planned.rows);
}

Machine survey_machine(const Observer& observer, bool measure_topology) {
  return Worker({.device = "cpu"}, observer.progress).survey(measure_topology);
}

}  // namespace assay
