#pragma once

namespace assay::lanes {

class Grid;

/// Runs a launch, unless it repeats an earlier one on memory that it is known to leave as it is.
/// Programs that time themselves repeat a launch hundreds of times. Throws a Fault.
void run_unless_repeated(Grid& grid);

/// Memory has been freed, which earlier launches may have touched.
void forget_repeats();

}  // namespace assay::lanes
