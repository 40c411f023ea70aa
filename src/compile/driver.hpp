// Runs compilers and linkers, for kernel files, the lane model and ports alike.
#pragma once

#include "base/process.hpp"
#include "compile/cache.hpp"

#include <functional>
#include <string>
#include <vector>

namespace assay::compile {

/// Runs it in English, so that diagnostics_in can read what it prints.
ProcessOutput run_tool(const Command& command, const fs::path& folder);

/// One run of a compiler or a linker, whose product the cache keeps.
struct Step {
  Command command;  ///< Without -o, which the driver adds.
  fs::path folder;  ///< Where it runs. It is no part of the key, so copies of a project may share.
  std::string product_name = "object.o";

  /// What else decides the product, such as the compiler's version.
  std::vector<std::string> key;

  /// The source, if it is in no file. It is part of the key.
  std::optional<std::string> preprocessed_text;

  /// Files whose contents decide the product.
  std::vector<fs::path> inputs;

  /// Whether the headers that the compiler reads are to join those inputs.
  bool tracks_headers = false;

  /// False if the tool may read files that neither the key nor the inputs cover.
  bool is_reusable = true;
};

struct StepResult {
  bool succeeded = false;
  fs::path product;    ///< In the cache.
  std::string output;  ///< What the tool printed, in this run or in the one that filled the cache.
  HashesByPath inputs;
};

/// Takes the product from `cache`, or else calls `on_run` and runs the tool. A failure is not kept.
StepResult run_step(const Step& step, const fs::path& cache,
                    const std::function<void()>& on_run = {});

}  // namespace assay::compile
