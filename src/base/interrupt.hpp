#pragma once

namespace assay {

/// Turns Ctrl-C, SIGTERM and SIGHUP into an Error at the next throw_if_interrupted, and a write
/// to a closed channel into a failed call.
void handle_signals();

void throw_if_interrupted();

}  // namespace assay
