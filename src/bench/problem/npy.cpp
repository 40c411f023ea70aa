#include "bench/problem/npy.hpp"

#include "base/error.hpp"
#include "base/text.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <fstream>
#include <limits>
#include <map>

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

ElementType type_of(const std::string& descriptor, const fs::path& path) {
  using enum ElementType;
  static const std::map<std::string, ElementType> types{
      {"b1", u8},  {"i1", i8},  {"u1", u8},  {"i2", i16}, {"u2", u16}, {"i4", i32},
      {"u4", u32}, {"i8", i64}, {"u8", u64}, {"f2", f16}, {"f4", f32}, {"f8", f64},
  };
  const auto found = types.find(descriptor.empty() ? "" : descriptor.substr(1));
  if (found == types.end()) {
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
bool can_hold(long double value) {
  if constexpr (std::is_integral_v<To>) {
    return value == std::floor(value) && value >= std::numeric_limits<To>::min() &&
           value <= std::numeric_limits<To>::max();
  } else {
    return !std::isfinite(value) || std::isfinite(detail::widen(detail::narrow<To>(value)));
  }
}

}  // namespace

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
    throw bad_input("{} changed during the run; run again", path.string());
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
      return static_cast<long double>(detail::widen(value));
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
      if (!can_hold<To>(value)) {
        throw bad_input("{} holds {}, which its buffer's type cannot; declare a wider type",
                        path.string(), static_cast<double>(value));
      }
      const std::size_t index =
          header.is_column_major ? row_major_index(header.shape, position) : position;
      static_cast<To*>(destination.data)[index] = detail::narrow<To>(value);
    }
  });
}

}  // namespace assay
