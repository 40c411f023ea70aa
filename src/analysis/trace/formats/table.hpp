// A profiler's CSV, read by column name and a row at a time.
#pragma once

#include "analysis/trace/formats/rows.hpp"
#include "analysis/trace/trace.hpp"
#include "base/numbers.hpp"

#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

namespace assay::trace {

/// "Total Time (ns)" has the key "totaltime" and the unit "ns".
struct Heading {
  explicit Heading(std::string_view cell);

  std::string text;  ///< Without the unit.
  std::string key;
  std::string unit;
};

class Header {
 public:
  Header(const Cells& cells, char separator);

  /// The column of the first of `keys` that the file has.
  [[nodiscard]] Column find(std::initializer_list<std::string_view> keys) const;
  [[nodiscard]] bool has(std::initializer_list<std::string_view> keys) const {
    return find(keys) != no_column;
  }

  [[nodiscard]] const Heading& operator[](Column column) const { return headings_.at(column); }
  [[nodiscard]] std::size_t size() const { return headings_.size(); }
  [[nodiscard]] char separator() const { return separator_; }

 private:
  std::vector<Heading> headings_;
  char separator_;
};

/// The rows under a header. Faults in them become the trace's notices.
class Table {
 public:
  /// `lines` stands at the header.
  Table(Lines& lines, Header header, RowLayout::IsHeader is_header, Trace& trace);

  [[nodiscard]] const Header& header() const { return header_; }

  /// A guess from the file's size and its first rows, which may be too low.
  [[nodiscard]] std::size_t likely_rows() const { return likely_rows_; }

  /// Says which column holds names, whose commas some profilers leave unquoted, and which is the
  /// last that a whole row must have. Call it before next().
  void expect(Column name, Column last_needed);

  /// Moves to the next row, past blank ones, comments and the program's output.
  bool next();

  /// Whether next() stopped at another table's header, where `lines` now stands.
  [[nodiscard]] bool is_at_header() const { return rows_ && rows_->is_at_header(); }

  [[nodiscard]] std::string_view text(Column column) const { return row_->cells[column]; }
  [[nodiscard]] std::size_t cell_count() const { return row_->cells.size(); }
  [[nodiscard]] const NumberStyle& style() const { return style_; }
  [[nodiscard]] std::optional<double> real(Column column) const {
    return style_.real(text(column));
  }
  [[nodiscard]] std::int64_t integer(Column column, std::int64_t otherwise = 0) const {
    const std::int64_t bare = bare_digits(text(column));
    return bare >= 0 ? bare : style_.scaled(text(column), 0).value_or(otherwise);
  }

  /// A time in the column's unit, as nanoseconds.
  [[nodiscard]] std::optional<std::int64_t> nanoseconds(Column column) const;

  /// From the heading, or from a row of units under it.
  [[nodiscard]] const std::string& unit(Column column) const { return units_.at(column); }

  /// Counts this row as one that could not be read.
  void reject();

  /// Reports the rows that were rejected. Throws if no row was read.
  void finish();

 private:
  bool take_units();
  void set_unit(Column column, std::string_view unit);

  Lines& lines_;
  Header header_;
  RowLayout layout_;
  Trace& trace_;
  NumberStyle style_;
  std::vector<std::string> units_;
  std::vector<std::optional<int>> time_powers_;
  std::optional<Rows> rows_;
  const Row* row_ = nullptr;
  bool is_cut_ = false;
  bool has_rows_ = false;
  std::size_t likely_rows_ = 0;
  std::size_t events_before_;
  std::size_t rejected_ = 0;
  std::size_t first_rejected_line_ = 0;
};

}  // namespace assay::trace
