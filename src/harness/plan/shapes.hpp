// Which shapes a problem runs at.
#pragma once

#include "harness/plan/dims.hpp"
#include "harness/problem/declaration.hpp"

#include <vector>

namespace assay {

/// The problem's own shapes: its defaults, or with `all` those it lists for -a.
std::vector<Shape> listed_shapes(const Declaration& declaration, bool all);

/// Fits one --dims to the problem. One word sets every size alike; parameters may be left out; a
/// problem with a single dim takes each word as a shape.
std::vector<Shape> shapes_for(const Declaration& declaration, const Sweep& argument);

/// Tiny and prime shapes, none larger than what is being timed and none among it.
std::vector<Shape> odd_shapes(const Declaration& declaration, const std::vector<Shape>& timed);

/// Shapes near one: with its sizes rounded up to multiples of 16, and then a little past those.
std::vector<Shape> neighbours_of(const Declaration& declaration, const Shape& shape);

/// A shape that is small enough for the lane model. Each size keeps as many of its factors as fit,
/// so a kernel that needs whole tiles still gets them, and one that was given an edge still has
/// one.
Shape shrunk(const Declaration& declaration, Shape shape);

}  // namespace assay
