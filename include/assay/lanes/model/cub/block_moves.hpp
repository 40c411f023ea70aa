// CUB's loads, stores, exchanges and sorts of a block's items. In the blocked arrangement a
// thread's items are consecutive; in the striped one they are a block apart.
#pragma once

#include "block_scans.hpp"

namespace assay::lanes::cub {

enum BlockLoadAlgorithm {
  BLOCK_LOAD_DIRECT,
  BLOCK_LOAD_STRIPED,
  BLOCK_LOAD_VECTORIZE,
  BLOCK_LOAD_TRANSPOSE,
  BLOCK_LOAD_WARP_TRANSPOSE,
  BLOCK_LOAD_WARP_TRANSPOSE_TIMESLICED
};
enum BlockStoreAlgorithm {
  BLOCK_STORE_DIRECT,
  BLOCK_STORE_STRIPED,
  BLOCK_STORE_VECTORIZE,
  BLOCK_STORE_TRANSPOSE,
  BLOCK_STORE_WARP_TRANSPOSE,
  BLOCK_STORE_WARP_TRANSPOSE_TIMESLICED
};

constexpr int all_valid = std::numeric_limits<int>::max();

template <class In, class T, int count>
void LoadDirectBlocked(int rank, In from, T (&items)[count], int valid = all_valid) {
  for (int item = 0; item < count && rank * count + item < valid; ++item) {
    items[item] = from[rank * count + item];
  }
}

template <int threads, class In, class T, int count>
void LoadDirectStriped(int rank, In from, T (&items)[count], int valid = all_valid) {
  for (int item = 0; item < count && item * threads + rank < valid; ++item) {
    items[item] = from[item * threads + rank];
  }
}

template <class Out, class T, int count>
void StoreDirectBlocked(int rank, Out to, T (&items)[count], int valid = all_valid) {
  for (int item = 0; item < count && rank * count + item < valid; ++item) {
    to[rank * count + item] = items[item];
  }
}

template <int threads, class Out, class T, int count>
void StoreDirectStriped(int rank, Out to, T (&items)[count], int valid = all_valid) {
  for (int item = 0; item < count && item * threads + rank < valid; ++item) {
    to[item * threads + rank] = items[item];
  }
}

template <class T, int across, int count, bool is_timesliced = false, int down = 1, int deep = 1,
          int architecture = 0>
class BlockExchange {
  static constexpr int threads = across * down * deep;

 public:
  struct TempStorage : Uninitialized<T[threads * count]> {};

  explicit BlockExchange(TempStorage& storage = private_storage<TempStorage>())
      : all_(storage.Alias()) {}

  void StripedToBlocked(T (&items)[count], T (&results)[count]) {
    StoreDirectStriped<threads>(rank_, all_, items);
    read_blocked(results);
  }
  void BlockedToStriped(T (&items)[count], T (&results)[count]) {
    StoreDirectBlocked(rank_, all_, items);
    read_striped(results);
  }
  template <class Rank>
  void ScatterToBlocked(T (&items)[count], T (&results)[count], Rank (&ranks)[count]) {
    scatter(items, ranks);
    read_blocked(results);
  }
  template <class Rank>
  void ScatterToStriped(T (&items)[count], T (&results)[count], Rank (&ranks)[count]) {
    scatter(items, ranks);
    read_striped(results);
  }

  void StripedToBlocked(T (&items)[count]) { StripedToBlocked(items, items); }
  void BlockedToStriped(T (&items)[count]) { BlockedToStriped(items, items); }
  template <class Rank>
  void ScatterToBlocked(T (&items)[count], Rank (&ranks)[count]) {
    ScatterToBlocked(items, items, ranks);
  }
  template <class Rank>
  void ScatterToStriped(T (&items)[count], Rank (&ranks)[count]) {
    ScatterToStriped(items, items, ranks);
  }

 private:
  template <class Rank>
  void scatter(T (&items)[count], Rank (&ranks)[count]) {
    for (int item = 0; item < count; ++item) {
      all_[ranks[item]] = items[item];
    }
  }
  void read_blocked(T (&results)[count]) {
    __syncthreads();
    LoadDirectBlocked(rank_, all_, results);
  }
  void read_striped(T (&results)[count]) {
    __syncthreads();
    LoadDirectStriped<threads>(rank_, all_, results);
  }

  T* all_;
  int rank_ = static_cast<int>(rank_in_block());
};

/// Only the block-wide transposition uses the storage here. The others move the items directly, but
/// those by warps keep its size, since programs lay out shared memory by that.
template <class T, int across, int count, BlockLoadAlgorithm algorithm = BLOCK_LOAD_DIRECT,
          int down = 1, int deep = 1, int architecture = 0>
class BlockLoad {
  static constexpr bool transposes = algorithm == BLOCK_LOAD_TRANSPOSE;
  using Exchange = BlockExchange<T, across, count, false, down, deep>;

