#include "harness/check/workspace.hpp"

#include "base/collect.hpp"
#include "device/formats.hpp"
#include "harness/problem/npy.hpp"

#include <fmt/core.h>

namespace assay {
namespace {

using detail::Role;

// Guards of writable buffers differ from those of inputs, or copying one onto the other would not
// show. As a float this is tiny, so adding to it shows too.
constexpr std::uint8_t writable_guard_byte = 0xA7;

// Each half of one differs from that half of the other, for packed values.
constexpr std::uint8_t even_integer_poison = 0xA5;
constexpr std::uint8_t odd_integer_poison = 0x5A;

/// What lies around and between a buffer's elements. NaN makes a read past an input spoil the
/// result.
std::uint8_t surrounding_byte(const DeclaredBuffer& buffer) {
  return buffer.spec.role == Role::input
             ? format_of(buffer.spec.element.type).nan_byte.value_or(0xFF)
             : writable_guard_byte;
}

}  // namespace

Region Workspace::Slot::guard_before() const {
  return {static_cast<std::byte*>(data.data) - guard_bytes, guard_bytes};
}

Region Workspace::Slot::guard_after() const {
  return {static_cast<std::byte*>(data.data) + data.bytes, guard_bytes};
}

Workspace::Workspace(CheckingDevice& device, Declaration& declaration,
                     const std::vector<bool>& needed, Placement placement)
    : device_(device), declaration_(declaration), placement_(placement) {
  for (std::size_t index = 0; index < needed.size(); ++index) {
    if (needed[index]) {
      add_slot(declaration.buffers()[index]);
    }
  }
  if (placement != Placement::exact) {
    add_watches();
  }
  write_surroundings();
}

void Workspace::add_slot(DeclaredBuffer& buffer) {
  const detail::BufferSpec& spec = buffer.spec;
  const std::size_t bytes = buffer.span_bytes();
  const std::size_t guard = placement_ == Placement::exact ? 0 : guard_bytes;
  std::size_t shift = buffer.shift_bytes;
  if (placement_ == Placement::unaligned && spec.may_be_unaligned) {
    shift = (slots_.size() % 2 == 0 ? 1 : 3) * spec.element.alignment;
  }
  const std::size_t all_bytes = std::max<std::size_t>(shift + bytes + 2 * guard, 1);

  Slot& slot = slots_.emplace_back();
  slot.buffer = &buffer;
  slot.memory = device_.allocate(all_bytes);
  slot.data = {slot.memory.get() + shift + guard, bytes};
  device_.confine({slot.memory.get(), all_bytes}, slot.data, spec.name);
  if (spec.role == Role::inout) {
    slot.pristine = device_.allocate(bytes);
  }
  if (spec.role == Role::scratch) {
    device_.set(slot.data, 0);
  }
  if (buffer.is_checked() && buffer.is_strided()) {
    slot.gaps = device_.allocate(bytes);
  }
}

void Workspace::add_watches() {
  for (const Slot& slot : slots_) {
    const char* const name = slot.buffer->spec.name;
    watches_.push_back({slot.guard_after(), name, "past the end"});
    watches_.push_back({slot.guard_before(), name, "before the start"});
    if (slot.gaps) {
      watches_.push_back({{slot.gaps.get(), slot.data.bytes}, name, "between the elements"});
    }
  }
  for (const Slot& slot : slots_) {
    if (slot.buffer->spec.role == Role::input) {
      watches_.push_back({slot.data, slot.buffer->spec.name, nullptr});
    }
  }
}

const Workspace::Slot& Workspace::slot_of(const DeclaredBuffer& buffer) const {
  return *std::ranges::find(slots_, &buffer, &Slot::buffer);
}

void Workspace::bind() {
  for (const Slot& slot : slots_) {
    slot.buffer->spec.data = slot.data.data;
    slot.buffer->allocation = slot.memory;
  }
}

void Workspace::paint(const Array& bytes, std::uint8_t byte) {
  if (bytes.layout.axes == 0) {
    device_.set({bytes.data, bytes.size}, byte);
  } else {
    device_.generate(bytes, {.pattern = Pattern::constant, .low = 1.0 * byte, .high = 256});
  }
}

void Workspace::write_surroundings() {
  for (const Slot& slot : slots_) {
    const DeclaredBuffer& buffer = *slot.buffer;
    const std::uint8_t byte = surrounding_byte(buffer);
    if (placement_ != Placement::exact) {
      device_.set(slot.guard_before(), byte);
      device_.set(slot.guard_after(), byte);
    }
    const bool has_filler =
        buffer.is_strided() || buffer.is_structure() || is_packed(buffer.spec.element.type);
    if (has_filler && buffer.spec.role != Role::scratch) {
      device_.set(slot.input(), byte);
    }
  }
}

const std::byte* Workspace::supply(Slot& slot, std::uint64_t seed) {
  const DeclaredBuffer& buffer = *slot.buffer;
  const auto serves = [&](const Supplied& kept) {
    return !kept.bytes.empty() && (kept.seed == seed || !buffer.is_seeded());
  };
  auto& [latest, earlier] = slot.supplied;
  if (!serves(latest)) {
    std::swap(latest, earlier);
  }
  if (serves(latest)) {
    return latest.bytes.data();
  }

  const detail::BufferSpec& spec = buffer.spec;
  std::vector<std::byte> dense(buffer.bytes());
  if (spec.fill.npy_path != nullptr) {
    read_npy(spec.fill.npy_path, {dense.data(), spec.element.type, spec.size});
  } else {
    spec.fill.callback({.values = dense.data(), .end = spec.size, .seed = seed});
  }
  latest.seed = seed;
  if (buffer.is_strided()) {
    latest.bytes.assign(slot.data.bytes, std::byte{surrounding_byte(buffer)});
    buffer.scatter(dense.data(), latest.bytes.data());
  } else {
    latest.bytes = std::move(dense);
  }
  return latest.bytes.data();
}

void Workspace::write_saved_input(const Slot& slot, const fs::path& folder) {
  std::vector<std::byte> span(slot.data.bytes);
  device_.download(span.data(), slot.input());
  for (const Part& part : slot.buffer->parts()) {
    read_npy(folder / declaration_.file_name_of(part), part.in(span.data()));
  }
  device_.upload(slot.input(), span.data());
}

void Workspace::write_inputs() {
  std::uint64_t inputs = 0;
  for (Slot& slot : slots_) {
    if (!slot.buffer->is_read()) {
      continue;
    }
    Random seeds(Random(draw_.seed, ++inputs).bits());
    const std::optional<GivenValues>& given = slot.buffer->given;
    if (given && slot.buffer->is_strided()) {  // The caller's values come with the caller's gaps.
      device_.set(slot.input(), surrounding_byte(*slot.buffer));
    }
    if (given && (given->is_fixed || draw_.set == InputSet::given)) {
      given->store(slot.input());
    } else if (given && given->make) {
      given->make(slot.input(), seeds.bits());
    } else if (slot.buffer->is_supplied()) {
      device_.upload(slot.input(), supply(slot, seeds.bits()));
    } else {
      for (const Part& part : slot.buffer->parts()) {
        Generator generator = generator_for(part, declaration_, draw_);
        generator.seed = seeds.bits();
        generator.shared_seed = Random(draw_.seed).bits();
        device_.generate(part.in(slot.input().data), generator);
      }
    }
    if (draw_.folder) {
      write_saved_input(slot, *draw_.folder);
    }
  }
}

void Workspace::fill(const Draw& draw) {
  draw_ = draw;
  write_inputs();
  adopt_inputs();
}

void Workspace::mirror(const Workspace& original) {
  for (std::size_t index = 0; index < slots_.size(); ++index) {
    if (slots_[index].buffer->spec.role != Role::output) {
      device_.copy(slots_[index].input(), original.slots_[index].input().data);
    }
  }
  adopt_inputs();
}

void Workspace::adopt_inputs() {
  restore_inouts();
  const std::vector<std::uint64_t> digests = digest_with_watches({});
  for (std::size_t index = 0; index < watches_.size(); ++index) {
    watches_[index].digest = digests[index];
  }
}

std::vector<std::uint64_t> Workspace::digest_with_watches(std::vector<Region> regions) {
  for (const Slot& slot : slots_) {
    if (slot.gaps) {
      device_.copy({slot.gaps.get(), slot.data.bytes}, slot.data.data);
      paint(slot.buffer->element_bytes_in(slot.gaps.get()), 0);
    }
  }
  std::ranges::transform(watches_, std::back_inserter(regions), &Watch::region);
  return device_.digest(regions);
}

void Workspace::restore_inouts() {
  for (const Slot& slot : slots_) {
    if (slot.pristine) {
      device_.copy(slot.data, slot.pristine.get());
    }
  }
}

void Workspace::reset_outputs(bool is_odd) {
  is_odd_reset_ = is_odd;
  for (const Slot& slot : slots_) {
    if (slot.buffer->spec.role != Role::output) {
      continue;
    }
    for (const Part& part : slot.buffer->parts()) {
      paint(as_bytes(part.in(slot.data.data), size_of(part.type)), poison(part.type));
    }
  }
  restore_inouts();
}

std::uint8_t Workspace::poison(ElementType type) const {
  return format_of(type).nan_byte.value_or(is_odd_reset_ ? odd_integer_poison
                                                         : even_integer_poison);
}

Inspection Workspace::inspect() {
  // Outputs first, so that they are hashed as soon after the launch as can be.
  std::vector<Region> outputs;
  for (const Slot& slot : slots_) {
    if (slot.buffer->is_checked()) {
      outputs.push_back(slot.data);
    }
  }
  const std::vector<std::uint64_t> digests = digest_with_watches(outputs);
  Inspection inspection{.output_digests = {digests.data(), digests.data() + outputs.size()}};
  for (std::size_t index = 0; index < watches_.size() && !inspection.damage; ++index) {
    const Watch& watch = watches_[index];
    if (digests[outputs.size() + index] == watch.digest) {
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
  write_surroundings();
  write_inputs();
  restore_inouts();
}

std::vector<Region> Workspace::regions() const { return collect<Region>(slots_, &Slot::data); }

std::size_t Workspace::total_bytes() const {
  std::size_t bytes = 0;
  for (const Slot& slot : slots_) {
    bytes += slot.data.bytes * (slot.pristine || slot.gaps ? 2 : 1);
  }
  return bytes;
}

}  // namespace assay
