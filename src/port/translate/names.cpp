#include "port/translate/names.hpp"

#include "base/text.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <unordered_map>

namespace assay::port {
namespace {

using NameMap = std::unordered_map<std::string, std::string>;

// As ROCm 6 and later lay them out.
const NameMap& hip_headers() {
  static const NameMap headers{
      {"channel_descriptor.h", "hip/hip_runtime.h"},
      {"cooperative_groups.h", "hip/hip_cooperative_groups.h"},
      {"cuComplex.h", "hip/hip_complex.h"},
      {"cub/cub.cuh", "hipcub/hipcub.hpp"},
      {"cublas.h", "hipblas/hipblas.h"},
      {"cublas_api.h", "hipblas/hipblas.h"},
      {"cublas_v2.h", "hipblas/hipblas.h"},
      {"cuda.h", "hip/hip_runtime.h"},
      {"cuda_bf16.h", "hip/hip_bf16.h"},
      {"cuda_fp16.h", "hip/hip_fp16.h"},
      {"cuda_fp8.h", "hip/hip_fp8.h"},
      {"cuda_profiler_api.h", "hip/hip_runtime_api.h"},
      {"cuda_runtime.h", "hip/hip_runtime.h"},
      {"cuda_runtime_api.h", "hip/hip_runtime_api.h"},
      {"cuda_texture_types.h", "hip/hip_runtime.h"},
      {"cufft.h", "hipfft/hipfft.h"},
      {"cufftXt.h", "hipfft/hipfftXt.h"},
      {"curand.h", "hiprand/hiprand.h"},
      {"curand_kernel.h", "hiprand/hiprand_kernel.h"},
      {"curand_mtgp32_host.h", "hiprand/hiprand_mtgp32_host.h"},
      {"curand_normal.h", "hiprand/hiprand_kernel.h"},
      {"curand_uniform.h", "hiprand/hiprand_kernel.h"},
      {"cusparse.h", "hipsparse/hipsparse.h"},
      {"cusparse_v2.h", "hipsparse/hipsparse.h"},
      {"builtin_types.h", "hip/hip_runtime.h"},
      {"device_atomic_functions.h", "hip/hip_runtime.h"},
      {"device_functions.h", "hip/hip_runtime.h"},
      {"device_launch_parameters.h", "hip/hip_runtime.h"},
      {"driver_functions.h", "hip/hip_runtime.h"},
      {"driver_types.h", "hip/hip_runtime_api.h"},
      {"host_defines.h", "hip/hip_runtime.h"},
      {"library_types.h", "hip/library_types.h"},
      {"math_constants.h", "hip/hip_math_constants.h"},
      {"math_functions.h", "hip/hip_runtime.h"},
      {"nvrtc.h", "hip/hiprtc.h"},
      {"texture_fetch_functions.h", "hip/hip_runtime.h"},
      {"vector_functions.h", "hip/hip_runtime.h"},
      {"vector_types.h", "hip/hip_runtime.h"},
  };
  return headers;
}

const NameMap& hip_names() {
  static const NameMap names = [] {
    NameMap map;
    std::string cuda_prefix;
    std::string hip_prefix;
    for (const std::string& line : split(built_in_hip_names, "\n")) {
      if (line.starts_with('#') ||
          (line.starts_with('[') &&
           RE2::FullMatch(line, R"(\[(\w*):(\w*)\])", &cuda_prefix, &hip_prefix))) {
        continue;
      }
      for (const std::string& word : split(line, " ")) {
        const std::size_t equals = word.find('=');
        map[cuda_prefix + word.substr(0, equals)] = hip_prefix + word.substr(equals + 1);
      }
    }
    return map;
  }();
  return names;
}

std::optional<std::string> look_up(const NameMap& map, std::string_view key) {
  const auto found = map.find(std::string(key));
  return found != map.end() ? std::optional(found->second) : std::nullopt;
}

}  // namespace

std::optional<std::string> hip_name_of(std::string_view cuda_name) {
  const auto name = look_up(hip_names(), cuda_name);
  return name ? name : look_up(hip_names(), replace_all(cuda_name, "_v2", ""));
}

std::optional<std::string> hip_header_of(std::string_view cuda_header) {
  if (const auto header = look_up(hip_headers(), cuda_header);
      header || !cuda_header.starts_with("cub/") || !cuda_header.ends_with(".cuh")) {
    return header;
  }
  return "hip" + replace_all(cuda_header, ".cuh", ".hpp");
}

std::string hip_library_of(const std::string& flag) {
  static const NameMap libraries{
      {"-lcudart", ""},          {"-lcudart_static", ""},   {"-lcuda", ""},
      {"-lcuda_driver", ""},     {"-lcudadevrt", ""},       {"-ltoolkit", ""},
      {"-lcublas", "-lhipblas"}, {"-lcurand", "-lhiprand"}, {"-lcusparse", "-lhipsparse"},
      {"-lcufft", "-lhipfft"},   {"-lnvrtc", "-lhiprtc"},   {"-lcusolver", "-lhipsolver"}};
  return look_up(libraries, flag).value_or(flag);
}

bool is_hip_name(std::string_view name) {
  const auto gives = [&](const auto& entry) { return entry.second == name; };
  return name.starts_with("hipcub/") || name.starts_with("thrust/") ||
         std::ranges::any_of(hip_names(), gives) || std::ranges::any_of(hip_headers(), gives);
}

bool looks_like_cuda_name(std::string_view name) {
  static const RE2 vendors(
      R"((cuda|cu|cublas|curand|cufft|cusparse|cusolver|cudnn|nvrtc|nvtx|nccl|nvml)[A-Z]\w+|CU[a-z]\w+|)"
      R"(CU(DA|BLAS|RAND|FFT|SPARSE|SOLVER|DNN)?_[A-Z]\w+)");
  return RE2::FullMatch(name, vendors);
}

bool looks_like_cuda_header(std::string_view header) {
  static const RE2 vendors(
      R"((cuda|cooperative_groups|nvtx3|cutlass|cute|crt)/.*|)"
      R"((cuda\w*|cu(blas|rand|fft|sparse|solver|dnn|pti)\w*|nv(ToolsExt|ml|jpeg|functional)\w*|npp\w*|nccl|mma|sm_\d+\w+)\.h)");
  return RE2::FullMatch(header, vendors);
}

}  // namespace assay::port
