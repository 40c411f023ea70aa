// What Assay and its worker say to each other: one JSON document a line, a reply for each request.
// Both ends are of one build, so nothing here is a stored format.
#pragma once

#include "base/descriptor.hpp"
#include "base/json.hpp"
#include "harness/check/heartbeat.hpp"
#include "harness/plan/plan.hpp"
#include "harness/worker/worker.hpp"
#include "record/json.hpp"

#include <memory>
#include <optional>
#include <string>

namespace assay {

// The descriptors that a worker starts with; high, so that they cannot be ones we pass from.
constexpr int worker_channel = 200;
constexpr int worker_heartbeat = 201;

struct Request {
  std::optional<Selection> selection;  ///< Asks for a plan.
  std::optional<Case> run;             ///< Asks for rows.
  Settings settings;
  std::optional<bool> survey;  ///< Asks for the machine; if true, with its topology.
  std::optional<std::string>
      device;                     ///< With none of those, asks to open this device or the default.
  bool is_for_sanitizer = false;  ///< Of a replay.
  std::optional<SpaceQuestion> question;
};

struct Reply {
  std::optional<std::string> error;
  Verdict verdict = Verdict::done;
  DeviceInfo device;
  std::optional<std::string> no_gpu_reason;
  Machine machine;
  Plan plan;
  std::vector<Result> rows;
  std::vector<Point> allowed;
};

ASSAY_DECLARE_JSON(Request);
ASSAY_DECLARE_JSON(Reply);

/// Whole lines over a socket.
class Channel {
 public:
  explicit Channel(Descriptor socket) : socket_(std::move(socket)) {}

  /// False if the other end is gone.
  [[nodiscard]] bool send(const Json& message) const {
    return socket_.send_all(to_text(message) + "\n");
  }

  /// The next message, if all of it has come within this time.
  std::optional<Json> receive(int milliseconds);

  [[nodiscard]] bool is_closed() const { return is_closed_; }

 private:
  Descriptor socket_;
  std::string pending_;
  bool is_closed_ = false;
};

/// Maps the heartbeat that a memory file holds.
std::shared_ptr<Heartbeat> map_heartbeat(int descriptor);

}  // namespace assay
