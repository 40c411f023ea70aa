#include "harness/problem/npy.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "device/formats.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <fstream>
#include <limits>

namespace assay {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t max_header_bytes = 1 << 16;

/// Reads the Python dictionary that describes the array.
class HeaderText {
 public:
  HeaderText(std::string path, std::string text) : path_(std::move(path)), text_(std::move(text)) {
    std::erase(text_, ' ');
    std::ranges::replace(text_, '"', '\'');
  }

  /// What stands between `open` and the next of `close` after `key`.
  [[nodiscard]] std::string value(std::string_view key, std::string_view open,
                                  std::string_view close) const {
    const std::string prefix = fmt::format("'{}':{}", key, open);
    const std::size_t at = text_.find(prefix);
    const std::size_t end =
        at == std::string::npos ? at : text_.find_first_of(close, at + prefix.size());
    if (end == std::string::npos) {
      throw bad_input("{} has no usable '{}'; save one array of plain numbers with numpy.save",
                      path_, key);
    }
    return text_.substr(at + prefix.size(), end - at - prefix.size());
  }

 private:
  std::string path_;
  std::string text_;
};

using NumpyType = std::pair<std::string_view, ElementType>;
constexpr std::array<NumpyType, 12> numpy_types{{
    {"b1", ElementType::boolean},
    {"i1", ElementType::i8},
    {"u1", ElementType::u8},
    {"i2", ElementType::i16},
    {"u2", ElementType::u16},
    {"i4", ElementType::i32},
    {"u4", ElementType::u32},
    {"i8", ElementType::i64},
    {"u8", ElementType::u64},
    {"f2", ElementType::f16},
    {"f4", ElementType::f32},
    {"f8", ElementType::f64},
}};

ElementType type_of(const std::string& descriptor, const fs::path& path) {
  const std::string code = descriptor.empty() ? "" : descriptor.substr(1);
  const auto* const found = std::ranges::find(numpy_types, code, &NumpyType::first);
  if (found == numpy_types.end()) {
    throw bad_input(
        "{} holds values of type '{}'; convert them to integers or to float16, float32 "
        "or float64 with astype",
        path.string(), descriptor);
  }
  return found->second;
}

std::string read_bytes(std::ifstream& file, std::size_t count) {
  std::string bytes(count, '\0');
  file.read(bytes.data(), static_cast<std::streamsize>(count));
  return bytes;
}

/// Where the file's `position`-th element belongs in row-major order.
std::size_t row_major_index(const Shape& shape, std::size_t position) {
  std::size_t index = 0;
  for (const std::size_t extent : shape) {
    index = index * extent + position % extent;
    position /= extent;
  }
  return index;
}

template <class To>
bool can_hold(ElementType type, long double value) {
  const Format& format = format_of(type);
  if constexpr (std::is_integral_v<To>) {
    return value == std::floor(value) && value >= std::numeric_limits<To>::min() &&
           value <= std::numeric_limits<To>::max();
  } else if constexpr (holds_integers<To>) {
    return value == std::floor(value) && value >= format.lowest && value <= format.highest;
  } else if (is_quantised_float(type)) {  // These saturate, which would hide the loss.
    const bool is_infinity_kept = std::isinf(value) && type == ElementType::e5m2;
    return std::isnan(value) ? format.nan_byte.has_value()
                             : is_infinity_kept || std::abs(value) <= format.highest;
  } else {
    To narrowed{};
    detail::store<To>(&narrowed, 0, value);
    return !std::isfinite(value) || std::isfinite(detail::load<To>(&narrowed, 0));
  }
}

/// The nearest type that NumPy has, and its code there.
std::pair<ElementType, std::string_view> numpy_type_for(ElementType type) {
  const auto* const known = std::ranges::find(numpy_types, type, &NumpyType::second);
  if (known != numpy_types.end()) {
    return {type, known->first};
  }
  if (is_floating(type)) {
    return {ElementType::f32, "f4"};
  }
  return {ElementType::i8, "i1"};
}

}  // namespace

