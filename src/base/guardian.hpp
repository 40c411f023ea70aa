// A small process that outlives Assay by a moment, and kills the children that Assay left. No
// handler runs at SIGKILL, and the kernel's own death signal reaches no grandchild.
#pragma once

#include <sys/types.h>

namespace assay::guardian {

/// Call it before any thread starts. Without it, the other two do nothing.
void start();

/// `target` is as kill takes it: a process, or the negative of a process group.
void watch(pid_t target);

/// Call it before the child is reaped, since its number may then go to a stranger.
void forget(pid_t target);

}  // namespace assay::guardian
