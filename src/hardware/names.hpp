// Finds parts by the names that people and drivers give them.
#pragma once

#include "hardware/catalogue.hpp"
#include "record/environment.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace assay::hardware {

/// The parts that `text` names, the usual one first. With `is_whole`, the text must be nothing but
/// the name; otherwise it may be a sentence. Throws, with the nearest names, if there is none.
std::vector<const Part*> find_parts(const Catalogue& catalogue, std::string_view text,
                                    bool is_whole);

/// The part whose rates per clock hold for a real device, or null if that is not certain.
const Part* identify(const Catalogue& catalogue, const DeviceInfo& device);

}  // namespace assay::hardware
