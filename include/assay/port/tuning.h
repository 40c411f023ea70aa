// What the changes of assay port's optimiser call.
#pragma once

#include <hip/hip_runtime.h>

#include <cstdint>

namespace tuning {

struct Launch {
  dim3 grid;
  dim3 block;
};

/// The same threads in blocks of another shape; or the launch as it was, if they do not divide so.
inline Launch reshape(dim3 grid, dim3 block, dim3 wanted) {
  const std::uint64_t x = std::uint64_t{grid.x} * block.x;
  const std::uint64_t y = std::uint64_t{grid.y} * block.y;
  if (x % wanted.x != 0 || y % wanted.y != 0 || y / wanted.y > 65535 || x > UINT32_MAX ||
      block.z != 1) {
    return {grid, block};
  }
  return {dim3(static_cast<unsigned>(x / wanted.x), static_cast<unsigned>(y / wanted.y), grid.z),
          wanted};
}

/// Four elements that are loaded or stored at once.
template <class T>
struct alignas(4 * sizeof(T)) Four {
  T at[4];
};

template <class... T>
__device__ bool are_aligned(const T*... starts) {
  return ((reinterpret_cast<std::uintptr_t>(starts) % sizeof(Four<T>) == 0) && ...);
}

template <class T>
__device__ Four<T> load_four(const T* start) {
  return *reinterpret_cast<const Four<T>*>(start);
}

template <class T>
__device__ Four<T>& four_at(T* start) {
  return *reinterpret_cast<Four<T>*>(start);
}

}  // namespace tuning
