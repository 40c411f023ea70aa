// The runtime's calls about graphs. Each node runs in a queue of its own, so that nodes with no
// path between them count as concurrent.
#include "lanes/runtime/runtime_api.hpp"
#include "lanes/runtime/streams.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace assay::lanes {

struct Step {
  cudaGraphNode_t node;  ///< Only a name: the graph may be gone.
  Work work;
  std::vector<std::size_t> dependencies;  ///< Earlier steps.
};

using Steps = std::vector<Step>;

namespace {

/// Nothing if the nodes depend on each other in a cycle.
std::optional<Steps> steps_of(CUgraph_st& graph) {
  std::map<cudaGraphNode_t, std::size_t> unmet;
  std::map<cudaGraphNode_t, std::vector<cudaGraphNode_t>> dependents;
  Steps steps;
  for (CUgraphNode_st& node : graph.nodes) {
    unmet[&node] = node.dependencies.size();
    for (CUgraphNode_st* const dependency : node.dependencies) {
      dependents[dependency].push_back(&node);
    }
    if (node.dependencies.empty()) {
      steps.push_back({&node, node.work});
    }
  }
  std::map<cudaGraphNode_t, std::vector<std::size_t>> met;
  for (std::size_t index = 0; index < steps.size(); ++index) {
    for (CUgraphNode_st* const node : dependents[steps[index].node]) {
      met[node].push_back(index);
      if (--unmet[node] == 0) {
        steps.push_back({node, node->work, met[node]});
      }
    }
  }
  return steps.size() == graph.nodes.size() ? std::optional(steps) : std::nullopt;
}

void run_steps(const Steps& steps, Stream& queue) {
  const VectorClock start = timeline().mark(queue);
  std::vector<VectorClock> ends;
  for (const Step& step : steps) {
    Stream own(Stream::Kind::non_blocking);
    timeline().make_wait(own, start);
    for (const std::size_t dependency : step.dependencies) {
      timeline().make_wait(own, ends[dependency]);
    }
    step.work(own);
    ends.push_back(timeline().mark(own));
  }
  for (const VectorClock& end : ends) {
    timeline().make_wait(queue, end);
  }
}

/// Null if the graph has a cycle.
Work work_of(CUgraph_st& graph) {
  std::optional<Steps> steps = steps_of(graph);
  if (!steps) {
    return nullptr;
  }
  return [all = std::move(*steps)](Stream& queue) { run_steps(all, queue); };
}

/// Whether the stream that began a capture has waited for all that the others added.
bool is_joined(const Capture& capture) {
  std::set<cudaGraphNode_t> reached;
  std::vector<cudaGraphNode_t> next = capture.origin->last_nodes;
  while (!next.empty()) {
    CUgraphNode_st* const node = next.back();
    next.pop_back();
    if (reached.insert(node).second) {
      next.insert(next.end(), node->dependencies.begin(), node->dependencies.end());
    }
  }
  return reached.size() == capture.graph->nodes.size();
}

}  // namespace
}  // namespace assay::lanes

// NOLINTBEGIN(readability-identifier-naming)
struct CUgraphExec_st {
  std::shared_ptr<assay::lanes::Steps> steps;
  std::shared_ptr<assay::lanes::VectorClock> last_end =
      std::make_shared<assay::lanes::VectorClock>();
};

inline namespace assay_lanes {

using namespace assay::lanes;

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned /*flags*/) {
  *graph = new CUgraph_st;
  return cudaSuccess;
}

