#pragma once

#include "harness/check/rig.hpp"

#include <span>
#include <vector>

namespace assay {

/// Plants faults in the reference, and sees which of them no input set would show.
class SelfTest {
 public:
  SelfTest(Rig& rig, std::span<const ActiveVariant> variants);

  /// Tries the faults that are still unseen on the loaded set. It overwrites the outputs.
  void study_loaded_set();

  /// Tells the variant's row what its check would miss.
  void report_to(const ActiveVariant& variant) const;

 private:
  enum class Fault : std::uint8_t { zeros, neighbours_row, row_off, dropped_tail, lower_precision };

  struct Plant {
    Precision precision;
    std::size_t output;
    Fault fault;
    bool has_changed_output = false;  ///< Equal rows, say, leave nothing to be seen.
    bool is_seen = false;
  };

  [[nodiscard]] Forgery forgery_of(const Plant& plant, const Reference* without_tails) const;
  void try_plant(Plant& plant, const Reference* without_tails);
  [[nodiscard]] std::string text_of(const Plant& plant) const;

  Rig& rig_;
  std::vector<Plant> plants_;
  bool zeros_meet_predicates_ = true;
};

}  // namespace assay
