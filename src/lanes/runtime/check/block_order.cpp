#include "lanes/runtime/check/block_order.hpp"

#include <algorithm>

namespace assay::lanes {
namespace {

template <class Visit>
void for_each_lane(abi::LaneSet lanes, const Visit& visit) {
  for (; lanes != 0; lanes &= lanes - 1) {
    visit(static_cast<unsigned>(std::countr_zero(lanes)));
  }
}

}  // namespace

void Knowledge::join(const Knowledge& other) {
  seen_in_block.join(other.seen_in_block);
  seen_on_device.join(other.seen_on_device);
  flagged.join(other.flagged);
  acquired.join(other.acquired);
  released_in_block.join(other.released_in_block);
  released_on_device.join(other.released_on_device);
}

BlockOrder::BlockOrder(const Operation& launch, const Past& past, unsigned threads,
                       unsigned wave_size)
    : past_(past),
      first_serial_(launch.first),
      end_serial_(launch.end),
      wave_size_(wave_size),
      wave_bits_(std::countr_zero(wave_size)),
      wave_times_((threads + wave_size - 1) / wave_size),
      threads_(threads) {}

void BlockOrder::start_block(Serial serial) {
  serial_ = serial;
  barrier_time_ = ++now_;
  if (std::exchange(has_knowledge_, false)) {
    std::ranges::fill(knowledge_, Knowledge{});
    std::ranges::fill(threads_, ThreadState{});
    block_signals_.clear();
    unshared_waves_ = 0;
    has_unshared_knowledge_ = false;
  }
}

bool BlockOrder::past_holds(Serial serial) const {
  if (serial != last_asked_) {
    last_asked_ = serial;
    last_answer_ = past_.holds(serial);
  }
  return last_answer_;
}

bool BlockOrder::covers(const VectorClock& clock, const Stamp& stamp) const {
  const unsigned wave = first_wave_number + (stamp.thread_number() >> wave_bits_);
  return !clock.is_empty() &&
         (stamp.time < clock.at(stamp.thread) ||
          stamp.time < clock.at(thread_key(stamp.serial(), whole_block_number)) ||
          stamp.time < clock.at(thread_key(stamp.serial(), wave)));
}

bool BlockOrder::is_flagged(const Stamp& stamp, unsigned thread) const {
  return has_knowledge_ && covers(knowledge_[thread].flagged, stamp);
}

bool BlockOrder::is_seen(const Stamp& stamp, unsigned thread) const {
  return has_knowledge_ && (covers(knowledge_[thread].seen_on_device, stamp) ||
                            covers(knowledge_[thread].seen_in_block, stamp));
}

Knowledge& BlockOrder::knowledge_to_change(unsigned thread) {
  knowledge_.resize(threads_.size());
  has_knowledge_ = true;
  has_unshared_knowledge_ = true;
  unshared_waves_ |= 1U << (thread >> wave_bits_);
  return knowledge_[thread];
}

// A thread may announce what others have fenced before the barrier, as in
// `__threadfence(); __syncthreads(); if (threadIdx.x == 0) atomicAdd(...)`.
void BlockOrder::pass_barrier() {
  barrier_time_ = ++now_;
  if (!std::exchange(has_unshared_knowledge_, false)) {
    return;
  }
  // If all have fenced, one entry for the block replaces one for each thread.
  const bool are_all_fenced = std::ranges::all_of(threads_, &ThreadState::is_fenced);
  Knowledge common;
  for (Knowledge& known : knowledge_) {
    if (are_all_fenced) {
      known.released_in_block = known.released_on_device = {};
    }
    common.join(known);
  }
  common.acquired.join(common.seen_in_block);  // A barrier is a fence of the block.
  if (are_all_fenced) {
    common.released_on_device = common.acquired;
    common.released_on_device.raise(thread_key(serial_, whole_block_number), barrier_time_);
    common.released_in_block = common.released_on_device;
  }
  std::ranges::fill(knowledge_, common);
  unshared_waves_ = 0;
}

void BlockOrder::share_knowledge(unsigned wave, abi::LaneSet members) {
  const unsigned first = wave * wave_size_;
  members &= ~abi::LaneSet{0} >> (64 - std::min<std::size_t>(wave_size_, threads_.size() - first));
  Knowledge common;
  for_each_lane(members, [&](unsigned lane) { common.join(knowledge_[first + lane]); });
  for_each_lane(members, [&](unsigned lane) { knowledge_[first + lane] = common; });
}

void BlockOrder::step_wave(unsigned wave) {
  wave_times_[wave] = ++now_;
  if ((unshared_waves_ >> wave & 1U) != 0) {
    unshared_waves_ &= ~(1U << wave);
    share_knowledge(wave, ~abi::LaneSet{0});
  }
}

void BlockOrder::synchronise_lanes(unsigned wave, abi::LaneSet members, bool is_whole) {
  const unsigned first = wave * wave_size_;
  for_each_lane(members, [&](unsigned lane) { threads_[first + lane].synchronised_at = now_ + 1; });
  if (is_whole) {
    step_wave(wave);
    return;
  }
  ++now_;
  lane_times_.resize(threads_.size() * wave_size_);
  std::array<BlockTime, 64> common{};
  for_each_lane(members, [&](unsigned lane) {
    std::ranges::transform(lane_times_of(first + lane), common, common.begin(),
                           [](BlockTime one, BlockTime other) { return std::max(one, other); });
    common[lane] = now_;
  });
  for_each_lane(members, [&](unsigned lane) {
    std::copy_n(common.begin(), wave_size_, &lane_times_[std::size_t{first + lane} * wave_size_]);
  });
  if ((unshared_waves_ >> wave & 1U) != 0) {
    share_knowledge(wave, members);
  }
}

VectorClock BlockOrder::past_of(unsigned thread) {
  const unsigned wave = thread >> wave_bits_;
  const BlockTime known_of_wave = std::max(barrier_time_, wave_times_[wave]);
  // The lanes of a wave tend to fence one after another, and have this part in common.
  if (wave_past_key_ != std::pair(wave, known_of_wave)) {
    wave_past_key_ = {wave, known_of_wave};
    wave_past_ = {};
    wave_past_.raise(thread_key(serial_, whole_block_number), barrier_time_);
    if (known_of_wave > barrier_time_) {
      wave_past_.raise(thread_key(serial_, first_wave_number + wave), known_of_wave);
    }
  }
  VectorClock before = has_knowledge_ ? knowledge_[thread].acquired : VectorClock{};
  before.join(wave_past_);
  for (unsigned lane = 0; !lane_times_.empty() && lane < wave_size_; ++lane) {
    if (const BlockTime time = lane_times_of(thread)[lane]; time > known_of_wave) {
      before.raise(thread_key(serial_, wave * wave_size_ + lane), time);
    }
  }
  threads_[thread].synchronised_at = ++now_;
  before.raise(thread_key(serial_, thread), now_);
  return before;
}

void BlockOrder::acquire(unsigned thread, abi::Scope scope) {
  if (!has_knowledge_) {
    return;
  }
  Knowledge& known = knowledge_to_change(thread);
  known.acquired.join(known.seen_in_block);
  if (scope != abi::Scope::block) {
    known.acquired.join(known.seen_on_device);
  }
}

void BlockOrder::release(unsigned thread, abi::Scope scope) {
  Knowledge& known = knowledge_to_change(thread);
  const VectorClock before = past_of(thread);
  known.released_in_block.join(before);
  if (scope != abi::Scope::block) {
    known.released_on_device.join(before);
    threads_[thread].is_fenced = true;
  }
}

void BlockOrder::announce(unsigned thread, std::uintptr_t address, Chunk* chunk,
                          std::optional<abi::Scope> own_release) {
  if (!has_knowledge_ && !own_release) {
    return;
  }
  VectorClock in_block = knowledge_to_change(thread).released_in_block;
  VectorClock on_device = knowledge_[thread].released_on_device;
  if (own_release) {
    const VectorClock before = past_of(thread);
    in_block.join(before);
    if (*own_release != abi::Scope::block) {
      on_device.join(before);
    }
  }
  if (!in_block.is_empty()) {
    block_signals_[address].join(in_block);
  }
  if (chunk == nullptr || on_device.is_empty()) {
    return;
  }
  Signal& signal = chunk->signals[address];
  if (signal.latest_block < past_.all_before) {
    signal.released = {};  // The streams order all that it holds.
  }
  signal.released.join(on_device);
  signal.latest_block = std::max(signal.latest_block, serial_);
}

void BlockOrder::observe(unsigned thread, std::uintptr_t address, const Chunk* chunk,
                         bool takes_lock) {
  const auto learn = [&](VectorClock Knowledge::* seen, const VectorClock& released) {
    Knowledge& known = knowledge_to_change(thread);
    (known.*seen).join(released);
    if (!takes_lock) {
      known.flagged.join(released);
    }
  };
  if (const auto signal = block_signals_.find(address); signal != block_signals_.end()) {
    learn(&Knowledge::seen_in_block, signal->second);
  }
  if (chunk == nullptr) {
    return;
  }
  const auto signal = chunk->signals.find(address);
  if (signal != chunk->signals.end() && signal->second.latest_block >= past_.all_before) {
    learn(&Knowledge::seen_on_device, signal->second.released);
  }
}

void BlockOrder::depart(unsigned thread, const VectorClock& arrivals) {
  knowledge_to_change(thread).acquired.join(arrivals);
}

}  // namespace assay::lanes
