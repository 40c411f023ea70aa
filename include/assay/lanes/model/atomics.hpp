// Atomics, fences, and loads and stores with cache hints.
#pragma once

#include "kernel.hpp"

namespace assay::lanes {

template <class T, class Next>
T update(T* address, const Next& next) {
  const auto on_words = [](std::uint64_t old, const void* state) {
    return to_word<T>((*static_cast<const Next*>(state))(from_word<T>(old)));
  };
  return from_word<T>(abi::update(address, sizeof(T), on_words, &next));
}

}  // namespace assay::lanes

#define ASSAY_LANES_ATOMIC_AS(name, result)                                                    \
  template <class T>                                                                           \
  T name(T* address, assay::lanes::Exactly<T> value) {                                         \
    return assay::lanes::update(address, [=]([[maybe_unused]] T old) -> T { return result; }); \
  }
#define ASSAY_LANES_ATOMIC(name, result)      \
  ASSAY_LANES_ATOMIC_AS(name, result)         \
  ASSAY_LANES_ATOMIC_AS(name##_block, result) \
  ASSAY_LANES_ATOMIC_AS(name##_system, result)
ASSAY_LANES_ATOMIC(atomicAdd, old + value)
ASSAY_LANES_ATOMIC(atomicSub, old - value)
ASSAY_LANES_ATOMIC(atomicExch, value)
ASSAY_LANES_ATOMIC(atomicMin, value < old ? value : old)
ASSAY_LANES_ATOMIC(atomicMax, old < value ? value : old)
ASSAY_LANES_ATOMIC(atomicInc, old >= value ? 0 : old + 1)
ASSAY_LANES_ATOMIC(atomicDec, old == 0 || old > value ? value : old - 1)
ASSAY_LANES_ATOMIC(atomicAnd, old& value)
ASSAY_LANES_ATOMIC(atomicOr, old | value)
ASSAY_LANES_ATOMIC(atomicXor, old ^ value)
#undef ASSAY_LANES_ATOMIC
#undef ASSAY_LANES_ATOMIC_AS

#define ASSAY_LANES_SWAP(name)                                                                  \
  template <class T>                                                                            \
  T name(T* address, assay::lanes::Exactly<T> expected, assay::lanes::Exactly<T> value) {       \
    return assay::lanes::update(address, [=](T old) { return old == expected ? value : old; }); \
  }
ASSAY_LANES_SWAP(atomicCAS)
ASSAY_LANES_SWAP(atomicCAS_block)
ASSAY_LANES_SWAP(atomicCAS_system)
#undef ASSAY_LANES_SWAP

inline void __threadfence() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
inline void __threadfence_block() { __threadfence(); }
inline void __threadfence_system() { __threadfence(); }

template <class T>
T __ldg(const T* address) {
  return *address;
}

// HIP has the other hints for half types alone.
#if ASSAY_LANES_WAVE == 32
#define ASSAY_LANES_HINTS(load, store)                     \
  template <class T>                                       \
  T load(const T* address) {                               \
    return *address;                                       \
  }                                                        \
  template <class T>                                       \
  void store(T* address, assay::lanes::Exactly<T> value) { \
    *address = value;                                      \
  }
ASSAY_LANES_HINTS(__ldca, __stwb)
ASSAY_LANES_HINTS(__ldcg, __stcg)
ASSAY_LANES_HINTS(__ldcs, __stcs)
ASSAY_LANES_HINTS(__ldcv, __stwt)
#undef ASSAY_LANES_HINTS

inline void __nanosleep(unsigned /*duration*/) { assay::lanes::abi::converge(); }
#endif
