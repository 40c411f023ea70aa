// CUB's common device primitives, as host code that takes its place in the stream.
#pragma once

#include "../runtime_templates.hpp"
#include "operators.hpp"

#include <numeric>
#include <vector>

namespace assay::lanes::cub {

/// The last arguments of every call.
struct InStream {
  InStream(cudaStream_t its_stream = nullptr, CallSite its_site = {})
      : stream(its_stream), site(its_site) {}

  cudaStream_t stream;
  CallSite site;
};

/// With no storage, a call only says how much it needs.
template <class Work>
cudaError_t run(const char* name, const void* storage, std::size_t& bytes, InStream place,
                const Work& work) {
  if (storage == nullptr) {
    bytes = 1;
  } else {
    run_in_stream(place.stream, name, place.site, work);
  }
  return cudaSuccess;
}

template <class Iterator>
using ValueOf = typename std::iterator_traits<Iterator>::value_type;

/// In pairs, so that a long sum rounds as little as on a GPU. The range is not empty.
template <class T, class In, class Combine>
T fold(In in, std::size_t begin, std::size_t end, Combine combine) {  // NOLINT(misc-no-recursion)
  if (end - begin == 1) {
    return in[begin];
  }
  const std::size_t middle = begin + (end - begin) / 2;
  const T low = fold<T>(in, begin, middle, combine);
  return combine(low, fold<T>(in, middle, end, combine));
}

template <class In, class Combine, class T>
auto fold_onto(T initial, In in, std::size_t begin, std::size_t end, Combine combine) {
  using Total = std::decay_t<std::invoke_result_t<Combine, T, ValueOf<In>>>;
  return begin < end ? static_cast<Total>(combine(initial, fold<Total>(in, begin, end, combine)))
                     : static_cast<Total>(initial);
}

struct DeviceReduce {
  template <class In, class Out, class Combine, class T>
  static cudaError_t Reduce(void* storage, std::size_t& bytes, In in, Out out, std::size_t count,
                            Combine combine, T initial, InStream place = {}) {
    return run("cub::DeviceReduce", storage, bytes, place,
               [=]() mutable { *out = fold_onto(initial, in, 0, count, combine); });
  }
  template <class In, class Out>
  static cudaError_t Sum(void* storage, std::size_t& bytes, In in, Out out, std::size_t count,
                         InStream place = {}) {
    return Reduce(storage, bytes, in, out, count, cub::Sum(), ValueOf<Out>{}, place);
  }
  template <class In, class Out>
  static cudaError_t Min(void* storage, std::size_t& bytes, In in, Out out, std::size_t count,
                         InStream place = {}) {
    return Reduce(storage, bytes, in, out, count, cub::Min(),
                  std::numeric_limits<ValueOf<In>>::max(), place);
  }
  template <class In, class Out>
  static cudaError_t Max(void* storage, std::size_t& bytes, In in, Out out, std::size_t count,
                         InStream place = {}) {
    return Reduce(storage, bytes, in, out, count, cub::Max(),
                  std::numeric_limits<ValueOf<In>>::lowest(), place);
  }
  template <class In, class Out>
  static cudaError_t ArgMin(void* storage, std::size_t& bytes, In in, Out out, int count,
                            InStream place = {}) {
    return find_best(storage, bytes, in, out, count, cub::ArgMin(), place);
  }
  template <class In, class Out>
  static cudaError_t ArgMax(void* storage, std::size_t& bytes, In in, Out out, int count,
                            InStream place = {}) {
    return find_best(storage, bytes, in, out, count, cub::ArgMax(), place);
  }

