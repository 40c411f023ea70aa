#include "base/error.hpp"

#include <filesystem>
#include <new>
#include <system_error>

namespace assay {

Error error_from(const std::exception& exception) {
  if (const auto* const error = dynamic_cast<const Error*>(&exception)) {
    return *error;
  }
  if (const auto* const error =
          dynamic_cast<const std::filesystem::filesystem_error*>(&exception)) {
    const std::string subject =
        error->path1().empty() ? "the working folder or TMPDIR" : error->path1().string();
    return missing("cannot use {}: {}", subject, error->code().message());
  }
  if (dynamic_cast<const std::bad_alloc*>(&exception) != nullptr) {
    return missing("there is not enough memory; use a smaller input, or a larger machine");
  }
  const auto* const system = dynamic_cast<const std::system_error*>(&exception);
  if (system != nullptr && system->code() == std::errc::resource_unavailable_try_again) {
    return missing("cannot start a thread: {}; raise the limit of processes",
                   system->code().message());
  }
  return {Verdict::own_fault,
          fmt::format("a fault in Assay itself; please report it, with the command: {}",
                      exception.what())};
}

}  // namespace assay
