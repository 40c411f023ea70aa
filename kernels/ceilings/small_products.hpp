// What the matrix ceilings of single waves share.
#pragma once

#include <assay/problems.hpp>

namespace assay::kernels {

/// Each wave multiplies a, of rows x depth, by the transpose of each of `chains` matrices b, of
/// columns x depth, and adds up each product `repeats` times. The chains are independent, to cover
/// the instruction's latency.
template <class In, class Out>
struct SmallProducts {
  struct Shape {
    std::size_t rows;
    std::size_t columns;
    std::size_t depth;
    std::size_t chains;
  };

  SmallProducts(Problem& p, Shape shape, std::size_t waves)
      : repeats(static_cast<unsigned>(p.parameter("repeats", {4096}))),
        a(p.input<In>("a", {shape.rows, shape.depth})),
        b(p.input<In>("b", {shape.chains, shape.columns, shape.depth})),
        out(p.output<Out>("out", {waves, shape.chains, shape.rows * shape.columns})) {
    p.flops(2 * out.size() * shape.depth * repeats);
    auto expected = p.expect(out, [shape, a = a, b = b, repeats = repeats](std::size_t i) {
      const std::size_t cells = shape.rows * shape.columns;
      const std::size_t row = i % cells / shape.columns;
      const std::size_t column = i / cells % shape.chains * shape.columns + i % shape.columns;
      double sum = 0;
      for (std::size_t step = 0; step < shape.depth; ++step) {
        sum += a.host(row * shape.depth + step) * b.host(column * shape.depth + step);
      }
      return repeats * sum;
    });
    expected.terms(shape.depth);
    if constexpr (std::is_same_v<In, double>) {
      // Adding one value many times rounds the same way each time, which no bound for a sum allows.
      // Whole numbers of 19 bits keep every sum exact, and are still too wide for FP32's products.
      const auto whole = [](std::size_t, Random& random) {
        return static_cast<double>(random.below(1U << 19U)) - 0x1p18;
      };
      a.fill(whole);
      b.fill(whole);
      expected.exact();
    }
  }

  unsigned repeats;
  Buffer<In> a;
  Buffer<In> b;
  Buffer<Out> out;
};

}  // namespace assay::kernels
