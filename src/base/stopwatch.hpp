#pragma once

#include <chrono>

namespace assay {

class Stopwatch {
 public:
  [[nodiscard]] double elapsed_ns() const {
    return std::chrono::duration<double, std::nano>(Clock::now() - start_).count();
  }
  [[nodiscard]] double elapsed_seconds() const { return elapsed_ns() * 1e-9; }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

}  // namespace assay
