#pragma once

#include <functional>

namespace assay {

/// Runs a kernel file's code. A copy that it forks ends when it returns here, since it would
/// otherwise run on as a second worker. Throws std::runtime_error if such a copy is left.
void run_without_forks(const std::function<void()>& work);

}  // namespace assay
