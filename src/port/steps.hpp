// What a first port and a resumed one both do.
#pragma once

#include "port/plan.hpp"
#include "port/port.hpp"

namespace assay::port {

/// Records the compiler for AMD, or that there is none.
void note_toolchain(const Target& target, PortRecord& record);

Checked check_baseline(Verifier& verifier, const Version& version, const Program& program,
                       const Target& target, const std::string& label, Latitude latitude,
                       const ProgramCheck* earlier = nullptr);
void check_baseline_b(const Plan& plan, const PortOptions& options, Verifier& verifier,
                      PortRecord& record);

/// Needs libclang.
void plan_for_tuning(Plan& plan, const fs::path& out, const PortRecord& record);

}  // namespace assay::port
