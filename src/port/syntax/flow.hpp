// Forward data flow: where a result goes. Code::depends_on looks the other way.
#pragma once

#include "port/syntax/code.hpp"

namespace assay::port {

/// Follows the result of `source` through expressions, variables, arguments and returns. `visit`
/// sees, once, each node that carries the result, and returns whether to follow it on from there.
/// Every node that it sees has a parent.
void follow_result(const Code& code, const Node& source, const NodeTest& visit);

/// The local variable or parameter that an assignment changes, in whole or in an element. Null if
/// it writes where other threads can read: through a pointer, to __shared__ or to a global.
const Node* local_assigned_by(const Code& code, const Node& assignment);

}  // namespace assay::port
