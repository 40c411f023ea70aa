#include "bench/worker/replay.hpp"

#include "base/collect.hpp"
#include "base/layout.hpp"
#include "bench/check/rig.hpp"
#include "bench/worker/protocol.hpp"
#include "device/open.hpp"

namespace assay {

Command prepare_replay(const std::vector<Case>& cases, const std::string& device,
                       const Settings& settings, const fs::path& file) {
  const auto requests = collect<Request>(cases, [&](const Case& planned) {
    return Request{.run = planned, .settings = settings, .device = device};
  });
  write_file_atomically(file, to_text(requests));
  return {layout::executable(), replay_command, file};
}

void serve_replay(const fs::path& file) {
  const auto requests = Json::parse(read_file(file)).get<std::vector<Request>>();
  Heartbeat heartbeat;
  // As in the worker, the device is not torn down.
  Device& device = *open_device(requests.at(0).device).device.release();
  Library library(device.info());
  for (const Request& request : requests) {
    const Case& planned = request.run.value();
    Declaration declaration(planned.subject.problem, library.bodies_of(planned.subject),
                            planned.dims, device.info());
    Rig rig(device, declaration, planned.rows, heartbeat);
    rig.workspace().fill({.seed = request.settings.seed});
    for (const Result& row : planned.rows) {
      const detail::VariantSpec& variant = declaration.find_variant(row.variant)->spec;
      for (int launch = 0; launch < 2; ++launch) {
        rig.prepare(variant, rig.workspace());
        device.show_to_profiler([&] { rig.launch(variant); });
      }
    }
  }
}

}  // namespace assay
