#include "lanes/runtime/check/timeline.hpp"

#include "lanes/runtime/launch.hpp"

#include <algorithm>

namespace assay::lanes {
namespace {

std::atomic<std::uint64_t> streams_made = 0;

}  // namespace

Stream::Stream(Kind its_kind) : kind(its_kind), number(streams_made++) {}

bool Past::holds_by_stream(Serial serial) const { return timeline().is_within(serial, streams); }

// The legacy default stream and the blocking streams wait for each other.
void Timeline::catch_up(Stream& stream) {
  stream.clock.join(host_);
  if (stream.kind == Stream::Kind::legacy) {
    stream.clock.join(blocking_streams_);
  } else if (stream.kind == Stream::Kind::blocking) {
    stream.clock.join(legacy_stream.clock);
  }
}

void Timeline::publish(const Stream& stream) {
  if (stream.kind == Stream::Kind::blocking) {
    blocking_streams_.join(stream.clock);
  }
}

Past Timeline::enqueue(Stream& stream, Operation& operation) {
  const std::scoped_lock lock(mutex_);
  catch_up(stream);
  Past past{stream.clock.includes(all_streams_) ? next_serial_ : idle_before_, stream.clock};
  operation.stream = stream.number;
  operation.first = next_serial_;
  next_serial_ += operation.grid ? count_of(*operation.grid) : 1;
  operation.end = next_serial_;
  operations_.push_back(operation);
  stream.clock.raise(stream.number, operation.end);
  all_streams_.raise(stream.number, operation.end);
  publish(stream);
  has_work = true;
  return past;
}

VectorClock Timeline::mark(Stream& stream) {
  const std::scoped_lock lock(mutex_);
  catch_up(stream);
  publish(stream);
  return stream.clock;
}

void Timeline::make_wait(Stream& stream, const VectorClock& mark) {
  const std::scoped_lock lock(mutex_);
  stream.clock.join(mark);
  publish(stream);
}

void Timeline::wait_on_host(const VectorClock& mark) {
  const std::scoped_lock lock(mutex_);
  host_.join(mark);
  if (host_.includes(all_streams_)) {
    become_idle();
  }
}

void Timeline::wait_for_device() {
  const std::scoped_lock lock(mutex_);
  become_idle();
}

void Timeline::become_idle() {
  idle_before_ = next_serial_;
  operations_.clear();
  host_ = blocking_streams_ = all_streams_ = legacy_stream.clock = {};
  has_work = false;
}

Past Timeline::past_of_host() const {
  const std::scoped_lock lock(mutex_);
  return {idle_before_, host_};
}

const Operation* Timeline::find(Serial serial) const {
  const auto found = std::ranges::upper_bound(operations_, serial, {}, &Operation::end);
  return found != operations_.end() && found->first <= serial ? &*found : nullptr;
}

std::optional<Operation> Timeline::operation_of(Serial serial) const {
  const std::scoped_lock lock(mutex_);
  const Operation* const operation = find(serial);
  return operation != nullptr ? std::optional(*operation) : std::nullopt;
}

bool Timeline::is_within(Serial serial, const VectorClock& streams) const {
  const std::scoped_lock lock(mutex_);
  const Operation* const operation = find(serial);
  return operation == nullptr || serial < streams.at(operation->stream);
}

}  // namespace assay::lanes
