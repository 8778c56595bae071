// What a user sees when a method is too large, when the compiler fails, and when a file cannot be written.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "absl/strings/str_cat.h"
#include "tests/support/outcome.h"

namespace fathom {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr char kEager[] = "-Xbatch -XX:Tier3InvocationThreshold=5 -XX:Tier4InvocationThreshold=30";
constexpr char kPrograms[] = "-cp tests/conformance/programs.jar -Dnopause=true";

// The commands may use $D, an empty folder.
std::string InFolder(const std::string& commands) {
  return Outcome("D=$(mktemp -d -p $TEST_TMPDIR); " + commands);
}

// The log, then whether the results are the interpreter's.
std::string RunGiants(const std::string& options) {
  return InFolder(absl::StrCat(
      "./fathom run -Xint -cp tests/limits/giants.jar Giants >$D/wanted && ./fathom run ", kEager,
      " -XX:+PrintCompilation -XX:CompileCommand=quiet -XX:CompileCommand=compileonly,Giants::* ", options,
      " -cp tests/limits/giants.jar Giants >$D/got && cat $D/got && grep '^[a-z]' $D/got | cmp - $D/wanted"));
}

TEST(Limits, GiantMethodsCompileOrAreDeclined) {
  const std::string log = RunGiants("");
  for (const std::string name : {"straight", "branches", "loops", "handlers", "objects"}) {
    EXPECT_THAT(log, ContainsRegex(" 4 +Giants::" + name + " \\(6[45][0-9]{3} bytes\\)\n"));
  }
  for (const std::string name : {"table", "lookup", "callee", "arguments", "nest100"}) {
    EXPECT_THAT(log, ContainsRegex(" 4 +Giants::" + name + " \\([0-9]+ bytes\\)\n"));
  }
  EXPECT_THAT(log, ContainsRegex("nest1000 [^\n]*SKIPPED: loops nest more than 100 deep"));
  EXPECT_THAT(log, AllOf(Not(ContainsRegex("[a-z] \\([^\n]*SKIPPED")), EndsWith("[0]")));
}

TEST(Limits, TheProgramCarriesOnPastEachLimit) {
  for (const std::string limit : {"MaxNodeLimit=5000", "CompileMemoryLimit=2", "CompileTimeLimit=0"}) {
    EXPECT_THAT(RunGiants("-XX:" + limit),
                AllOf(ContainsRegex("straight [^\n]*SKIPPED[^\n]*" + limit.substr(0, limit.find('='))),
                      EndsWith("[0]")));
  }
}

TEST(InternalError, LeavesTheProgramRunningAndFilesThatRepeatIt) {
  const std::string outcome = InFolder(absl::StrCat(
      "./fathom run -Xbatch '-XX:FailAfterPhase=Optimize finished' -XX:ReplayDataFolder=$D ", kPrograms,
      " TypeChecks 2>$D/errors >$D/got && ./fathom run ", kPrograms,
      " TypeChecks | cmp - $D/got && echo same;", "head -n 1 $D/errors; stat -c 'mode %a' $D/*-1.replay;",
      "./fathom replay $D/*-1.replay; echo status $?;",
      "for file in $D/*.replay; do ./fathom replay $file -XX:FailAfterPhase= 2>/dev/null || exit; done"));
  EXPECT_THAT(outcome,
              ContainsRegex("^same\nfathom: warning: the compiler failed on [^\n]*internal error at [^\n]*"
                            "fathom replay [^\n]*-1.replay\nmode 600\n"
                            "fathom: cannot compile [^\n]*internal error at [^\n]*\nstatus 1\n"
                            "(compiled [^\n]* bytes\n){4,}\\[0]$"));
}

// These methods use intrinsics, constant objects, method handles and the class hierarchy.
TEST(InternalError, ReplaysToTheSameGraph) {
  for (const char* method : {"java.util.concurrent.ConcurrentHashMap::putVal", "java.lang.String::hashCode",
                             "java.util.concurrent.FutureTask::run"}) {
    const char* const dump = " --phase 'Optimize finished' -o $D/";
    EXPECT_EQ(InFolder(absl::StrCat("./fathom graph ", method,
                                    " '-XX:FailAfterPhase=Global code motion' -XX:ReplayDataFolder=$D", dump,
                                    "first.txt 2>/dev/null; ./fathom replay $D/*.replay -XX:FailAfterPhase=",
                                    dump, "second.txt 2>/dev/null && cmp $D/first.txt $D/second.txt")),
              "[0]")
        << method;
  }
}

TEST(InternalError, SaysWhyThereIsNoFile) {
  EXPECT_THAT(Outcome("./fathom asm java.lang.Math::floorMod'(II)I' '-XX:FailAfterPhase=After Parsing' "
                      "-XX:ReplayDataFolder=/dev/null"),
              AllOf(HasSubstr("no replay file: cannot write /dev/null/"), EndsWith("[1]")));
}

// At a limit on the size of files, a write fails as on a full disk, or the signal ends the process in
// mid-write.
TEST(Files, AFailedWriteLeavesTheOldFileAndNothingElse) {
  for (const char* signal : {"trap '' XFSZ", "true"}) {
    for (const std::string& command :
         {std::string("graph java.lang.String::hashCode --format html -o $D/kept"),
          absl::StrCat("run -Xbatch --save-profile $D/kept ", kPrograms, " TypeChecks")}) {
      const std::string outcome =
          InFolder(absl::StrCat("echo good >$D/kept; (ulimit -c 0; ulimit -f 100; ", signal, "; ./fathom ",
                                command, " >/dev/null); ls $D; cat $D/kept"));
      EXPECT_THAT(outcome, AllOf(ContainsRegex("File (too large|size limit)"), EndsWith("\nkept\ngood\n[0]")))
          << command;
    }
  }
}

}  // namespace
}  // namespace fathom
