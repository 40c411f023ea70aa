#pragma once

#include "hardware/catalogue.hpp"
#include "hardware/claim_text.hpp"
#include "record/hardware.hpp"

#include <optional>
#include <string>
#include <vector>

namespace assay::hardware {

/// A figure that a vendor could quote for a part.
struct Candidate {
  Reading reading;
  double quoted = 0;             ///< The vendor's own rounding of the reading's value.
  std::optional<PeakKind> peak;  ///< The peak behind the usable figure; none for a capacity.
  std::string precision;         ///< Empty unless it is a rate of arithmetic.
  const Part* part = nullptr;
  bool is_server = false;
  bool suits_words = true;  ///< Whether it is the kind of figure that the claim's words speak of.
};

/// Every figure of the claim's quantity, at every engine, sparsity, scope and direction.
std::vector<Candidate> candidates_for(const Part& part, const ClaimText& claim);

}  // namespace assay::hardware
