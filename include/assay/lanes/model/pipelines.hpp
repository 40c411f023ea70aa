// cuda::barrier, cuda::pipeline and the asynchronous copies that they wait for.
#pragma once

#include "libcudacxx.hpp"
#include "scoped_atomics.hpp"

namespace cuda {

template <std::size_t alignment>
struct aligned_size_t {
  explicit constexpr aligned_size_t(std::size_t bytes) : value(bytes) {}
  constexpr operator std::size_t() const { return value; }

  std::size_t value;
};

namespace detail {

struct OneThread {
  static unsigned size() { return 1; }
  static unsigned thread_rank() { return 0; }
};

/// Issues the caller's share of a group's copy, in the widest pieces that the addresses allow.
template <class Group>
void copy_share(const Group& group, void* to, const void* from, std::size_t bytes) {
  const std::size_t all =
      reinterpret_cast<std::size_t>(to) | reinterpret_cast<std::size_t>(from) | bytes | 16U;
  const std::size_t piece = all & ~(all - 1);
  for (std::size_t at = group.thread_rank() * piece; at < bytes; at += group.size() * piece) {
    lanes::abi::copy_later(static_cast<char*>(to) + at, static_cast<const char*>(from) + at, piece,
                           0);
  }
}

inline void finish_all_copies() {
  lanes::abi::commit_copies();
  lanes::abi::finish_copies(0);
}

}  // namespace detail

/// A thread's copies land when it arrives, since it may never wait itself.
template <thread_scope scope>
class barrier {
 public:
  using arrival_token = unsigned;

  friend void init(barrier* self, unsigned expected) {
    self->expected_ = expected;
    self->arrivals_ = 0;
  }

  arrival_token arrive(unsigned count = 1) {
    detail::finish_all_copies();
    return atomic_ref<unsigned, scope>(arrivals_).fetch_add(count, memory_order_release) /
           expected_;
  }
  void wait(arrival_token phase) {
    while (atomic_ref<unsigned, scope>(arrivals_).load(memory_order_acquire) / expected_ <= phase) {
    }
  }
  void arrive_and_wait() { wait(arrive()); }

 private:
  unsigned expected_;
  unsigned arrivals_;
};

enum class pipeline_role { producer, consumer };

namespace detail {

struct Stage {
  barrier<thread_scope_block> produced;
  barrier<thread_scope_block> consumed;
};

}  // namespace detail

template <thread_scope scope, std::uint8_t stage_count>
struct pipeline_shared_state {
  detail::Stage stages[stage_count];
};

template <thread_scope scope>
class pipeline {
 public:
  pipeline(detail::Stage* stages, unsigned count) : stages_(stages), count_(count) {}

  void producer_acquire() {
    if (committed_ >= count_) {
      stages_[committed_ % count_].consumed.wait(committed_ / count_ - 1);
    }
  }
  void producer_commit() { stages_[committed_++ % count_].produced.arrive(); }
  void consumer_wait() { stages_[released_ % count_].produced.wait(released_ / count_); }
  void consumer_release() { stages_[released_++ % count_].consumed.arrive(); }

 private:
  detail::Stage* stages_;
  unsigned count_;
  unsigned committed_ = 0;
  unsigned released_ = 0;
};

template <>
class pipeline<thread_scope_thread> {
 public:
  void producer_acquire() {}
  void producer_commit() {
    detail::lanes::abi::commit_copies();
    ++held_;
  }
  void consumer_wait() { wait_prior(held_ > 0 ? held_ - 1 : 0); }
  void consumer_release() {}

  void wait_prior(unsigned left) {
    detail::lanes::abi::finish_copies(left);
    held_ = held_ < left ? held_ : left;
  }

 private:
  unsigned held_ = 0;  ///< Committed, and not yet waited for.
};

template <std::uint8_t left>
void pipeline_consumer_wait_prior(pipeline<thread_scope_thread>& pipe) {
  pipe.wait_prior(left);
}

inline pipeline<thread_scope_thread> make_pipeline() { return {}; }

namespace detail {

template <class Group, thread_scope scope, std::uint8_t stage_count>
pipeline<scope> start_pipeline(const Group& group, pipeline_shared_state<scope, stage_count>* state,
                               unsigned producers, unsigned consumers) {
  if (group.thread_rank() == 0) {
    for (Stage& stage : state->stages) {
      init(&stage.produced, producers);
      init(&stage.consumed, consumers);
    }
  }
  group.sync();
  return {state->stages, stage_count};
}

}  // namespace detail

template <class Group, class State>
auto make_pipeline(const Group& group, State* state) {
  return detail::start_pipeline(group, state, group.size(), group.size());
}

template <class Group, class State>
auto make_pipeline(const Group& group, State* state, std::size_t producers) {
  return detail::start_pipeline(group, state, producers, group.size() - producers);
}

/// The group is the whole block.
template <class Group, class State>
auto make_pipeline(const Group& group, State* state, pipeline_role role) {
  return make_pipeline(
      group, state,
      std::size_t{detail::lanes::abi::barrier(role == pipeline_role::producer).in_favour});
}

template <class Group, class Waiter>
void memcpy_async(const Group& group, void* to, const void* from, std::size_t bytes,
                  Waiter& /*waiter*/) {
  detail::copy_share(group, to, from, bytes);
}

template <class Waiter>
void memcpy_async(void* to, const void* from, std::size_t bytes, Waiter& /*waiter*/) {
  detail::copy_share(detail::OneThread(), to, from, bytes);
}

}  // namespace cuda
