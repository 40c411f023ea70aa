// Rewrites the declarations of kernels and of variables in GPU memory. What the new text calls is
// in include/assay/lanes/model/kernel.hpp.
#pragma once

#include "lanes/rewrite/syntax.hpp"

#include <set>

namespace assay::lanes {

/// `__global__ void f(int n) { BODY }` becomes `void f(int n) { stage(..., [=] { BODY }); }`. The
/// host can then call the kernel as a function, so overloads, deduction and conversions all work.
void stage_kernel(TokenList& tokens, const MarkedDeclaration& kernel);

/// `__shared__ T a[4];` becomes a typedef of `T[4]`, and a reference `a` to the running block's
/// memory. `names_in_scope` are the shared variables that its scope has so far, and gains these.
void bind_shared_variables(TokenList& tokens, const MarkedDeclaration& declaration,
                           std::set<std::string_view>& names_in_scope);

/// `__device__ T a[4];` gains a call that tells the runtime the variable's bounds.
void register_device_variables(TokenList& tokens, const MarkedDeclaration& declaration,
                               std::size_t marker);

/// `__attribute__((ext_vector_type(4)))` is Clang's, and counts elements. It becomes GCC's
/// `vector_size(sizeof(T) * (4))`, which counts bytes and gives the elements no names such as x.
/// `keyword` is the index of ext_vector_type.
void rewrite_vector_type(TokenList& tokens, std::size_t keyword);

}  // namespace assay::lanes
