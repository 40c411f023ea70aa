// Graphs that are built node by node. Each node is made by capturing the call that it stands for.
#pragma once

#include "graph_api.hpp"
#include "runtime_templates.hpp"

namespace assay::lanes {

/// A kernel with the types of its parameters. The rewriter removes the cast in `func = (void*)k`.
class AnyKernel {
 public:
  AnyKernel() = default;
  AnyKernel(decltype(nullptr)) {}

  template <class... Parameters>
  AnyKernel(void (*kernel)(Parameters...), CallSite site = {})
      : kernel_(reinterpret_cast<void (*)()>(kernel)),
        stage_([](void (*erased)(), void** arguments) {
          call_with(reinterpret_cast<void (*)(Parameters...)>(erased), arguments,
                    std::index_sequence_for<Parameters...>());
        }),
        file_(site.file),
        line_(site.line) {}

  cudaError_t launch(dim3 grid, dim3 block, void** arguments, std::size_t shared_bytes,
                     cudaStream_t stream) const {
    if (stage_ == nullptr) {
      return cudaErrorInvalidValue;
    }
    stage_(kernel_, arguments);
    dispatch(file_, static_cast<int>(line_), grid, block, shared_bytes, stream);
    return cudaPeekAtLastError();
  }

 private:
  void (*kernel_)() = nullptr;
  void (*stage_)(void (*erased)(), void** arguments) = nullptr;
  const char* file_ = "";
  unsigned line_ = 0;
};

/// Captures what `issue` asks of a stream, and gives that graph to `use`.
template <class Issue, class Use>
cudaError_t with_captured(const Issue& issue, const Use& use) {
  cudaStream_t stream = nullptr;
  cudaGraph_t work = nullptr;
  cudaStreamCreate(&stream);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed);
  cudaError_t status = issue(stream);
  cudaStreamEndCapture(stream, &work);
  status = status == cudaSuccess ? use(work) : status;
  cudaGraphDestroy(work);
  cudaStreamDestroy(stream);
  return status;
}

template <class Issue>
cudaError_t add_node(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                     std::size_t count, const Issue& issue) {
  return with_captured(issue, [=](cudaGraph_t work) {
    return add_graph_node(node, graph, dependencies, count, work);
  });
}

}  // namespace assay::lanes

struct cudaKernelNodeParams {
  assay::lanes::AnyKernel func;
  dim3 gridDim;
  dim3 blockDim;
  unsigned sharedMemBytes;
  void** kernelParams;
  void** extra;

  cudaError_t operator()(cudaStream_t stream) const {
    return func.launch(gridDim, blockDim, kernelParams, sharedMemBytes, stream);
  }
};

struct cudaMemsetParams {
  void* dst;
  std::size_t pitch;
  unsigned value;
  unsigned elementSize;
  std::size_t width;
  std::size_t height;
};

struct cudaHostNodeParams {
  void (*fn)(void*);
  void* userData;
};

struct cudaPos {
  std::size_t x, y, z;
};
struct cudaExtent {
  std::size_t width, height, depth;
};
struct cudaPitchedPtr {
  void* ptr;
  std::size_t pitch, xsize, ysize;
};
struct cudaMemcpy3DParms {
  struct cudaArray* srcArray;
  cudaPos srcPos;
  cudaPitchedPtr srcPtr;
  struct cudaArray* dstArray;
  cudaPos dstPos;
  cudaPitchedPtr dstPtr;
  cudaExtent extent;
  cudaMemcpyKind kind;
};

inline cudaPos make_cudaPos(std::size_t x, std::size_t y, std::size_t z) { return {x, y, z}; }
inline cudaExtent make_cudaExtent(std::size_t width, std::size_t height, std::size_t depth) {
  return {width, height, depth};
}
inline cudaPitchedPtr make_cudaPitchedPtr(void* start, std::size_t pitch, std::size_t width,
                                          std::size_t height) {
  return {start, pitch, width, height};
}

inline cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* copy, cudaStream_t stream = nullptr) {
  const auto plane = [](const cudaPitchedPtr& memory, cudaPos at, std::size_t z) {
    return static_cast<char*>(memory.ptr) + ((at.z + z) * memory.ysize + at.y) * memory.pitch +
           at.x;
  };
  cudaError_t status = cudaSuccess;
  for (std::size_t z = 0; z < copy->extent.depth && status == cudaSuccess; ++z) {
    status = cudaMemcpy2DAsync(plane(copy->dstPtr, copy->dstPos, z), copy->dstPtr.pitch,
                               plane(copy->srcPtr, copy->srcPos, z), copy->srcPtr.pitch,
                               copy->extent.width, copy->extent.height, copy->kind, stream);
  }
  return status;
}

