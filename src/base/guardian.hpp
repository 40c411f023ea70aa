// A small process that outlives Assay by a moment, and kills the children that Assay left. No
// handler runs at SIGKILL, and the kernel's own death signal reaches no grandchild.
#pragma once

#include <sys/types.h>

namespace assay::guardian {

constexpr const char* role = "guard";

/// The guardian's own work, in the worker program. Its standard input is its line to Assay.
[[noreturn]] void keep_watch();

/// Call it before a child is started. The first call starts the guardian.
void ensure_started();

/// `target` is as kill takes it: a process, or the negative of a process group.
void watch(pid_t target);

/// Call it before the child is reaped, since its number may then go to a stranger.
void forget(pid_t target);

}  // namespace assay::guardian
