#include "console.hpp"

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

namespace assay::cli {
namespace {

void show_progress(const std::string& text) {
  if (isatty(STDERR_FILENO) == 0) {
    return;
  }
  // A line that wrapped could not be rewritten.
  winsize window{};
  const bool has_width = ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 1;
  const std::string line =
      "\r\033[K" + printable(text).substr(0, has_width ? window.ws_col - 1 : 79);
  std::fputs(line.c_str(), stderr);
}

}  // namespace

void print_result(const std::string& text) {
  show_progress("");
  const bool is_written =
      std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0;
  if (!is_written && errno != EPIPE) {  // A reader such as head may leave early.
    throw missing("cannot write to standard output: {}", errno_text());
  }
}

void print_message(const std::string& message) {
  show_progress("");
  std::vector<std::string> lines = split(replace_all(message, "\t", " "), "\r\n");
  std::ranges::transform(lines, lines.begin(), printable);
  std::fputs(("assay: " + join(lines, "\n") + "\n").c_str(), stderr);
}

Observer console_observer() { return {print_message, show_progress}; }

}  // namespace assay::cli
