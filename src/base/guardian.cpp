#include "base/guardian.hpp"

#include "base/descriptor.hpp"
#include "base/error.hpp"

#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <set>

namespace assay::guardian {
namespace {

struct Notice {
  pid_t target;
  int is_watched;
};

int to_guardian = -1;

[[noreturn]] void keep_watch(int from_assay) {
  // Out of reach of the terminal's signals, and holding no pipe that a caller waits on.
  setsid();
  dup2(from_assay, STDIN_FILENO);
  closefrom(STDIN_FILENO + 1);
  std::set<pid_t> targets;
  Notice notice{};
  while (TEMP_FAILURE_RETRY(recv(STDIN_FILENO, &notice, sizeof(notice), MSG_WAITALL)) ==
         sizeof(notice)) {
    if (notice.is_watched != 0) {
      targets.insert(notice.target);
    } else {
      targets.erase(notice.target);
    }
  }
  for (const pid_t target : targets) {
    kill(target, SIGKILL);
  }
  _exit(0);
}

/// If the guardian is gone, Assay still ends its children on every way out but SIGKILL.
void tell(Notice notice) {
  if (to_guardian >= 0) {
    TEMP_FAILURE_RETRY(send(to_guardian, &notice, sizeof(notice), MSG_NOSIGNAL));
  }
}

}  // namespace

void start() {
  // It is closed only by Assay's end, which is the guardian's signal.
  static const std::pair<Descriptor, Descriptor>& ends = *new std::pair(make_socket_pair());
  const pid_t go_between = fork();
  if (go_between < 0) {
    throw missing("cannot start a process: {}", errno_text());
  }
  if (go_between == 0) {
    // A grandchild, since assay run becomes a user's program, which may wait for all its children.
    if (fork() == 0) {
      keep_watch(ends.second.get());
    }
    _exit(0);
  }
  TEMP_FAILURE_RETRY(waitpid(go_between, nullptr, 0));
  close(ends.second.get());
  to_guardian = ends.first.get();
}

void watch(pid_t target) { tell({target, 1}); }

void forget(pid_t target) { tell({target, 0}); }

}  // namespace assay::guardian
