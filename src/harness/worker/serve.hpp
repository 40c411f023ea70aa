#pragma once

#include "harness/problem/python_host.hpp"

namespace assay {

constexpr const char* serving_role = "serve";

/// The worker process: the only one that loads kernel code or opens a device. Answers requests
/// until the channel closes.
[[noreturn]] void serve_as_worker(PythonHost* python = nullptr);

}  // namespace assay
