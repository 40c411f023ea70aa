#pragma once

#include "compile/module.hpp"
#include "record/resources.hpp"

#include <string>
#include <vector>

namespace assay::compile {

/// Compiles a file's kernels to machine code, and reports them under their mangled names.
std::vector<KernelResources> measure_resources(const Compilation& job,
                                               const std::string& architecture);

/// Without its result, parameters and the namespaces that say nothing.
std::string readable_name(const std::string& symbol);

/// From the remarks of clang's kernel-resource-usage pass.
std::vector<KernelResources> parse_amd_remarks(const std::string& text,
                                               const std::string& architecture);

/// From what ptxas -v prints, and the PTX for the kernels' launch bounds.
std::vector<KernelResources> parse_ptxas_report(const std::string& text, const std::string& ptx,
                                                const std::string& architecture);

}  // namespace assay::compile
