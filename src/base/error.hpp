#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>

namespace assay {

enum class ExitStatus : std::uint8_t {
  done = 0,
  check_failed = 1,
  bad_input = 2,
  missing = 3,
  own_fault = 4,
  interrupted = 130,
};

/// A failure whose message is for the user: it names the cause and the fix.
class Error : public std::runtime_error {
 public:
  Error(ExitStatus status, const std::string& message)
      : std::runtime_error(message), status_(status) {}

  [[nodiscard]] ExitStatus status() const { return status_; }

 private:
  ExitStatus status_;
};

template <class... Args>
Error bad_input(fmt::format_string<Args...> format, Args&&... args) {
  return {ExitStatus::bad_input, fmt::format(format, std::forward<Args>(args)...)};
}

template <class... Args>
Error missing(fmt::format_string<Args...> format, Args&&... args) {
  return {ExitStatus::missing, fmt::format(format, std::forward<Args>(args)...)};
}

/// Any exception as an Error. One that Assay did not mean to throw is a fault of its own.
Error error_from(const std::exception& exception);

}  // namespace assay
