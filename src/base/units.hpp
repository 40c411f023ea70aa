#pragma once

#include <string>

namespace assay {

/// Four significant digits, without an exponent.
std::string format_figure(double value);

/// "2.944 us", "1.250 ms".
std::string format_duration(double nanoseconds);

/// "512 B", "1.5 GiB".
std::string format_bytes(double bytes);

}  // namespace assay
