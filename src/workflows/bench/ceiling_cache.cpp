#include "workflows/bench/ceiling_cache.hpp"

#include "base/layout.hpp"
#include "record/json.hpp"

namespace assay {
namespace {

fs::path file_for(const DeviceInfo& device) {
  Json key;
  json_tree::set_array(key, 0);
  const auto add = [&](const auto&... facts) {
    (write_json(json_tree::add_element(key), facts), ...);
  };
  add(device.name, device.multiprocessors, device.cache_bytes, device.clock_mhz,
      device.memory_clock_mhz, device.driver);
  return layout::cache_folder() / "ceilings" / (sha256(to_text(key)).substr(0, 32) + ".json");
}

}  // namespace

std::vector<Ceiling> load_ceilings(const DeviceInfo& device) {
  try {
    return value_of<std::vector<Ceiling>>(json_from_text(read_file(file_for(device))));
  } catch (const std::exception&) {
    return {};
  }
}

void store_ceilings(const DeviceInfo& device, const std::vector<Ceiling>& ceilings) {
  const fs::path file = file_for(device);
  make_folder(file.parent_path(), "set ASSAY_CACHE to another");
  write_file_atomically(file, to_text(json_of(ceilings)));
}

}  // namespace assay
