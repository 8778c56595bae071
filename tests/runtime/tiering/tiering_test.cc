// The tiers and the collector, as a user sees them through their options.
#include <algorithm>
#include <string>

#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "compiler/support/files.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/support/outcome.h"

namespace fathom::vm {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::Not;

std::string Fathom(const std::string& command, const std::string& arguments) {
  return Outcome("timeout -k 5 60 ./fathom " + command + " -cp tests/runtime/tiering/programs.jar " +
                 arguments);
}

std::string Play(const std::string& scenario, const std::string& options) {
  return Fathom("run " + options, "Tiers " + scenario);
}

std::string Logged(const std::string& scenario, const std::string& options = "") {
  return Play(scenario, "-Xbatch -XX:+PrintCompilation " + options);
}

int CountLines(const std::string& text, const std::string& first_part, const std::string& second_part) {
  int count = 0;
  for (const absl::string_view line : absl::StrSplit(text, '\n')) {
    count += absl::StrContains(line, first_part) && absl::StrContains(line, second_part);
  }
  return count;
}

TEST(Policy, HotMethodsAreProfiledAndThenOptimized) {
  EXPECT_THAT(Logged("calls", "-XX:CompileCommand=dontinline,Tiers::measure"),
              AllOf(ContainsRegex("b  3 +Tiers::measure \\([0-9]+ bytes\\)\n"),
                    ContainsRegex("b  4 +Tiers::measure"), EndsWith("80000\n[0]")));
}

TEST(Policy, TrivialMethodsStayAtLevelOne) {
  EXPECT_THAT(Logged("calls"), AllOf(ContainsRegex(" 1 +Tiers\\$Square::area"),
                                     Not(ContainsRegex(" [34] +Tiers\\$Square::area"))));
}

TEST(Policy, StopsAtTheLevelThatWasAskedFor) {
  for (const std::string level : {"1", "2", "3"}) {
    EXPECT_THAT(Logged("calls", "-XX:TieredStopAtLevel=" + level),
                AllOf(ContainsRegex("b  " + level + " +Tiers::measure"), Not(HasSubstr("b  4 "))));
  }
  EXPECT_EQ(Logged("calls", "-Xint"), "80000\n[0]");
  EXPECT_THAT(Logged("calls", "-XX:-TieredCompilation"), ContainsRegex("b +Tiers::measure"));
  EXPECT_THAT(Logged("calls", "-XX:TieredStopAtLevel=5"), EndsWith("[2]"));
}

TEST(Policy, ARunningLoopClimbsBothTiers) {
  EXPECT_THAT(Logged("loop"),
              AllOf(ContainsRegex("% +b  3 +Tiers::loop @ "), ContainsRegex("% +b  4 +Tiers::loop @ ")));
}

// What the optimizer says of a method, by the profile of a scenario whose result must be the interpreter's.
std::string Explained(const std::string& scenario, const std::string& method) {
  const std::string path = ::testing::TempDir() + scenario + ".json";
  EXPECT_EQ(Play(scenario, "-Xbatch -XX:+VerifyGraph --save-profile " + path), Play(scenario, "-Xint"));
  return Fathom("explain --profile " + path, method);
}

TEST(Optimizer, InlinesEachCommonTargetOfACall) {
  EXPECT_THAT(Explained("polymorphic", "Tiers::measure"),
              AllOf(HasSubstr("+ Tiers$Square::area"), HasSubstr("+ Tiers$Strip::area"),
                    HasSubstr("+ Tiers$Even::area")));
}

TEST(Optimizer, InlinesALargeMethodOfWhichLittleRuns) {
  EXPECT_THAT(Logged("coldParts", "-XX:+PrintInlining"),
              AllOf(ContainsRegex("Tiers::mostlyCold \\([3-9][0-9][0-9] bytes\\) +inline \\(hot\\)"),
                    EndsWith("299993\n[0]")));
}

TEST(Optimizer, HoistsChecksInAMethodThatBoxes) {
  EXPECT_THAT(
      Explained("boxes", "Tiers::sumAndBox"),
      AllOf(HasSubstr("invariant checks moved ahead of the loop"), Not(HasSubstr("kept, in a loop"))));
}

TEST(Optimizer, LoadsANumbersBytesAtOnce) {
  const std::string log =
      Play("bytes", "-Xbatch -XX:+VerifyGraph -XX:CompileCommand=PrintIdeal,Tiers::unpack");
  EXPECT_THAT(log, AllOf(HasSubstr("ReverseBytes"), EndsWith(Play("bytes", "-Xint"))));
}

TEST(Exceptions, AHotOneIsWholeUnlessAskedOtherwise) {
  EXPECT_EQ(Play("failures", "-Xbatch"), "java.lang.ArithmeticException: / by zero true null\n[0]");
  EXPECT_EQ(Play("failures", "-Xbatch -XX:+OmitStackTraceInFastThrow"),
            "java.lang.ArithmeticException false null\n[0]");
}

TEST(Exceptions, AnIgnoredOneIsNeverMade) {
  const std::string options = "-Xbatch -Xmn1m -XX:+PrintGC ";
  const auto collections = [&](const std::string& more) {
    const std::string log = Play("ignoredFailures", options + more);
    EXPECT_THAT(log, EndsWith("25000\n[0]"));
    return std::ranges::count(log, '\n');
  };
  EXPECT_LT(collections(""), collections("-XX:-ElideIgnoredExceptions"));
}

TEST(Deoptimization, ALostBetIsNotMadeAgain) {
  const std::string log =
      Logged("surprises", "-XX:+TraceDeoptimization -XX:CompileCommand=dontinline,Tiers::measure");
  EXPECT_EQ(CountLines(log, "Uncommon trap unreached", "at Tiers::measure"), 1) << log;
  EXPECT_THAT(log, EndsWith("178000\n[0]"));
}

TEST(Deoptimization, ReplacingALoopAgainAndAgainKeepsItsResult) {
  EXPECT_EQ(Play("loop", "-Xbatch -XX:+DeoptimizeALot -Xss64k"), Play("loop", "-XX:TieredStopAtLevel=1"));
}

TEST(CodeCache, AFullOneIsSurvived) {
  EXPECT_THAT(Play("library", "-Xbatch -XX:ReservedCodeCacheSize=64k"),
              AllOf(HasSubstr("the code cache is full"), EndsWith(Play("library", ""))));
}

TEST(CompileCommand, LimitsWhatIsCompiledAndInlined) {
  EXPECT_THAT(Logged("calls", "-XX:CompileCommand=exclude,Tiers.meas*"),
              AllOf(HasSubstr("CompileCommand: exclude Tiers.meas* bool exclude = true"),
                    Not(HasSubstr("Tiers::measure"))));
  EXPECT_THAT(
      Logged("calls",
             "-XX:CompileCommand=quiet -XX:CompileCommand=compileonly,Tiers::measure "
             "'-XX:CompileCommand=dontinline,*::area()I' -XX:+PrintInlining"),
      AllOf(Not(HasSubstr("java.lang")), Not(HasSubstr("CompileCommand:")),
            ContainsRegex("@ [0-9]+   Tiers\\$Square::area \\(10 bytes\\)   disallowed by CompileCommand")));
}

TEST(CompileCommand, FaultsAreReported) {
  EXPECT_THAT(Play("calls", "-XX:CompileCommand=exclude,Tiers::absent"),
              AllOf(HasSubstr("Tiers.absent matched no method"), EndsWith("[0]")));
  for (const std::string command :
       {"exclude", "exclude,java.lang.Math.sqrt", "exclude,java/lang/Math::sqrt", "exclude,Ti*rs::calls",
        "excluded,Tiers::calls", "exclude,Tiers::calls,maybe"}) {
    EXPECT_THAT(Play("calls", "'-XX:CompileCommand=" + command + "'"),
                AllOf(HasSubstr(command), EndsWith("[2]")));
  }
}

class ProfileFile : public ::testing::Test {
 protected:
  void SetUp() override { ASSERT_EQ(Play("calls", "-Xbatch --save-profile " + path_), "80000\n[0]"); }