inline cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                          const cudaGraphNode_t* dependencies, std::size_t count,
                                          const cudaKernelNodeParams* launch) {
  return assay::lanes::add_node(node, graph, dependencies, count, *launch);
}

inline cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t executable,
                                                    cudaGraphNode_t node,
                                                    const cudaKernelNodeParams* launch) {
  return assay::lanes::with_captured(
      *launch, [=](cudaGraph_t work) { return set_graph_node(executable, node, work); });
}

inline cudaError_t cudaGraphKernelNodeSetParams(cudaGraphNode_t node,
                                                const cudaKernelNodeParams* launch) {
  return cudaGraphExecKernelNodeSetParams(nullptr, node, launch);
}

inline cudaError_t cudaGraphAddMemcpyNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                          const cudaGraphNode_t* dependencies, std::size_t count,
                                          const cudaMemcpy3DParms* copy) {
  return assay::lanes::add_node(node, graph, dependencies, count, [=](cudaStream_t stream) {
    return cudaMemcpy3DAsync(copy, stream);
  });
}

inline cudaError_t cudaGraphAddMemcpyNode1D(cudaGraphNode_t* node, cudaGraph_t graph,
                                            const cudaGraphNode_t* dependencies, std::size_t count,
                                            void* to, const void* from, std::size_t bytes,
                                            cudaMemcpyKind kind) {
  return assay::lanes::add_node(node, graph, dependencies, count, [=](cudaStream_t stream) {
    return cudaMemcpyAsync(to, from, bytes, kind, stream);
  });
}

inline cudaError_t cudaGraphAddMemsetNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                          const cudaGraphNode_t* dependencies, std::size_t count,
                                          const cudaMemsetParams* parameters,
                                          assay::lanes::CallSite site = {}) {
  const auto fill = [set = *parameters] {
    for (std::size_t row = 0; row < set.height; ++row) {
      for (std::size_t column = 0; column < set.width; ++column) {
        char* const element =
            static_cast<char*>(set.dst) + row * set.pitch + column * set.elementSize;
        __builtin_memcpy(element, &set.value, set.elementSize);
      }
    }
  };
  return assay::lanes::add_node(node, graph, dependencies, count, [&](cudaStream_t stream) {
    assay::lanes::run_in_stream(stream, "a memset node", site, fill);
    return cudaSuccess;
  });
}

inline cudaError_t cudaGraphAddHostNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                        const cudaGraphNode_t* dependencies, std::size_t count,
                                        const cudaHostNodeParams* call) {
  return assay::lanes::add_node(node, graph, dependencies, count, [=](cudaStream_t stream) {
    return cudaLaunchHostFunc(stream, call->fn, call->userData);
  });
}

inline cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                         const cudaGraphNode_t* dependencies, std::size_t count) {
  return assay::lanes::add_node(node, graph, dependencies, count,
                                [](cudaStream_t /*stream*/) { return cudaSuccess; });
}

inline cudaError_t cudaGraphAddChildGraphNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                              const cudaGraphNode_t* dependencies,
                                              std::size_t count, cudaGraph_t child) {
  return add_graph_node(node, graph, dependencies, count, child);
}

/// CUDA 13 takes data for each edge.
inline cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                            const cudaGraphNode_t* to, const void* /*edges*/,
                                            std::size_t count) {
  return cudaGraphAddDependencies(graph, from, to, count);
}

inline cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph,
                                        cudaGraphNode_t* /*faulty_node*/, char* /*log*/,
                                        std::size_t /*log_bytes*/) {
  return cudaGraphInstantiate(executable, graph);
}
inline cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* executable, cudaGraph_t graph,
                                                 unsigned long long flags = 0) {
  return cudaGraphInstantiate(executable, graph, flags);
}
inline cudaError_t cudaGraphUpload(cudaGraphExec_t /*executable*/, cudaStream_t /*stream*/) {
  return cudaSuccess;
}

enum cudaGraphExecUpdateResult { cudaGraphExecUpdateSuccess, cudaGraphExecUpdateError };
struct cudaGraphExecUpdateResultInfo {
  cudaGraphExecUpdateResult result;
  cudaGraphNode_t errorNode;
  cudaGraphNode_t errorFromNode;
};

inline cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph,
                                       cudaGraphNode_t* /*faulty_node*/,
                                       cudaGraphExecUpdateResult* result) {
  const cudaError_t status = update_executable(executable, graph);
  *result = status == cudaSuccess ? cudaGraphExecUpdateSuccess : cudaGraphExecUpdateError;
  return status;
}
inline cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph,
                                       cudaGraphExecUpdateResultInfo* info) {
  return cudaGraphExecUpdate(executable, graph, nullptr, &info->result);
}
