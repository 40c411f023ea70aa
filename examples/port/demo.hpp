// What the demos share on the host. Each is plain CUDA, as it might be first written.
#pragma once

#include <cuda_runtime.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

inline void check(cudaError_t status) {
  if (status != cudaSuccess) {
    std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
    std::exit(2);
  }
}

inline int size_from(int argc, char** argv, int usual) {
  return argc > 1 ? std::stoi(argv[1]) : usual;
}

/// Multiples of 1/256 from 0 to 1, whose sums and products stay nearly exact.
inline std::vector<float> random_values(int count, unsigned seed) {
  std::vector<float> values(count);
  for (float& value : values) {
    seed = seed * 1664525U + 1013904223U;
    value = static_cast<float>(seed >> 24U) / 256;
  }
  return values;
}

template <class T>
void upload(T* device, const std::vector<T>& host) {
  check(cudaMemcpy(device, host.data(), host.size() * sizeof(T), cudaMemcpyHostToDevice));
}

inline std::vector<float> download(const float* device, int count) {
  check(cudaGetLastError());
  std::vector<float> host(count);
  check(cudaMemcpy(host.data(), device, count * sizeof(float), cudaMemcpyDeviceToHost));
  return host;
}

inline bool is_close(double found, double expected) {
  return std::abs(found - expected) <= 1e-4 * std::abs(expected);
}

inline int verdict(bool is_right) {
  std::puts(is_right ? "PASS" : "FAIL");
  return is_right ? 0 : 1;
}

/// A profiler counts a kernel's second launch, not its first.
constexpr int launches = 3;
