#include "harness/plan/shapes.hpp"

#include "base/error.hpp"
#include "base/text.hpp"

#include <algorithm>
#include <array>

namespace assay {
namespace {

bool is_size(const DeclaredDim& dim) { return dim.kind == detail::DimKind::size; }

std::size_t prime_at_most(std::size_t limit) {
  const auto is_prime = [](std::size_t value) {
    for (std::size_t factor = 2; factor * factor <= value; ++factor) {
      if (value % factor == 0) {
        return false;
      }
    }
    return true;
  };
  while (!is_prime(limit)) {
    --limit;
  }
  return limit;
}

/// Larger than a usual tile where the rank allows, and different on each axis.
std::array<std::size_t, 3> prime_limits(std::size_t sizes) {
  if (sizes == 1) {
    return {100'003, 0, 0};
  }
  return sizes <= 3 ? std::array<std::size_t, 3>{263, 131, 257}
                    : std::array<std::size_t, 3>{13, 7, 11};
}

std::size_t shrunk_size(std::size_t size, std::size_t limit) {
  const std::size_t even_part = std::min(size & (~size + 1), limit);
  for (std::size_t candidate = limit / even_part * even_part;
       size > limit && candidate >= limit / 4; candidate -= even_part) {
    if (size % candidate == 0) {
      return candidate;
    }
  }
  // It has a large prime factor, for which an odd number stands in.
  return size <= limit ? size : even_part * (limit / 2 / even_part | 1U);
}

}  // namespace

std::vector<Shape> neighbours_of(const Declaration& declaration, const Shape& shape) {
  std::vector<Shape> shapes;
  for (const std::size_t extra : {0, 3, 2, 4, 8}) {
    Shape& near = shapes.emplace_back(shape);
    for (std::size_t axis = 0; axis < near.size(); ++axis) {
      if (declaration.dims()[axis].kind == detail::DimKind::size) {
        near[axis] = (near[axis] + 15) / 16 * 16 + extra;
      }
    }
  }
  return shapes;
}

Shape shrunk(const Declaration& declaration, Shape shape) {
  const std::vector<DeclaredDim>& dims = declaration.dims();
  const auto sizes = static_cast<std::size_t>(std::ranges::count_if(dims, is_size));
  constexpr std::array<std::size_t, 5> limits{1, 1 << 17, 512, 256, 16};
  for (std::size_t axis = 0; axis < dims.size(); ++axis) {
    if (is_size(dims[axis])) {
      shape[axis] = shrunk_size(shape[axis], limits.at(std::min(sizes, limits.size() - 1)));
    }
  }
  return shape;
}

std::vector<Shape> listed_shapes(const Declaration& declaration, bool all) {
  for (const auto list : {detail::ShapeList::all, detail::ShapeList::standard}) {
    const std::vector<Shape>& shapes = declaration.listed_shapes(list);
    if (!shapes.empty() && (all || list == detail::ShapeList::standard)) {
      return shapes;
    }
  }
  Sweep axes;
  for (const DeclaredDim& dim : declaration.dims()) {
    axes.push_back(dim.defaults);
  }
  return combine(axes);
}

std::vector<Shape> shapes_for(const Declaration& declaration, const Sweep& argument) {
  const std::vector<DeclaredDim>& dims = declaration.dims();
  std::vector<Shape> shapes;
  if (dims.size() == 1 || (argument.size() == 1 && std::ranges::any_of(dims, is_size))) {
    for (const std::vector<std::size_t>& values : argument) {
      for (const std::size_t value : values) {
        Shape& shape = shapes.emplace_back();
        for (const DeclaredDim& dim : dims) {
          shape.push_back(is_size(dim) || dims.size() == 1 ? value : dim.value);
        }
      }
    }
    return shapes;
  }

  Sweep axes = argument;
  while (axes.size() < dims.size() && !is_size(dims[axes.size()])) {
    axes.push_back({dims[axes.size()].value});
  }
  if (axes.size() != dims.size()) {
    std::vector<std::string> names;
    std::ranges::transform(dims, std::back_inserter(names), &DeclaredDim::name);
    throw bad_input("{} takes {} dims ({}), and --dims gave {}", declaration.problem(), dims.size(),
                    join(names, " "), argument.size());
  }
  return combine(axes);
}

std::vector<Shape> odd_shapes(const Declaration& declaration, const std::vector<Shape>& timed) {
  const std::vector<DeclaredDim>& dims = declaration.dims();
  const auto sizes = static_cast<std::size_t>(std::ranges::count_if(dims, is_size));
  std::vector<Shape> shapes;
  using Limits = std::array<std::size_t, 3>;
  for (const Limits& limits : {Limits{1, 1, 1}, Limits{7, 3, 5}, prime_limits(sizes)}) {
    Shape shape = timed.front();
    for (std::size_t axis = 0, size = 0; axis < dims.size(); ++axis) {
      if (is_size(dims[axis])) {
        const std::size_t largest =
            std::ranges::max(timed, {}, [&](const Shape& other) { return other[axis]; })[axis];
        shape[axis] = prime_at_most(std::min(largest, limits.at(size++ % limits.size())));
      }
    }
    if (std::ranges::count(timed, shape) == 0 && std::ranges::count(shapes, shape) == 0) {
      shapes.push_back(shape);
    }
  }
  return shapes;
}

}  // namespace assay
