// Work on all cores. If pieces throw, the earliest piece's exception is passed on once all have
// ended.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

namespace assay {

/// Into how many pieces of at least `grain` the indices [0, count) are cut.
std::size_t piece_count(std::size_t count, std::size_t grain);

/// Calls `work(piece, begin, end)` for each of those pieces. It is no template, since a thread's
/// machinery takes a third of a second to compile for each type of work.
void run_pieces(std::size_t count, std::size_t grain,
                const std::function<void(std::size_t, std::size_t, std::size_t)>& work);

/// Calls `work(begin, end)` for each piece.
template <class Work>
void parallel_for(std::size_t count, std::size_t grain, const Work& work) {
  run_pieces(count, grain,
             [&](std::size_t, std::size_t begin, std::size_t end) { work(begin, end); });
}

/// What `work(begin, end)` gives for each piece, in order.
template <class Work>
auto split_over_cores(std::size_t count, std::size_t grain, const Work& work) {
  std::vector<decltype(work(count, count))> results(piece_count(count, grain));
  run_pieces(count, grain, [&](std::size_t piece, std::size_t begin, std::size_t end) {
    results[piece] = work(begin, end);
  });
  return results;
}

/// Calls `work(index)` for each index. For items that differ too much in length to share out
/// beforehand.
void parallel_for_each(std::size_t count, const std::function<void(std::size_t)>& work);

}  // namespace assay
