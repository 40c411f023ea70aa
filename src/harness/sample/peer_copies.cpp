#include "harness/sample/peer_copies.hpp"

#include "base/error.hpp"
#include "hardware/links.hpp"
#include "stats/summary.hpp"

namespace assay {
namespace {

constexpr int timed_rounds = 9;

using Route = std::pair<std::size_t, std::size_t>;

/// Each device has one buffer to send, and one to receive from each other device.
class Exchange {
 public:
  Exchange(std::span<Device* const> devices, std::size_t bytes, Heartbeat& heartbeat)
      : devices_(devices), bytes_(bytes), heartbeat_(heartbeat) {
    for (std::size_t owner = 0; owner < devices.size(); ++owner) {
      Device& device = selected(owner);
      for (std::size_t sender = 0; sender < devices.size(); ++sender) {
        buffers_.push_back(device.allocate(bytes));
      }
      const Array sent{buffer(owner, owner).data, ElementType::u8, bytes};
      device.generate(sent, {.high = 256, .seed = Random(owner).bits(), .size = bytes});
      digests_.push_back(digest(owner, owner));
    }
  }

  /// The total rate of these copies, all started together.
  double gbs_of(const std::vector<Route>& routes) {
    std::vector<double> times_ns;
    for (int round = 0; round <= timed_rounds; ++round) {
      heartbeat_.beat(Phase::timing);
      for (const auto& [from, to] : routes) {
        selected(to).set(buffer(to, from), 0);
        selected(to).synchronize();
      }
      times_ns.push_back(
          selected(routes.front().first).time(Timer::wall, [&] { copy_all(routes); }).ns);
      for (const auto& [from, to] : routes) {
        if (digest(to, from) != digests_[from]) {
          throw Error(Verdict::check_failed,
                      fmt::format("a copy from GPU{} to GPU{} arrived changed; check the link, and "
                                  "the IOMMU and ACS settings",
                                  from, to));
        }
      }
    }
    // The first round only warms up.
    return static_cast<double>(routes.size() * bytes_) /
           stats::median(std::span(times_ns).subspan(1));
  }

 private:
  Device& selected(std::size_t index) {
    devices_[index]->select();
    return *devices_[index];
  }

  [[nodiscard]] Region buffer(std::size_t owner, std::size_t sender) const {
    return {buffers_[owner * devices_.size() + sender].get(), bytes_};
  }

  std::uint64_t digest(std::size_t owner, std::size_t sender) {
    return selected(owner).digest(std::array{buffer(owner, sender)}).front();
  }

  void copy_all(const std::vector<Route>& routes) {
    for (const auto& [from, to] : routes) {
      selected(from).send(*devices_[to], buffer(to, from), buffer(from, from).data);
    }
    for (const auto& [from, to] : routes) {
      selected(from).synchronize();
    }
  }

  std::span<Device* const> devices_;
  std::size_t bytes_;
  Heartbeat& heartbeat_;
  std::vector<Allocation> buffers_;
  std::vector<std::uint64_t> digests_;
};

}  // namespace

Topology measure_topology(std::span<Device* const> devices, std::size_t bytes,
                          Heartbeat& heartbeat) {
  Topology topology{.gpu_count = devices.size()};
  std::vector<Route> all;
  for (std::size_t from = 0; from < devices.size(); ++from) {
    for (std::size_t to = 0; to < devices.size(); ++to) {
      if (from != to) {
        devices[from]->select();
        const PeerLink link = devices[from]->connect(*devices[to]);
        topology.links.push_back({from, to, link.type, link.has_access,
                                  !link.has_access || hardware::goes_through_host(link.type)});
        all.emplace_back(from, to);
      }
    }
  }
  if (all.empty()) {
    return topology;
  }

  Exchange exchange(devices, bytes, heartbeat);
  for (Link& link : topology.links) {
    link.one_way_gbs = exchange.gbs_of({{link.from, link.to}});
    link.two_way_gbs =
        link.from < link.to
            ? exchange.gbs_of({{link.from, link.to}, {link.to, link.from}})
            : topology.links[link.to * (devices.size() - 1) + link.from - 1].two_way_gbs;
  }
  topology.all_pairs_gbs = exchange.gbs_of(all);
  return topology;
}

}  // namespace assay
