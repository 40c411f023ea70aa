// CUB's warp primitives, by shuffles. As in CUB, only a warp's first lane gets a reduction's
// result.
#pragma once

#include "../../cooperative_groups.h"
#include "operators.hpp"

namespace assay::lanes::cub {

inline unsigned LaneId() { return abi::lane(); }

inline unsigned rank_in_block() { return cooperative_groups::thread_block().thread_rank(); }

/// The caller's logical warp of `size` lanes.
inline cooperative_groups::wave_group logical_warp(unsigned size) {
  const Mask lanes = whole_wave >> (wave_size - size);
  return cooperative_groups::wave_group(lanes << (abi::lane() / size * size));
}

template <class T, class Combine>
T reduce_in_warp(T value, Combine combine, unsigned size, int valid) {
  const auto warp = logical_warp(size);
  for (unsigned delta = 1; delta < size; delta *= 2) {
    const T other = warp.shfl_down(value, delta);
    if (static_cast<int>(warp.thread_rank() + delta) < std::min<int>(valid, size)) {
      value = combine(value, other);
    }
  }
  return value;
}

template <class T, class Combine>
T scan_in_warp(T value, Combine combine, unsigned size) {
  const auto warp = logical_warp(size);
  for (unsigned delta = 1; delta < size; delta *= 2) {
    const T below = warp.shfl_up(value, delta);
    if (warp.thread_rank() >= delta) {
      value = combine(below, value);
    }
  }
  return value;
}

template <class T, int count, class Combine>
T ThreadReduce(const T (&items)[count], Combine combine) {
  T total = items[0];
  for (int item = 1; item < count; ++item) {
    total = combine(total, items[item]);
  }
  return total;
}

template <class T, int size = wave_size, int architecture = 0>
class WarpReduce {
 public:
  struct TempStorage {};

  explicit WarpReduce(TempStorage& /*storage*/) {}

  template <class Combine>
  T Reduce(T value, Combine combine, int valid = size) {
    return reduce_in_warp(value, combine, size, valid);
  }
  T Sum(T value, int valid = size) { return Reduce(value, cub::Sum(), valid); }
  T Max(T value, int valid = size) { return Reduce(value, cub::Max(), valid); }
  T Min(T value, int valid = size) { return Reduce(value, cub::Min(), valid); }
};

template <class T, int size = wave_size, int architecture = 0>
class WarpScan {
 public:
  struct TempStorage {};

  explicit WarpScan(TempStorage& /*storage*/) {}

  T Broadcast(T value, unsigned lane) { return logical_warp(size).shfl(value, lane); }

  template <class Combine>
  void InclusiveScan(T value, T& result, Combine combine) {
    result = scan_in_warp(value, combine, size);
  }
  template <class Combine>
  void InclusiveScan(T value, T& result, Combine combine, T& total) {
    InclusiveScan(value, result, combine);
    total = Broadcast(result, size - 1);
  }

  /// The first lane's result is undefined.
  template <class Combine>
  void ExclusiveScan(T value, T& result, Combine combine) {
    result = logical_warp(size).shfl_up(scan_in_warp(value, combine, size), 1);
  }
  template <class Combine>
  void ExclusiveScan(T value, T& result, T initial, Combine combine, T& total) {
    InclusiveScan(value, value, combine, total);
    const T below = logical_warp(size).shfl_up(value, 1);
    result =
        logical_warp(size).thread_rank() == 0 ? initial : static_cast<T>(combine(initial, below));
  }
  template <class Combine, class = std::invoke_result_t<Combine, T, T>>
  void ExclusiveScan(T value, T& result, T initial, Combine combine) {
    T total;
    ExclusiveScan(value, result, initial, combine, total);
  }

  template <class... Total>
  void InclusiveSum(T value, T& result, Total&... total) {
    InclusiveScan(value, result, Sum(), total...);
  }
  template <class... Total>
  void ExclusiveSum(T value, T& result, Total&... total) {
    ExclusiveScan(value, result, T{}, Sum(), total...);
  }
};

template <int size, class T>
T ShuffleUp(T value, int delta, int first_lane, Mask /*members*/) {
  const T other = logical_warp(size).shfl_up(value, delta);
  return static_cast<int>(abi::lane() % size) - delta >= first_lane ? other : value;
}

template <int size, class T>
T ShuffleDown(T value, int delta, int last_lane, Mask /*members*/) {
  const T other = logical_warp(size).shfl_down(value, delta);
  return static_cast<int>(abi::lane() % size) + delta <= last_lane ? other : value;
}

template <int size, class T>
T ShuffleIndex(T value, int lane, Mask /*members*/) {
  return logical_warp(size).shfl(value, lane);
}

}  // namespace assay::lanes::cub
