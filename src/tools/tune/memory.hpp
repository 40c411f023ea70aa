// What earlier runs found, kept in the cache by device and source.
#pragma once

#include "workflows/bench/session.hpp"

namespace assay::tune {

class Memory {
 public:
  /// It keeps nothing for code that has no file, as in a notebook, since it could not tell when
  /// that code has changed.
  Memory(const Session& session, const Tunable& tunable);

  /// At every shape. A file that cannot be read is passed over.
  [[nodiscard]] std::vector<Evaluation> recall() const;

  /// Replaces what this run has kept so far. Each run has a file of its own, so runs may overlap.
  void keep(const std::vector<Evaluation>& evaluations) const;

 private:
  std::optional<fs::path> folder_;
  std::string file_name_;
};

}  // namespace assay::tune
