// The numbers that a job may hold. The command line parses by these, and the library checks by
// them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include "base/error.hpp"

namespace assay {

template <class Number>
struct Limit {
  const char* flag;
  Number least;
  Number most;

  [[nodiscard]] bool allows(Number value) const { return value >= least && value <= most; }

  [[nodiscard]] Error refusal_of(std::string_view value) const {
    return bad_input("{} takes a {}number from {} to {}, not '{}'", flag,
                     std::is_integral_v<Number> ? "whole " : "", least, most, value);
  }
};

namespace limits {

using Count = Limit<std::size_t>;
using Real = Limit<double>;

constexpr double max_seconds = 1e6;

inline constexpr Count warmup{"--warmup", 0, 1'000'000};
inline constexpr Count rounds{"--benchmark", 1, 1'000'000};
inline constexpr Real budget{"--budget", 0, max_seconds};
inline constexpr Real time_limit{"--time-limit", 0.1, max_seconds};
inline constexpr Real compile_limit{"--compile-limit", 0.1, max_seconds};
inline constexpr Count seed{"--seed", 0, std::uint64_t{1} << 53U};
inline constexpr Count shards{"--shards", 1, 1'000'000};
inline constexpr Count trials{"--trials", 1, 100'000};

inline constexpr Count evaluations{"--evaluations", 0, 1'000'000};
inline constexpr Real search_seconds{"--seconds", 0, max_seconds};
inline constexpr Real loss{"--loss", 0, 1e6};

inline constexpr Count check_memory{"--check-memory", 1, 1 << 24};

inline constexpr Count program_rounds{"--benchmark", 3, 1000};
inline constexpr Real tolerance{"--tolerance", 0, 0.1};
inline constexpr Count tries{"--tries", 1, 100};

inline constexpr Real delay{"--delay", 0, max_seconds};
inline constexpr Real duration{"--duration", 0.001, max_seconds};
inline constexpr Count skip{"--skip", 0, 1'000'000'000};
inline constexpr Count top{"--top", 1, 1'000'000'000};
inline constexpr Real ops{"--ops", 1, 1e24};
inline constexpr Real bytes{"--bytes", 1, 1e24};
inline constexpr Real target{"--target", 1, 1e9};

inline constexpr Real threshold{"--threshold", 0, 1e6};
inline constexpr Real drift{"--drift", 0, 1e6};

}  // namespace limits
}  // namespace assay
