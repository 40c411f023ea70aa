#pragma once

#include "bench/check/footprint.hpp"
#include "bench/problem/declaration.hpp"
#include "device/device.hpp"

#include <optional>
#include <vector>

namespace assay {

struct InputSet {
  Pattern pattern = Pattern::uniform;
  std::uint64_t seed = 0;
};

/// The state of the buffers after a launch.
struct Inspection {
  std::optional<Failure> damage;  ///< A changed input or guard zone.
  std::vector<std::uint64_t> output_digests;
};

/// One set of a problem's buffers on the device, each between guard zones.
class Workspace {
 public:
  Workspace(Device& device, Declaration& declaration, const std::vector<bool>& needed);

  /// Makes the problem's buffer handles point here.
  void bind();

  /// Gives the inputs new values at the same addresses.
  void fill(const InputSet& set);

  /// Takes the inputs and scratch of another workspace of the same problem.
  void mirror(const Workspace& original);

  /// Poisons the outputs and restores what is updated in place.
  void reset_outputs();
  void restore_inouts();

  /// The byte that the last reset wrote into outputs of this type.
  [[nodiscard]] std::uint8_t poison(ElementType type) const;

  Inspection inspect();

  /// Undoes what a faulty variant may have done to inputs and guard zones.
  void repair();

  [[nodiscard]] std::vector<Region> regions() const;
  [[nodiscard]] std::size_t total_bytes() const;

 private:
  struct Slot {
    DeclaredBuffer* buffer = nullptr;
    Allocation memory;
    Allocation pristine;              ///< An inout's values before the launch.
    std::vector<std::byte> supplied;  ///< Values from a callback or a file.

    [[nodiscard]] Region data() const { return {memory.get() + guard_bytes, buffer->bytes()}; }
    [[nodiscard]] Region input() const {
      return pristine ? Region{pristine.get(), buffer->bytes()} : data();
    }
  };

  /// A region that a launch must leave as it is.
  struct Watch {
    Region region;
    const char* buffer_name;
    const char* side;  ///< Null for the input itself.
    std::uint64_t digest = 0;
  };

  void write_guards();
  void write_inputs();
  void remember_watched();
  [[nodiscard]] Generator generator_for(std::size_t slot) const;

  Device& device_;
  std::vector<Slot> slots_;
  std::vector<Watch> watches_;
  InputSet set_;
  bool is_odd_reset_ = false;
};

}  // namespace assay
