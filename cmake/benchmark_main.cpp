// What assay_add_benchmark builds. It runs the command in the file NAME.args beside it, which has a
// word on each line, with its own arguments before the "--". It needs no more than C++11.
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstdio>
#include <fstream>
#include <string>
#include <vector>

int main(int argc, char** argv) {
  char self[PATH_MAX] = {};
  const std::string file =
      std::string(readlink("/proc/self/exe", self, sizeof(self) - 1) > 0 ? self : argv[0]) +
      ".args";
  std::vector<std::string> words;
  std::ifstream lines(file);
  for (std::string line; std::getline(lines, line);) {
    if (!line.empty()) {
      words.push_back(line);
    }
  }
  if (words.empty()) {
    std::fprintf(stderr, "cannot read %s; run CMake again\n", file.c_str());
    return 3;
  }
  char** const flags = std::find(argv + 1, argv + argc, std::string("--"));
  // NOLINTNEXTLINE(modernize-use-ranges): a user's project may be in C++11.
  words.insert(std::find(words.begin(), words.end(), "--"), argv + 1, flags);
  words.insert(words.end(), std::min(flags + 1, argv + argc), argv + argc);
  std::vector<char*> pointers(words.size() + 1);
  for (std::size_t index = 0; index < words.size(); ++index) {
    pointers[index] = const_cast<char*>(words[index].c_str());
  }
  execv(pointers[0], pointers.data());
  std::perror(pointers[0]);
  return 3;
}
