// What the figures show of how a kernel is written. Rules, predictions and advice all ask.
#pragma once

#include "analysis/diagnose/signals.hpp"

namespace assay::diagnose {

/// Whether the signal is known and at the limit or over it.
bool above(const Signals& signals, Signal signal, double limit);

/// Whether the signal is known and under the limit.
bool below(const Signals& signals, Signal signal, double limit);

std::optional<Signal> highest_of(std::initializer_list<Signal> candidates, const Signals& signals);

bool has_wide_loads(const Signals& signals);
bool uses_shared_memory(const Signals& signals);

/// The part that makes up the arithmetic's load, if the counters tell.
std::optional<Signal> busiest_pipe(const Signals& signals);

/// What the threads wait for longest, of the reasons that are known.
std::optional<Signal> longest_stall(const Signals& signals);

/// Whether the grid leaves most of the GPU empty, and is not merely as large as its resources let
/// run.
bool is_grid_too_small(const Signals& signals);

/// Whether the grid is too small, or most multiprocessors get no block.
bool has_too_few_blocks(const Signals& signals);

/// Whether it keeps the matrix cores or the FP32 pipe at work on tiles in shared memory, as a GEMM
/// or an attention kernel does.
bool multiplies_tiles(const Signals& signals);

/// Its threads meet at barriers to pass values through shared memory, as in a tree reduction.
bool works_in_rounds(const Signals& signals);

/// Whether each thread moves only an element or a few.
bool has_short_threads(const Signals& signals);

/// Whether all that the threads load comes from DRAM, so that no cache saves a load.
bool loads_each_byte_once(const Signals& signals);

/// Whether the threads ask for many times the bytes that DRAM moves.
bool rereads(const Signals& signals);

}  // namespace assay::diagnose
