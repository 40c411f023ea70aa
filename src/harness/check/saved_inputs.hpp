#pragma once

#include "harness/check/workspace.hpp"

namespace assay {

/// Writes each input of the workspace into `folder` as a .npy file, which Draw::folder reads back.
/// It writes nothing if they are very large.
void save_inputs(DeviceMemory& device, const Declaration& declaration, const Workspace& workspace,
                 const fs::path& folder);

}  // namespace assay
