// Used by the build: compile_lane_module WAVE OUTPUT CACHE SOURCE...
#include "lanes/compile.hpp"

#include <fmt/core.h>

int main(int argc, char** argv) {
  try {
    const assay::Command words(argv, argv + argc);
    assay::lanes::compile({.sources = {words.begin() + 4, words.end()},
                           .wave_size = std::stoi(words.at(1)),
                           .product = assay::lanes::Product::module,
                           .flags = {"-I."}},
                          words.at(2), words.at(3));
    return 0;
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
  }
}
