#include "base/interrupt.hpp"

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/job_scope.hpp"

#include <semaphore.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <thread>

namespace assay {
namespace {

std::atomic<int> interrupted = 0;  // Other threads read it too.
std::atomic<int> holds = 0;        // Of all jobs.
volatile std::sig_atomic_t is_from_terminal = 0;
sem_t arrivals;

/// Ends Assay if the work at hand does not look for the interrupt soon. The guardian then ends
/// its children.
[[noreturn]] void enforce_interrupts() {
  constexpr auto tick = std::chrono::milliseconds(20);
  constexpr int ticks_of_grace = 30;
  for (;;) {
    TEMP_FAILURE_RETRY(sem_wait(&arrivals));
    for (int ticks = 0; interrupted != 0; ticks = holds == 0 ? ticks + 1 : 0) {
      std::this_thread::sleep_for(tick);
      if (ticks >= ticks_of_grace && holds == 0 && interrupted != 0) {
        remove_unfinished_files();
        constexpr std::string_view message = "assay: interrupted\n";
        std::ignore = write(STDERR_FILENO, message.data(), message.size());
        _exit(exit_status_of(Verdict::interrupted));
      }
    }
  }
}

}  // namespace

void handle_signals() {
  sem_init(&arrivals, 0, 0);
  std::thread(enforce_interrupts).detach();
  struct sigaction action{};
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  action.sa_sigaction = [](int signal, siginfo_t* info, void*) {
    is_from_terminal = info->si_code == SI_KERNEL ? 1 : 0;
    interrupted = signal;
    sem_post(&arrivals);
  };
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) {  // Unless under nohup.
    sigaction(SIGHUP, &action, nullptr);
  }
  std::signal(SIGPIPE, SIG_IGN);
}

std::optional<Interrupt> take_interrupt() {
  const bool was_from_terminal = is_from_terminal != 0;
  if (const int signal = interrupted.exchange(0); signal != 0) {
    return Interrupt{signal, was_from_terminal};
  }
  JobState& job = current_job();
  if (job.context.stop.stop_requested() && !job.is_stop_taken.exchange(true)) {
    return Interrupt{SIGINT, false};
  }
  return std::nullopt;
}

HeldInterrupts::HeldInterrupts() {
  ++holds;
  ++current_job().interrupt_holds;
}

HeldInterrupts::~HeldInterrupts() {
  --holds;
  --current_job().interrupt_holds;
}

void throw_if_interrupted() {
  const JobState& job = current_job();
  const bool is_stopped = job.context.stop.stop_requested() && !job.is_stop_taken;
  if ((interrupted != 0 || is_stopped) && job.interrupt_holds == 0) {
    throw Error(Verdict::interrupted, "interrupted");
  }
}

}  // namespace assay
