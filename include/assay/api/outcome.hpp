#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

namespace assay {

/// How a job ended.
enum class Verdict : std::uint8_t {
  done,
  check_failed,  ///< A kernel, a port or a bundle is wrong, or a comparison shows a regression.
  bad_input,     ///< The job, or a file that it names, cannot be used.
  missing,       ///< The machine lacks something, such as a GPU, a compiler or disk space.
  own_fault,     ///< A fault in Assay itself.
  interrupted,
};

struct Outcome {
  Verdict verdict = Verdict::done;
  /// What stopped the job, with the cause and the fix, or else its closing remark. Often empty.
  std::string message;
  /// The JSON document that docs/record.md describes. A job that stopped early keeps its finished
  /// rows here. It is empty if nothing was recorded.
  std::string record;
  /// The record as the command line prints it. For a job that makes a file and was given no path
  /// for it, that file's contents.
  std::string text;
  /// Where record.json was kept. Empty if it was not.
  std::filesystem::path folder;
};

}  // namespace assay
