#include "analysis/diagnose/gpu.hpp"

#include "base/error.hpp"
#include "hardware/names.hpp"
#include "hardware/peaks.hpp"

namespace assay::diagnose {
namespace {

void fill_in(DeviceInfo& info, const DeviceInfo& listed) {
  info.kind = listed.kind;
  info.architecture = info.architecture.empty() ? listed.architecture : info.architecture;
  info.multiprocessors = info.multiprocessors > 0 ? info.multiprocessors : listed.multiprocessors;
  info.clock_mhz = info.clock_mhz ? info.clock_mhz : listed.clock_mhz;
  info.wave_size = info.wave_size ? info.wave_size : listed.wave_size;
}

/// GRBM_GUI_ACTIVE is summed over the dies, which have 38 compute units on CDNA3 and 32 on CDNA4.
int dies_of(const DeviceInfo& info) {
  if (info.architecture.starts_with("gfx94")) {
    return info.multiprocessors / 38;
  }
  return info.architecture.starts_with("gfx95") ? info.multiprocessors / 32 : 1;
}

DeviceReport take_model(trace::Gpu& gpu, const hardware::Part& part) {
  if (gpu.info.is_gpu() && part.is_nvidia() != (gpu.info.kind == DeviceKind::cuda)) {
    throw bad_input(
        "the {} is another vendor's than the profiler that wrote these files; correct --model",
        part.name);
  }
  DeviceReport report = hardware::derive_peaks(part);
  fill_in(gpu.info, report.info);
  gpu.info.name = part.name;
  gpu.peak_gbs.reset();
  return report;
}

DeviceReport look_up(trace::Gpu& gpu, const hardware::Catalogue& catalogue) {
  const hardware::Part* part = hardware::identify(catalogue, gpu.info);
  if (part != nullptr) {
    fill_in(gpu.info, hardware::derive_peaks(*part).info);
  }
  DeviceReport report = hardware::derive_peaks(catalogue, gpu.info);
  for (Peak& peak : report.peaks) {
    if (!peak.value && part == nullptr) {
      peak.derivation = "the GPU is not known; name it with --model";
    }
  }
  return report;
}

}  // namespace

DeviceReport identify_gpu(trace::Gpu& gpu, const std::optional<std::string>& model) {
  const hardware::Catalogue catalogue = hardware::load_catalogue();
  DeviceReport report =
      model ? take_model(gpu, *hardware::find_parts(catalogue, *model, true).front())
            : look_up(gpu, catalogue);
  gpu.dies = gpu.dies > 0 ? gpu.dies : dies_of(gpu.info);
  gpu.peak_gbs = gpu.peak_gbs ? gpu.peak_gbs : report.peak(PeakKind::dram).value;
  return report;
}

}  // namespace assay::diagnose
