#pragma once

namespace assay {

/// The hidden command that makes the binary a worker.
constexpr const char* worker_command = "__worker";

/// The worker process: the only one that loads kernel code or opens a device. Answers requests
/// until the channel closes.
[[noreturn]] void serve_as_worker();

}  // namespace assay
