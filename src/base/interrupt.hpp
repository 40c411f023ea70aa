#pragma once

#include <optional>

namespace assay {

/// For a program of Assay's own; the library leaves signals to its caller.
/// Turns Ctrl-C, SIGTERM and SIGHUP into an Error at the next throw_if_interrupted, and a write
/// to a closed channel into a failed call. Work that does not get there within 0.6 s is cut off.
void handle_signals();

/// Throws for such a signal, or for a request on the stop token of this thread's job.
void throw_if_interrupted();

struct Interrupt {
  int signal = 0;
  bool is_from_terminal = false;
};

/// For a caller that deals with an interrupt itself: throw_if_interrupted then knows nothing of it.
std::optional<Interrupt> take_interrupt();

/// While one lives, an interrupt waits. It is for a step that must not be left half done.
class HeldInterrupts {
 public:
  HeldInterrupts();
  HeldInterrupts(const HeldInterrupts&) = delete;
  HeldInterrupts& operator=(const HeldInterrupts&) = delete;
  ~HeldInterrupts();
};

}  // namespace assay
