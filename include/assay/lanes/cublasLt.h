// cuBLASLt's handle. Programs often make one that the kernels under test never use, so its other
// calls are refused only when they are reached.
#pragma once

#include "cublas_v2.h"

using cublasLtHandle_t = struct cublasLtContext*;
using cublasLtMatmulDesc_t = struct cublasLtMatmulDescOpaque*;
using cublasLtMatmulPreference_t = struct cublasLtMatmulPreferenceOpaque*;
using cublasLtMatrixLayout_t = struct cublasLtMatrixLayoutOpaque*;
struct cublasLtMatmulAlgo_t {};
struct cublasLtMatmulHeuristicResult_t {
  cublasLtMatmulAlgo_t algo;
};

enum cublasLtEpilogue_t {
  CUBLASLT_EPILOGUE_DEFAULT,
  CUBLASLT_EPILOGUE_RELU,
  CUBLASLT_EPILOGUE_BIAS,
  CUBLASLT_EPILOGUE_RELU_BIAS,
  CUBLASLT_EPILOGUE_GELU,
  CUBLASLT_EPILOGUE_GELU_AUX,
  CUBLASLT_EPILOGUE_GELU_BIAS,
  CUBLASLT_EPILOGUE_GELU_AUX_BIAS,
  CUBLASLT_EPILOGUE_DGELU,
  CUBLASLT_EPILOGUE_DGELU_BGRAD,
  CUBLASLT_EPILOGUE_BGRADA,
  CUBLASLT_EPILOGUE_BGRADB,
};
enum cublasLtMatmulDescAttributes_t {
  CUBLASLT_MATMUL_DESC_SCALE_TYPE,
  CUBLASLT_MATMUL_DESC_TRANSA,
  CUBLASLT_MATMUL_DESC_TRANSB,
  CUBLASLT_MATMUL_DESC_EPILOGUE,
  CUBLASLT_MATMUL_DESC_BIAS_POINTER,
  CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE,
  CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER,
  CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD,
};
enum cublasLtMatmulPreferenceAttributes_t { CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES };
enum cublasLtMatrixLayoutAttribute_t {
  CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT,
  CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET
};

inline cublasStatus_t cublasLtCreate(cublasLtHandle_t* handle) {
  *handle = nullptr;
  return CUBLAS_STATUS_SUCCESS;
}
inline cublasStatus_t cublasLtDestroy(cublasLtHandle_t /*handle*/) { return CUBLAS_STATUS_SUCCESS; }

#define ASSAY_LANES_REFUSED(name)                   \
  template <class... Arguments>                     \
  cublasStatus_t name(Arguments... /*arguments*/) { \
    assay::lanes::abi::refuse_on_host(#name);       \
  }
ASSAY_LANES_REFUSED(cublasLtMatmul)
ASSAY_LANES_REFUSED(cublasLtMatmulAlgoGetHeuristic)
ASSAY_LANES_REFUSED(cublasLtMatmulDescCreate)
ASSAY_LANES_REFUSED(cublasLtMatmulDescDestroy)
ASSAY_LANES_REFUSED(cublasLtMatmulDescSetAttribute)
ASSAY_LANES_REFUSED(cublasLtMatmulPreferenceCreate)
ASSAY_LANES_REFUSED(cublasLtMatmulPreferenceDestroy)
ASSAY_LANES_REFUSED(cublasLtMatmulPreferenceSetAttribute)
ASSAY_LANES_REFUSED(cublasLtMatrixLayoutCreate)
ASSAY_LANES_REFUSED(cublasLtMatrixLayoutDestroy)
ASSAY_LANES_REFUSED(cublasLtMatrixLayoutSetAttribute)
#undef ASSAY_LANES_REFUSED
