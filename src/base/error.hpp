#pragma once

#include <fmt/core.h>
#include <assay/api/outcome.hpp>

#include <array>
#include <stdexcept>
#include <string>
#include <utility>

namespace assay {

constexpr auto enum_names(Verdict) {
  return std::array{"done", "check-failed", "bad-input", "missing", "own-fault", "interrupted"};
}

/// What a program of Assay's own exits with.
constexpr int exit_status_of(Verdict verdict) {
  switch (verdict) {
    case Verdict::done: return 0;
    case Verdict::check_failed: return 1;
    case Verdict::bad_input: return 2;
    case Verdict::missing: return 3;
    case Verdict::own_fault: break;
    case Verdict::interrupted: return 130;
  }
  return 4;
}

/// A failure whose message is for the user: it names the cause and the fix.
class Error : public std::runtime_error {
 public:
  Error(Verdict verdict, const std::string& message)
      : std::runtime_error(message), verdict_(verdict) {}

  [[nodiscard]] Verdict verdict() const { return verdict_; }

 private:
  Verdict verdict_;
};

template <class... Args>
Error bad_input(fmt::format_string<Args...> format, Args&&... args) {
  return {Verdict::bad_input, fmt::format(format, std::forward<Args>(args)...)};
}

template <class... Args>
Error missing(fmt::format_string<Args...> format, Args&&... args) {
  return {Verdict::missing, fmt::format(format, std::forward<Args>(args)...)};
}

/// Any exception as an Error. One that Assay did not mean to throw is a fault of its own.
Error error_from(const std::exception& exception);

}  // namespace assay
