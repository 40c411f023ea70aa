#pragma once

#include "lanes/rewrite/syntax.hpp"

namespace assay::lanes {

/// Makes a device function report its progress to the runtime, which orders the lanes of a wave by
/// that and gives a fault its line. `open` is the brace of its body. In outline:
///
///   statement;      becomes   at(number, line); statement;
///   while (c) S     becomes   { Scope loop; while (c) { Turn turn; S } }
///   if (c) return;  becomes   if (c) { return_early(); return; }
///   asm("...");     becomes   refuse_assembly();
void instrument_body(TokenList& tokens, std::size_t open);

}  // namespace assay::lanes
