#include "workflows/bench/earlier.hpp"

#include "base/error.hpp"
#include "base/layout.hpp"
#include "base/text.hpp"
#include "compile/recipe.hpp"

#include <unistd.h>

namespace assay {
namespace {

std::optional<std::string> ask_git(const Command& arguments, const fs::path& folder) {
  Command command{"git"};
  extend(command, arguments);
  const ProcessOutput output = run_process(command, folder);
  return output.succeeded ? std::optional(trim(output.text)) : std::nullopt;
}

fs::path unpacked(const fs::path& checkout, const std::string& commit) {
  fs::path folder = layout::cache_folder() / "revisions" / commit;
  if (fs::exists(folder)) {
    return folder;
  }
  // An index of its own, so that the user's is not touched.
  const TemporaryFolder scratch;
  const fs::path partial = fmt::format("{}.{}.partial/", folder.string(), getpid());
  make_folder(partial, "set ASSAY_CACHE to another");
  const std::string index = "GIT_INDEX_FILE=" + (scratch.path() / "index").string();
  for (const Command& command :
       {Command{"env", index, "git", "read-tree", commit},
        Command{"env", index, "git", "checkout-index", "--all", "--prefix", partial}}) {
    if (const ProcessOutput output = run_process(command, checkout); !output.succeeded) {
      throw missing("git cannot unpack {}: {}", commit, trim(output.text));
    }
  }
  if (std::error_code lost_race; fs::rename(partial.parent_path(), folder, lost_race), lost_race) {
    fs::remove_all(partial);
  }
  return folder;
}

}  // namespace

EarlierPath earlier_path(const fs::path& file, const std::string& against) {
  const bool may_be_file = compile::language_of(against) || is_python_file(against);
  if (std::error_code ignored; may_be_file && fs::is_regular_file(against, ignored)) {
    return {fs::canonical(against), "earlier"};
  }
  const auto top = ask_git({"rev-parse", "--show-toplevel"}, file.parent_path());
  if (!top) {
    throw bad_input("{} is in no git repository, so --against has no revision to build",
                    file.string());
  }
  const fs::path checkout = fs::canonical(*top);
  const std::optional<std::string> commit = ask_git(
      {"rev-parse", "--verify", "--quiet", "--end-of-options", against + "^{commit}"}, checkout);
  if (!commit) {
    throw bad_input("'{}' is not a revision of {}; git log lists them", against, checkout.string());
  }
  const fs::path tree = unpacked(checkout, *commit);
  const fs::path path = tree / file.lexically_relative(checkout);
  if (!fs::exists(path)) {
    throw bad_input("{} did not exist at {}; name a later revision", file.string(), against);
  }
  return {path, against, commit, checkout, tree};
}

EarlierFile earlier_file(const KernelFile& file, const std::string& against) {
  const auto [path, label, commit, checkout, tree] = earlier_path(file.path, against);
  EarlierFile earlier{file, label, commit};
  earlier.file.path = path;
  if (!commit) {
    return earlier;
  }
  // What git does not track, such as generated headers, stays where it is.
  earlier.file.flags = compile::with_absolute_paths(file.flags, file.folder);
  for (std::string& flag : earlier.file.flags) {
    const std::size_t start = flag.starts_with("-I") ? 2 : 0;
    std::error_code ignored;
    const fs::path present = flag.size() > start && flag[start] != '-'
                                 ? fs::weakly_canonical(file.folder / flag.substr(start), ignored)
                                 : "";
    if (const fs::path moved = tree / present.lexically_relative(checkout);
        is_within(present, checkout) && fs::exists(moved, ignored)) {
      flag = flag.substr(0, start) + moved.string();
    }
  }
  return earlier;
}

}  // namespace assay
