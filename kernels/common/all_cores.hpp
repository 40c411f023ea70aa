#pragma once

#include <assay/gpu.hpp>

#include <algorithm>
#include <thread>
#include <vector>

namespace assay::kernels {

/// Calls `work(begin, end)` over [0, count) on every core, in pieces that are multiples of `grain`.
template <class Work>
void on_all_cores(std::size_t count, std::size_t grain, const Work& work) {
  const std::size_t cores = std::max(std::thread::hardware_concurrency(), 1U);
  const std::size_t length = ceil_div(ceil_div(count, cores), grain) * grain;
  std::vector<std::jthread> threads;
  for (std::size_t begin = length; begin < count; begin += length) {
    threads.emplace_back(work, begin, std::min(begin + length, count));
  }
  work(std::size_t{0}, std::min(length, count));
}

/// Enough elements to be worth starting a thread for.
constexpr std::size_t core_grain = 1 << 16;

}  // namespace assay::kernels
