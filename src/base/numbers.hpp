// Numbers as profilers print them and spreadsheets save them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace assay {

/// The value of up to 18 bare digits, else -1. Nearly every cell of a large trace is one, and this
/// is several times quicker than the general way.
inline std::int64_t bare_digits(std::string_view text) {
  std::uint64_t value = 0;
  bool is_bare = !text.empty() && text.size() <= 18;
  for (const char c : text) {
    const auto digit = static_cast<unsigned char>(c - '0');
    is_bare &= digit <= 9;
    value = 10 * value + digit;
  }
  return is_bare ? static_cast<std::int64_t>(value) : -1;
}

/// `text`, a plain decimal such as "249.216" or "1.5e3", times ten to the `power`, rounded once.
/// It never passes through a double, which would lose the end of a timestamp.
std::optional<std::int64_t> scale_decimal(std::string_view text, int power);

/// The power of ten that turns a unit of time, such as "us" or "msecond", into nanoseconds.
std::optional<int> nanosecond_power(std::string_view unit);

/// Reads 1,234.5 and 1.234,5 alike. A number such as 1,234 could be either, so it follows the
/// file's other numbers.
class NumberStyle {
 public:
  /// With `assume_point`, a file that gives no evidence has decimal points; else such a number is
  /// refused. `origin` names the file in that message.
  NumberStyle(std::string origin, bool assume_point)
      : origin_(std::move(origin)), has_point_(assume_point) {}

  /// Takes `text` as evidence if it can be read in only one way.
  void observe(std::string_view text);

  /// Nothing if `text` is not a finite number.
  [[nodiscard]] std::optional<double> real(std::string_view text) const;
  [[nodiscard]] std::optional<std::int64_t> scaled(std::string_view text, int power) const;

 private:
  [[nodiscard]] std::string plain(std::string_view text) const;

  std::string origin_;
  bool has_point_;
  bool has_comma_groups_ = false;
  bool has_comma_ = false;  ///< It prevails: Nsight Compute mixes plain numbers into German ones.
};

}  // namespace assay
