// What nvcc and its headers take, and HIP's compiler does not.
#include "port/hazards/hazard.hpp"

namespace assay::port {

void find_dialect_hazards(const Study& /*study*/, Hazards& /*hazards*/) {}

}  // namespace assay::port
