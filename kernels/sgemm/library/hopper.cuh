// Hopper's barriers, tensor copies and clusters, one instruction to a function.
#pragma once

#include <cuda.h>

#include <cstdint>

// Kernels that use this file are empty in code for any other architecture.
#if !defined(__CUDA_ARCH__) || defined(__CUDA_ARCH_FEAT_SM90_ALL)
#define ASSAY_HOPPER_CODE
#endif

namespace assay::kernels::hopper {

/// An address in the block's shared memory.
using Shared = std::uint32_t;

__device__ inline Shared shared_address(const void* pointer) {
  return static_cast<Shared>(__cvta_generic_to_shared(pointer));
}

__device__ inline void init_barrier(Shared barrier, unsigned arrivals) {
  asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;"
               :
               : "r"(barrier), "r"(arrivals)
               : "memory");
}

__device__ inline void publish_barriers() {
  asm volatile("fence.mbarrier_init.release.cluster;" : : : "memory");
}

/// Arrives, and holds the barrier's phase open until copies have delivered this many bytes.
__device__ inline void arrive_expecting(Shared barrier, unsigned bytes) {
  asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;"
               :
               : "r"(barrier), "r"(bytes)
               : "memory");
}

/// Arrives at the barrier of this address in another block of the cluster, or in this one.
__device__ inline void arrive_in_block(Shared barrier, unsigned block_rank) {
  asm volatile(
      "{ .reg .b32 remote;\n"
      "mapa.shared::cluster.u32 remote, %0, %1;\n"
      "mbarrier.arrive.shared::cluster.b64 _, [remote]; }"
      :
      : "r"(barrier), "r"(block_rank)
      : "memory");
}

/// Waits for the end of the phase with this parity.
__device__ inline void wait_barrier(Shared barrier, unsigned parity) {
  asm volatile(
      "{ .reg .pred done;\n"
      "again: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1;\n"
      "@!done bra again; }"
      :
      : "r"(barrier), "r"(parity)
      : "memory");
}

__device__ inline void load_box(Shared to, const CUtensorMap& map, unsigned x, unsigned y,
                                Shared barrier) {
  asm volatile(
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
      " [%0], [%1, {%2, %3}], [%4];"
      :
      : "r"(to), "l"(&map), "r"(x), "r"(y), "r"(barrier)
      : "memory");
}

/// Like load_box, to the same addresses in every block whose bit is set.
__device__ inline void multicast_box(Shared to, const CUtensorMap& map, unsigned x, unsigned y,
                                     Shared barrier, std::uint16_t block_mask) {
  asm volatile(
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
      ".multicast::cluster [%0], [%1, {%2, %3}], [%4], %5;"
      :
      : "r"(to), "l"(&map), "r"(x), "r"(y), "r"(barrier), "h"(block_mask)
      : "memory");
}

/// Makes this thread's ordinary stores to shared memory visible to tensor copies.
__device__ inline void publish_to_copies() {
  asm volatile("fence.proxy.async.shared::cta;" : : : "memory");
}

/// Starts a copy to global memory, as a group of its own.
__device__ inline void store_box(const CUtensorMap& map, unsigned x, unsigned y, Shared from) {
  asm volatile(
      "cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%1, %2}], [%3];\n"
      "cp.async.bulk.commit_group;"
      :
      : "l"(&map), "r"(x), "r"(y), "r"(from)
      : "memory");
}

/// Waits until all but this thread's last `pending` stores have read their shared memory.
template <unsigned pending>
__device__ void wait_for_stores() {
  asm volatile("cp.async.bulk.wait_group.read %0;" : : "n"(pending) : "memory");
}

__device__ inline void write_shared(Shared to, float2 pair) {
  asm volatile("st.shared.v2.f32 [%0], {%1, %2};" : : "r"(to), "f"(pair.x), "f"(pair.y) : "memory");
}

__device__ inline void sync_cluster() {
  asm volatile("barrier.cluster.arrive;\nbarrier.cluster.wait;" : : : "memory");
}

/// Waits for the stream's last kernel, if this one was allowed to start before that had ended.
__device__ inline void wait_for_earlier_kernel() {
  asm volatile("griddepcontrol.wait;" : : : "memory");
}

template <unsigned count>
__device__ void shrink_registers() {
  asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" : : "n"(count));
}

template <unsigned count>
__device__ void grow_registers() {
  asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" : : "n"(count));
}

}  // namespace assay::kernels::hopper
