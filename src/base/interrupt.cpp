#include "base/interrupt.hpp"

#include "base/error.hpp"

#include <atomic>
#include <csignal>

namespace assay {
namespace {

std::atomic<int> interrupted = 0;  // Other threads read it too.
std::atomic<int> holds = 0;
volatile std::sig_atomic_t is_from_terminal = 0;

}  // namespace

void handle_signals() {
  struct sigaction action{};
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  action.sa_sigaction = [](int signal, siginfo_t* info, void*) {
    is_from_terminal = info->si_code == SI_KERNEL ? 1 : 0;
    interrupted = signal;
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
