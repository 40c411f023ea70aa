// What a first port and a resumed one both do.
#pragma once

#include "tools/port/plan.hpp"
#include "tools/port/port.hpp"

namespace assay::port {

/// Records the compiler for AMD, or that there is none.
void note_toolchain(const Platform& target, PortRecord& record);

Checked check_baseline(Verifier& verifier, const Version& version, const Program& program,
                       const Platform& target, const std::string& label, Latitude latitude,
                       const ProgramCheck* earlier = nullptr);
void check_baseline_b(const Plan& plan, const PortOptions& options, Verifier& verifier,
                      PortRecord& record);

/// Needs libclang.
void plan_for_tuning(Plan& plan, const fs::path& out, const PortRecord& record);

}  // namespace assay::port
