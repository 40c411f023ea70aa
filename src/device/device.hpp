#pragma once

#include "device/checking.hpp"
#include "device/timing.hpp"

namespace assay {

struct PeerLink {
  std::string type;  ///< As the vendor's tool writes it.
  bool has_access = false;
};

/// A CPU or a GPU, as a back end provides it. Code that needs only a part takes that part.
class Device : public CheckingDevice, public DeviceTiming {
 public:
  Device() = default;
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device() override = default;

  /// With several devices open, makes this the one that this thread's next calls are for.
  virtual void select() = 0;

  /// Makes a GPU's legacy default stream the one stream. Python's libraries and their extensions
  /// launch there, and each change of stream would add a gap to their times.
  virtual void use_default_stream() {}

  /// Between jobs in a user's own process, gives up the tracer and the largest buffers, so that the
  /// user's work is not slowed and another profiler can attach. `wake` takes the tracer back.
  virtual void rest() {}
  virtual void wake() {}

  /// Enables direct access to a device of the same back end, if there can be any.
  virtual PeerLink connect(const Device& peer) = 0;

  /// Starts a copy from this device to a connected one, beside any copies to others.
  virtual void send(const Device& peer, Region to, const void* from) = 0;
};

/// What a GPU back end exports as assay_open_device. The caller owns the result.
using OpenBackEnd = Device*(int ordinal);

}  // namespace assay
