#include "compile/depfile.hpp"

namespace assay::compile {

std::vector<std::string> parse_depfile(std::string_view text) {
  std::vector<std::string> files;
  std::string word;
  bool is_past_target = false;
  const auto end_word = [&] {
    if (is_past_target && !word.empty()) {
      files.push_back(word);
    }
    is_past_target = is_past_target || word.ends_with(':');
    word.clear();
  };
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::string_view pair = text.substr(at, 2);
    if (pair == "\\ " || pair == "\\#" || pair == "$$") {
      word += text[++at];
    } else if (pair == "\\\n" || text[at] == ' ' || text[at] == '\t' || text[at] == '\n') {
      end_word();
    } else {
      word += text[at];
    }
  }
  end_word();
  return files;
}

}  // namespace assay::compile