void write_npy(const fs::path& path, Array values, const Shape& shape) {
  constexpr std::size_t alignment = 64;
  const auto [type, code] = numpy_type_for(values.type);
  std::string header = fmt::format("{{'descr': '<{}', 'fortran_order': False, 'shape': ({}{}), }}",
                                   code, fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
  const std::size_t preamble_bytes = magic.size() + 4;
  header.resize(
      ceil_div(preamble_bytes + header.size() + 1, alignment) * alignment - preamble_bytes - 1,
      ' ');
  header += '\n';
  std::string file(magic);
  file += {1, 0, static_cast<char>(header.size() % 256), static_cast<char>(header.size() / 256)};
  file += header;

  const std::size_t data_offset = file.size();
  file.resize(data_offset + values.size * size_of(type));
  const Array saved{&file[data_offset], type, values.size};
  visit_type(values.type, [&]<class T>(T) {
    for (std::size_t index = 0; index < values.size; ++index) {
      if (saved.type == values.type) {
        saved.store<T>(index, values.load<T>(index));
      } else if (is_floating(saved.type)) {
        saved.store<float>(index, values.load<T>(index));
      } else {
        saved.store<std::int8_t>(index, values.load<T>(index));
      }
    }
  });
  write_file_atomically(path, file);
}

NpyHeader read_npy_header(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) {
    throw bad_input("cannot read {}: {}", path.string(), errno_text());
  }
  const std::string preamble = read_bytes(file, magic.size() + 2);
  const char version = preamble[magic.size()];
  if (!preamble.starts_with(magic) || version < 1 || version > 3) {
    throw bad_input("{} is not a .npy file; write it with numpy.save, not savez, savetxt or tofile",
                    path.string());
  }
  const std::string length_bytes = read_bytes(file, version == 1 ? 2 : 4);
  std::size_t length = 0;
  std::memcpy(&length, length_bytes.data(), length_bytes.size());
  if (length > max_header_bytes) {
    throw bad_input("{} has a header past the limit of 64 KiB", path.string());
  }
  const HeaderText text(path.string(), read_bytes(file, length));
  const std::string descriptor = text.value("descr", "'", "'");
  NpyHeader header{.type = type_of(descriptor, path),
                   .is_big_endian = descriptor.starts_with('>'),
                   .is_column_major = text.value("fortran_order", "", ",}") == "True",
                   .data_offset = preamble.size() + length_bytes.size() + length};

  const std::size_t file_bytes = fs::file_size(path);
  const std::size_t room =
      (file_bytes - std::min(file_bytes, header.data_offset)) / size_of(header.type);
  bool overflows = false;
  for (const std::string& word : split(text.value("shape", "(", ")"), ",L")) {
    std::size_t extent = 0;
    const char* const last = word.data() + word.size();
    if (std::from_chars(word.data(), last, extent).ptr != last || extent == 0) {
      throw bad_input("{} has an extent of {}; a buffer needs at least one element", path.string(),
                      word);
    }
    header.shape.push_back(extent);
    overflows = __builtin_mul_overflow(header.size, extent, &header.size) || overflows;
  }
  if (overflows || header.size > room) {
    throw bad_input("{} is cut short: it holds {} values of a {} array; save it again",
                    path.string(), room, shape_text(header.shape));
  }
  return header;
}

void read_npy(const fs::path& path, Array destination) {
  const NpyHeader header = read_npy_header(path);
  if (header.size != destination.size) {
    throw bad_input(
        "{} holds {} values, and its buffer has {}; give the --dims that it was saved at",
        path.string(), header.size, destination.size);
  }
  std::ifstream file(path, std::ios::binary);
  file.seekg(static_cast<std::streamoff>(header.data_offset));
  std::string bytes = read_bytes(file, header.size * size_of(header.type));
  if (!file) {
    throw bad_input("cannot read {}: {}", path.string(), errno_text());
  }

  // A long double holds every value of every element type exactly.
  using Reader = long double (*)(const char*);
  const Reader load = visit_type(header.type, []<class From>(From) -> Reader {
    return [](const char* at) {
      From value;
      std::memcpy(static_cast<void*>(&value), at, sizeof(From));
      return static_cast<long double>(detail::load<From>(&value, 0));
    };
  });
  const std::size_t width = size_of(header.type);
  visit_type(destination.type, [&]<class To>(To) {
    for (std::size_t position = 0; position < header.size; ++position) {
      char* const at = &bytes[position * width];
      if (header.is_big_endian) {
        std::reverse(at, at + width);
      }
      const long double value = load(at);
      if (!can_hold<To>(destination.type, value)) {
        throw bad_input("{} holds {}, which its buffer's type cannot; declare a wider type",
                        path.string(), static_cast<double>(value));
      }
      const std::size_t index =
          header.is_column_major ? row_major_index(header.shape, position) : position;
      destination.store<To>(index, value);
    }
  });
}

}  // namespace assay