 public:
  struct TempStorage : std::conditional_t<algorithm >= BLOCK_LOAD_TRANSPOSE,
                                          typename Exchange::TempStorage, NullType> {};

  explicit BlockLoad(TempStorage& storage = private_storage<TempStorage>()) : storage_(storage) {}

  template <class In>
  void Load(In from, T (&items)[count], int valid = all_valid) {
    const int rank = static_cast<int>(rank_in_block());
    if constexpr (transposes || algorithm == BLOCK_LOAD_STRIPED) {
      LoadDirectStriped<across * down * deep>(rank, from, items, valid);
    } else {
      LoadDirectBlocked(rank, from, items, valid);
    }
    if constexpr (transposes) {
      Exchange(storage_).StripedToBlocked(items);
    }
  }

  template <class In, class Filler>
  void Load(In from, T (&items)[count], int valid, Filler filler) {
    for (T& item : items) {
      item = filler;
    }
    Load(from, items, valid);
  }

 private:
  TempStorage& storage_;
};

template <class T, int across, int count, BlockStoreAlgorithm algorithm = BLOCK_STORE_DIRECT,
          int down = 1, int deep = 1, int architecture = 0>
class BlockStore {
  static constexpr bool transposes = algorithm == BLOCK_STORE_TRANSPOSE;
  using Exchange = BlockExchange<T, across, count, false, down, deep>;

 public:
  struct TempStorage : std::conditional_t<algorithm >= BLOCK_STORE_TRANSPOSE,
                                          typename Exchange::TempStorage, NullType> {};

  explicit BlockStore(TempStorage& storage = private_storage<TempStorage>()) : storage_(storage) {}

  template <class Out>
  void Store(Out to, T (&items)[count], int valid = all_valid) {
    const int rank = static_cast<int>(rank_in_block());
    if constexpr (transposes) {
      Exchange(storage_).BlockedToStriped(items);
    }
    if constexpr (transposes || algorithm == BLOCK_STORE_STRIPED) {
      StoreDirectStriped<across * down * deep>(rank, to, items, valid);
    } else {
      StoreDirectBlocked(rank, to, items, valid);
    }
  }

 private:
  TempStorage& storage_;
};

/// A stable sort. Each takes the keys, then the values if there are any, then a range of bits.
template <class Key, int across, int count, class Value = NullType, int radix_bits = 4,
          bool memoises = true, BlockScanAlgorithm = BLOCK_SCAN_WARP_SCANS, int bank_size = 0,
          int down = 1, int deep = 1, int architecture = 0>
class BlockRadixSort {
  static constexpr int threads = across * down * deep;
  static constexpr int total = threads * count;
  static constexpr int key_bits = 8 * sizeof(Key);
  using KeyExchange = BlockExchange<Key, across, count, false, down, deep>;
  using ValueExchange = BlockExchange<Value, across, count, false, down, deep>;

 public:
  union TempStorage {
    typename KeyExchange::TempStorage keys;
    typename ValueExchange::TempStorage values;
    std::uint16_t ranks[total];
  };

  explicit BlockRadixSort(TempStorage& storage = private_storage<TempStorage>())
      : storage_(storage) {}

#define ASSAY_LANES_SORT(name, descends, scatter)                                          \
  void name(Key(&keys)[count], int begin = 0, int end = key_bits) {                        \
    rank(keys, descends, begin, end);                                                      \
    KeyExchange(storage_.keys).scatter(keys, ranks_);                                      \
  }                                                                                        \
  void name(Key(&keys)[count], Value(&values)[count], int begin = 0, int end = key_bits) { \
    name(keys, begin, end);                                                                \
    __syncthreads();                                                                       \
    ValueExchange(storage_.values).scatter(values, ranks_);                                \
  }
  ASSAY_LANES_SORT(Sort, false, ScatterToBlocked)
  ASSAY_LANES_SORT(SortDescending, true, ScatterToBlocked)
  ASSAY_LANES_SORT(SortBlockedToStriped, false, ScatterToStriped)
  ASSAY_LANES_SORT(SortDescendingBlockedToStriped, true, ScatterToStriped)
#undef ASSAY_LANES_SORT

 private:
  /// The first thread ranks all the keys.
  void rank(Key (&keys)[count], bool descends, int begin, int end) {
    const int own = static_cast<int>(rank_in_block());
    StoreDirectBlocked(own, storage_.keys.Alias(), keys);
    __syncthreads();
    if (own == 0) {
      std::pair<std::uint64_t, int> order[total];
      for (int index = 0; index < total; ++index) {
        const std::uint64_t radix = radix_of(storage_.keys.Alias()[index], begin, end);
        order[index] = {descends ? ~radix : radix, index};
      }
      std::sort(order, order + total);
      for (int index = 0; index < total; ++index) {
        storage_.ranks[order[index].second] = index;
      }
    }
    __syncthreads();
    LoadDirectBlocked(own, storage_.ranks, ranks_);
    __syncthreads();
  }

  TempStorage& storage_;
  int ranks_[count];
};

}  // namespace assay::lanes::cub
