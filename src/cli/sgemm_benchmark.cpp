// `assay bench sgemm` with fixed counts. Later flags override earlier ones.
#include "base/layout.hpp"

#include <unistd.h>

#include <cstdio>
#include <vector>

int main(int argc, char** argv) {
  const std::string assay = assay::layout::executable().replace_filename("assay");
  std::vector<const char*> words{assay.c_str(), "bench",       "sgemm", "--warmup",
                                 "5",           "--benchmark", "20"};
  words.insert(words.end(), argv + 1, argv + argc + 1);  // With the closing null.
  execv(assay.c_str(), const_cast<char**>(words.data()));
  std::perror(assay.c_str());
  return 3;
}
