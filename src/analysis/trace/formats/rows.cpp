#include "analysis/trace/formats/rows.hpp"

#include "base/text.hpp"

#include <algorithm>
#include <cctype>

namespace assay::trace {
namespace {

// A quoted name may hold line ends; a stray quote must not swallow the file.
constexpr int max_lines_in_row = 64;

constexpr std::size_t batch_rows = 4096;
constexpr std::size_t batch_bytes = 1 << 20;
constexpr std::size_t max_kept_row_bytes = 1024;

bool has_digit(std::string_view text) {
  return std::ranges::any_of(text, [](unsigned char c) { return std::isdigit(c) != 0; });
}

bool has_open_bracket(std::string_view name) {
  const auto count = [&](char c) { return std::ranges::count(name, c); };
  return count('(') + count('<') > count(')') + count('>');
}

}  // namespace

bool is_total(std::string_view cell) { return cell.size() == 5 && lower_case(cell) == "total"; }

Rows::Rows(Lines& lines, RowLayout layout) : lines_(lines), layout_(std::move(layout)) {}

const Row* Rows::next() {
  while (taken_ == current_.count) {
    if (current_.end != End::none) {
      is_at_header_ = current_.end == End::header;
      return nullptr;
    }
    if (filling_.valid()) {
      filling_.get();
    } else {
      fill(coming_);
    }
    std::swap(current_, coming_);
    taken_ = 0;
    if (current_.end == End::none) {
      filling_ = std::async(std::launch::async, [this] { fill(coming_); });
    }
  }
  return &current_.rows[taken_++];
}

void Rows::fill(Batch& batch) {
  batch.rows.reserve(batch_rows);
  std::size_t count = 0;
  End end = End::none;
  for (std::size_t bytes = 0; end == End::none && count < batch_rows && bytes < batch_bytes;) {
    if (!lines_.next()) {
      end = End::file;
      break;
    }
    Row& row = count < batch.rows.size() ? batch.rows[count] : batch.rows.emplace_back();
    if (row.text.size() > max_kept_row_bytes) {
      std::exchange(row, {});  // Assigning would keep the string's memory.
    }
    row.fit = judge(row, split(row));
    bytes += row.text.size();
    end = row.fit == Row::Fit::header ? End::header : End::none;
    count += end == End::none && row.cells.size() > 0 ? 1 : 0;
  }
  batch.count = count;
  batch.end = end;
}

bool Rows::split(Row& row) {
  const auto split_line = [&] {
    row.text = lines_.line();
    return row.cells.split(row.text, layout_.separator);
  };
  bool is_closed = split_line();
  for (int count = 1; !is_closed && (row.cells.size() > 1 || layout_.name == 0) &&
                      count < max_lines_in_row && lines_.extend();
       ++count) {
    is_closed = split_line();
  }
  row.line = lines_.number();
  row.is_terminated = lines_.is_terminated();
  return is_closed;
}

Row::Fit Rows::judge(Row& row, bool is_closed) const {
  Cells& cells = row.cells;
  if (is_closed && cells.size() > layout_.columns && has_open_bracket(cells[layout_.name])) {
    cells.rejoin(layout_.name, cells.size() - layout_.columns + 1);
  }
  // A spreadsheet's user may have added a row of totals.
  if (cells.size() == 0 || (layout_.name != 0 && is_total(cells[0]))) {
    return Row::Fit::other;
  }
  const bool is_whole = is_closed && cells.size() > layout_.last_needed;
  if (!is_whole && !row.is_terminated && (cells.size() > 1 || !is_closed)) {
    return Row::Fit::broken;
  }
  // No header has a cell that is a bare number, and nearly every row begins or ends with one.
  if (cells.size() > 1 && !has_digit(cells[cells.size() - 2]) && !has_digit(cells[0]) &&
      layout_.is_header(row.text)) {
    return Row::Fit::header;
  }
  if (cells.size() > layout_.columns || (!is_whole && 2 * cells.size() > layout_.last_needed + 2)) {
    return Row::Fit::broken;
  }
  return is_whole && cells.size() > 1 ? Row::Fit::whole : Row::Fit::other;
}

}  // namespace assay::trace
