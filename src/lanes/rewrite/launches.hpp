// Rewrites the host's launches of kernels, and its calls about memory.
#pragma once

#include "lanes/rewrite/syntax.hpp"

namespace assay::lanes {

/// `kernel<<<configuration>>>(arguments)` becomes `kernel(arguments), dispatch(configuration)`: the
/// call stages the kernel, and dispatch runs it. Does nothing unless a launch's `<<<` is at `open`.
void rewrite_launch(TokenList& tokens, std::size_t open);

/// `cudaLaunchKernel((void*)kernel, ...)` becomes `cudaLaunchKernel(kernel, ...)`, because the lane
/// model needs the kernel's type to unpack its arguments. `argument` is where the cast would begin.
void erase_kernel_cast(TokenList& tokens, std::size_t argument);

/// If the word calls the runtime to allocate, copy or clear memory, the call gets to know its line.
void note_memory_call(TokenList& tokens, std::size_t name);

}  // namespace assay::lanes
