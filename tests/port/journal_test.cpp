#include "port/verify/journal.hpp"

#include "base/layout.hpp"
#include "journal/protocol.hpp"
#include "support/command.hpp"

namespace assay::test {
namespace {

using HipJournal = CommandTest;

TEST_F(HipJournal, RecordsAProgramThatRunsOnAStandInRuntime) {
  folder.write("runtime.cpp", R"(#include <cstdlib>
#include <cstring>
struct Extent { unsigned x, y, z; };
extern "C" {
int hipMalloc(void** start, size_t bytes) { *start = memset(malloc(bytes), 7, bytes); return 0; }
int hipMemset(void* start, int byte, size_t bytes) { memset(start, byte, bytes); return 0; }
int hipMemcpy(void* to, const void* from, size_t bytes, int) { memcpy(to, from, bytes); return 0; }
int hipDeviceSynchronize() { return 0; }
int hipGetSymbolAddress(void**, const void*) { return 1; }
void __hipRegisterFunction(...) {}
int hipLaunchKernel(const void*, Extent, Extent, void** arguments, size_t, void*) { **(char**)arguments[0] = 'x'; return 0; }
})");
  folder.write("app.cpp", R"(struct Extent { unsigned x, y, z; };
extern "C" int hipMalloc(void**, unsigned long), __hipRegisterFunction(...), hipLaunchKernel(const void*, Extent, Extent, void**, unsigned long, void*);
int main() {
  void* buffer;
  void* arguments[] = {&buffer};
  __hipRegisterFunction(0, arguments, "", "_Z4markPc");
  return hipMalloc(&buffer, 3) + hipLaunchKernel(arguments, {}, {}, arguments, 0, 0);
})");
  Command compile{"g++", "app.cpp", layout::module("libjournal").replace_extension("a"),
                  "runtime.cpp"};
  for (const char* call : journal::gpu_calls) {
    compile.push_back(fmt::format("-Wl,--wrap={}", call));
  }
  ASSERT_EQ(run(compile).err, "");
  ASSERT_EQ(run({"env", "ASSAY_JOURNAL=journal", "ASSAY_JOURNAL_CONTENTS=.", "./a.out"}).status, 0);
  const port::JournalLaunch launch =
      port::parse_journal(read_file(folder.path() / "journal")).launches.at(0);
  EXPECT_EQ(launch.kernel, "mark");
  EXPECT_EQ(read_file(folder.path() / launch.buffers.at(0).contents), std::string("x\0\0", 3));
}

}  // namespace
}  // namespace assay::test
