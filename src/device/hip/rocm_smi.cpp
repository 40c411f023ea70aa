#include "base/shared_library.hpp"
#include "device/gpu/monitor.hpp"

#include <rocm_smi/rocm_smi.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <span>

/// Whether one of ROCm SMI's functions succeeds.
#define ASSAY_SMI(name, ...) \
  (library_.function<decltype(name)>(#name)(__VA_ARGS__) == RSMI_STATUS_SUCCESS)

namespace assay::gpu {
namespace {

// A GPU that is held at a limit hovers just below it.
constexpr double near_limit = 0.97;

// Domain, bus and device. The other bits tell partitions of one GPU apart.
constexpr std::uint64_t pci_address_bits = 0xFFFF'FFFF'0000'FFF8;

class RocmSmi final : public Monitor {
 public:
  /// Its numbers for GPUs are not HIP's, so the bus decides.
  explicit RocmSmi(const char* pci_bus_id) {
    unsigned domain = 0;
    unsigned bus = 0;
    unsigned slot = 0;
    std::uint32_t count = 0;
    // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): the runtime wrote it.
    if (std::sscanf(pci_bus_id, "%x:%x:%x", &domain, &bus, &slot) == 3 && ASSAY_SMI(rsmi_init, 0) &&
        ASSAY_SMI(rsmi_num_monitor_devices, &count)) {
      const std::uint64_t wanted = std::uint64_t{domain} << 32U | bus << 8U | slot << 3U;
      for (std::uint64_t address = 0; index_ < count; ++index_) {
        if (ASSAY_SMI(rsmi_dev_pci_id_get, index_, &address) &&
            (address & pci_address_bits) == wanted) {
          return;
        }
      }
    }
    throw missing("ROCm SMI does not know the GPU");
  }

  void add_to(DeviceInfo& info) const override {
    std::array<char, 96> text{};
    if (ASSAY_SMI(rsmi_version_str_get, RSMI_SW_COMP_DRIVER, text.data(), text.size() - 1)) {
      info.driver = fmt::format("amdgpu {}", text.data());
    }
  }

  [[nodiscard]] std::string link_to(const Monitor& peer) const override {
    std::uint64_t hops = 0;
    RSMI_IO_LINK_TYPE type = RSMI_IOLINK_TYPE_UNDEFINED;
    if (!ASSAY_SMI(rsmi_topo_get_link_type, index_, dynamic_cast<const RocmSmi&>(peer).index_,
                   &hops, &type) ||
        (type != RSMI_IOLINK_TYPE_XGMI && type != RSMI_IOLINK_TYPE_PCIEXPRESS)) {
      return "unknown";
    }
    return type == RSMI_IOLINK_TYPE_XGMI ? "XGMI" : "PCIE";
  }

  [[nodiscard]] std::optional<double> clock_mhz() const override {
    rsmi_frequencies_t levels{};
    if (!ASSAY_SMI(rsmi_dev_gpu_clk_freq_get, index_, RSMI_CLK_TYPE_SYS, &levels) ||
        levels.current >=
            std::min<std::size_t>(levels.num_supported, std::size(levels.frequency))) {
      return std::nullopt;
    }
    return static_cast<double>(levels.frequency[levels.current]) / 1e6;
  }

  // The firmware's own throttle bits differ from one GPU to the next; these readings do not.
  [[nodiscard]] Conditions conditions() const override {
    Conditions conditions{.other_processes = std::max<std::size_t>(count_processes(), 1) - 1};
    for (const auto& [holds, reason] : {std::pair{is_clock_set(), "a performance level setting"},
                                        {is_at_power_cap(), "the power cap"},
                                        {is_too_hot(), "the temperature limit"}}) {
      if (holds) {
        conditions.add_throttle_reason(reason);
      }
    }
    return conditions;
  }

 private:
  [[nodiscard]] bool is_clock_set() const {
    rsmi_dev_perf_level_t level = RSMI_DEV_PERF_LEVEL_AUTO;
    return ASSAY_SMI(rsmi_dev_perf_level_get, index_, &level) &&
           level != RSMI_DEV_PERF_LEVEL_AUTO && level != RSMI_DEV_PERF_LEVEL_HIGH &&
           level != RSMI_DEV_PERF_LEVEL_UNKNOWN;
  }

  [[nodiscard]] bool is_at_power_cap() const {
    // An MI300 has only the second reading, which older headers lack.
    constexpr const char* socket_power = "rsmi_dev_current_socket_power_get";
    std::uint64_t power = 0;
    std::uint64_t cap = 0;
    const bool is_read = ASSAY_SMI(rsmi_dev_power_ave_get, index_, 0, &power) ||
                         (library_.has(socket_power) &&
                          library_.function<rsmi_status_t(std::uint32_t, std::uint64_t*)>(
                              socket_power)(index_, &power) == RSMI_STATUS_SUCCESS);
    return is_read && ASSAY_SMI(rsmi_dev_power_cap_get, index_, 0, &cap) && cap > 0 &&
           static_cast<double>(power) >= near_limit * static_cast<double>(cap);
  }

  [[nodiscard]] bool is_too_hot() const {
    std::int64_t now = 0;
    std::int64_t limit = 0;
    return ASSAY_SMI(rsmi_dev_temp_metric_get, index_, RSMI_TEMP_TYPE_JUNCTION, RSMI_TEMP_CURRENT,
                     &now) &&
           ASSAY_SMI(rsmi_dev_temp_metric_get, index_, RSMI_TEMP_TYPE_JUNCTION, RSMI_TEMP_CRITICAL,
                     &limit) &&
           limit > 0 && static_cast<double>(now) >= near_limit * static_cast<double>(limit);
  }

  /// Those with a queue on this GPU. One of them is ours.
  [[nodiscard]] std::size_t count_processes() const {
    std::vector<rsmi_process_info_t> processes(4096);
    auto count = static_cast<std::uint32_t>(processes.size());
    if (!ASSAY_SMI(rsmi_compute_process_info_get, processes.data(), &count)) {
      return 0;
    }
    processes.resize(std::min<std::size_t>(count, processes.size()));
    return std::ranges::count_if(processes, [&](const rsmi_process_info_t& process) {
      std::array<std::uint32_t, 128> gpus{};
      std::uint32_t used = gpus.size();
      return ASSAY_SMI(rsmi_compute_process_gpus_get, process.process_id, gpus.data(), &used) &&
             std::ranges::count(std::span(gpus).first(std::min<std::size_t>(used, gpus.size())),
                                index_) > 0;
    });
  }

  SharedLibrary library_{"librocm_smi64.so"};
  std::uint32_t index_ = 0;
};

}  // namespace

std::unique_ptr<Monitor> open_monitor(const char* pci_bus_id) {
  return std::make_unique<RocmSmi>(pci_bus_id);
}

}  // namespace assay::gpu
