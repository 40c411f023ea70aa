// Checks a bundle in memory. It runs nothing and writes nothing.
#pragma once

#include "record/comparison.hpp"
#include "tools/bundle/bundle.hpp"

namespace assay::evidence {

/// Its members are named from the folder that holds the manifest. Throws if it is no bundle, or is
/// from a newer release.
Members open_bundle(const fs::path& file);

/// Each throws if that member is absent or damaged.
BundleIndex index_of(const Members& members);
StoredRecord record_of(const Members& members);

VerifyRecord verify_bundle(const Members& members);

}  // namespace assay::evidence