 private:
  template <class In, class Out, class Choose>
  static cudaError_t find_best(void* storage, std::size_t& bytes, In in, Out out, int count,
                               Choose choose, InStream place) {
    return run("cub::DeviceReduce", storage, bytes, place, [=]() mutable {
      ValueOf<Out> best(count > 0 ? 0 : 1, count > 0 ? in[0] : ValueOf<In>{});
      for (int index = 1; index < count; ++index) {
        best = choose(best, ValueOf<Out>(index, in[index]));
      }
      *out = best;
    });
  }
};

struct DeviceSegmentedReduce {
  template <class In, class Out, class Begins, class Ends, class Combine, class T>
  static cudaError_t Reduce(void* storage, std::size_t& bytes, In in, Out out, int segments,
                            Begins begins, Ends ends, Combine combine, T initial,
                            InStream place = {}) {
    return run("cub::DeviceSegmentedReduce", storage, bytes, place, [=]() mutable {
      for (int segment = 0; segment < segments; ++segment) {
        out[segment] = fold_onto(initial, in, begins[segment], ends[segment], combine);
      }
    });
  }
  template <class In, class Out, class Begins, class Ends>
  static cudaError_t Sum(void* storage, std::size_t& bytes, In in, Out out, int segments,
                         Begins begins, Ends ends, InStream place = {}) {
    return Reduce(storage, bytes, in, out, segments, begins, ends, cub::Sum(), ValueOf<Out>{},
                  place);
  }
  template <class In, class Out, class Begins, class Ends>
  static cudaError_t Min(void* storage, std::size_t& bytes, In in, Out out, int segments,
                         Begins begins, Ends ends, InStream place = {}) {
    return Reduce(storage, bytes, in, out, segments, begins, ends, cub::Min(),
                  std::numeric_limits<ValueOf<In>>::max(), place);
  }
  template <class In, class Out, class Begins, class Ends>
  static cudaError_t Max(void* storage, std::size_t& bytes, In in, Out out, int segments,
                         Begins begins, Ends ends, InStream place = {}) {
    return Reduce(storage, bytes, in, out, segments, begins, ends, cub::Max(),
                  std::numeric_limits<ValueOf<In>>::lowest(), place);
  }
};

/// The running totals of a range, by a tree, for the same reason as in fold.
template <class T, class In, class Combine>
std::vector<T> running_totals(In in, std::size_t count, Combine combine) {
  std::vector<T> totals(count);
  for (std::size_t index = 0; index < count; ++index) {
    totals[index] = in[index];
  }
  std::size_t stride = 1;
  for (; stride < count; stride *= 2) {
    for (std::size_t index = 2 * stride - 1; index < count; index += 2 * stride) {
      totals[index] = combine(totals[index - stride], totals[index]);
    }
  }
  for (; stride > 0; stride /= 2) {
    for (std::size_t index = 3 * stride - 1; index < count; index += 2 * stride) {
      totals[index] = combine(totals[index - stride], totals[index]);
    }
  }
  return totals;
}

struct DeviceScan {
  template <class In, class Out, class Combine>
  static cudaError_t InclusiveScan(void* storage, std::size_t& bytes, In in, Out out,
                                   Combine combine, std::size_t count, InStream place = {}) {
    using Total = std::decay_t<std::invoke_result_t<Combine, ValueOf<In>, ValueOf<In>>>;
    return run("cub::DeviceScan", storage, bytes, place, [=]() mutable {
      const std::vector<Total> totals = running_totals<Total>(in, count, combine);
      std::copy(totals.begin(), totals.end(), out);
    });
  }
  template <class In, class Out, class Combine, class T>
  static cudaError_t ExclusiveScan(void* storage, std::size_t& bytes, In in, Out out,
                                   Combine combine, T initial, std::size_t count,
                                   InStream place = {}) {
    using Total = std::decay_t<std::invoke_result_t<Combine, T, ValueOf<In>>>;
    return run("cub::DeviceScan", storage, bytes, place, [=]() mutable {
      // The last input counts for nothing, and callers often leave it unwritten.
      const std::vector<Total> totals =
          running_totals<Total>(in, count > 0 ? count - 1 : 0, combine);
      for (std::size_t index = 0; index < count; ++index) {
        out[index] = index == 0 ? static_cast<Total>(initial)
                                : static_cast<Total>(combine(initial, totals[index - 1]));
      }
    });
  }
  template <class In, class Out>
  static cudaError_t InclusiveSum(void* storage, std::size_t& bytes, In in, Out out,
                                  std::size_t count, InStream place = {}) {
    return InclusiveScan(storage, bytes, in, out, Sum(), count, place);
  }
  template <class In, class Out>
  static cudaError_t ExclusiveSum(void* storage, std::size_t& bytes, In in, Out out,
                                  std::size_t count, InStream place = {}) {
    return ExclusiveScan(storage, bytes, in, out, Sum(), ValueOf<In>{}, count, place);
  }
};

class DeviceRadixSort {
  template <class Key, class Value>
  static void sort(const Key* keys, Key* sorted_keys, const Value* values, Value* sorted_values,
                   std::size_t count, int begin, int end, bool descends) {
    std::vector<std::pair<std::uint64_t, std::size_t>> order(count);
    for (std::size_t index = 0; index < count; ++index) {
      const std::uint64_t radix = radix_of(keys[index], begin, end);
      order[index] = {descends ? ~radix : radix, index};
    }
    std::sort(order.begin(), order.end());  // NOLINT(modernize-use-ranges): for C++17 too.
    for (std::size_t index = 0; index < count; ++index) {
      sorted_keys[index] = keys[order[index].second];
      if (values != nullptr) {
        sorted_values[index] = values[order[index].second];
      }
    }
  }

