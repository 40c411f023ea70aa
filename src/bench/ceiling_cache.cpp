#include "bench/ceiling_cache.hpp"

#include "base/layout.hpp"
#include "record/json.hpp"

namespace assay {
namespace {

fs::path file_for(const DeviceInfo& device) {
  const Json key{device.name,
                 device.multiprocessors,
                 device.cache_bytes,
                 to_field(device.clock_mhz),
                 to_field(device.memory_clock_mhz),
                 to_field(device.driver)};
  return layout::cache_folder() / "ceilings" / (sha256(to_text(key)).substr(0, 32) + ".json");
}

}  // namespace

std::vector<Ceiling> load_ceilings(const DeviceInfo& device) {
  try {
    return Json::parse(read_file(file_for(device))).get<std::vector<Ceiling>>();
  } catch (const std::exception&) {
    return {};
  }
}

void store_ceilings(const DeviceInfo& device, const std::vector<Ceiling>& ceilings) {
  const fs::path file = file_for(device);
  make_folder(file.parent_path(), "set ASSAY_CACHE to another");
  write_file_atomically(file, to_text(ceilings));
}

}  // namespace assay
