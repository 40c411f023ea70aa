#include "harness/plan/dims.hpp"

#include "base/error.hpp"
#include "base/text.hpp"

#include <charconv>
#include <cmath>
#include <limits>

namespace assay {
namespace {

// Past this a double skips whole numbers, and no memory comes near it.
constexpr double max_size = 0x1p53;

double parse_number(const std::string& text, std::string_view word) {
  double value = 0;
  const char* const last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, value);
  if (error == std::errc::result_out_of_range) {
    return std::numeric_limits<double>::infinity();
  }
  if (error != std::errc() || end != last || std::isnan(value)) {
    throw bad_input(
        "--dims: '{}' is not a size; write 4096, 1e8, 2^20 or 256..8192*2, with spaces "
        "between sizes and no commas",
        word);
  }
  return value;
}

std::size_t parse_size(std::string_view text, std::string_view word) {
  std::string digits(text);
  std::erase_if(digits, [](char c) { return c == '_' || c == '\''; });
  const std::size_t caret = digits.find('^');
  double value = parse_number(digits.substr(0, caret), word);
  if (caret != std::string::npos && value > 0) {
    value = std::pow(value, parse_number(digits.substr(caret + 1), word));
  }
  if (value >= max_size) {
    throw bad_input("--dims: {} is too large; a size is below 2^53", text);
  }
  // "1.000" is a thousand in much of the world.
  const bool is_ambiguous =
      digits.find('.') != std::string::npos && digits.find('e') == std::string::npos;
  if (value < 1 || value != std::floor(value) || is_ambiguous) {
    throw bad_input("--dims: {} is not a size; a size is a whole number of 1 or more", text);
  }
  return static_cast<std::size_t>(value);
}

[[noreturn]] void refuse_too_many() {
  throw bad_input("--dims gives more than the limit of {} shapes; use a larger step", max_shapes);
}

std::vector<std::size_t> parse_word(std::string_view word) {
  const std::size_t dots = word.find("..");
  if (dots == std::string_view::npos) {
    return {parse_size(word, word)};
  }
  const std::string_view rest = word.substr(dots + 2);
  std::size_t step_at = rest.find_last_of("*+");
  if (step_at != std::string_view::npos && step_at > 0 && rest[step_at - 1] == 'e') {
    step_at = std::string_view::npos;  // The sign of an exponent, as in 1e+6.
  }
  const bool has_step = step_at != std::string_view::npos;
  const bool multiplies = has_step && rest[step_at] == '*';
  const std::size_t first = parse_size(word.substr(0, dots), word);
  const std::size_t last = parse_size(rest.substr(0, step_at), word);
  const std::size_t step = has_step ? parse_size(rest.substr(step_at + 1), word) : 1;
  if (first > last || (multiplies && step < 2)) {
    throw bad_input("--dims: the range {} does not rise; write it like 256..8192*2", word);
  }
  std::vector<std::size_t> values{first};
  while (multiplies ? values.back() <= last / step : values.back() + step <= last) {
    if (values.size() == max_shapes) {
      refuse_too_many();
    }
    values.push_back(multiplies ? values.back() * step : values.back() + step);
  }
  return values;
}

}  // namespace

bool looks_like_dims(std::string_view word) {
  if (word.starts_with('-')) {
    word.remove_prefix(1);
  }
  return !word.empty() && word.front() >= '0' && word.front() <= '9' &&
         word.find_first_not_of("0123456789eExXkKmMgG_'^*+.,- ") == std::string_view::npos;
}

Sweep parse_dims(std::string_view text) {
  Sweep axes;
  for (const std::string& word : split(lower_case(text), " x")) {
    axes.push_back(parse_word(word));
  }
  if (axes.empty()) {
    throw bad_input("--dims needs at least one size, as in --dims 4096");
  }
  return axes;
}

std::vector<Shape> combine(const Sweep& axes) {
  std::vector<Shape> shapes(1);
  for (const std::vector<std::size_t>& values : axes) {
    if (shapes.size() * values.size() > max_shapes) {
      refuse_too_many();
    }
    std::vector<Shape> longer;
    for (const Shape& shape : shapes) {
      for (const std::size_t value : values) {
        longer.emplace_back(shape).push_back(value);
      }
    }
    shapes = std::move(longer);
  }
  return shapes;
}

}  // namespace assay