 public:
#define ASSAY_LANES_SORT(suffix, descends)                                                         \
  template <class Key, class Value>                                                                \
  static cudaError_t SortPairs##suffix(void* storage, std::size_t& bytes, const Key* keys,         \
                                       Key* sorted_keys, const Value* values,                      \
                                       Value* sorted_values, std::size_t count, int begin = 0,     \
                                       int end = 8 * sizeof(Key), InStream place = {}) {           \
    return run("cub::DeviceRadixSort", storage, bytes, place, [=] {                                \
      sort(keys, sorted_keys, values, sorted_values, count, begin, end, descends);                 \
    });                                                                                            \
  }                                                                                                \
  template <class Key, class Value>                                                                \
  static cudaError_t SortPairs##suffix(                                                            \
      void* storage, std::size_t& bytes, DoubleBuffer<Key>& keys, DoubleBuffer<Value>& values,     \
      std::size_t count, int begin = 0, int end = 8 * sizeof(Key), InStream place = {}) {          \
    SortPairs##suffix(storage, bytes, keys.Current(), keys.Alternate(), values.Current(),          \
                      values.Alternate(), count, begin, end, place);                               \
    keys.selector ^= storage != nullptr ? 1 : 0;                                                   \
    values.selector ^= storage != nullptr ? 1 : 0;                                                 \
    return cudaSuccess;                                                                            \
  }                                                                                                \
  template <class Key>                                                                             \
  static cudaError_t SortKeys##suffix(void* storage, std::size_t& bytes, const Key* keys,          \
                                      Key* sorted_keys, std::size_t count, int begin = 0,          \
                                      int end = 8 * sizeof(Key), InStream place = {}) {            \
    return SortPairs##suffix<Key, NullType>(storage, bytes, keys, sorted_keys, nullptr, nullptr,   \
                                            count, begin, end, place);                             \
  }                                                                                                \
  template <class Key>                                                                             \
  static cudaError_t SortKeys##suffix(void* storage, std::size_t& bytes, DoubleBuffer<Key>& keys,  \
                                      std::size_t count, int begin = 0, int end = 8 * sizeof(Key), \
                                      InStream place = {}) {                                       \
    DoubleBuffer<NullType> none;                                                                   \
    return SortPairs##suffix(storage, bytes, keys, none, count, begin, end, place);                \
  }
  ASSAY_LANES_SORT(, false)
  ASSAY_LANES_SORT(Descending, true)
#undef ASSAY_LANES_SORT
};

class DeviceSelect {
  /// `is_kept` takes an index.
  template <class In, class Out, class Selected, class IsKept>
  static cudaError_t select(void* storage, std::size_t& bytes, In in, Out out, Selected selected,
                            std::size_t count, InStream place, IsKept is_kept) {
    return run("cub::DeviceSelect", storage, bytes, place, [=]() mutable {
      std::size_t kept = 0;
      for (std::size_t index = 0; index < count; ++index) {
        if (is_kept(index)) {
          out[kept++] = in[index];
        }
      }
      *selected = kept;
    });
  }

 public:
  template <class In, class Flags, class Out, class Selected>
  static cudaError_t Flagged(void* storage, std::size_t& bytes, In in, Flags flags, Out out,
                             Selected selected, std::size_t count, InStream place = {}) {
    return select(storage, bytes, in, out, selected, count, place,
                  [=](std::size_t index) { return static_cast<bool>(flags[index]); });
  }
  template <class In, class Out, class Selected, class Predicate>
  static cudaError_t If(void* storage, std::size_t& bytes, In in, Out out, Selected selected,
                        std::size_t count, Predicate holds, InStream place = {}) {
    return select(storage, bytes, in, out, selected, count, place,
                  [=](std::size_t index) mutable { return holds(in[index]); });
  }
  template <class In, class Out, class Selected>
  static cudaError_t Unique(void* storage, std::size_t& bytes, In in, Out out, Selected selected,
                            std::size_t count, InStream place = {}) {
    return select(storage, bytes, in, out, selected, count, place,
                  [=](std::size_t index) { return index == 0 || !(in[index] == in[index - 1]); });
  }
};

struct DeviceHistogram {
  template <class In, class Counter, class Level>
  static cudaError_t HistogramEven(void* storage, std::size_t& bytes, In samples, Counter* bins,
                                   int levels, Level lowest, Level highest, std::size_t count,
                                   InStream place = {}) {
    return run("cub::DeviceHistogram", storage, bytes, place, [=] {
      std::fill_n(bins, levels - 1, Counter{});
      for (std::size_t index = 0; index < count; ++index) {
        const long double sample = samples[index];
        if (sample >= lowest && sample < highest) {
          ++bins[static_cast<int>((sample - lowest) * (levels - 1) /
                                  (static_cast<long double>(highest) - lowest))];
        }
      }
    });
  }
};

}  // namespace assay::lanes::cub
