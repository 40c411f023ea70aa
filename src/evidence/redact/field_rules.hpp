// How a private value is known by the name of its JSON field or its table's column.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace assay::evidence {

/// What a field holds.
enum class Private : std::uint8_t {
  no,
  term,  ///< One of a format's own words, which stays even if a host or a user has that name.
  host,
  user,
  process,
  packed_process,  ///< Nsight Systems puts a process's id and a thread's in one number.
  address,
  identifier,
  secret,
  environment,
  path,
  slurm_options,
};

struct FieldRule {
  Private kind;
  std::string_view pattern;  ///< For the whole name, in lower case, with only letters and digits.
  std::string_view example;  ///< A test runs it.
};

/// The first that matches decides.
std::span<const FieldRule> field_rules();

Private private_kind_of(std::string_view field_name);

}  // namespace assay::evidence
