// The sizes and buffers of the built-in problems, for use inside ASSAY_EXTEND.
#pragma once

#include <assay/assay.hpp>

#include <cstddef>
#include <cstdint>

namespace assay::problems {

/// c = a b, all row-major: a is m x k, b is k x n.
struct Sgemm {
  explicit Sgemm(Problem& problem)
      : m(problem.dim("m")),
        k(problem.dim("k")),
        n(problem.dim("n")),
        a(problem.buffer<float>("a")),
        b(problem.buffer<float>("b")),
        c(problem.buffer<float>("c")) {}

  std::size_t m;
  std::size_t k;
  std::size_t n;
  Buffer<float> a;
  Buffer<float> b;
  Buffer<float> c;
};

/// out[i] = in[i].
struct Copy {
  explicit Copy(Problem& problem)
      : n(problem.dim("n")), in(problem.buffer<float>("in")), out(problem.buffer<float>("out")) {}

  std::size_t n;
  Buffer<float> in;
  Buffer<float> out;
};

/// a[i] = b[i] + scalar * c[i].
struct Triad {
  static constexpr float scalar = 0.4F;

  explicit Triad(Problem& problem)
      : n(problem.dim("n")),
        a(problem.buffer<float>("a")),
        b(problem.buffer<float>("b")),
        c(problem.buffer<float>("c")) {}

  std::size_t n;
  Buffer<float> a;
  Buffer<float> b;
  Buffer<float> c;
};

/// sum[0] = in[0] + ... + in[n - 1].
struct Reduce {
  explicit Reduce(Problem& problem)
      : n(problem.dim("n")), in(problem.buffer<float>("in")), sum(problem.buffer<float>("sum")) {}

  std::size_t n;
  Buffer<float> in;
  Buffer<float> sum;
};

/// out is the transpose of in, which is rows x columns and row-major.
struct Transpose {
  explicit Transpose(Problem& problem)
      : rows(problem.dim("rows")),
        columns(problem.dim("columns")),
        in(problem.buffer<float>("in")),
        out(problem.buffer<float>("out")) {}

  std::size_t rows;
  std::size_t columns;
  Buffer<float> in;
  Buffer<float> out;
};

/// bins[index[i]] += values[i], with one bin for every 16 updates.
struct Scatter {
  explicit Scatter(Problem& problem)
      : n(problem.dim("n")),
        index(problem.buffer<std::uint32_t>("index")),
        values(problem.buffer<float>("values")),
        bins(problem.buffer<float>("bins")) {}

  std::size_t n;
  Buffer<std::uint32_t> index;
  Buffer<float> values;
  Buffer<float> bins;
};

/// out[r][c] = sum of weights[i][j] * in[r + i - width / 2][c + j - width / 2], zero outside.
struct Conv2d {
  explicit Conv2d(Problem& problem)
      : rows(problem.dim("rows")),
        columns(problem.dim("columns")),
        width(problem.dim("width")),
        in(problem.buffer<float>("in")),
        weights(problem.buffer<float>("weights")),
        out(problem.buffer<float>("out")) {}

  std::size_t rows;
  std::size_t columns;
  std::size_t width;
  Buffer<float> in;
  Buffer<float> weights;
  Buffer<float> out;
};

/// out[i] is in[i] after `depth` square roots in a row.
struct Sqrt {
  explicit Sqrt(Problem& problem)
      : n(problem.dim("n")),
        depth(problem.dim("depth")),
        in(problem.buffer<double>("in")),
        out(problem.buffer<double>("out")) {}

  std::size_t n;
  std::size_t depth;
  Buffer<double> in;
  Buffer<double> out;
};

/// Waits by the device's own clock, then stores the time waited, capped at the time asked for.
struct Spin {
  explicit Spin(Problem& problem)
      : microseconds(problem.dim("microseconds")),
        waited_ns(problem.buffer<std::uint64_t>("waited_ns")) {}

  std::size_t microseconds;
  Buffer<std::uint64_t> waited_ns;
};

}  // namespace assay::problems
