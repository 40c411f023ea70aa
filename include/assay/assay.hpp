// All that a kernel file includes. See docs/kernel-files.md.
#pragma once

#include <assay/buffer.hpp>
#include <assay/detail/registry.hpp>
#include <assay/gpu.hpp>
#include <assay/problem.hpp>

/// Defines the problem `name`. The body runs once for each shape, before any buffer exists.
#define ASSAY_PROBLEM(name, problem) ASSAY_DETAIL_BLOCK(name, problem, definition, __COUNTER__)

/// Adds variants to the problem `name`, which is built in or defined in the same file.
#define ASSAY_EXTEND(name, problem) ASSAY_DETAIL_BLOCK(name, problem, extension, __COUNTER__)
