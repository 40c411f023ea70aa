#include "base/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>

#include "base/job_scope.hpp"

namespace assay {
namespace {

std::size_t piece_length(std::size_t count, std::size_t grain) {
  const std::size_t cores = std::max(std::thread::hardware_concurrency(), 1U);
  const std::size_t pieces = std::clamp<std::size_t>(count / grain, 1, cores);
  return std::max<std::size_t>((count + pieces - 1) / pieces, 1);
}

}  // namespace

std::size_t piece_count(std::size_t count, std::size_t grain) {
  const std::size_t length = piece_length(count, grain);
  return (count + length - 1) / length;
}

void run_pieces(std::size_t count, std::size_t grain,
                const std::function<void(std::size_t, std::size_t, std::size_t)>& work) {
  const std::size_t length = piece_length(count, grain);
  JobState& job = current_job();
  const auto run_piece = [&](std::size_t begin) {
    const JobScope scope(job);
    work(begin / length, begin, std::min(begin + length, count));
  };
  std::vector<std::future<void>> pieces;
  for (std::size_t begin = 0; begin < count; begin += length) {
    // The first is this thread's own.
    pieces.push_back(
        std::async(begin == 0 ? std::launch::deferred : std::launch::async, run_piece, begin));
  }
  for (std::future<void>& piece : pieces) {
    piece.get();
  }
}

void parallel_for_each(std::size_t count, const std::function<void(std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  parallel_for(count, 1, [&](std::size_t, std::size_t) {
    for (std::size_t index = next++; index < count; index = next++) {
      work(index);
    }
  });
}

}  // namespace assay
