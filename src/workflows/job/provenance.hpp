// Where a record's numbers came from.
#pragma once

#include "base/process.hpp"
#include "compile/module.hpp"
#include "record/environment.hpp"

namespace assay {

/// This machine and this build, with the built-in kernels as the first source.
Environment describe_environment(const DeviceInfo& device, const Command& command);

/// The same without them.
Environment describe_machine(const std::optional<DeviceInfo>& device, const Command& command);

Source describe_source(const compile::Compilation& job, const compile::CompiledModule& module);

/// The commit that the source lies in, and whether it, its headers or its further sources differ.
void add_git_state(Source& source);

}  // namespace assay
