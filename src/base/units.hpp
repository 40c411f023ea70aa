#pragma once

#include <string>

namespace assay {

/// Four significant digits, without an exponent.
std::string format_figure(double value);

/// "2.944 us", "1.250 ms".
std::string format_duration(double nanoseconds);

/// A duration, a size, a factor or a percentage, by its unit: "ns", "bytes", "x", "% of peak".
std::string format_quantity(double value, const std::string& unit);

/// "512 B", "1.5 GiB".
std::string format_bytes(double bytes);

}  // namespace assay
