#include "harness/problem/shrinking.hpp"

#include "base/error.hpp"

#include <algorithm>
#include <bit>

namespace assay {
namespace {

/// How many times the limit the declaration's size is.
double excess_of(const Declaration& declaration, SizeLimit limit) {
  double elements = 0;
  for (const DeclaredBuffer& buffer : declaration.buffers()) {
    elements +=
        buffer.spec.role != detail::Role::scratch ? static_cast<double>(buffer.spec.size) : 0;
  }
  const Work work = declaration.total_work();
  return std::max(elements / limit.elements, std::max(work.flops, work.items) / limit.operations);
}

}  // namespace

std::size_t halved(std::size_t size) {
  const std::size_t odd_factor = size >> std::countr_zero(size);
  if (odd_factor == 1) {
    return std::max<std::size_t>(size / 2, 1);
  }
  return size / odd_factor * (odd_factor / 2 | 1U);
}

Shape affordable_shape(const Declaration& declaration, const std::vector<Body>& bodies,
                       const DeviceInfo& device, SizeLimit limit) {
  Shape shape = declaration.shape();
  double excess = excess_of(declaration, limit);
  const auto shrink = [&](std::size_t axis) {
    Shape smaller = shape;
    smaller[axis] = halved(shape[axis]);
    try {
      const Declaration there(declaration.problem(), bodies, smaller, device);
      if (there.shape() != smaller || excess_of(there, limit) >= excess) {
        return false;
      }
      excess = excess_of(there, limit);
    } catch (const Error&) {
      return false;  // The problem is not defined there.
    }
    shape = std::move(smaller);
    return true;
  };
  // No dim goes below a usual tile while another could still shrink, and none below a few rows.
  for (const std::size_t least : {256, 64, 16, 4}) {
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      bool can_shrink = declaration.dims()[axis].kind == detail::DimKind::size;
      while (can_shrink && excess > 1 && halved(shape[axis]) >= least) {
        can_shrink = shrink(axis);
      }
    }
  }
  return shape;
}

}  // namespace assay
