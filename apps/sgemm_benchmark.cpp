// `assay bench sgemm` with fixed counts. Later flags override earlier ones.
#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <vector>

int main(int argc, char** argv) {
  const std::string assay =
      std::filesystem::read_symlink("/proc/self/exe").replace_filename("assay");
  std::vector<const char*> words{assay.c_str(), "bench",       "sgemm", "--warmup",
                                 "5",           "--benchmark", "20"};
  words.insert(words.end(), argv + 1, argv + argc + 1);  // With the closing null.
  execv(assay.c_str(), const_cast<char**>(words.data()));
  std::perror(assay.c_str());
  return 3;
}
