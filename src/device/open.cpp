#include "device/open.hpp"

#include "base/error.hpp"
#include "base/layout.hpp"
#include "base/shared_library.hpp"
#include "base/text.hpp"
#include "device/cpu/cpu_device.hpp"

#include <charconv>

namespace assay {
namespace {

SharedLibrary cuda_back_end() {
  const fs::path path = layout::module("device-cuda");
  if (!fs::exists(path)) {
    throw missing("this build has no CUDA support; install CUDA 12 or later and run ./assay again");
  }
  return SharedLibrary(path);
}

/// Throws, with the reason, if there is none.
int count_cuda_devices() { return cuda_back_end().function<int()>("assay_count_devices")(); }

std::unique_ptr<Device> open_cuda(int ordinal) {
  return std::unique_ptr<Device>(
      cuda_back_end().function<OpenBackEnd>("assay_open_device")(ordinal));
}

OpenedDevice open_default() {
  try {
    count_cuda_devices();
  } catch (const Error& error) {
    return {std::make_unique<CpuDevice>(), error.what()};
  }
  // Outside the try: a GPU that is there but will not open is an error, not a reason to fall back.
  return {open_cuda(0), std::nullopt};
}

}  // namespace

std::vector<DeviceInfo> list_gpus() {
  std::vector<DeviceInfo> gpus(count_cuda_devices());
  for (int ordinal = 0; ordinal < std::ssize(gpus); ++ordinal) {
    cuda_back_end().function<void(int, DeviceInfo*)>("assay_describe_device")(ordinal,
                                                                              &gpus[ordinal]);
  }
  return gpus;
}

OpenedDevice open_device(const std::optional<std::string>& name) {
  if (!name) {
    return open_default();
  }
  const std::string text = lower_case(*name);
  if (text == "cpu") {
    return {std::make_unique<CpuDevice>(), std::nullopt};
  }
  if (text == "all") {
    OpenedDevice opened = open_default();
    if (opened.device->info().is_gpu() && count_cuda_devices() > 1) {
      throw missing("a run cannot be spread over several GPUs yet; pick one with --device cuda:N");
    }
    return opened;
  }

  const std::size_t colon = text.find(':');
  const std::string kind = text.substr(0, colon);
  const std::string digits = colon == std::string::npos ? "0" : text.substr(colon + 1);
  int ordinal = -1;
  const char* const last = digits.data() + digits.size();
  const bool is_numbered =
      std::from_chars(digits.data(), last, ordinal).ptr == last && ordinal >= 0;
  if (!is_numbered || (kind != "cuda" && kind != "hip")) {
    throw bad_input("'{}' is not a device; use cpu, cuda:N, hip:N or all", *name);
  }
  if (kind == "hip") {
    throw missing("this build has no HIP back end; use --device cuda:N or --device cpu");
  }
  return {open_cuda(ordinal), std::nullopt};
}

}  // namespace assay
