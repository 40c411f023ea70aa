#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

namespace assay {

/// In the order in which they are tried: a comma is the likeliest to be there by chance.
inline constexpr std::array cell_separators{'\t', ';', '|', ','};

/// Splits lines of CSV without copying them, which a file of a million rows needs. It also takes
/// the undoubled quotes that AMD's profilers leave inside a quoted name.
class Cells {
 public:
  /// False if the line ends inside quotes. The cells are trimmed, and last as long as the line
  /// and until the next call.
  bool split(std::string_view line, char separator);

  [[nodiscard]] std::size_t size() const { return cells_.size(); }
  [[nodiscard]] auto begin() const { return cells_.begin(); }
  [[nodiscard]] auto end() const { return cells_.end(); }

  /// Empty past the last cell.
  std::string_view operator[](std::size_t index) const {
    return index < cells_.size() ? cells_[index] : std::string_view();
  }

  /// Makes one cell of the `count` unquoted cells from `first` on, separators included.
  void rejoin(std::size_t first, std::size_t count);

 private:
  std::string_view without_doubled_quotes(std::string_view text);

  std::vector<std::string_view> cells_;
  std::string unquoted_;
};

}  // namespace assay
