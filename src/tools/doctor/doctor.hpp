#pragma once

#include "record/checkup.hpp"

namespace assay::doctor {

/// Looks for each part as the command that uses it does.
Checkup examine_machine();

}  // namespace assay::doctor
