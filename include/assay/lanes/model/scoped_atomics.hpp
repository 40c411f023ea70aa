// cuda::atomic and cuda::atomic_ref.
#pragma once

#include "atomics.hpp"

#include <atomic>

namespace cuda {

enum thread_scope {
  thread_scope_system,
  thread_scope_device,
  thread_scope_block,
  thread_scope_thread
};

using ::std::memory_order;
using ::std::memory_order_acq_rel;
using ::std::memory_order_acquire;
using ::std::memory_order_consume;
using ::std::memory_order_relaxed;
using ::std::memory_order_release;
using ::std::memory_order_seq_cst;

namespace detail {

namespace lanes = ::assay::lanes;

constexpr lanes::abi::Scope scope_of(thread_scope scope) {
  return scope < thread_scope_block ? lanes::abi::Scope::device : lanes::abi::Scope::block;
}

/// `Holder` has the address of the value.
template <class Holder, class T, thread_scope scope>
class AtomicOperations {
 public:
  using value_type = T;

  T load(memory_order order = memory_order_seq_cst) const {
    return lanes::load(address(), static_cast<int>(order), scope_of(scope));
  }
  void store(T value, memory_order order = memory_order_seq_cst) const {
    lanes::replace(address(), value, made_as(lanes::AtomicKind::store, order));
  }
  T exchange(T value, memory_order order = memory_order_seq_cst) const {
    return lanes::replace(address(), value, made_as(lanes::AtomicKind::exchange, order));
  }
  bool compare_exchange_strong(T& expected, T value, memory_order order = memory_order_seq_cst,
                               memory_order /*order_on_failure*/ = {}) const {
    return lanes::compare_exchange(address(), expected, value, static_cast<int>(order),
                                   scope_of(scope));
  }
  bool compare_exchange_weak(T& expected, T value, memory_order order = memory_order_seq_cst,
                             memory_order /*order_on_failure*/ = {}) const {
    return compare_exchange_strong(expected, value, order);
  }

#define ASSAY_LANES_UPDATE(upper_case_name, name, result)                      \
  T name(T value, memory_order order = memory_order_seq_cst) const {           \
    return lanes::update(address(), made_as(lanes::AtomicKind::update, order), \
                         [=](T old) -> T { return result; });                  \
  }
  ASSAY_LANES_UPDATES(ASSAY_LANES_UPDATE)
#undef ASSAY_LANES_UPDATE

  void wait(T old, memory_order order = memory_order_seq_cst) const {
    while (load(order) == old) {
    }
  }
  void notify_one() const {}
  void notify_all() const {}

  operator T() const { return load(); }
  T operator++(int) const { return fetch_add(1); }
  T operator--(int) const { return fetch_sub(1); }
  T operator++() const { return fetch_add(1) + 1; }
  T operator--() const { return fetch_sub(1) - 1; }
  T operator+=(T value) const { return fetch_add(value) + value; }
  T operator-=(T value) const { return fetch_sub(value) - value; }
  T operator|=(T value) const { return fetch_or(value) | value; }
  T operator&=(T value) const { return fetch_and(value) & value; }
  T operator^=(T value) const { return fetch_xor(value) ^ value; }

 private:
  [[nodiscard]] T* address() const { return static_cast<const Holder*>(this)->address_of_value(); }

  static constexpr lanes::abi::Atomic made_as(lanes::AtomicKind kind, memory_order order) {
    return lanes::abi::ordered(kind, static_cast<int>(order), scope_of(scope));
  }
};

}  // namespace detail

template <class T, thread_scope scope = thread_scope_system>
class atomic_ref : public detail::AtomicOperations<atomic_ref<T, scope>, T, scope> {
 public:
  explicit atomic_ref(T& value) : value_(&value) {}

  // NOLINTNEXTLINE(misc-unconventional-assign-operator): as std::atomic's.
  T operator=(T value) const {
    this->store(value);
    return value;
  }
  [[nodiscard]] T* address_of_value() const { return value_; }

 private:
  T* value_;
};

template <class T, thread_scope scope = thread_scope_system>
class atomic : public detail::AtomicOperations<atomic<T, scope>, T, scope> {
 public:
  atomic() = default;
  constexpr atomic(T value) : value_(value) {}
  atomic(const atomic&) = delete;

  // NOLINTNEXTLINE(misc-unconventional-assign-operator): as std::atomic's.
  T operator=(T value) {
    this->store(value);
    return value;
  }
  [[nodiscard]] T* address_of_value() const { return const_cast<T*>(&value_); }

 private:
  alignas(sizeof(T)) T value_;
};

inline void atomic_thread_fence(memory_order order, thread_scope scope = thread_scope_system) {
  namespace abi = ::assay::lanes::abi;
  abi::fence(detail::scope_of(scope), abi::acquires(static_cast<int>(order)),
             abi::releases(static_cast<int>(order)));
}

namespace std {

using ::cuda::atomic_thread_fence;
using ::std::memory_order;
using ::std::memory_order_acq_rel;
using ::std::memory_order_acquire;
using ::std::memory_order_consume;
using ::std::memory_order_relaxed;
using ::std::memory_order_release;
using ::std::memory_order_seq_cst;

template <class T>
using atomic = ::cuda::atomic<T>;
template <class T>
using atomic_ref = ::cuda::atomic_ref<T>;

}  // namespace std
}  // namespace cuda
