#include "base/command_line.hpp"

#include "support/files.hpp"
#include "support/property.hpp"

namespace assay {
namespace {

TEST(CommandLine, SplittingUndoesQuoting) {
  test::expect_property([] {
    const auto words = *rc::gen::arbitrary<Command>();
    RC_ASSERT(split_command(shell_text(words)) == words);
    RC_ASSERT(!substitutes_a_command(shell_text(words)));
  });
}

TEST(CommandLine, QuotesAndBackslashesAreAShellsAndNothingIsExpanded) {
  EXPECT_THAT(split_command(R"( a\ b "c \"d\" \e" 'f\g' '' $HOME *|x )"),
              testing::ElementsAre("a b", R"(c "d" \e)", R"(f\g)", "", "$HOME", "*|x"));
  EXPECT_THAT([] { split_command("a 'b"); }, test::refuses_with("not closed"));
  EXPECT_TRUE(substitutes_a_command(R"sh(cc "-D$(date)")sh"));
  EXPECT_TRUE(substitutes_a_command("cc `flags`"));
  EXPECT_FALSE(substitutes_a_command(R"(cc \`a\` $B)"));
}

}  // namespace
}  // namespace assay
