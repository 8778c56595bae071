// Runs programs as a user would. Where `java` is the oracle, the output and the exit status must be its own.
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "runtime/jdk/jdk.h"
#include "tests/support/outcome.h"

namespace fathom::vm {
namespace {

using ::testing::HasSubstr;

std::string Absolute(const std::string& path) { return std::filesystem::absolute(path); }
std::string Tool(const std::string& name) { return Jdk::Find()->home() + "/bin/" + name; }
std::string Programs() { return Absolute("tests/runtime/jdk/programs.jar"); }
std::string Scratch(const std::string& name) { return ::testing::TempDir() + name; }

std::string Fathom(const std::string& arguments) {
  return Outcome("timeout -k 5 60 ./fathom run " + arguments);
}
std::string Launched(const std::string& options, const std::string& arguments) {
  return Fathom(options + " -cp " + Programs() + " Launched " + arguments);
}

std::string ExpectAsOnHotSpot(const std::string& arguments) {
  const std::string expected = Outcome(Tool("java") + " " + arguments);
  EXPECT_EQ(Fathom(arguments), expected) << arguments;
  return expected;
}

// The second run moves objects all the time, to find any that a native method holds without a handle.
void ExpectProgramAsOnHotSpot(const std::string& program) {
  const std::string arguments = "-cp " + Programs() + " " + program;
  const std::string expected = ExpectAsOnHotSpot(arguments);
  EXPECT_THAT(expected, ::testing::EndsWith("\n[0]"));
  EXPECT_EQ(Fathom("-XX:+GCStress -XX:GCStressInterval=37 " + arguments), expected);
}

TEST(Programs, Reflection) { ExpectProgramAsOnHotSpot("Reflecting"); }
TEST(Programs, Stacks) { ExpectProgramAsOnHotSpot("Stacks"); }
TEST(Programs, Beans) { ExpectProgramAsOnHotSpot("-Dkey=value Beans"); }
TEST(Programs, TheJdksLibraries) { ExpectProgramAsOnHotSpot("Services"); }
TEST(Programs, AUsersLibrary) {
  ExpectProgramAsOnHotSpot("Natives " + Absolute("tests/runtime/jdk/libnatives.so"));
}

TEST(Programs, NativesFromCompiledCode) {
  const std::string arguments =
      "-cp " + Programs() + " HotNatives " + Absolute("tests/runtime/jdk/libnatives.so");
  const std::string expected = ExpectAsOnHotSpot("-Xbatch " + arguments);
  EXPECT_THAT(expected, ::testing::EndsWith("\n[0]"));
  EXPECT_EQ(Fathom("-Xbatch -XX:+DeoptimizeALot -XX:Tier4InvocationThreshold=200 " + arguments), expected);
  EXPECT_EQ(Fathom(arguments + " hoard"),
            "hoard threw java.lang.OutOfMemoryError: too many JNI local references\nafter: [fine true]\n[0]");
}

TEST(Programs, ClosingASharedScope) {
  EXPECT_THAT(Fathom("-Xbatch --add-modules jdk.incubator.foreign -cp " + Programs() + " ClosingScope"),
              ::testing::AllOf(HasSubstr("reader threw java.lang.IllegalStateException"),
                               ::testing::EndsWith("closed\n[0]")));
}

TEST(Launcher, Endings) {
  EXPECT_EQ(Launched("", "exit"), "hook\n[7]");
  EXPECT_EQ(Launched("", "halt"), "[8]");
  EXPECT_EQ(Launched("", "terminate"), "hook\n[143]");
  EXPECT_EQ(Launched("", "outlive"), "after main\nhook\n[0]");
  ExpectAsOnHotSpot("-cp " + Programs() + " Launched throw");
  ExpectAsOnHotSpot("-cp " + Programs() + " Absent");
  ExpectAsOnHotSpot("-cp " + Programs() + " Show");
  ExpectAsOnHotSpot("-jar absent.jar");
  ExpectAsOnHotSpot("-jar tests/runtime/jdk/libnatives.so");
  EXPECT_THAT(Fathom("--add-modules absent Main"),
              ::testing::AllOf(HasSubstr("Module absent not found"), HasSubstr("[1]")));
  EXPECT_THAT(Fathom("-XX:+Absent Main"), HasSubstr("[2]"));
}

TEST(Launcher, Options) {
  std::ofstream(Scratch("arguments")) << "-Dkey='two words' # a comment\n";
  EXPECT_EQ(Launched("@" + Scratch("arguments"), "echo @kept"), "[echo, @kept] two words\n[0]");
  EXPECT_EQ(Launched("-XX:VMOptionsFile=" + Scratch("arguments"), "echo"), "[echo] two words\n[0]");
  EXPECT_EQ(Launched("-ea", "assert"), "true false\n[0]");
  EXPECT_EQ(Launched("-ea -da:Launched -esa", "assert"), "false true\n[0]");
  EXPECT_EQ(Launched("", "open"), "false\n[0]");
  EXPECT_EQ(Launched("--add-opens java.base/java.lang=ALL-UNNAMED", "open"), "true\n[0]");
  EXPECT_EQ(Launched("-Xbootclasspath/a:" + Programs(), "loader"), "null\n[0]");
  EXPECT_EQ(Outcome("JAVA_TOOL_OPTIONS=-Dkey=x CLASSPATH=" + Programs() + " ./fathom run Launched echo"),
            "Picked up JAVA_TOOL_OPTIONS: -Dkey=x\n[echo] x\n[0]");
  EXPECT_THAT(Fathom("-version"), HasSubstr("Fathom 64-Bit Server VM"));
  ExpectAsOnHotSpot("--describe-module java.sql | sort");
}

TEST(Launcher, JarsModulesAndSourceFiles) {
  const std::string jar = Scratch("main.jar");
  std::filesystem::copy_file(Programs(), jar, std::filesystem::copy_options::overwrite_existing);
  std::filesystem::permissions(jar, std::filesystem::perms::owner_all);
  EXPECT_EQ(Fathom("-m jdk.jartool/sun.tools.jar.Main --update --main-class Launched --file " + jar), "[0]");
  EXPECT_EQ(Fathom("-jar " + jar + " echo 1"), "[echo, 1] null\n[0]");
  std::ofstream(Scratch("Source.java"))
      << "class Source { public static void main(String[] a) { System.out.println(a[0]); } }";
  EXPECT_EQ(Fathom(Scratch("Source.java") + " compiled"), "compiled\n[0]");
}

TEST(Launcher, NeverMapsHotSpot) {
  const std::string arguments = " -cp " + Programs() + " Launched maps";
  std::filesystem::remove(Scratch("link"));
  std::filesystem::create_symlink(Absolute("fathom"), Scratch("link"));
  EXPECT_EQ(Outcome("cd / && LD_LIBRARY_PATH=" + Jdk::Find()->LibraryDirectory() + "/server " +
                    Scratch("link") + " run" + arguments),
            "Fathom false\n[0]");
  EXPECT_EQ(Outcome(Tool("java") + " -XXaltjvm=" + Absolute("runtime") + arguments), "Fathom false\n[0]");
}

}  // namespace
}  // namespace fathom::vm
