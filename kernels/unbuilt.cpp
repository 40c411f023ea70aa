// Stands in for the GPU kernels in a build with no CUDA toolkit, so that they are still listed, as
// skipped. A test holds these lists to the real ones.
#include <assay/assay.hpp>

namespace assay::kernels {
namespace {

Variant list(Problem& problem, const char* name) {
  return problem.variant(name, [](Stream) {}).skip_if(true, "this build has no CUDA support");
}

void list_all(Problem& problem, std::initializer_list<const char*> names) {
  for (const char* name : names) {
    list(problem, name);
  }
}

/// A rung in half precision has an end-to-end row and a compute-only one.
void list_fp16(Problem& problem, const char* name, const char* compute_name) {
  list(problem, name).precision(Precision::fp16);
  list(problem, compute_name).precision(Precision::fp16).prepare([](Stream) {});
}

ASSAY_EXTEND(sgemm, p) {
  list(p, "vendor");
  list_fp16(p, "vendor-fp16", "vendor-fp16-compute");
  list_all(p,
           {"naive", "tiled", "conflict-free", "double-buffered", "register-tiled", "pipelined"});
  list_fp16(p, "wmma", "wmma-compute");
  list_fp16(p, "wgmma", "wgmma-compute");
  list(p, "emulated").precision(Precision::fp32_emulated);
}

ASSAY_EXTEND(copy, p) { list_all(p, {"vendor", "scalar", "vectorised"}); }

ASSAY_EXTEND(triad, p) { list_all(p, {"scalar", "vectorised"}); }

ASSAY_EXTEND(reduce, p) { list_all(p, {"vendor", "tree", "single-pass"}); }

ASSAY_EXTEND(transpose, p) { list_all(p, {"vendor", "naive", "tiled", "padded", "tuned"}); }

ASSAY_EXTEND(scatter, p) { list_all(p, {"atomic", "privatised"}); }

ASSAY_EXTEND(conv2d, p) { list_all(p, {"naive", "tiled"}); }

ASSAY_EXTEND(sqrt, p) {
  list_all(p, {"plain", "interleaved"});
  list(p, "approximate").precision(Precision::fp64_approximate);
}

ASSAY_EXTEND(mystery, p) { list_all(p, {"planted", "fixed"}); }

ASSAY_EXTEND(spin, p) { list(p, "spin"); }

}  // namespace
}  // namespace assay::kernels
