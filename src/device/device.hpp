#pragma once

#include "device/comparison.hpp"
#include "device/elements.hpp"
#include "device/generator.hpp"
#include "device/probes.hpp"
#include "record/environment.hpp"
#include "record/result.hpp"

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

namespace assay {

/// Puts a variant's work on the device's stream.
using Launch = std::function<void()>;

/// Memory on a device, aligned to 256 bytes.
using Allocation = std::unique_ptr<std::byte, std::function<void(std::byte*)>>;

struct Timing {
  double ns = 0;
  /// The stream ran before the launch returned, so the time may include the host's delays.
  bool hold_broke = false;
};

struct LaunchTrace {
  std::vector<Dispatch> dispatches;
  bool escapes_stream = false;  ///< Some work is not ordered with the stream it was given.
  bool dispatch_timer_intrudes = false;
};

struct Conditions {
  std::size_t other_processes = 0;
  std::string throttle_reasons;

  void add_throttle_reason(std::string_view reason) {
    throttle_reasons.append(throttle_reasons.empty() ? "" : " and ").append(reason);
  }
};

struct PeerLink {
  std::string type;  ///< As the vendor's tool writes it.
  bool has_access = false;
};

/// A timer cannot time this launch; the launch itself may be sound.
class TimerUnsuited : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The launch put no kernel, copy or fill on the device.
class NoWorkSeen : public TimerUnsuited {
 public:
  using TimerUnsuited::TimerUnsuited;
};

/// All that the harness needs of a CPU or a GPU. Operations run in order on one stream; those that
/// return data wait for it. Failures throw Error.
class Device {
 public:
  Device() = default;
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  virtual ~Device() = default;

  [[nodiscard]] virtual const DeviceInfo& info() const = 0;
  virtual void* stream() = 0;

  /// Waits for every stream. It keeps throwing once a kernel has broken the device's context.
  virtual void synchronize() = 0;

  virtual std::uint64_t free_bytes() = 0;
  virtual Allocation allocate(std::size_t bytes) = 0;

  /// Says which part of an allocation kernels may touch, for a device that can hold them to it.
  virtual void confine(Region /*allocation*/, Region /*usable*/, const char* /*name*/) {}

  virtual void upload(Region to, const void* from) = 0;
  virtual void download(void* to, Region from) = 0;
  virtual void copy(Region to, const void* from) = 0;
  virtual void set(Region region, std::uint8_t byte) = 0;

  virtual void generate(Array array, const Generator& generator) = 0;
  virtual void nudge(Array array, const Nudge& nudge) = 0;
  virtual void forge(Array array, const Forgery& forgery) = 0;
  virtual std::vector<std::uint64_t> digest(std::span<const Region> regions) = 0;

  /// `wide` and `expected` hold detail::Wide elements of the array's type.
  virtual void widen(Array array, void* wide) = 0;
  virtual Profile profile(Array expected, double unit) = 0;
  virtual Comparison compare(Array array, const void* expected, const Bound& bound) = 0;
  virtual void add_movement(Array expected, const Movement& movement) = 0;
  virtual void pool(const Pooling& pooling) = 0;

  /// Leaves NaN in the shared memory that the next kernel finds, on a device that keeps it.
  virtual void spoil_shared_memory() {}

  /// Leaves none of the regions in any cache, and no dirty line behind.
  virtual void evict(std::span<const Region> regions) = 0;

  /// The device's timers, the truest first.
  [[nodiscard]] virtual std::vector<Timer> timers() const = 0;

  /// Why one of timers() cannot be used here, if so.
  [[nodiscard]] virtual std::optional<std::string> timer_obstacle(Timer timer) const = 0;
  virtual double resolution_ns(Timer timer) = 0;

  /// Waits for earlier work, then times `launch` to its end.
  virtual Timing time(Timer timer, const Launch& launch) = 0;

  /// Runs `launch` to see what it does. If the device cannot tell, nothing runs.
  virtual std::optional<LaunchTrace> trace(const Launch& launch) = 0;

  /// Runs `launch` to its end, with an attached profiler switched on for it alone.
  virtual void show_to_profiler(const Launch& launch) = 0;

  /// The core clock at this moment, measured on the device.
  virtual std::optional<double> clock_mhz() = 0;
  virtual Conditions conditions() = 0;

  /// With several devices open, makes this the one that this thread's next calls are for.
  virtual void select() = 0;

  /// Enables direct access to a device of the same back end, if there can be any.
  virtual PeerLink connect(const Device& peer) = 0;

  /// Starts a copy from this device to a connected one, beside any copies to others.
  virtual void send(const Device& peer, Region to, const void* from) = 0;
};

/// What a GPU back end exports as assay_open_device. The caller owns the result.
using OpenBackEnd = Device*(int ordinal);

}  // namespace assay
