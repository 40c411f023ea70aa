// Whether a record's figures follow from its samples.
#pragma once

#include "record/stored.hpp"

namespace assay::evidence {

struct Recomputation {
  std::size_t rows = 0;
  std::vector<std::string> problems;  ///< Each names a field, what it says and what it should.
};

Recomputation recompute(const StoredRecord& record);

}  // namespace assay::evidence
