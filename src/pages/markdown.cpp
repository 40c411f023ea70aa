#include "base/collect.hpp"
#include "base/text.hpp"
#include "pages/page.hpp"

#include <re2/re2.h>

namespace assay::report {
namespace {

/// Nothing in it can end a cell, make a tag, a link or a formula, or call on a person or an issue.
std::string as_markdown(std::string_view text) {
  static const RE2 markup(R"([\\`*\[\]|~$!])", RE2::Latin1);
  static const RE2 emphasis(R"((^|[^A-Za-z0-9])(_+)|(_+)($|[^A-Za-z0-9]))", RE2::Latin1);
  static const RE2 link(R"((?i)(:)(//)|\b(www)(\.)|(^|\W)(@\w)|()(#\d))", RE2::Latin1);
  std::string escaped = replace_all(
      replace_all(replace_all(printable(text), "&", "&amp;"), "<", "&lt;"), ">", "&gt;");
  RE2::GlobalReplace(&escaped, markup, R"(\\\0)");
  if (RE2::PartialMatch(escaped, emphasis)) {
    escaped = replace_all(escaped, "_", "\\_");
  }
  // A word joiner, which does not show.
  RE2::GlobalReplace(&escaped, link, "\\1\\3\\5\x01\\2\\4\\6\\8");
  return replace_all(replace_all(replace_all(escaped, "\x01@", "@\x01"), "\x01#", "#\x01"), "\x01",
                     "&NoBreak;");
}

std::string markdown_table(const PageTable& table) {
  std::string text = fmt::format("\n### {}\n\n| {} |\n|", table.title, join(table.columns, " | "));
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    const bool has_numbers = std::ranges::any_of(
        table.rows, [&](const auto& row) { return row[column].number.has_value(); });
    text += has_numbers ? "---:|" : "---|";
  }
  for (const std::vector<PageCell>& row : table.rows) {
    text += fmt::format(
        "\n| {} |",
        join(collect<std::string>(row, [](const PageCell& cell) { return as_markdown(cell.text); }),
             " | "));
  }
  return text + "\n";
}

}  // namespace

std::string markdown_of(const Page& page) {
  std::string text = fmt::format("## {}: {}\n", as_markdown(page.title),
                                 page.checklist.holds() ? "result" : "exploration");
  for (const std::string& claim : split(page.claim, "\n")) {
    text += fmt::format("\n**{}**\n", as_markdown(claim));
  }
  if (page.hypothesis) {
    text += fmt::format("\nHypothesis: {}\n", as_markdown(*page.hypothesis));
  }
  if (!page.baselines.empty()) {
    text += fmt::format("\nBaseline: {}\n", as_markdown(join(page.baselines, ", ")));
  }
  for (const PageTable& table : page.tables) {
    text += markdown_table(table);
  }
  text += "\n### Checklist\n\n";
  for (const ChecklistItem& item : page.checklist.items) {
    text += item.lacks.empty() ? fmt::format("- [x] {}\n", item.name)
                               : fmt::format("- [ ] {}: missing, since {}\n", item.name,
                                             as_markdown(lacks_text(item)));
  }
  text += page.environment.empty() && page.notices.empty() ? "" : "\n### Environment\n\n";
  for (const auto& [name, value] : page.environment) {
    text += fmt::format("- {}: {}\n", name, as_markdown(value));
  }
  for (const std::string& notice : page.notices) {
    text += fmt::format("- Note: {}\n", as_markdown(notice));
  }
  // An indented block cannot be closed from within.
  return page.command.empty()
             ? text
             : text + fmt::format("\n### Command\n\n    {}\n", printable(page.command));
}

}  // namespace assay::report
