#pragma once

#include <fmt/core.h>

#include <string>
#include <vector>

namespace assay::test {

/// The bytes of a version 1 .npy file.
template <class T>
std::string npy_file(const std::string& descriptor, const std::string& shape,
                     const std::vector<T>& values, bool is_column_major = false) {
  const std::string header = fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': {}, }}\n",
                                         descriptor, is_column_major ? "True" : "False", shape);
  std::string bytes = "\x93NUMPY";
  bytes += {1, 0, static_cast<char>(header.size() % 256), static_cast<char>(header.size() / 256)};
  bytes += header;
  return bytes.append(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
}

}  // namespace assay::test
