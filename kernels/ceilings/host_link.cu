// What it costs to reach the GPU at all: a launch, and copies each way.
#include "common/special_problems.hpp"
#include "common/tabulate.cuh"

#include <assay/problems.hpp>

#include <cstring>
#include <memory>
#include <vector>

namespace assay::kernels {
namespace {

__global__ void pass_on(const int* in, int* out) { *out = *in; }

ASSAY_INTERNAL_PROBLEM(_launch, p) {
  const auto in = p.input<int>("in", 1);
  const auto out = p.output<int>("out", 1);
  p.expect(out, [=](std::size_t) { return in.host(0); });
  p.baseline("round-trip", [=](Stream stream) { pass_on<<<1, 1, 0, stream>>>(in, out); });
}

constexpr std::size_t transfer_floats = 16 << 20;
constexpr std::size_t transfer_bytes = transfer_floats * sizeof(float);

using AllocatePinned = ASSAY_GPU(Error_t) (*)(void**, std::size_t, unsigned);
#ifdef __HIPCC__
constexpr AllocatePinned allocate_pinned = hipHostMalloc;
constexpr auto free_pinned = hipHostFree;
#else
constexpr AllocatePinned allocate_pinned = cudaHostAlloc;
constexpr auto free_pinned = cudaFreeHost;
#endif

/// Host memory, allocated on first use: a problem is declared more often than it runs.
class Staging {
 public:
  explicit Staging(bool is_pinned) : is_pinned_(is_pinned) {}

  void* data() {
    if (!is_pinned_) {
      pageable_.resize(transfer_floats);
      return pageable_.data();
    }
    if (!pinned_) {
      void* memory = nullptr;
      check(allocate_pinned(&memory, transfer_bytes, 0));
      pinned_.reset(memory);
    }
    return pinned_.get();
  }

 private:
  bool is_pinned_;
  std::vector<float> pageable_;
  std::unique_ptr<void, std::decay_t<decltype(free_pinned)>> pinned_{nullptr, free_pinned};
};

/// The input goes to the host and comes back as the output. Only one of the two legs is timed.
void declare_transfer(Problem& p, bool times_upload, bool is_pinned) {
  const auto in = p.input<float>("in", transfer_floats);
  const auto out = p.output<float>("out", transfer_floats);
  p.bytes(transfer_bytes);
  p.expect_on_gpu(out, [=](Stream stream, double* expected) {
     tabulate(stream, expected, transfer_floats, Widened{in});
   }).exact();

  const auto staging = std::make_shared<Staging>(is_pinned);
  const auto download = [=](Stream stream) {
    check(ASSAY_GPU(MemcpyAsync)(staging->data(), in, transfer_bytes, ASSAY_GPU(MemcpyDeviceToHost),
                                 stream));
  };
  const auto upload = [=](Stream stream) {
    check(ASSAY_GPU(MemcpyAsync)(out, staging->data(), transfer_bytes,
                                 ASSAY_GPU(MemcpyHostToDevice), stream));
  };
  if (times_upload) {
    p.baseline("memcpy", upload).prepare(download);
  } else {
    p.baseline("memcpy", download)
        .prepare([=](Stream) { std::memset(staging->data(), 0xFF, transfer_bytes); })
        .finish(upload);
  }
}

ASSAY_INTERNAL_PROBLEM(_upload_pinned, p) { declare_transfer(p, true, true); }

ASSAY_INTERNAL_PROBLEM(_download_pinned, p) { declare_transfer(p, false, true); }

ASSAY_INTERNAL_PROBLEM(_upload_pageable, p) { declare_transfer(p, true, false); }

ASSAY_INTERNAL_PROBLEM(_download_pageable, p) { declare_transfer(p, false, false); }

}  // namespace
}  // namespace assay::kernels
