#pragma once

#include "lanes/rewrite/syntax.hpp"

namespace assay::lanes {

/// Makes a device function report each statement, loop and turn to the runtime, and refuse its
/// assembly. `open` is the brace of its body.
void instrument_body(TokenList& tokens, std::size_t open);

}  // namespace assay::lanes
