// NumPy's .npy files, versions 1 to 3.
#pragma once

#include "base/files.hpp"
#include "device/elements.hpp"
#include "record/result.hpp"

namespace assay {

struct NpyHeader {
  ElementType type = ElementType::f32;
  Shape shape;
  std::size_t size = 1;
  bool is_big_endian = false;
  bool is_column_major = false;
  std::size_t data_offset = 0;
};

/// Also confirms that the file is as long as its header says.
NpyHeader read_npy_header(const fs::path& path);

/// Stores the values in row-major order, converted to the host array's type. Floating-point values
/// are rounded; a value that the type cannot hold is an error.
void read_npy(const fs::path& path, Array destination);

/// Saves a host array. A type that NumPy lacks becomes a wider one, which holds its values exactly.
void write_npy(const fs::path& path, Array values, const Shape& shape);

}  // namespace assay
