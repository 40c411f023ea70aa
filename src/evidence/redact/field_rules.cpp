#include "evidence/redact/field_rules.hpp"

#include <re2/set.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <stdexcept>
#include <string>
#include <vector>

namespace assay::evidence {
namespace {

constexpr std::size_t longest_field_name = 255;

constexpr auto all_field_rules = std::to_array<FieldRule>({
    {Private::term, "kind|status|verdict|cause|outcome|health|goal", "verdict"},
    {Private::term, "precision|scope|timer|cache|load|method|reference|inputset", "input_set"},
    {Private::term, "cat", "cat"},  // An event's category, in Chrome's format.

    {Private::host, "host|node|machine(name)?|computername|domainname|fqdn", "Machine Name"},
    {Private::host, ".*(hostname|nodename|nodelist|submithost)", "SLURM_JOB_NODELIST"},
    {Private::host, "masteraddr", "MASTER_ADDR"},

    {Private::user, ".*user(name)?|logname|login|owner", "SUDO_USER"},

    {Private::packed_process, "(end)?global[pt]id", "globalTid"},

    {Private::process, "p?pid|tgid|tid|nid|(parent|os|system)[pt]id", "parent_pid"},
    {Private::process, "(parent)?(process|thread)id", "Thread_Id"},
    {Private::process, "sortindex", "sort_index"},  // PyTorch repeats a process's id there.

    {Private::address, ".*addr(ess)?|ptr|pointer", "Virtual Address"},
    {Private::address, "buslocation|pcibusid", "pci_bus_id"},

    {Private::identifier, ".*uuid|luid|machineid|uniqueid|serial(number)?", "Serial Number"},

    {Private::secret, ".*(token|secret|passw(or)?d|credentials?|authorization)", "HF_TOKEN"},
    {Private::secret, ".*(api|access|private)key", "apiKey"},

    {Private::environment, "(os|process|job)?env|.*environ(ment)?", "os.environ"},
    {Private::environment, ".*env(ironment)?var(iable)?s?", "env_vars"},

    {Private::path, ".*(path|dir|directory|folder)|cwd", "working_folder"},
    {Private::path, "(.*put|log)?file(name)?|executable|input|tracename", "output_file"},

    {Private::slurm_options, "slurm", "slurm"},
});

/// One pass over a name tries every rule, which a log of a million lines needs.
RE2::Set compile_field_rules() {
  RE2::Set rules(RE2::Latin1, RE2::ANCHOR_BOTH);
  bool is_usable = true;
  for (const FieldRule& rule : all_field_rules) {
    is_usable &= rules.Add({rule.pattern.data(), rule.pattern.size()}, nullptr) >= 0;
  }
  if (!is_usable || !rules.Compile()) {
    throw std::logic_error("a rule of the redactor for fields' names is unusable");
  }
  return rules;
}

std::string lower_case_letters_and_digits(std::string_view name) {
  std::string kept;
  for (const unsigned char letter : name) {
    if (std::isalnum(letter) != 0) {
      kept += static_cast<char>(std::tolower(letter));
    }
  }
  return kept;
}

}  // namespace

std::span<const FieldRule> field_rules() { return all_field_rules; }

Private private_kind_of(std::string_view field_name) {
  static const RE2::Set rules = compile_field_rules();
  const std::string name = lower_case_letters_and_digits(field_name.substr(0, longest_field_name));
  std::vector<int> matching;
  if (!rules.Match(name, &matching)) {
    return Private::no;
  }
  return all_field_rules.at(std::ranges::min(matching)).kind;
}

}  // namespace assay::evidence
