// CUB's block reductions and scans. They pass through their storage as CUB's do, so using it again
// with no barrier between is found as a race.
#pragma once

#include "warp.hpp"

namespace assay::lanes::cub {

enum BlockReduceAlgorithm {
  BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY,
  BLOCK_REDUCE_RAKING,
  BLOCK_REDUCE_WARP_REDUCTIONS
};
enum BlockScanAlgorithm { BLOCK_SCAN_RAKING, BLOCK_SCAN_RAKING_MEMOIZE, BLOCK_SCAN_WARP_SCANS };

/// The storage of a primitive that was given none.
template <class Storage>
Storage& private_storage() {
  return shared_variable<Storage>("a CUB primitive's own storage", 0);
}

template <class T, int across, BlockReduceAlgorithm = BLOCK_REDUCE_WARP_REDUCTIONS, int down = 1,
          int deep = 1, int architecture = 0>
class BlockReduce {
  static constexpr int threads = across * down * deep;
  static constexpr int waves = (threads + wave_size - 1) / wave_size;

 public:
  struct TempStorage : Uninitialized<T[waves]> {};

  explicit BlockReduce(TempStorage& storage = private_storage<TempStorage>())
      : totals_(storage.Alias()) {}

  /// Only the first thread gets the result.
  template <class Combine>
  T Reduce(T value, Combine combine, int valid = threads) {
    const int rank = static_cast<int>(rank_in_block());
    const int wave = rank / wave_size;
    valid = std::min(valid, threads);
    value = reduce_in_warp(value, combine, wave_size, valid - wave * static_cast<int>(wave_size));
    if (abi::lane() == 0 && wave > 0 && wave < waves) {
      totals_[wave] = value;
    }
    __syncthreads();
    for (int other = 1; rank == 0 && other * static_cast<int>(wave_size) < valid; ++other) {
      value = combine(value, T(totals_[other]));
    }
    return value;
  }
  template <int count, class Combine>
  T Reduce(T (&items)[count], Combine combine) {
    return Reduce(ThreadReduce(items, combine), combine);
  }

  T Sum(T value, int valid = threads) { return Reduce(value, cub::Sum(), valid); }
  template <int count>
  T Sum(T (&items)[count]) {
    return Reduce(items, cub::Sum());
  }

 private:
  T* totals_;
};

/// A value, or an array of them for each thread.
template <class T, class Items>
constexpr int items_in = sizeof(Items) / sizeof(T);

/// The last argument of a scan may be a variable for the block's total, or a callback that takes
/// the total and returns what comes before the block.
template <class T, int across, BlockScanAlgorithm = BLOCK_SCAN_RAKING, int down = 1, int deep = 1,
          int architecture = 0>
class BlockScan {
  static constexpr int threads = across * down * deep;
  static constexpr int waves = (threads + wave_size - 1) / wave_size;

 public:
  struct TempStorage : Uninitialized<T[waves + 1]> {};

  explicit BlockScan(TempStorage& storage = private_storage<TempStorage>())
      : totals_(storage.Alias()) {}

  template <class In, class Out, class Combine, class... Last>
  void InclusiveScan(const In& items, Out& results, Combine combine, Last&... last) {
    scan<true>(items, results, {}, combine, last...);
  }
  template <class In, class Out, class... Last>
  void InclusiveSum(const In& items, Out& results, Last&... last) {
    scan<true>(items, results, {}, Sum(), last...);
  }
  template <class In, class Out, class Combine, class... Total,
            class = std::invoke_result_t<Combine, T, T>>
  void ExclusiveScan(const In& items, Out& results, T initial, Combine combine, Total&... total) {
    scan<false>(items, results, {true, initial}, combine, total...);
  }
  template <class In, class Out, class Combine, class Callback,
            class = std::invoke_result_t<Combine, T, T>>
  void ExclusiveScan(const In& items, Out& results, Combine combine, Callback& callback) {
    scan<false>(items, results, {}, combine, callback);
  }
  template <class In, class Out, class... Last>
  void ExclusiveSum(const In& items, Out& results, Last&... last) {
    scan<false>(items, results, {true, T{}}, Sum(), last...);
  }

 private:
  /// What comes before an item, if anything does.
  struct Prefix {
    template <class Combine>
    void add(T next, Combine combine) {
      value = is_there ? static_cast<T>(combine(value, next)) : next;
      is_there = true;
    }

    bool is_there = false;
    T value{};
  };

  template <class Items>
  static T item_of(const Items& items, int index) {
    if constexpr (std::is_array_v<Items>) {
      return items[index];
    } else {
      return items;
    }
  }

  void finish(T /*total*/, Prefix& /*prefix*/) {}
  void finish(T total, Prefix& /*prefix*/, T& result) { result = total; }

  /// The first wave calls it, and its first lane's answer counts.
  template <class Callback>
  void finish(T total, Prefix& prefix, Callback& callback) {
    if (rank_in_block() < wave_size) {
      const T before = callback(total);
      if (rank_in_block() == 0) {
        totals_[waves] = before;
      }
    }
    __syncthreads();
    prefix = {true, totals_[waves]};
  }

  template <bool is_inclusive, class In, class Out, class Combine, class... Last>
  void scan(const In& items, Out& results, Prefix prefix, Combine combine, Last&... last) {
    constexpr int count = items_in<T, Out>;
    const int rank = static_cast<int>(rank_in_block());
    Prefix own;
    for (int item = 0; item < count; ++item) {
      own.add(item_of(items, item), combine);
    }
    const T through_own = scan_in_warp(own.value, combine, wave_size);
    const T below = logical_warp(wave_size).shfl_up(through_own, 1);
    if (abi::lane() == wave_size - 1 || rank == threads - 1) {
      totals_[rank / wave_size] = through_own;
    }
    __syncthreads();
    Prefix all;
    Prefix earlier_waves;
    for (int wave = 0; wave < waves; ++wave) {
      earlier_waves = wave == rank / static_cast<int>(wave_size) ? all : earlier_waves;
      all.add(totals_[wave], combine);
    }
    finish(all.value, prefix, last...);
    if (earlier_waves.is_there) {
      prefix.add(earlier_waves.value, combine);
    }
    if (abi::lane() > 0) {
      prefix.add(below, combine);
    }
    for (int item = 0; item < count; ++item) {
      const T before = prefix.value;
      prefix.add(item_of(items, item), combine);
      reinterpret_cast<T*>(&results)[item] = is_inclusive ? prefix.value : before;
    }
  }

  T* totals_;
};

}  // namespace assay::lanes::cub
