#include "base/interrupt.hpp"

#include "base/error.hpp"
#include "base/files.hpp"

#include <semaphore.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <thread>

namespace assay {
namespace {

std::atomic<int> interrupted = 0;  // Other threads read it too.
std::atomic<int> holds = 0;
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
        _exit(static_cast<int>(ExitStatus::interrupted));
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
  const Interrupt interrupt{interrupted, is_from_terminal != 0};
  if (interrupt.signal == 0) {
    return std::nullopt;
  }
  interrupted = 0;
  return interrupt;
}

HeldInterrupts::HeldInterrupts() { ++holds; }
HeldInterrupts::~HeldInterrupts() { --holds; }

void throw_if_interrupted() {
  if (interrupted != 0 && holds == 0) {
    throw Error(ExitStatus::interrupted, "interrupted");
  }
}

}  // namespace assay
