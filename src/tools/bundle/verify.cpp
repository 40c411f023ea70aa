#include "tools/bundle/verify.hpp"

#include "base/build_info.hpp"
#include "base/layout.hpp"
#include "base/regex.hpp"
#include "base/text.hpp"
#include "pages/page.hpp"
#include "record/job.hpp"
#include "record/sources.hpp"
#include "tools/bundle/portable_job.hpp"
#include "tools/bundle/proofs.hpp"
#include "tools/bundle/recompute.hpp"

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
    if (!full_match(line, entry, &hash, &name)) {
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

/// Holds a bundle's members to its record, and notes which it could.
class Inspector {
 public:
  Inspector(const Members& members, const StoredRecord& record, Problems& problems)
      : members_(members), index_(index_of(members)), record_(record), problems_(problems) {}

  /// Returns those that it could not.
  std::vector<std::string> inspect() {
    check_sources();
    check_that_none_is_missing();
    check_built_in_sources();
    check_reports();
    check_rerun();
    check_proofs();
    std::vector<std::string> unchecked;
    for (const auto& [name, contents] : members_) {
      if (!held_.contains(name)) {
        unchecked.push_back(name);
      }
    }
    return unchecked;
  }

 private:
  /// The first release packed less, and worded its files otherwise.
  [[nodiscard]] bool is_of_first_release() const { return !index_.assay_commit; }

  void check_sources() {
    std::set<std::string> measured;
    for (const FileHash& file : hashed_files_of(record_)) {
      measured.insert(file.sha256);
    }
    for (const BundledSource& source : index_.sources) {
      const auto found = members_.find(source.member);
      const bool is_same = found != members_.end() && sha256(found->second) == source.sha256;
      const bool may_differ = found != members_.end() && source.redacted && index_.redacted;
      if (!measured.contains(source.sha256) || !(is_same || may_differ)) {
        problems_.push_back(source.member + " is not the source that the record measured");
      }
      if (is_same || !may_differ) {
        held_.insert(source.member);
      }
    }
  }

  void check_that_none_is_missing() {
    if (record_.as<BenchRecord>() == nullptr || is_of_first_release()) {
      return;
    }
    const std::string left_out = join(index_.left_out, "\n");
    for (const Source& source : sources_of(record_)) {
      for (const FileHash& file : files_of(source)) {
        const std::string name = fs::path(file.path).filename();
        const bool is_packed =
            std::ranges::any_of(index_.sources, [&](const BundledSource& packed) {
              return packed.path == file.path && packed.sha256 == file.sha256;
            });
        if (!is_packed && !contains(left_out, name)) {
          problems_.push_back(name + " was measured, and is neither packed nor named as left out");
        }
      }
    }
  }

  /// The record has one hash of them all, so only an Assay that has the same ones can tell.
  void check_built_in_sources() {
    constexpr std::string_view prefix = "sources/built-in/";
    if (std::ranges::count(sources_of(record_), build_info::kernels_sha256, &Source::sha256) == 0) {
      return;
    }
    for (const auto& [name, contents] : members_) {
      if (!name.starts_with(prefix)) {
        continue;
      }
      const fs::path own = layout::shared_folder() / "kernels" / name.substr(prefix.size());
      if (std::error_code ignored;
          fs::is_regular_file(own, ignored) && read_file(own) == contents) {
        held_.insert(name);
      }
    }
  }

  void check_reports() {
    const report::Page page = report::page_of(record_, index_.changed_sources);
    Members expected = is_of_first_release() ? Members() : logs_of(record_);
    expected[samples_member] = report::samples_csv(page.rows);
    // An earlier release may have worded a report differently.
    if (index_.report_format >= report::oldest_unchanged_report_format &&
        index_.report_format <= report::report_format) {
      expected[markdown_member] = report::markdown_of(page);
      expected[html_member] = html_of_bundle(page, record_, members_);
    } else if (index_.report_format < 1 || index_.report_format > report::report_format) {
      problems_.push_back(
          fmt::format("{} gives the reports a format that this release cannot check; update Assay",
                      index_member));
    }
    for (const auto& [name, contents] : expected) {
      held_.insert(name);
      if (!members_.contains(name) || members_.at(name) != contents) {
        problems_.push_back(fmt::format("{} does not follow from {}", name, record_member));
      }
    }
  }

  void check_rerun() {
    if (is_of_first_release() || !record_.json.contains("job")) {
      return;
    }
    held_.insert(index_member);
    const std::optional<BenchJob> job = portable_job(record_, index_.sources);
    const Command arguments = job ? arguments_of(*job) : Command();
    if (json_of(job) != json_of(index_.job) || arguments != index_.rerun) {
      problems_.push_back(fmt::format("the job in {} is not the record's", index_member));
    }
  }

  void check_proofs() {
    const bool is_of_this_build = index_.assay_commit == build_info::git_commit &&
                                  index_.assay_version == build_info::version;
    for (const Proof& proof : proofs_of(members_, index_, record_)) {
      const bool is_excused = is_of_first_release() ||
                              (proof.depends_on_build && !is_of_this_build) ||
                              std::ranges::count(index_.unprovable, proof.folder) > 0;
      if (proof.faults.empty()) {
        held_.insert(proof.members.begin(), proof.members.end());
      } else if (!is_excused) {
        problems_.insert(problems_.end(), proof.faults.begin(), proof.faults.end());
      } else if (record_.as<Explanation>() != nullptr) {
        held_.erase(record_member);
      }
    }
  }

  const Members& members_;
  BundleIndex index_;
  const StoredRecord& record_;
  Problems& problems_;
  std::set<std::string> held_{manifest_member, record_member};
};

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
                          partial_match(members.at(name), version, &found) && found > known) {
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
    outcome.unchecked = Inspector(members, record, outcome.problems).inspect();
    outcome.recomputed_profiles = std::ranges::count_if(index.profiles, [&](const auto& name) {
      return std::ranges::count(outcome.unchecked, name) == 0;
    });
  } catch (const Error& error) {
    outcome.problems.emplace_back(error.what());
  }
  return outcome;
}

}  // namespace assay::evidence
