#include "trace/formats/table.hpp"

#include "base/error.hpp"
#include "base/text.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <cctype>

namespace assay::trace {
namespace {

// A quoted name may hold line ends; a stray quote must not swallow the file.
constexpr int max_lines_in_row = 64;

bool has_digit(std::string_view text) {
  return std::ranges::any_of(text, [](unsigned char c) { return std::isdigit(c) != 0; });
}

bool has_open_bracket(std::string_view name) {
  const auto count = [&](char c) { return std::ranges::count(name, c); };
  return count('(') + count('<') > count(')') + count('>');
}

}  // namespace

bool is_total(std::string_view cell) { return cell.size() == 5 && lower_case(cell) == "total"; }

Heading::Heading(std::string_view cell) {
  // TCC_HIT[3] is a channel, not a unit.
  static const RE2 with_unit(R"((.*?)\s*[(\[]([^()\[\]\d]+)[)\]])");
  if (!RE2::FullMatch(cell, with_unit, &text, &unit)) {
    text = cell;
  }
  std::ranges::copy_if(lower_case(text), std::back_inserter(key),
                       [](unsigned char c) { return std::isalnum(c) != 0; });
  key += unit == "%" ? "%" : "";  // nvprof has both Time(%) and Time.
}

Header::Header(const Cells& cells, char separator)
    : headings_(cells.begin(), cells.end()), separator_(separator) {}

Column Header::find(std::initializer_list<std::string_view> keys) const {
  for (const std::string_view key : keys) {
    if (const auto found = std::ranges::find(headings_, key, &Heading::key);
        found != headings_.end()) {
      return found - headings_.begin();
    }
  }
  return no_column;
}

Table::Table(Lines& lines, Header header, IsHeader is_header, Trace& trace)
    : lines_(lines),
      header_(std::move(header)),
      is_header_(std::move(is_header)),
      trace_(trace),
      // Semicolons are what a spreadsheet writes where the comma is the decimal mark.
      style_(lines.name(), header_.separator() != ';'),
      units_(header_.size()),
      time_powers_(header_.size()),
      events_before_(trace.events.size() + trace.gpus.size()) {
  for (Column column = 0; column < header_.size(); ++column) {
    set_unit(column, header_[column].unit);
  }
  const std::string_view sample = lines.look_ahead();
  if (std::error_code ignored;
      sample.size() > Input::block_bytes / 2 && fs::is_regular_file(lines.name(), ignored)) {
    constexpr std::size_t least_row_bytes = 100;
    const std::size_t row_bytes =
        sample.size() / (1 + std::ranges::count(sample, lines.terminator()));
    likely_rows_ = fs::file_size(lines.name()) / std::max(row_bytes, least_row_bytes);
  }
  for (std::string_view rest = sample; !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find(lines.terminator()));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    cells_.split(line.substr(0, line.find('\r')), header_.separator());
    for (const std::string_view cell : cells_) {
      style_.observe(cell);
    }
  }
}

void Table::set_unit(Column column, std::string_view unit) {
  units_[column] = unit;
  time_powers_[column] = unit.empty() ? 0 : nanosecond_power(unit);
}

void Table::expect(Column name, Column last_needed) {
  name_ = name;
  last_needed_ = last_needed;
}

bool Table::split_line() {
  bool is_closed = cells_.split(lines_.line(), header_.separator());
  for (int count = 1; !is_closed && (cells_.size() > 1 || name_ == 0) && count < max_lines_in_row;
       ++count) {
    const bool has_more = lines_.extend();
    is_closed = cells_.split(lines_.line(), header_.separator());
    if (!has_more) {
      break;
    }
  }
  return is_closed;
}

bool Table::is_usable() {
  const bool is_closed = split_line();
  if (is_closed && cells_.size() > header_.size() && has_open_bracket(cells_[name_])) {
    cells_.rejoin(name_, cells_.size() - header_.size() + 1);
  }
  // A spreadsheet's user may have added a row of totals.
  if (cells_.size() == 0 || (!std::exchange(has_rows_, true) && take_units()) ||
      (name_ != 0 && is_total(cells_[0]))) {
    return false;
  }
  const bool is_whole = is_closed && cells_.size() > last_needed_;
  if (!is_whole && !lines_.is_terminated() && (cells_.size() > 1 || !is_closed)) {
    is_cut_ = true;
    return false;
  }
  // No header has a cell that is a bare number, and nearly every row begins or ends with one.
  if (cells_.size() > 1 && !has_digit(cells_[0]) && !has_digit(cells_[cells_.size() - 2]) &&
      is_header_(lines_.line())) {
    is_at_header_ = true;
    return false;
  }
  if (cells_.size() > header_.size() || (!is_whole && 2 * cells_.size() > last_needed_ + 2)) {
    reject();
    return false;
  }
  return is_whole && cells_.size() > 1;
}

bool Table::next() {
  while (!is_at_header_ && lines_.next()) {
    if (is_usable()) {
      return true;
    }
  }
  return false;
}

std::optional<std::int64_t> Table::nanoseconds(Column column) const {
  if (column == no_column) {
    return std::nullopt;
  }
  const std::optional<int> power = time_powers_[column];
  if (!power) {
    throw bad_input("{}: the column {} is in '{}', which is not a unit of time", lines_.name(),
                    header_[column].text, units_[column]);
  }
  const std::int64_t bare = *power == 0 ? bare_digits(text(column)) : -1;
  return bare >= 0 ? bare : style_.scaled(text(column), *power);
}

bool Table::take_units() {
  if (name_ == no_column || (!text(name_).empty() && text(name_) != "-") ||
      std::ranges::any_of(cells_,
                          [&](std::string_view cell) { return style_.real(cell).has_value(); })) {
    return false;
  }
  for (Column column = 0; column < header_.size(); ++column) {
    if (!cells_[column].empty() && cells_[column] != "-") {
      set_unit(column, cells_[column]);
    }
  }
  return true;
}

void Table::reject() {
  if (!lines_.is_terminated()) {
    is_cut_ = true;
  } else if (rejected_++ == 0) {
    first_rejected_line_ = lines_.number();
  }
}

void Table::finish() {
  if (rejected_ > 0 && trace_.events.size() + trace_.gpus.size() == events_before_) {
    throw bad_input(
        "{}, line {}: the row does not fit the {} columns of the header, and nor does any other; "
        "export the file again, or quote the cells that hold '{}'",
        lines_.name(), first_rejected_line_, header_.size(), header_.separator());
  }
  if (rejected_ > 0) {
    trace_.warn(fmt::format("{} row(s) that do not fit the header were left out, from line {} on",
                            rejected_, first_rejected_line_));
  }
  if (is_cut_) {
    trace_.warn("it is truncated, so its last row was left out");
  }
}

}  // namespace assay::trace
