// A profiler's marks, which do nothing here.
#pragma once

using nvtxRangeId_t = unsigned long long;

#define ASSAY_LANES_MARK(name)           \
  template <class... Arguments>          \
  int name(Arguments... /*arguments*/) { \
    return 0;                            \
  }
ASSAY_LANES_MARK(nvtxRangePush)
ASSAY_LANES_MARK(nvtxRangePushA)
ASSAY_LANES_MARK(nvtxRangePop)
ASSAY_LANES_MARK(nvtxRangeStart)
ASSAY_LANES_MARK(nvtxRangeStartA)
ASSAY_LANES_MARK(nvtxRangeEnd)
ASSAY_LANES_MARK(nvtxMark)
ASSAY_LANES_MARK(nvtxMarkA)
ASSAY_LANES_MARK(nvtxNameCudaStreamA)
ASSAY_LANES_MARK(nvtxNameCudaEventA)
ASSAY_LANES_MARK(nvtxNameOsThreadA)
#undef ASSAY_LANES_MARK
