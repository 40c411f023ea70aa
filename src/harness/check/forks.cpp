#include "harness/check/forks.hpp"

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <stdexcept>

namespace assay {
namespace {

// Handlers keep these, so that a timed launch pays for no system call.
std::atomic<unsigned> forks_so_far = 0;
bool is_forked_copy = false;

bool has_children() {
  siginfo_t ignored{};
  return waitid(P_ALL, 0, &ignored, WEXITED | WNOHANG | WNOWAIT) == 0;
}

}  // namespace

void run_without_forks(const std::function<void()>& work) {
  [[maybe_unused]] static const int registered =
      pthread_atfork(nullptr, [] { ++forks_so_far; }, [] { is_forked_copy = true; });
  const unsigned forks_before = forks_so_far;
  try {
    work();
  } catch (...) {
    if (is_forked_copy) {
      _exit(1);
    }
    throw;
  }
  if (is_forked_copy) {
    _exit(0);
  }
  if (forks_so_far != forks_before && has_children()) {
    throw std::runtime_error(
        "it forked, and returned before the copy had ended; wait for the copy, which must exit");
  }
}

}  // namespace assay
