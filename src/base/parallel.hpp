#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <future>
#include <thread>
#include <vector>

namespace assay {

/// Calls `work(begin, end)` over [0, count) on all cores, in pieces of at least `grain`, and
/// returns the futures in order, finished or not. Their get() passes on what a piece threw.
template <class Work>
auto split_over_cores(std::size_t count, std::size_t grain, const Work& work) {
  const std::size_t cores = std::max(std::thread::hardware_concurrency(), 1U);
  const std::size_t pieces = std::clamp<std::size_t>(count / grain, 1, cores);
  const std::size_t length = (count + pieces - 1) / pieces;
  std::vector<std::future<decltype(work(count, count))>> futures;
  for (std::size_t begin = 0; begin < count; begin += length) {
    futures.push_back(std::async(begin == 0 ? std::launch::deferred : std::launch::async, work,
                                 begin, std::min(begin + length, count)));
  }
  return futures;
}

template <class Work>
void parallel_for(std::size_t count, std::size_t grain, const Work& work) {
  for (auto& piece : split_over_cores(count, grain, work)) {
    piece.get();
  }
}

/// Calls `work(index)` for each index, on all cores. For items that differ too much in length to
/// share out beforehand.
template <class Work>
void parallel_for_each(std::size_t count, const Work& work) {
  std::atomic<std::size_t> next = 0;
  parallel_for(count, 1, [&](std::size_t, std::size_t) {
    for (std::size_t index = next++; index < count; index = next++) {
      work(index);
    }
  });
}

}  // namespace assay
