#pragma once

#include "device/device.hpp"

namespace assay {

/// Runs host variants through the same harness as a GPU. Everything is synchronous.
class CpuDevice : public Device {
 public:
  CpuDevice();

  [[nodiscard]] const DeviceInfo& info() const override { return info_; }
  void* stream() override { return nullptr; }
  void synchronize() override {}

  std::uint64_t free_bytes() override;
  Allocation allocate(std::size_t bytes) override;
  void upload(Region to, const void* from) override { copy(to, from); }
  void download(void* to, Region from) override { copy({to, from.bytes}, from.data); }
  void copy(Region to, const void* from) override;
  void set(Region region, std::uint8_t byte) override;

  void generate(Array array, const Generator& generator) override;
  void nudge(Array array, const Nudge& nudge) override;
  void forge(Array array, const Forgery& forgery) override;
  std::vector<std::uint64_t> digest(std::span<const Region> regions) override;
  void widen(Array array, void* wide) override;
  Profile profile(Array expected, double unit) override;
  Comparison compare(Array array, const void* expected, const Bound& bound) override;
  void add_movement(Array expected, const Movement& movement) override;
  void pool(const Pooling& pooling) override;
  void evict(std::span<const Region> regions) override;

  [[nodiscard]] std::vector<Timer> timers() const override { return {Timer::wall}; }
  [[nodiscard]] std::optional<std::string> timer_obstacle(Timer /*timer*/) const override {
    return std::nullopt;
  }
  double resolution_ns(Timer /*timer*/) override { return resolution_ns_; }
  Timing time(Timer timer, const Launch& launch) override;
  std::optional<LaunchTrace> trace(const Launch& /*launch*/) override { return std::nullopt; }
  void show_to_profiler(const Launch& launch) override { launch(); }

  std::optional<double> clock_mhz() override { return std::nullopt; }
  Conditions conditions() override { return {}; }

  void select() override {}
  PeerLink connect(const Device& /*peer*/) override { return {"SYS", true}; }
  void send(const Device& /*peer*/, Region to, const void* from) override { copy(to, from); }

 private:
  DeviceInfo info_;
  double resolution_ns_;
};

}  // namespace assay
