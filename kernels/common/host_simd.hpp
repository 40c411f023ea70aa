#pragma once

/// Compiles a function twice, and picks the AVX and FMA copy on processors that have them.
#ifdef __x86_64__
#define ASSAY_WIDE_VECTORS __attribute__((target_clones("fma", "default")))
#else
#define ASSAY_WIDE_VECTORS
#endif
