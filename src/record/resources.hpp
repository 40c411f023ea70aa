// What kernels take of a GPU, as their compiler says. docs/record.md describes every field.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace assay {

struct KernelResources {
  std::string name;
  std::string file;
  int registers = 0;  ///< A thread's. On AMD, the vector registers.
  std::optional<int> accumulator_registers;
  std::optional<int> scalar_registers;
  int shared_bytes = 0;   ///< Static, for a block.
  int scratch_bytes = 0;  ///< A thread's stack and spills.
  std::optional<double> waves_per_simd;
  std::optional<int> max_waves_per_simd;
};

struct ResourceRecord {
  std::string architecture;
  std::string compiler;
  std::string command;
  std::vector<KernelResources> kernels;
};

}  // namespace assay
