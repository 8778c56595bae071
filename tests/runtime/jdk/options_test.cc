// The parts of the launcher that need no VM.
#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "runtime/jdk/command_line.h"
#include "runtime/jdk/jdk.h"
#include "runtime/jdk/jni/names.h"
#include "runtime/jdk/vm_options.h"

namespace fathom::vm {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pair;

absl::StatusOr<VmOptions> Parse(std::vector<std::string> options) {
  VmConfig config;
  config.options = std::move(options);
  config.for_tool = true;
  return VmOptions::Parse(config);
}

std::string ErrorOf(const std::string& option) { return std::string(Parse({option}).status().message()); }

TEST(CommandLine, StopsAtTheTarget) {
  const std::vector<std::string> arguments = {"-cp", "a:b",      "--add-opens", "m/p=n",
                                              "-m",  "app/Main", "-cp",         "@file"};
  const CommandLine line = ParseCommandLine(arguments).value();
  EXPECT_EQ(line.mode, LaunchMode::kModule);
  EXPECT_EQ(line.target, "app/Main");
  EXPECT_THAT(line.program_arguments, ElementsAre("-cp", "@file"));
  EXPECT_THAT(line.vm_options, ::testing::IsSupersetOf(
                                   {"-Djava.class.path=a:b", "--add-opens=m/p=n", "-Djdk.module.main=app"}));
}

TEST(CommandLine, NamesWhatIsMissing) {
  for (const std::string option : {"-cp", "-jar", "--add-modules", "@absent"}) {
    EXPECT_THAT(std::string(ParseCommandLine(std::vector{option}).status().message()),
                HasSubstr(option.substr(1)));
  }
}

TEST(ArgumentFile, QuotesCommentsAndContinuations) {
  EXPECT_THAT(SplitArgumentFile("-a 'b c'd # gone\n\"e\\tf\\\n   g\" \"\" h\\i \"open\nlast"),
              ElementsAre("-a", "b cd", "e\tfg", "", "h\\i", "open", "last"));
}

TEST(VmOptions, SetsFlagsAndProperties) {
  const VmOptions options =
      Parse({"-Xmx64m", "-Xss2m", "-Xbatch", "-XX:-Inline", "-Da=b=c", "--add-reads=x=y", "--add-reads=y=z"})
          .value();
  EXPECT_EQ(options.flags.max_heap_size, 64U << 20);
  EXPECT_EQ(options.flags.thread_stack_size, 2U << 20);
  EXPECT_FALSE(options.flags.background_compilation);
  EXPECT_FALSE(options.flags.compiler.inline_calls);
  EXPECT_THAT(options.properties, Contains(Pair("a", "b=c")));
  EXPECT_THAT(options.properties, Contains(Pair("jdk.module.addreads.1", "y=z")));
}

TEST(VmOptions, WarnsOnceOfHotSpotsOwn) {
  EXPECT_THAT(Parse({"-XX:+UseG1GC", "-XX:-UseG1GC"})->notices, ElementsAre(HasSubstr("UseG1GC")));
}

TEST(VmOptions, RefusesTheRest) {
  EXPECT_THAT(ErrorOf("-XX:+UseSuperWrod"), HasSubstr("UseSuperWord"));
  EXPECT_THAT(ErrorOf("-Xmxlots"), HasSubstr("lots"));
  EXPECT_THAT(ErrorOf("-bogus"), HasSubstr("unrecognized option -bogus"));
  EXPECT_THAT(ErrorOf("-javaagent:a.jar"), HasSubstr("out of Fathom's scope"));
  EXPECT_TRUE(Parse({"-XX:+Bogus", "-XX:+IgnoreUnrecognizedVMOptions"}).ok());
}

TEST(VmOptions, TheMostSpecificAssertionRuleWins) {
  const AssertionOptions rules = Parse({"-ea:a...", "-da:a.b...", "-ea:a.b.C", "-ea:..."})->assertions;
  EXPECT_TRUE(rules.IsEnabled("a.x.C", false));
  EXPECT_FALSE(rules.IsEnabled("a.b.D", false));
  EXPECT_TRUE(rules.IsEnabled("a.b.C", false));
  EXPECT_TRUE(rules.IsEnabled("C", false));
  EXPECT_FALSE(rules.IsEnabled("ab.C", false));
}

TEST(JniNames, Escape) {
  EXPECT_EQ(LongJniName("p/A$B", "f_g", "([Ljava/lang/String;I)V"),
            "Java_p_A_00024B_f_1g___3Ljava_lang_String_2I");
  EXPECT_EQ(ShortJniName("p/1A", "f"), "");
}

TEST(Jdk, SaysWhyAFolderWillNotDo) {
  EXPECT_THAT(std::string(Jdk::Find("/usr").status().message()), HasSubstr("/usr is not a JDK"));
}

}  // namespace
}  // namespace fathom::vm
