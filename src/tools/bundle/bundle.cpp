#include "tools/bundle/bundle.hpp"

#include "base/build_info.hpp"
#include "base/layout.hpp"
#include "base/text.hpp"
#include "compile/linked_files.hpp"
#include "evidence/redact/formats.hpp"
#include "pages/html.hpp"
#include "record/job.hpp"
#include "record/measured.hpp"
#include "record/sources.hpp"
#include "tools/bundle/portable_job.hpp"

#include <re2/re2.h>

#include <set>

namespace assay::evidence {

ASSAY_DEFINE_JSON(BundledSource, member, sha256, redacted);
ASSAY_DEFINE_JSON(BundleIndex, bundle, assay_version, report_format, redacted, sources,
                  changed_sources, left_out, job, rerun);

namespace {

struct Candidate {
  std::string member;
  fs::path file;
  bool is_source = false;
  std::optional<std::string> measured_sha256;
};

fs::path common_folder(const std::vector<FileHash>& files) {
  fs::path folder = fs::path(files.front().path).parent_path();
  while (folder.has_relative_path() && !std::ranges::all_of(files, [&](const FileHash& file) {
           return is_within(file.path, folder);
         })) {
    folder = folder.parent_path();
  }
  return folder;
}

class Packer {
 public:
  Packer(const fs::path& record_path, bool redacts, const fs::path& output)
      : file_(record_file_of(record_path)), record_(load_record(file_)) {
    if (redacts) {
      redactor_.emplace();
    }
    if (file_.filename() == record_member) {
      find_in_folder(fs::absolute(file_).parent_path(), fs::weakly_canonical(output));
    }
    find_sources();
    find_profiles();
  }

  Bundle pack() {
    if (redactor_) {
      gather();  // Learns the names that only a later member gives away.
    }
    Bundle bundle = gather();
    add_reports(bundle);
    bundle.members[index_member] = to_text(json_of(bundle.index), 1) + "\n";
    std::string manifest;
    for (const auto& [name, contents] : bundle.members) {
      manifest += fmt::format("{}  {}\n", sha256(contents), name);
    }
    bundle.members[manifest_member] = manifest;
    return bundle;
  }

 private:
  void find_in_folder(const fs::path& folder, const fs::path& output) {
    static const RE2 replaced(
        R"(record(\.\d+)?\.json|report\.(md|html)|samples\.csv|commands\.txt|bundle\.json|MANIFEST\.sha256|.*\.tar\.gz)");
    static const RE2 code(R"((original|baseline|baseline.b|ported|optimized)(/.*|\.diff))");
    for (auto entry = fs::recursive_directory_iterator(folder);
         entry != fs::recursive_directory_iterator(); ++entry) {
      const std::string member = entry->path().lexically_relative(folder);
      if (entry->path().filename().string().starts_with('.')) {
        entry.disable_recursion_pending();
      } else if (entry->is_symlink()) {
        left_out_.push_back(member + ": it is a link");
      } else if (entry->is_regular_file() && !RE2::FullMatch(member, replaced) &&
                 fs::weakly_canonical(entry->path()) != output) {
        add({member, entry->path(),
             record_.as<PortRecord>() != nullptr && RE2::FullMatch(member, code)});
      }
    }
  }

  void find_sources() {
    std::size_t count = 0;
    for (const Source& source : sources_of(record_)) {
      std::vector<FileHash> files = files_of(source);
      if (files.empty()) {
        find_built_in(source);
        continue;
      }
      // The text files keep their places relative to each other, since they name each other.
      // Nothing names a library by its place, so one in a far folder need not deepen the tree.
      for (const FileHash& file : source.linked) {
        if (!compile::is_further_source(file.path)) {
          add_library(file);
          std::erase_if(files, [&](const FileHash& other) { return other.path == file.path; });
        }
      }
      const fs::path root = common_folder(files);
      ++count;
      for (const FileHash& file : files) {
        const fs::path name = fs::path(file.path).lexically_relative(root);
        add_measured(fmt::format("sources/{}/{}", count, name.string()), file);
      }
    }
  }

  /// An object or a library. Several kernel files may share it.
  void add_library(const FileHash& file) {
    if (!libraries_.insert(file.path).second) {
      return;
    }
    if (redactor_) {
      left_out_.push_back(file.path +
                          " is not text, so it cannot be redacted; --no-redact packs it");
      return;
    }
    const std::string name = fs::path(file.path).filename();
    add_measured(fmt::format("sources/libraries/{}/{}", libraries_.size(), name), file);
  }

  void add_measured(const std::string& member, const FileHash& file) {
    if (const auto change = change_of(file)) {
      left_out_.push_back(*change);
    } else {
      add({member, file.path, true, file.sha256});
    }
  }

