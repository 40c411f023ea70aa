// Cooperative groups: the grid, the block, and tiles and coalesced groups within a wave.
#pragma once

#include "model/math.hpp"
#include "model/wave.hpp"

namespace cooperative_groups {

/// The block, or some lanes of a wave.
class thread_group {
 public:
  using Mask = assay::lanes::Mask;

  [[nodiscard]] unsigned size() const {
    return lanes_ != 0 ? __popcll(lanes_) : blockDim.x * blockDim.y * blockDim.z;
  }
  [[nodiscard]] unsigned num_threads() const { return size(); }
  [[nodiscard]] unsigned thread_rank() const {
    return lanes_ != 0 ? __popcll(lanes_ & ((Mask{1} << assay::lanes::abi::lane()) - 1))
                       : (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  }
  void sync() const {
    if (lanes_ != 0) {
      assay::lanes::synchronise(call("sync"));
    } else {
      __syncthreads();
    }
  }

 protected:
  explicit thread_group(Mask lanes) : lanes_(lanes) {}

  /// NVIDIA waits for the members. On AMD they are in step, or inactive.
  [[nodiscard]] assay::lanes::abi::Call call(const char* name) const {
    return {name, !assay::lanes::is_amd, lanes_};
  }

  [[nodiscard]] Mask lanes() const { return lanes_; }

 private:
  friend class wave_group;

  Mask lanes_;
};

class thread_block : public thread_group {
 public:
  thread_block() : thread_group(0) {}

  static dim3 group_index() { return blockIdx; }
  static dim3 thread_index() { return threadIdx; }
  static dim3 group_dim() { return blockDim; }
  static dim3 dim_threads() { return blockDim; }
};

/// Some lanes of a wave, numbered from zero.
class wave_group : public thread_group {
 public:
  explicit wave_group(Mask lanes) : thread_group(lanes) {}

  /// The caller's tile of `tile_size` consecutive members of `parent`.
  wave_group(const thread_group& parent, unsigned tile_size)
      : thread_group(0),
        number_(parent.thread_rank() / tile_size),
        count_((parent.size() + tile_size - 1) / tile_size) {
    const wave_group whole(parent.lanes_ != 0 ? parent.lanes_ : assay::lanes::whole_wave);
    const unsigned first = whole.thread_rank() / tile_size * tile_size;
    for (unsigned rank = first; rank < min(first + tile_size, whole.size()); ++rank) {
      lanes_ |= Mask{1} << whole.lane_of(rank);
    }
  }

  [[nodiscard]] unsigned meta_group_rank() const { return number_; }
  [[nodiscard]] unsigned meta_group_size() const { return count_; }

  template <class T>
  [[nodiscard]] T shfl(T value, unsigned rank) const {
    constexpr unsigned word = sizeof(std::uint64_t);
    std::uint64_t words[(sizeof(T) + word - 1) / word] = {};
    __builtin_memcpy(words, &value, sizeof(T));
    for (std::uint64_t& part : words) {
      part = assay::lanes::abi::shuffle(call("shfl"), assay::lanes::abi::Shuffle::index, part,
                                        lane_of(rank % size()), assay::lanes::wave_size);
    }
    __builtin_memcpy(&value, words, sizeof(T));
    return value;
  }
  template <class T>
  [[nodiscard]] T shfl_up(T value, unsigned delta) const {
    return shfl_or_keep(value, thread_rank() - delta);
  }
  template <class T>
  [[nodiscard]] T shfl_down(T value, unsigned delta) const {
    return shfl_or_keep(value, thread_rank() + delta);
  }
  template <class T>
  [[nodiscard]] T shfl_xor(T value, unsigned mask) const {
    return shfl_or_keep(value, thread_rank() ^ mask);
  }

  [[nodiscard]] Mask ballot(int predicate) const {
    return by_rank(assay::lanes::abi::vote(call("ballot"), predicate != 0).in_favour);
  }
  [[nodiscard]] int any(int predicate) const { return ballot(predicate) != 0; }
  [[nodiscard]] int all(int predicate) const { return ballot(predicate == 0) == 0; }

  template <class T>
  [[nodiscard]] Mask match_any(T value) const {
    return by_rank(assay::lanes::match(call("match_any"), value).in_favour);
  }
  template <class T>
  Mask match_all(T value, int& predicate) const {
    const Mask equal = match_any(value);
    predicate = equal == by_rank(lanes());
    return predicate != 0 ? equal : 0;
  }

  /// The members that give the same label.
  template <class Label>
  [[nodiscard]] wave_group labeled(Label label) const {
    return wave_group(assay::lanes::match(call("partition"), label).in_favour & lanes());
  }

 private:
  [[nodiscard]] unsigned lane_of(unsigned rank) const {
    Mask rest = lanes();
    for (; rank > 0; --rank) {
      rest &= rest - 1;
    }
    return __builtin_ctzll(rest);
  }

  [[nodiscard]] Mask by_rank(Mask by_lane) const {
    Mask packed = 0;
    unsigned rank = 0;
    for (Mask rest = lanes(); rest != 0; rest &= rest - 1) {
      packed |= (by_lane >> __builtin_ctzll(rest) & 1U) << rank++;
    }
    return packed;
  }

  template <class T>
  [[nodiscard]] T shfl_or_keep(T value, unsigned rank) const {
    return shfl(value, rank < size() ? rank : thread_rank());
  }

  unsigned number_ = 0;
  unsigned count_ = 1;
};

using coalesced_group = wave_group;

template <unsigned tile_size, class Parent = void>
class thread_block_tile : public wave_group {
 public:
  static_assert(tile_size <= assay::lanes::wave_size,
                "the lane model does not model tiles that are wider than a wave");

  explicit thread_block_tile(const thread_group& parent) : wave_group(parent, tile_size) {}
  template <class Other>
  thread_block_tile(const thread_block_tile<tile_size, Other>& other) : wave_group(other) {}

  static constexpr unsigned size() { return tile_size; }
  static constexpr unsigned num_threads() { return tile_size; }
};

struct grid_group {
  static unsigned long long num_blocks() { return 1ULL * gridDim.x * gridDim.y * gridDim.z; }
  static unsigned long long block_rank() {
    return (1ULL * blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  }
  static unsigned long long size() { return num_blocks() * thread_block().size(); }
  static unsigned long long num_threads() { return size(); }
  static unsigned long long thread_rank() {
    return block_rank() * thread_block().size() + thread_block().thread_rank();
  }
  static dim3 group_dim() { return gridDim; }
  static bool is_valid() { return true; }
  static void sync() { assay::lanes::abi::grid_barrier(); }
};

inline grid_group this_grid() { return {}; }
inline thread_block this_thread_block() { return {}; }
inline coalesced_group coalesced_threads() { return wave_group(__activemask()); }

template <unsigned tile_size, class Parent>
thread_block_tile<tile_size, Parent> tiled_partition(const Parent& parent) {
  return thread_block_tile<tile_size, Parent>(parent);
}

inline wave_group tiled_partition(const thread_group& parent, unsigned tile_size) {
  if (tile_size > assay::lanes::wave_size) {
    assay::lanes::abi::refuse("tiles that are wider than a wave");
  }
  return {parent, tile_size};
}

inline thread_block_tile<1> this_thread() { return tiled_partition<1>(thread_block()); }

template <class Label>
coalesced_group labeled_partition(const wave_group& parent, Label label) {
  return parent.labeled(label);
}

inline coalesced_group binary_partition(const wave_group& parent, bool side) {
  return parent.labeled(side);
}

template <class Group>
void sync(const Group& group) {
  group.sync();
}

}  // namespace cooperative_groups
