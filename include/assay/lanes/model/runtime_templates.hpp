// The runtime's typed overloads, and the calls that come down to others or to nothing here.
#pragma once

#include "kernel.hpp"
#include "runtime_api.hpp"

#include <utility>

#define ASSAY_LANES_NOTHING(name, ...) \
  inline cudaError_t name(__VA_ARGS__) { return cudaSuccess; }
ASSAY_LANES_NOTHING(cudaProfilerStart)
ASSAY_LANES_NOTHING(cudaProfilerStop)
ASSAY_LANES_NOTHING(cudaSetDeviceFlags, unsigned)
ASSAY_LANES_NOTHING(cudaDeviceSetCacheConfig, cudaFuncCache)
ASSAY_LANES_NOTHING(cudaDeviceSetLimit, cudaLimit, std::size_t)
ASSAY_LANES_NOTHING(cudaMemPoolSetAttribute, cudaMemPool_t, cudaMemPoolAttr, void*)
ASSAY_LANES_NOTHING(cudaMemPoolTrimTo, cudaMemPool_t, std::size_t)
ASSAY_LANES_NOTHING(cudaStreamAttachMemAsync, cudaStream_t, void*, std::size_t = 0, unsigned = 0)
ASSAY_LANES_NOTHING(cudaMemPrefetchAsync, const void*, std::size_t, int, cudaStream_t = nullptr)
#undef ASSAY_LANES_NOTHING

inline cudaError_t cudaRuntimeGetVersion(int* version) {
  *version = CUDART_VERSION;
  return cudaSuccess;
}
inline cudaError_t cudaDriverGetVersion(int* version) { return cudaRuntimeGetVersion(version); }

inline cudaError_t cudaDeviceReset() { return cudaDeviceSynchronize(); }
inline cudaError_t cudaThreadSynchronize() { return cudaDeviceSynchronize(); }
inline cudaError_t cudaThreadExit() { return cudaDeviceSynchronize(); }

// The work is always done, so a query succeeds, and the host then knows as much as after a wait.
inline cudaError_t cudaStreamQuery(cudaStream_t stream) { return cudaStreamSynchronize(stream); }
inline cudaError_t cudaEventQuery(cudaEvent_t event) { return cudaEventSynchronize(event); }

inline cudaError_t cudaStreamCreate(cudaStream_t* stream) {
  return cudaStreamCreateWithFlags(stream, cudaStreamDefault);
}
inline cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int) {
  return cudaStreamCreateWithFlags(stream, flags);
}
inline cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  *least = *greatest = 0;
  return cudaSuccess;
}
inline cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int) {
  *pool = nullptr;
  return cudaSuccess;
}
inline cudaError_t cudaDeviceCanAccessPeer(int* can, int, int) {
  *can = 0;
  return cudaSuccess;
}
inline cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return cudaEventCreate(event, flags);
}

template <class T>
cudaError_t cudaMalloc(T** memory, std::size_t bytes) {
  return cudaMalloc((void**)memory, bytes);
}
template <class T>
cudaError_t cudaMallocAsync(T** memory, std::size_t bytes, cudaStream_t) {
  return cudaMalloc(memory, bytes);
}
template <class T>
cudaError_t cudaMallocHost(T** memory, std::size_t bytes, unsigned flags = 0) {
  return cudaMallocHost((void**)memory, bytes, flags);
}
template <class T>
cudaError_t cudaHostAlloc(T** memory, std::size_t bytes, unsigned flags) {
  return cudaMallocHost(memory, bytes, flags);
}
template <class T>
cudaError_t cudaMallocManaged(T** memory, std::size_t bytes, unsigned flags = 0) {
  return cudaMallocHost(memory, bytes, flags);
}
template <class T>
cudaError_t cudaMallocPitch(T** memory, std::size_t* pitch, std::size_t width, std::size_t height) {
  *pitch = (width + 511) / 512 * 512;
  return cudaMalloc(memory, *pitch * height);
}
template <class T>
cudaError_t cudaHostGetDevicePointer(T** device, void* host, unsigned) {
  *device = static_cast<T*>(host);
  return cudaSuccess;
}
inline cudaError_t cudaFreeHost(void* memory) { return cudaFree(memory); }

inline cudaError_t cudaMemcpy2DAsync(void* to, std::size_t to_pitch, const void* from,
                                     std::size_t from_pitch, std::size_t width, std::size_t height,
                                     cudaMemcpyKind kind, cudaStream_t stream = nullptr) {
  cudaError_t status = cudaSuccess;
  for (std::size_t row = 0; row < height && status == cudaSuccess; ++row) {
    status =
        cudaMemcpyAsync(static_cast<char*>(to) + row * to_pitch,
                        static_cast<const char*>(from) + row * from_pitch, width, kind, stream);
  }
  return status;
}
inline cudaError_t cudaMemcpy2D(void* to, std::size_t to_pitch, const void* from,
                                std::size_t from_pitch, std::size_t width, std::size_t height,
                                cudaMemcpyKind kind) {
  const cudaError_t status = cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, width, height, kind);
  return status != cudaSuccess ? status : cudaStreamSynchronize(nullptr);
}
inline cudaError_t cudaMemset2D(void* memory, std::size_t pitch, int byte, std::size_t width,
                                std::size_t height) {
  cudaError_t status = cudaSuccess;
  for (std::size_t row = 0; row < height && status == cudaSuccess; ++row) {
    status = cudaMemset(static_cast<char*>(memory) + row * pitch, byte, width);
  }
  return status;
}

