// Enters the rungs of assay::sgemm in the benchmark. The rungs themselves are in library/.
#include "sgemm/library/rungs.cuh"

#include <assay/problems.hpp>

#include <algorithm>
#include <string>

namespace assay::kernels {
namespace {

class LibraryRungs {
 public:
  explicit LibraryRungs(Problem& problem) : problem_(problem), g_(problem) {}

  /// An end-to-end row: one call of the public function.
  Variant add(const char* name, SgemmRung rung, Precision precision) {
    const Call call = make_call(rung, precision);
    return finish(problem_.variant(name, [=](Stream stream) { sgemm(call.arguments(stream)); }),
                  call)
        .remark([=] {
          const bool fell_back = sgemm_rung_used(call.arguments(nullptr)) != rung;
          return fell_back ? "took the FP32 path, since emulation would be less accurate here"
                           : nullptr;
        });
  }

  /// A compute-only row: the operands are packed beforehand.
  Variant add_compute_only(const char* name, SgemmRung rung, decltype(run_wmma)* run) {
    const Call call = make_call(rung, Precision::fp16);
    const auto multiprocessors = static_cast<unsigned>(problem_.device().multiprocessors);
    const auto multiply = [=](Stream stream) {
      const Gemm g = gemm_of(call.arguments(stream));
      run(Carver(call.workspace).take_operands(g, 1), g.c, {stream, multiprocessors});
    };
    return finish(problem_.variant(name, multiply), call).prepare([=](Stream stream) {
      const Gemm g = gemm_of(call.arguments(stream));
      pack_halves(g, Carver(call.workspace).take_operands(g, 1), stream);
    });
  }

  [[nodiscard]] bool has_whole_fragments() const { return g_.m % 16 == 0 && g_.n % 16 == 0; }

 private:
  struct Call {
    SgemmArguments shape;
    problems::Sgemm g;
    Buffer<char> workspace;
    const char* obstacle;

    [[nodiscard]] SgemmArguments arguments(Stream stream) const {
      SgemmArguments all = shape;
      all.a = g.a;
      all.b = g.b;
      all.c = g.c;
      all.stream = stream;
      all.workspace = workspace;
      all.workspace_bytes = workspace.size();
      return all;
    }
  };

  Call make_call(SgemmRung rung, Precision precision) {
    const SgemmArguments shape{
        .m = g_.m, .k = g_.k, .n = g_.n, .precision = precision, .rung = rung};
    const char* obstacle = std::max({g_.m, g_.k, g_.n}) > max_sgemm_size
                               ? "assay::sgemm takes sizes up to 2^29"
                               : obstacle_to(rung, problem_.device().cuda_capability);
    return {shape, g_,
            problem_.scratch<char>(obstacle == nullptr ? sgemm_workspace_bytes(shape) : 0),
            obstacle};
  }

  static Variant finish(Variant variant, const Call& call) {
    return variant.precision(call.shape.precision).skip_if(call.obstacle != nullptr, call.obstacle);
  }

  Problem& problem_;
  problems::Sgemm g_;
};

ASSAY_EXTEND(sgemm, p) {
  LibraryRungs(p)
      .add("pipelined", SgemmRung::pipelined, Precision::fp32)
      .note("asynchronous copies; small shapes split k in the block");
}

ASSAY_EXTEND(sgemm, p) {
  LibraryRungs rungs(p);
  const std::string note = rungs.has_whole_fragments()
                               ? "WMMA"
                               : "WMMA; unaligned, so the fallback stores through shared memory";
  rungs.add("wmma", SgemmRung::wmma, Precision::fp16).note("packing, then " + note);
  rungs.add_compute_only("wmma-compute", SgemmRung::wmma, run_wmma).note(note);
}

ASSAY_EXTEND(sgemm, p) {
  LibraryRungs rungs(p);
  const std::string note = "wgmma fed by TMA, persistent";
  rungs.add("wgmma", SgemmRung::wgmma, Precision::fp16).note("packing, then " + note);
  rungs.add_compute_only("wgmma-compute", SgemmRung::wgmma, run_wgmma).note(note);
}

ASSAY_EXTEND(sgemm, p) {
  LibraryRungs(p)
      .add("emulated", SgemmRung::emulated, Precision::fp32_emulated)
      .note("emulation: three FP16 products of split inputs");
}

}  // namespace
}  // namespace assay::kernels
