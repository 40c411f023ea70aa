#include "record/stored.hpp"

#include "base/input.hpp"
#include "record/json.hpp"

#include <re2/re2.h>

namespace assay {
namespace {

constexpr std::uintmax_t max_record_bytes = 1 << 30;
constexpr int max_depth = 64;

bool is_record(const fs::path& file) {
  static const RE2 opening(R"(^\s*\{\s*"schema"\s*:)", RE2::Latin1);
  std::error_code ignored;
  return fs::is_regular_file(file, ignored) && RE2::PartialMatch(Input(file).pending(), opening);
}

Json parse_record(const fs::path& file) {
  if (std::error_code error; fs::file_size(file, error) > max_record_bytes && !error) {
    throw bad_input("{} is larger than the limit of 1 GiB", file.string());
  }
  return Json::parse(read_file(file), [&](int depth, Json::parse_event_t, Json&) {
    if (depth > max_depth) {
      throw bad_input("{} is nested deeper than the limit of {} levels", file.string(), max_depth);
    }
    return true;
  });
}

}  // namespace

void read_document(const fs::path& file, std::initializer_list<const char*> kinds,
                   std::string_view advice, const std::function<void(const Json&)>& read) {
  try {
    const Json json = parse_record(file);
    if (json.at("schema") != schema_version) {
      throw bad_input("{} is from a newer release of Assay; update to read it", file.string());
    }
    if (std::ranges::none_of(kinds, [&](const char* kind) { return json.at("kind") == kind; })) {
      throw bad_input("{} is a record of {}{}", file.string(), to_text(json.at("kind")), advice);
    }
    read(json);
  } catch (const Json::exception& error) {
    throw bad_input("{} is truncated or damaged ({}); make the record again", file.string(),
                    error.what());
  }
}

std::optional<Explanation> load_explanation(const fs::path& path) {
  const fs::path file = fs::is_directory(path) ? path / "record.json" : path;
  if (!is_record(file)) {
    return std::nullopt;
  }
  return read_document<Explanation>(file, {"explain", "profile"},
                                    ", which has no timeline; name one from explain or profile");
}

PortRecord load_port(const fs::path& folder) {
  const fs::path file = folder / "record.json";
  if (!is_record(file)) {
    throw bad_input("{} holds no record; name the folder that assay port wrote", folder.string());
  }
  return read_document<PortRecord>(file, {"port"}, "; name the folder that assay port wrote");
}

}  // namespace assay