  std::string Explain() const { return Fathom("explain --profile " + path_, "Tiers::measure"); }
  void Edit(const std::string& from, const std::string& to) const {
    ASSERT_TRUE(WriteFile(path_, absl::StrReplaceAll(*ReadFile(path_), {{from, to}})).ok());
  }

  const std::string path_ = ::testing::TempDir() + "profile.json";
};

TEST_F(ProfileFile, GuidesTheOptimizerTheSameWayEachTime) {
  const std::string explanation = Explain();
  EXPECT_THAT(explanation, AllOf(HasSubstr("+ Tiers$Square::area"), Not(HasSubstr("stale"))));
  EXPECT_EQ(Explain(), explanation);
}

TEST_F(ProfileFile, NamesLambdasByTheirSites) {
  ASSERT_EQ(Play("lambdas", "-Xbatch --save-profile " + path_), "50000\n[0]");
  EXPECT_THAT(*ReadFile(path_), HasSubstr("Tiers.lambdas()J@"));
  EXPECT_THAT(Fathom("explain --profile " + path_, "Tiers::measureBoth"),
              AllOf(HasSubstr("+ Tiers::lambda$lambdas$0"), HasSubstr("+ Tiers::lambda$lambdas$1"),
                    Not(HasSubstr("stale"))));
  Edit("Tiers.lambdas()J@", "Tiers.lambdas()J@1");
  EXPECT_THAT(Explain(), AllOf(HasSubstr("stale"), EndsWith("[0]")));
}

TEST_F(ProfileFile, AStaleEntryIsSkipped) {
  Edit(R"("checksum":)", R"("checksum":1,"was":)");
  EXPECT_THAT(Explain(), AllOf(HasSubstr("Tiers::measure(LTiers$Shape;I)I has changed"), EndsWith("[0]")));
}

TEST_F(ProfileFile, CountsThatDoNotFitAreSkipped) {
  Edit(R"("counts":)", R"("counts":[1,2,3,4,5,6,7],"was":)");
  EXPECT_THAT(Explain(), AllOf(HasSubstr("does not fit its bytecode"), EndsWith("[0]")));
}

TEST_F(ProfileFile, ACutOneIsRefused) {
  Edit("\n]}", "");
  EXPECT_THAT(Explain(), AllOf(HasSubstr(path_ + " is not a whole profile"), EndsWith("[2]")));
}

TEST_F(ProfileFile, AnotherVersionIsRefused) {
  Edit(R"("version":1)", R"("version":2)");
  EXPECT_THAT(Explain(), AllOf(HasSubstr("version 2"), EndsWith("[2]")));
}

TEST(Heap, ErrorsAloneDoNotFillIt) {
  EXPECT_THAT(Play("overflows", "-Xmx8m -Xss64k -XX:+PrintGC"),
              AllOf(HasSubstr("Pause"), HasSubstr("\n3000\n"), EndsWith("[0]")));
}

TEST(Heap, SoftReferencesGiveWay) {
  EXPECT_EQ(Play("softReferences", "-Xmx32m -XX:+VerifyHeap"), "first cleared true, last false\n[0]");
}

TEST(Heap, AFinalizerMayReviveWhatItsObjectHolds) {
  EXPECT_EQ(Play("finalizer", "-XX:+VerifyHeap"), "revived 42\n[0]");
}

TEST(Heap, ImpossibleSizesAreRefused) {
  for (const std::string options : {"-Xmx1k", "-Xmx40g", "-Xms64m -Xmx32m"}) {
    EXPECT_THAT(Play("calls", options), AllOf(HasSubstr("heap"), EndsWith("[2]")));
  }
}

}  // namespace
}  // namespace fathom::vm
