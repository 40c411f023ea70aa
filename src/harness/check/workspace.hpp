#pragma once

#include "device/checking.hpp"
#include "harness/check/footprint.hpp"
#include "harness/check/input_sets.hpp"
#include "harness/problem/declaration.hpp"

#include <array>
#include <optional>
#include <vector>

namespace assay {

/// The state of the buffers after a launch.
struct Inspection {
  std::optional<Failure> damage;  ///< A changed input, guard zone or gap.
  std::vector<std::uint64_t> output_digests;
};

enum class Placement : std::uint8_t {
  guarded,
  unaligned,  ///< Also guarded. Buffers that may be unaligned are, and not all alike.
  exact,      ///< No guard zones, which would hide a stray access from a sanitizer.
};

/// One set of a problem's buffers on the device.
class Workspace {
 public:
  Workspace(CheckingDevice& device, Declaration& declaration, const std::vector<bool>& needed,
            Placement placement = Placement::guarded);

  /// Makes the problem's buffer handles point here.
  void bind();

  /// Gives the inputs new values at the same addresses.
  void fill(const Draw& draw);

  /// Takes the inputs and scratch of another workspace of the same problem.
  void mirror(const Workspace& original);

  /// Accepts what was written into `input_of` as the inputs.
  void adopt_inputs();

  /// Poisons the outputs and restores what is updated in place. Any integer could be a right
  /// answer, so a variant's launches must take the odd and the even poison in turn.
  void reset_outputs(bool is_odd);
  void restore_inouts();

  /// The byte that the last reset wrote into outputs of this type.
  [[nodiscard]] std::uint8_t poison(ElementType type) const;

  Inspection inspect();

  /// Undoes what a faulty variant may have done to inputs and guard zones.
  void repair();

  /// The values of an input or an inout from before any launch.
  [[nodiscard]] Region input_of(const DeclaredBuffer& buffer) const {
    return slot_of(buffer).input();
  }
  [[nodiscard]] Region data_of(const DeclaredBuffer& buffer) const { return slot_of(buffer).data; }

  [[nodiscard]] std::vector<Region> regions() const;
  [[nodiscard]] std::size_t total_bytes() const;

 private:
  /// Values from a callback or a file, laid out as the buffer is.
  struct Supplied {
    std::uint64_t seed = 0;
    std::vector<std::byte> bytes;
  };

  struct Slot {
    DeclaredBuffer* buffer = nullptr;
    std::shared_ptr<std::byte> memory;
    Region data;
    Allocation pristine;  ///< An inout's values before the launch.
    Allocation gaps;      ///< A copy of a strided output, with its elements blanked.
    std::array<Supplied, 2>
        supplied;  ///< The latest first. Timing goes back and forth between two.

    [[nodiscard]] Region input() const {
      return pristine ? Region{pristine.get(), data.bytes} : data;
    }
    [[nodiscard]] Region guard_before() const;
    [[nodiscard]] Region guard_after() const;
  };

  /// A region that a launch must leave as it is.
  struct Watch {
    Region region;
    const char* buffer_name;
    const char* side;  ///< Null for the input itself.
    std::uint64_t digest = 0;
  };

  void add_slot(DeclaredBuffer& buffer);
  void add_watches();
  [[nodiscard]] const Slot& slot_of(const DeclaredBuffer& buffer) const;
  void paint(const Array& bytes, std::uint8_t byte);
  void write_surroundings();
  void write_inputs();
  void write_saved_input(const Slot& slot, const fs::path& folder);
  static const std::byte* supply(Slot& slot, std::uint64_t seed);
  std::vector<std::uint64_t> digest_with_watches(std::vector<Region> regions);

  CheckingDevice& device_;
  const Declaration& declaration_;
  Placement placement_;
  std::vector<Slot> slots_;
  std::vector<Watch> watches_;
  Draw draw_;
  bool is_odd_reset_ = false;
};

}  // namespace assay
