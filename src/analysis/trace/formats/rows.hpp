// The lines under a header, split into cells.
#pragma once

#include "base/cells.hpp"
#include "base/input.hpp"

#include <cstdint>
#include <functional>
#include <future>
#include <string>
#include <vector>

namespace assay::trace {

/// An index past every cell stands for a column that the file lacks, which then reads as empty.
using Column = std::size_t;
constexpr Column no_column = SIZE_MAX;

bool is_total(std::string_view cell);

struct RowLayout {
  /// Tells whether a line is the header of another table. It is called from another thread.
  using IsHeader = std::function<bool(std::string_view)>;

  std::size_t columns = 0;
  char separator = ',';
  Column name = no_column;  ///< Some profilers leave its commas unquoted.
  Column last_needed = 0;
  IsHeader is_header;
};

struct Row {
  enum class Fit : std::uint8_t {
    whole,
    broken,
    other,  ///< A comment, a total or the program's output.
    header,
  };

  std::string text;
  Cells cells;
  std::size_t line = 0;
  bool is_terminated = true;
  Fit fit = Fit::other;
};

/// Splitting is half the cost of reading, so a large table's next batch is split on another thread.
class Rows {
 public:
  /// `lines` stands at the header, and must be left alone until next() has returned nothing.
  Rows(Lines& lines, RowLayout layout);

  /// The next row that is not blank, valid until the next call. Nothing at the table's end.
  const Row* next();

  /// Whether the table ended at another's header, where `lines` now stands.
  [[nodiscard]] bool is_at_header() const { return is_at_header_; }

 private:
  enum class End : std::uint8_t { none, header, file };

  /// Its rows are used again, to keep their memory, and never move, since cells point into them.
  struct Batch {
    std::vector<Row> rows;
    std::size_t count = 0;
    End end = End::none;
  };

  void fill(Batch& batch);
  bool split(Row& row);
  [[nodiscard]] Row::Fit judge(Row& row, bool is_closed) const;

  Lines& lines_;
  RowLayout layout_;
  Batch coming_;
  alignas(64) Batch current_;  ///< Off the cache line that the other thread reads.
  std::size_t taken_ = 0;
  bool is_at_header_ = false;
  std::future<void> filling_;  ///< Last, so that it ends before what it uses.
};

}  // namespace assay::trace
