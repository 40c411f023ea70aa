#include "bench/check/workspace.hpp"

#include "bench/problem/npy.hpp"

#include <fmt/core.h>

namespace assay {
namespace {

using detail::Role;

// NaN in every floating-point type, so a read past an input spoils the result.
constexpr std::uint8_t nan_byte = 0xFF;

// Guards of writable buffers differ from those of inputs, or copying one onto the other would not
// show. As a float this is tiny, so adding to it shows too.
constexpr std::uint8_t writable_guard_byte = 0xA7;

// Any integer could be a right answer, but not under two poisons in turn.
constexpr std::uint8_t even_integer_poison = 0xA5;
constexpr std::uint8_t odd_integer_poison = 0x5A;

std::pair<double, double> default_range(ElementType type) {
  return visit_type(type, []<class T>(T) -> std::pair<double, double> {
    if constexpr (std::is_unsigned_v<T>) {
      return {0, 200};
    } else {
      return std::is_integral_v<T> ? std::pair{-100.0, 100.0} : std::pair{-1.0, 1.0};
    }
  });
}

}  // namespace

Workspace::Workspace(Device& device, Declaration& declaration, const std::vector<bool>& needed)
    : device_(device) {
  for (std::size_t index = 0; index < needed.size(); ++index) {
    if (!needed[index]) {
      continue;
    }
    DeclaredBuffer& buffer = declaration.buffers()[index];
    Slot& slot = slots_.emplace_back();
    slot.buffer = &buffer;
    slot.memory = device.allocate(buffer.bytes() + 2 * guard_bytes);
    device.confine({slot.memory.get(), buffer.bytes() + 2 * guard_bytes}, slot.data(),
                   buffer.spec.name);
    if (buffer.spec.role == Role::inout) {
      slot.pristine = device.allocate(buffer.bytes());
    }
    if (buffer.spec.role == Role::scratch) {
      device.set(slot.data(), 0);
    }
    std::byte* const end = slot.memory.get() + guard_bytes + buffer.bytes();
    watches_.push_back({{end, guard_bytes}, buffer.spec.name, "past the end"});
    watches_.push_back({{slot.memory.get(), guard_bytes}, buffer.spec.name, "before the start"});
  }
  for (const Slot& slot : slots_) {
    if (slot.buffer->spec.role == Role::input) {
      watches_.push_back({slot.data(), slot.buffer->spec.name, nullptr});
    }
  }
  write_guards();
}

void Workspace::bind() {
  for (const Slot& slot : slots_) {
    slot.buffer->spec.data = slot.data().data;
  }
}

void Workspace::write_guards() {
  for (const Slot& slot : slots_) {
    const Role role = slot.buffer->spec.role;
    const std::uint8_t byte = role == Role::input ? nan_byte : writable_guard_byte;
    device_.set({slot.memory.get(), guard_bytes}, byte);
    device_.set({slot.memory.get() + guard_bytes + slot.buffer->bytes(), guard_bytes}, byte);
  }
}

Generator Workspace::generator_for(std::size_t slot) const {
  const detail::BufferSpec& spec = slots_[slot].buffer->spec;
  const auto [low, high] =
      spec.fill.has_range ? std::pair{spec.fill.low, spec.fill.high} : default_range(spec.type);
  return {.pattern = set_.pattern,
          .low = low,
          .high = high,
          .seed = Random(set_.seed, slot + 1).bits(),
          .shared_seed = Random(set_.seed).bits(),
          .size = spec.size};
}

void Workspace::fill(const InputSet& set) {
  set_ = set;
  for (std::size_t index = 0; index < slots_.size(); ++index) {
    Slot& slot = slots_[index];
    const detail::BufferSpec& spec = slot.buffer->spec;
    if ((!spec.fill.callback && spec.fill.npy_path == nullptr) ||
        (!slot.supplied.empty() && !slot.buffer->is_seeded())) {
      continue;
    }
    slot.supplied.resize(slot.buffer->bytes());
    if (spec.fill.npy_path != nullptr) {
      read_npy(spec.fill.npy_path, {slot.supplied.data(), spec.type, spec.size});
    } else {
      spec.fill.callback(
          {.values = slot.supplied.data(), .end = spec.size, .seed = generator_for(index).seed});
    }
  }
  write_inputs();
  remember_watched();
}

void Workspace::write_inputs() {
  for (std::size_t index = 0; index < slots_.size(); ++index) {
    const Slot& slot = slots_[index];
    if (!slot.supplied.empty()) {
      device_.upload(slot.input(), slot.supplied.data());
    } else if (slot.buffer->is_read()) {
      const detail::BufferSpec& spec = slot.buffer->spec;
      device_.generate({slot.input().data, spec.type, spec.size}, generator_for(index));
    }
  }
  restore_inouts();
}

void Workspace::mirror(const Workspace& original) {
  for (std::size_t index = 0; index < slots_.size(); ++index) {
    if (slots_[index].buffer->spec.role != Role::output) {
      device_.copy(slots_[index].input(), original.slots_[index].input().data);
    }
  }
  remember_watched();
}

void Workspace::remember_watched() {
  std::vector<Region> watched;
  std::ranges::transform(watches_, std::back_inserter(watched), &Watch::region);
  const std::vector<std::uint64_t> digests = device_.digest(watched);
  for (std::size_t index = 0; index < watches_.size(); ++index) {
    watches_[index].digest = digests[index];
  }
}

void Workspace::restore_inouts() {
  for (const Slot& slot : slots_) {
    if (slot.pristine) {
      device_.copy(slot.data(), slot.pristine.get());
    }
  }
}

void Workspace::reset_outputs() {
  is_odd_reset_ = !is_odd_reset_;
  for (const Slot& slot : slots_) {
    if (slot.buffer->spec.role == Role::output) {
      device_.set(slot.data(), poison(slot.buffer->spec.type));
    }
  }
  restore_inouts();
}

std::uint8_t Workspace::poison(ElementType type) const {
  if (is_floating(type)) {
    return nan_byte;
  }
  return is_odd_reset_ ? odd_integer_poison : even_integer_poison;
}

Inspection Workspace::inspect() {
  // Outputs first, so that they are hashed as soon after the launch as can be.
  std::vector<Region> hashed;
  for (const Slot& slot : slots_) {
    if (slot.buffer->is_checked()) {
      hashed.push_back(slot.data());
    }
  }
  const std::size_t outputs = hashed.size();
  std::ranges::transform(watches_, std::back_inserter(hashed), &Watch::region);
  const std::vector<std::uint64_t> digests = device_.digest(hashed);
  Inspection inspection{.output_digests = {digests.data(), digests.data() + outputs}};
  for (std::size_t index = 0; index < watches_.size() && !inspection.damage; ++index) {
    const Watch& watch = watches_[index];
    if (digests[outputs + index] == watch.digest) {
      continue;
    }
    inspection.damage =
        watch.side != nullptr
            ? Failure{Cause::out_of_bounds,
                      fmt::format("wrote out of bounds, {} of '{}'; check the "
                                  "bounds test of the edge elements",
                                  watch.side, watch.buffer_name)}
            : Failure{
                  Cause::modified_input,
                  fmt::format("modified the input '{}'; leave it alone or declare it with inout",
                              watch.buffer_name)};
  }
  return inspection;
}

void Workspace::repair() {
  write_guards();
  write_inputs();
}

std::vector<Region> Workspace::regions() const {
  std::vector<Region> all;
  std::ranges::transform(slots_, std::back_inserter(all), &Slot::data);
  return all;
}

std::size_t Workspace::total_bytes() const {
  std::size_t bytes = 0;
  for (const Slot& slot : slots_) {
    bytes += slot.buffer->bytes() * (slot.pristine ? 2 : 1);
  }
  return bytes;
}

}  // namespace assay
