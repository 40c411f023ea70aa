#include "analysis/trace/names.hpp"

#include "base/text.hpp"

#include <re2/re2.h>
#include <boost/core/demangle.hpp>

#include <array>

namespace assay::trace {
namespace {

constexpr std::size_t max_short_bytes = 64;

std::string_view without_parameters(std::string_view name) {
  if (!name.ends_with(')')) {
    return name;
  }
  int depth = 0;
  for (std::size_t at = name.size() - 1; at > 0; --at) {
    depth += name[at] == ')' ? 1 : 0;
    if (name[at] == '(' && --depth == 0) {
      return name.substr(0, at);
    }
  }
  return name;
}

std::string unqualified(std::string_view name) {
  static const RE2 clutter(
      R"(^void |(\w+|\(anonymous namespace\)|<?unnamed>)::|\((unsigned )?(int|long|bool)\))");
  std::string text(without_parameters(plain_name(name)));
  RE2::GlobalReplace(&text, clutter, "");
  return text;
}

}  // namespace

std::string plain_name(std::string_view name) {
  for (const std::string_view suffix : {" [clone .kd]", " (.kd)", ".kd"}) {
    name.remove_suffix(name.ends_with(suffix) ? suffix.size() : 0);
  }
  // The demangler would also take a kernel named "f" for the type float.
  return name.starts_with("_Z") ? boost::core::demangle(std::string(name).c_str())
                                : std::string(name);
}

std::string short_name(std::string_view name) {
  std::string text = unqualified(name);
  if (text.size() > max_short_bytes) {
    std::size_t cut = max_short_bytes - 3;
    while (cut > 0 && (static_cast<unsigned char>(text[cut]) & 0xC0U) == 0x80U) {
      --cut;  // Not inside a UTF-8 character.
    }
    text = text.substr(0, cut) + "...";
  }
  return text;
}

std::string function_name(std::string_view name) {
  const std::string text = unqualified(name);
  return text.substr(0, text.find_first_of("<[("));
}

bool is_collective(std::string_view name) {
  static const RE2 collective("(^|[^a-zA-Z])([nr]ccl|msccl)(Dev|Kernel|Sym|[A-Z]\\w*Kernel)");
  return RE2::PartialMatch(name, collective);
}

Kind transfer_kind(std::string_view description, bool has_two_devices) {
  static const std::array<std::pair<RE2, Kind>, 5> kinds{{
      {"(?i)memset|fill", Kind::fill},
      {"(?i)hto[da]|host.?to.?(device|array)", Kind::copy_to_device},
      {"(?i)[da]toh|(device|array).?to.?host", Kind::copy_to_host},
      {"(?i)ptop|peer", Kind::copy_between_devices},
      {"(?i)[da]to[da]|(device|array).?to.?(device|array)", Kind::copy_on_device},
  }};
  for (const auto& [pattern, kind] : kinds) {
    if (RE2::PartialMatch(description, pattern)) {
      return kind == Kind::copy_on_device && has_two_devices ? Kind::copy_between_devices : kind;
    }
  }
  return Kind::other_copy;
}

std::optional<Kind> transfer_named(std::string_view name) {
  static const RE2 transfer(
      R"(^(\[CUDA |\[Unified Memory |MEMORY_COPY|Copy(Host|Device)To|(FillBuffer|async-copy.*)$))");
  return RE2::PartialMatch(name, transfer) ? std::optional(transfer_kind(name)) : std::nullopt;
}

bool is_runtime_call(std::string_view name) {
  static const RE2 call(R"((__)?(hip|cuda|cu)[A-Z]\w*|hsa_\w+)");
  return RE2::FullMatch(name, call);
}

std::optional<Kind> host_domain_kind(std::string_view domain) {
  if (domain.starts_with("MARKER_CORE")) {
    return Kind::range;
  }
  return contains(domain, "_API") ? std::optional(Kind::host_call) : std::nullopt;
}

}  // namespace assay::trace
