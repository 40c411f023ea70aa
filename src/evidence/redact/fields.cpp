// The redactor's handling of a value whose field says what it holds.
#include "evidence/redact/pattern.hpp"
#include "evidence/redact/redactor.hpp"
#include "evidence/redact/text_rules.hpp"

#include <tuple>

namespace assay::evidence {
namespace {

bool is_one_name(std::string_view value) {
  static const Pattern one_name(R"((?:[\w.-]|{non_ascii})+)");
  return one_name.matches_all_of(value);
}

/// As an enumerator is written: "compute-only", "fp32".
bool is_one_term(std::string_view value) {
  static const Pattern one_term(R"([a-z][a-z_-]{0,19}\d{0,2})");
  return one_term.matches_all_of(value);
}

/// Not a list of paths with colons between them.
bool is_one_absolute_path(std::string_view value) {
  static const Pattern one_path(R"((/|[A-Za-z]:\\)[^:\n]*)");
  return one_path.matches_all_of(value);
}

}  // namespace

std::int64_t Redactor::number(Private kind, std::int64_t value) {
  switch (kind) {
    case Private::process: return placeholders_.process_id(value);
    case Private::packed_process: return placeholders_.packed_process_ids(value);
    case Private::address:
    case Private::identifier: return placeholders_.number(value);
    default: return value;
  }
}

std::string Redactor::field(Private kind, std::string_view written) {
  const std::string value = without_terminal_codes(written);
  if (value.empty()) {
    return "";
  }
  if (const std::optional<std::int64_t> whole = whole_number(value)) {
    return kind == Private::no ? value : std::to_string(number(kind, *whole));
  }
  switch (kind) {
    case Private::term: return is_one_term(value) ? value : text(value);
    case Private::host:
    case Private::user: return is_one_name(value) ? name(kind, value) : text(value);
    case Private::path: return is_one_absolute_path(value) ? path(value) : file_name(text(value));
    case Private::slurm_options: return text(without_slurm_details(value));
    case Private::secret:
    case Private::environment:
      std::ignore = text(value);  // It may give away a name that stands unlabelled elsewhere.
      return placeholders_.word(kind == Private::secret ? Family::secret : Family::value, value);
    case Private::address:
    case Private::identifier: {
      // One of a known shape gets the placeholder that it has in free text.
      const std::string recognised = text(value);
      return recognised != value ? recognised : placeholders_.word(Family::value, value);
    }
    default: return text(value);
  }
}

}  // namespace assay::evidence
