// What each case of the mystery problem computes. docs/performance.md gives the bottlenecks away.
#pragma once

#include "calibration/chain.hpp"

#include <assay/gpu.hpp>

#include <cstddef>
#include <cstdint>

namespace assay::kernels::mystery {

using Word = std::uint32_t;

constexpr unsigned case_count = 11;
constexpr unsigned side = 8192;
constexpr unsigned words = side * side;  // Five times the largest L2 cache, each way.

constexpr unsigned chain_steps = 64;
constexpr unsigned paths = 8;
constexpr unsigned path_steps = 48;
constexpr unsigned bins = 16;
constexpr unsigned table_words = 64;
constexpr unsigned summed_rows = 128;  // Of half-words.
constexpr unsigned summed_columns = 2 * words / summed_rows;
constexpr unsigned taps = 32;
constexpr unsigned tapped_words = 1U << 20U;
constexpr unsigned tap_stride = 32'800;

constexpr unsigned output_words(std::size_t number) {
  if (number == 7) {
    return bins;
  }
  return number == 9 ? summed_columns : words;
}

ASSAY_HOST_DEVICE inline Word walk_path(Word value, unsigned path) {
  for (unsigned step = 0; step < path_steps; ++step) {
    value = (value ^ (value >> (9 + path))) * (0x2C1B3C6DU + 2 * path) + 1;
  }
  return value;
}

ASSAY_HOST_DEVICE inline Word table_entry(Word seed, unsigned index) {
  return seed * (2 * index + 1);
}

/// One word of the output of any case but 7, which counts. `in(i)` is a word of the input.
template <class Input>
ASSAY_HOST_DEVICE Word answer(std::size_t number, const Input& in, unsigned i) {
  Word sum = 0;
  switch (number) {
    case 3: return scramble(in(i), chain_steps);
    case 4: return in(i % side * side + i / side);
    case 5: return walk_path(in(i), i % paths);
    case 8: return table_entry(in(i - i % 4), in(i) % table_words);
    case 9:
      for (unsigned row = 0; row < summed_rows; ++row) {
        sum += (in((row * summed_columns + i) / 2) >> (16 * (i % 2))) & 0xFFFFU;
      }
      return sum;
    case 10:
      for (unsigned tap = 0; tap < taps; ++tap) {
        sum += in((i + tap * tap_stride) % tapped_words);
      }
      return sum + in(i);
    default: return in(i) + 1;
  }
}

}  // namespace assay::kernels::mystery
