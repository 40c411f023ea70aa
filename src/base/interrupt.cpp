#include "base/interrupt.hpp"

#include "base/error.hpp"

#include <csignal>

namespace assay {
namespace {

volatile std::sig_atomic_t interrupted = 0;

}  // namespace

void handle_signals() {
  const auto note_interrupt = [](int) { interrupted = 1; };
  std::signal(SIGINT, note_interrupt);
  std::signal(SIGTERM, note_interrupt);
  if (std::signal(SIGHUP, note_interrupt) == SIG_IGN) {  // Under nohup.
    std::signal(SIGHUP, SIG_IGN);
  }
  std::signal(SIGPIPE, SIG_IGN);
}

void throw_if_interrupted() {
  if (interrupted != 0) {
    throw Error(ExitStatus::interrupted, "interrupted");
  }
}

}  // namespace assay
