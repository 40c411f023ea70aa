#include "tools/bundle/verify.hpp"

#include "base/text.hpp"
#include "pages/page.hpp"
#include "record/sources.hpp"
#include "tools/bundle/recompute.hpp"

#include <re2/re2.h>

#include <set>

namespace assay::evidence {
namespace {

using Problems = std::vector<std::string>;

Json json_member(const Members& members, const char* name) {
  if (!members.contains(name)) {
    throw bad_input("{} is not in the bundle", name);
  }
  return parse_json(members.at(name), name);
}

void check_hashes(const Members& members, Problems& problems) {
  static const RE2 entry(R"(([[:xdigit:]]{64}) [ *](?:\./)?(.+))", RE2::Latin1);
  std::set<std::string> listed{manifest_member};
  for (const std::string& line : split(members.at(manifest_member), "\r\n")) {
    std::string hash;
    std::string name;
    if (!RE2::FullMatch(line, entry, &hash, &name)) {
      problems.push_back(fmt::format("{} has a line that is no hash and name", manifest_member));
    } else if (!members.contains(name)) {
      problems.push_back(name + " was removed");
    } else if (listed.insert(name).second && sha256(members.at(name)) != lower_case(hash)) {
      problems.push_back(name + " does not match its hash");
    }
  }
  for (const auto& [name, contents] : members) {
    if (!listed.contains(name)) {
      problems.push_back(name + " was added");
    }
  }
}

void check_sources(const Members& members, const BundleIndex& index, const StoredRecord& record,
                   Problems& problems) {
  std::set<std::string> measured;
  for (const Source& source : sources_of(record)) {
    for (const FileHash& file : files_of(source)) {
      measured.insert(file.sha256);
    }
  }
  for (const BundledSource& source : index.sources) {
    const auto found = members.find(source.member);
    if (found == members.end() || !measured.contains(source.sha256) ||
        (!source.redacted && sha256(found->second) != source.sha256)) {
      problems.push_back(source.member + " is not the source that the record measured");
    }
  }
}

void check_reports(const Members& members, const BundleIndex& index, const StoredRecord& record,
                   Problems& problems) {
  const report::Page page = report::page_of(record, index.changed_sources);
  Members expected{{samples_member, report::samples_csv(page.rows)}};
  // An earlier release may have worded a report differently.
  if (index.report_format >= report::oldest_unchanged_report_format &&
      index.report_format <= report::report_format) {
    expected[markdown_member] = report::markdown_of(page);
    expected[html_member] = html_of_bundle(page, record, members);
  } else if (index.report_format < 1 || index.report_format > report::report_format) {
    problems.push_back(
        fmt::format("{} gives the reports a format that this release cannot check; update Assay",
                    index_member));
  }
  for (const auto& [name, contents] : expected) {
    if (!members.contains(name) || members.at(name) != contents) {
      problems.push_back(fmt::format("{} does not follow from {}", name, record_member));
    }
  }
}

}  // namespace

Members open_bundle(const fs::path& file) {
  Members all = unpacked(file);
  std::optional<std::string> root;
  for (const auto& [name, contents] : all) {
    if (fs::path(name).filename() == manifest_member &&
        (!root || name.size() < root->size() + std::strlen(manifest_member))) {
      root = name.substr(0, name.size() - std::strlen(manifest_member));
    }
  }
  if (!root) {
    throw bad_input("{} has no {}; name a file that assay bundle wrote", file.string(),
                    manifest_member);
  }
  Members members;
  for (auto& [name, contents] : all) {
    members[name.starts_with(*root) ? name.substr(root->size()) : "../" + name] =
        std::move(contents);
  }
  for (const auto& [name, field, known] : {std::tuple{index_member, "bundle", bundle_version},
                                           {record_member, "schema", schema_version}}) {
    const RE2 version(fmt::format(R"(^\s*\{{\s*"{}"\s*:\s*(\d+))", field), RE2::Latin1);
    if (double found = 0; members.contains(name) &&
                          RE2::PartialMatch(members.at(name), version, &found) && found > known) {
      throw bad_input("{} is from a newer release of Assay; update to read it", file.string());
    }
  }
  return members;
}

BundleIndex index_of(const Members& members) try {
  return value_of<BundleIndex>(json_member(members, index_member));
} catch (const Json::exception& error) {
  throw bad_input("{} is damaged: {}", index_member, error.what());
}

StoredRecord record_of(const Members& members) {
  return stored_record(json_member(members, record_member), record_member);
}

VerifyRecord verify_bundle(const Members& members) {
  VerifyRecord outcome{.members = members.size() - 1};
  check_hashes(members, outcome.problems);
  try {
    const StoredRecord record = record_of(members);
    const Recomputation redone = recompute(record);
    outcome.claim = claim_of(record);
    outcome.recomputed_rows = redone.rows;
    outcome.problems.insert(outcome.problems.end(), redone.problems.begin(), redone.problems.end());
    const BundleIndex index = index_of(members);
    outcome.left_out = index.left_out;
    check_sources(members, index, record, outcome.problems);
    check_reports(members, index, record, outcome.problems);
  } catch (const Error& error) {
    outcome.problems.emplace_back(error.what());
  }
  return outcome;
}

}  // namespace assay::evidence
