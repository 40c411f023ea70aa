// Streams, which do their work at once or, during a capture, add it to a graph.
#pragma once

#include "lanes/runtime/check/timeline.hpp"

#include <assay/lanes/model/graph_api.hpp>

#include <functional>
#include <list>
#include <memory>
#include <vector>

namespace assay::lanes {

/// It takes its place in the queue that it is given.
using Work = std::function<void(Stream& queue)>;

/// A graph that streams are adding to.
struct Capture {
  std::unique_ptr<CUgraph_st> graph;
  cudaStream_t origin = nullptr;
  std::vector<cudaStream_t> streams;
};

/// The stream that a handle stands for. Null and cudaStreamPerThread have streams of their own.
CUstream_st& stream_of(cudaStream_t handle);

void submit(cudaStream_t handle, Work work);

}  // namespace assay::lanes

// NOLINTBEGIN(readability-identifier-naming): the vendor's names.
struct CUgraphNode_st {
  assay::lanes::Work work;
  std::vector<cudaGraphNode_t> dependencies;
};

struct CUgraph_st {
  std::list<CUgraphNode_st> nodes;
};

struct CUstream_st {
  assay::lanes::Stream* queue;
  std::unique_ptr<assay::lanes::Stream> own_queue;

  std::shared_ptr<assay::lanes::Capture> capture;
  std::vector<cudaGraphNode_t> last_nodes;  ///< What the next captured node depends on.
};
// NOLINTEND(readability-identifier-naming)
