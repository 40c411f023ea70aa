#pragma once

namespace assay {

constexpr const char* serving_role = "serve";

/// The worker process: the only one that loads kernel code or opens a device. Answers requests
/// until the channel closes.
[[noreturn]] void serve_as_worker();

}  // namespace assay