  void find_built_in(const Source& source) {
    const fs::path kernels = layout::shared_folder() / "kernels";
    if (source.sha256 != build_info::kernels_sha256 || !fs::exists(kernels)) {
      left_out_.emplace_back(
          "the built-in kernels: this Assay does not have those that were measured");
      return;
    }
    for (const auto& entry : fs::recursive_directory_iterator(kernels)) {
      if (entry.is_regular_file()) {
        add({"sources/built-in/" + entry.path().lexically_relative(kernels).string(), entry.path(),
             true});
      }
    }
  }

  /// Those that explain was given lie outside its folder.
  void find_profiles() {
    const auto* const explanation = record_.as<Explanation>();
    if (explanation == nullptr || explanation->program) {
      return;
    }
    for (std::size_t index = 0; index < explanation->files.size(); ++index) {
      const fs::path file = explanation->files[index].path;
      if (std::error_code ignored; fs::is_regular_file(file, ignored)) {
        add({fmt::format("profiles/{}/{}", index + 1, file.filename().string()), file});
      } else {
        left_out_.push_back(file.string() + " is not there any more");
      }
    }
  }

  void add(Candidate candidate) {
    total_bytes_ += fs::file_size(candidate.file);
    if (total_bytes_ > max_archive_bytes || candidates_.size() >= max_members) {
      throw bad_input(
          "the bundle would pass the limit of 2 GiB or {} members; give the run a folder of its "
          "own with --out",
          max_members);
    }
    candidates_.push_back(std::move(candidate));
  }

  std::string contents_of(const Candidate& candidate) {
    if (!redactor_) {
      return read_file(candidate.file);
    }
    if (!candidate.is_source) {
      return redacted_file(candidate.file, *redactor_);
    }
    const std::string code = read_file(candidate.file);
    if (!is_text(code)) {
      throw bad_input("it is not text");
    }
    return redactor_->source(code);
  }

  Bundle gather() {
    Bundle bundle{{.assay_version = build_info::version,
                   .redacted = redactor_.has_value(),
                   .changed_sources = changed_sources(record_),
                   .left_out = left_out_}};
    BundleIndex& index = bundle.index;
    bundle.members[record_member] = contents_of({record_member, file_});
    MemberNames names;
    for (const Candidate& candidate : candidates_) {
      const std::string member =
          printable(redactor_ ? redactor_->file_name(candidate.member) : candidate.member);
      try {
        const std::string& contents = bundle.members[member] = contents_of(candidate);
        if (const auto& measured = candidate.measured_sha256) {
          index.sources.push_back({member, *measured, sha256(contents) != *measured});
          names.emplace(candidate.file, member);
        }
      } catch (const Error& error) {
        index.left_out.push_back(fmt::format("{} cannot be {}: {}", member,
                                             redactor_ ? "redacted" : "read", error.what()));
      }
    }
    index.job = portable_job(record_, names);
    if (redactor_) {
      redact(index, *redactor_);
    }
    if (index.job) {
      index.rerun = arguments_of(*index.job);
    }
    return bundle;
  }

  static void redact(BundleIndex& index, Redactor& redactor) {
    const auto redact_text = [&](std::string& text) { text = redactor.text(text); };
    std::ranges::for_each(index.changed_sources, redact_text);
    std::ranges::for_each(index.left_out, redact_text);
    if (!index.job) {
      return;
    }
    read_json(json_from_text(redacted_json(to_text(json_of(*index.job)), redactor)), *index.job);
  }

  /// From the record as it is packed, so that they agree with it.
  static void add_reports(Bundle& bundle) {
    Members& members = bundle.members;
    const StoredRecord record =
        stored_record(parse_json(members.at(record_member), record_member), record_member);
    const report::Page page = report::page_of(record, bundle.index.changed_sources);
    members[markdown_member] = report::markdown_of(page);
    members[html_member] = html_of_bundle(page, record, members);
    members[samples_member] = report::samples_csv(page.rows);
    std::string& commands = members["commands.txt"] = page.command + "\n";
    std::size_t count = 0;
    for (const Source& source : sources_of(record)) {
      const std::string compilation = fmt::format("{} was compiled by {} with {}\n", source.path,
                                                  source.compiler, shell_text(source.flags));
      commands += compilation;
      members[fmt::format("logs/compile.{}.log", ++count)] = compilation + source.compiler_output;
    }
  }

  fs::path file_;
  StoredRecord record_;
  std::optional<Redactor> redactor_;
  std::vector<Candidate> candidates_;
  std::set<std::string> libraries_;
  std::vector<std::string> left_out_;
  std::uintmax_t total_bytes_ = 0;
};

}  // namespace

std::string html_of_bundle(const report::Page& page, const StoredRecord& record,
                           const Members& members) {
  report::Diffs diffs;
  for (const char* const version : report::versions_with_diffs) {
    if (const auto diff = members.find(fmt::format("{}.diff", version)); diff != members.end()) {
      diffs[version] = diff->second;
    }
  }
  return report::html_of(page, record, diffs);
}

Bundle make_bundle(const fs::path& record_path, bool redacts, const fs::path& output) {
  return Packer(record_path, redacts, output).pack();
}

}  // namespace assay::evidence