cudaError_t cudaGraphClone(cudaGraph_t* clone, cudaGraph_t graph) {
  *clone = new CUgraph_st;
  std::map<cudaGraphNode_t, cudaGraphNode_t> copies;
  for (CUgraphNode_st& node : graph->nodes) {
    copies[&node] = &(*clone)->nodes.emplace_back(node);
  }
  for (CUgraphNode_st& node : (*clone)->nodes) {
    for (cudaGraphNode_t& dependency : node.dependencies) {
      dependency = copies[dependency];
    }
  }
  return cudaSuccess;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  delete graph;
  return cudaSuccess;
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, std::size_t* count) {
  *count = nodes == nullptr ? graph->nodes.size() : std::min(*count, graph->nodes.size());
  auto node = graph->nodes.begin();
  for (std::size_t index = 0; nodes != nullptr && index < *count; ++index, ++node) {
    nodes[index] = &*node;
  }
  return cudaSuccess;
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t /*graph*/, const cudaGraphNode_t* from,
                                     const cudaGraphNode_t* to, std::size_t count) {
  for (std::size_t index = 0; index < count; ++index) {
    to[index]->dependencies.push_back(from[index]);
  }
  return cudaSuccess;
}

cudaError_t add_graph_node(cudaGraphNode_t* node, cudaGraph_t graph,
                           const cudaGraphNode_t* dependencies, std::size_t count,
                           cudaGraph_t work) {
  Work all = work_of(*work);
  if (graph == nullptr || !all) {
    return note_error(cudaErrorInvalidValue);
  }
  graph->nodes.push_back({std::move(all), {dependencies, dependencies + count}});
  *node = &graph->nodes.back();
  return cudaSuccess;
}

cudaError_t set_graph_node(cudaGraphExec_t executable, cudaGraphNode_t node, cudaGraph_t work) {
  if (executable == nullptr) {
    node->work = work_of(*work);
    return cudaSuccess;
  }
  const auto step = std::ranges::find(*executable->steps, node, &Step::node);
  if (step == executable->steps->end()) {
    return note_error(cudaErrorInvalidValue);
  }
  step->work = work_of(*work);
  return cudaSuccess;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode /*mode*/) {
  CUstream_st& origin = stream_of(stream);
  if (stream == nullptr || origin.capture != nullptr) {
    return note_error(cudaErrorStreamCaptureUnsupported);
  }
  origin.capture =
      std::make_shared<Capture>(Capture{std::make_unique<CUgraph_st>(), &origin, {&origin}});
  return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  *graph = nullptr;
  const std::shared_ptr<Capture> capture = stream_of(stream).capture;
  if (capture == nullptr || capture->origin != &stream_of(stream)) {
    return note_error(cudaErrorInvalidValue);
  }
  const bool is_whole = is_joined(*capture);
  for (CUstream_st* const member : capture->streams) {
    member->capture = nullptr;
    member->last_nodes.clear();
  }
  if (!is_whole) {
    return note_error(cudaErrorStreamCaptureUnjoined);
  }
  *graph = capture->graph.release();
  return cudaSuccess;
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  *status = stream_of(stream).capture != nullptr ? cudaStreamCaptureStatusActive
                                                 : cudaStreamCaptureStatusNone;
  return cudaSuccess;
}

cudaError_t update_executable(cudaGraphExec_t executable, cudaGraph_t graph) {
  std::optional<Steps> steps = graph != nullptr ? steps_of(*graph) : std::nullopt;
  if (executable == nullptr || !steps) {
    return note_error(cudaErrorInvalidValue);
  }
  executable->steps = std::make_shared<Steps>(std::move(*steps));
  return cudaSuccess;
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph,
                                 unsigned long long /*flags*/) {
  auto made = std::make_unique<CUgraphExec_st>();
  const cudaError_t status = update_executable(made.get(), graph);
  *executable = status == cudaSuccess ? made.release() : nullptr;
  return status;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
  if (executable == nullptr) {
    return note_error(cudaErrorInvalidValue);
  }
  // Launches of one executable follow each other, in whatever streams they are.
  submit(stream, [steps = executable->steps, last_end = executable->last_end](Stream& queue) {
    timeline().make_wait(queue, *last_end);
    run_steps(*steps, queue);
    *last_end = timeline().mark(queue);
  });
  return cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  delete executable;
  return cudaSuccess;
}

}  // namespace assay_lanes
// NOLINTEND(readability-identifier-naming)
