#pragma once

#include <functional>
#include <string>

namespace assay {

/// How a run keeps its user informed.
struct Observer {
  /// Something that the user should read.
  std::function<void(const std::string&)> message;

  /// What is happening now; the next call replaces it.
  std::function<void(const std::string&)> progress;
};

}  // namespace assay