namespace assay::lanes {

/// A symbol is named by the variable itself, or by its address as a pointer to void.
template <class Symbol>
const void* address_of_symbol(Symbol&& symbol) {
  if constexpr (std::is_convertible_v<const void*, const std::decay_t<Symbol>> &&
                std::is_pointer_v<std::decay_t<Symbol>>) {
    return symbol;
  } else {
    return (const void*)__builtin_addressof(symbol);
  }
}

template <class... Parameters, std::size_t... index>
void call_with(void (*kernel)(Parameters...), void** arguments, std::index_sequence<index...>) {
  kernel(*static_cast<std::remove_reference_t<Parameters>*>(arguments[index])...);
}

}  // namespace assay::lanes

template <class Symbol>
cudaError_t cudaMemcpyToSymbol(const Symbol& symbol, const void* from, std::size_t bytes,
                               std::size_t offset = 0, cudaMemcpyKind kind = cudaMemcpyDefault) {
  return cudaMemcpyToSymbol(assay::lanes::address_of_symbol(symbol), from, bytes, offset, kind);
}
template <class Symbol>
cudaError_t cudaMemcpyFromSymbol(void* to, const Symbol& symbol, std::size_t bytes,
                                 std::size_t offset = 0, cudaMemcpyKind kind = cudaMemcpyDefault) {
  return cudaMemcpyFromSymbol(to, assay::lanes::address_of_symbol(symbol), bytes, offset, kind);
}
template <class Symbol>
cudaError_t cudaMemcpyToSymbolAsync(const Symbol& symbol, const void* from, std::size_t bytes,
                                    std::size_t offset = 0, cudaMemcpyKind kind = cudaMemcpyDefault,
                                    cudaStream_t stream = nullptr) {
  return cudaMemcpyToSymbolAsync(assay::lanes::address_of_symbol(symbol), from, bytes, offset, kind,
                                 stream);
}
template <class Symbol>
cudaError_t cudaMemcpyFromSymbolAsync(void* to, const Symbol& symbol, std::size_t bytes,
                                      std::size_t offset = 0,
                                      cudaMemcpyKind kind = cudaMemcpyDefault,
                                      cudaStream_t stream = nullptr) {
  return cudaMemcpyFromSymbolAsync(to, assay::lanes::address_of_symbol(symbol), bytes, offset, kind,
                                   stream);
}
template <class Symbol>
cudaError_t cudaGetSymbolAddress(void** address, const Symbol& symbol) {
  *address = const_cast<void*>(assay::lanes::address_of_symbol(symbol));
  return cudaSuccess;
}
template <class Symbol>
cudaError_t cudaGetSymbolSize(std::size_t* bytes, const Symbol& symbol) {
  *bytes = sizeof(symbol);
  return cudaSuccess;
}

template <class... Parameters>
cudaError_t cudaFuncSetAttribute(void (*kernel)(Parameters...), cudaFuncAttribute attribute,
                                 int value) {
  return cudaFuncSetAttribute((const void*)kernel, attribute, value);
}
/// The model knows nothing of a kernel's needs, so these are the most that let a whole block run.
struct cudaFuncAttributes {
  int maxThreadsPerBlock = 1024;
  int numRegs = 64;
};
template <class Kernel>
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, Kernel) {
  *attributes = {};
  return cudaSuccess;
}
template <class Kernel>
cudaError_t cudaFuncSetCacheConfig(Kernel, cudaFuncCache) {
  return cudaSuccess;
}
template <class... Parameters>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks,
                                                          void (*kernel)(Parameters...),
                                                          int threads, std::size_t shared_bytes) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, (const void*)kernel, threads,
                                                       shared_bytes);
}

/// The model knows no register counts, so it suggests a size that suits any kernel.
template <class Kernel>
cudaError_t cudaOccupancyMaxPotentialBlockSize(int* blocks, int* threads, Kernel kernel,
                                               std::size_t shared_bytes = 0, int limit = 0) {
  int multiprocessors = 0;
  cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
  *threads = limit > 0 && limit < 256 ? limit : 256;
  const cudaError_t status =
      cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, kernel, *threads, shared_bytes);
  *blocks *= multiprocessors;
  return status;
}

/// The rewriter removes a cast to void*, since the parameters' types are needed.
template <class... Parameters>
cudaError_t cudaLaunchKernel(void (*kernel)(Parameters...), dim3 grid, dim3 block, void** arguments,
                             std::size_t shared_bytes = 0, cudaStream_t stream = nullptr,
                             const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
  assay::lanes::call_with(kernel, arguments, std::index_sequence_for<Parameters...>());
  assay::lanes::dispatch(file, line, grid, block, shared_bytes, stream);
  return cudaPeekAtLastError();
}
#define cudaLaunchCooperativeKernel cudaLaunchKernel
