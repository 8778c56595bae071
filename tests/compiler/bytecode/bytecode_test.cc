// Decoding: instructions, descriptors, text and the names that people give to methods.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "compiler/bytecode/bytecode_stream.h"
#include "compiler/bytecode/descriptor.h"
#include "compiler/bytecode/method_name.h"
#include "compiler/bytecode/modified_utf8.h"
#include "tests/support/jar.h"

namespace fathom::bytecode {
namespace {

using ::testing::HasSubstr;

std::vector<uint8_t> SampleBytes() {
  return testing::ReadClasses("tests/compiler/bytecode/samples.jar").at("Samples.class");
}

TEST(Instruction, FoldsWideIn) {
  const uint8_t code[] = {0xC4, 0x84, 0x01, 0x02, 0xFF, 0xFE};
  const Instruction iinc(code, 0);
  EXPECT_EQ(iinc.op(), Bytecode::kIinc);
  EXPECT_EQ(iinc.local_index(), 0x102);
  EXPECT_EQ(iinc.increment(), -2);
  EXPECT_EQ(iinc.length(), 6);
  EXPECT_EQ(CheckedLength(Bytes(code).first(5), 0), 0);
}

TEST(Instruction, RefusesASwitchWhoseSizeOverflows) {
  const uint8_t code[] = {0xAA, 0, 0, 0, 0, 0, 0, 0, 0x80, 0, 0, 0, 0x7F, 0xFF, 0xFF, 0xFF, 0, 0, 0, 0};
  EXPECT_EQ(CheckedLength(code, 0), 0);
}

TEST(Descriptor, AllowsAParenthesisInAClassName) {
  EXPECT_EQ(ReturnType("(La)b;J)[Lc)d;"), "[Lc)d;");
  EXPECT_EQ(ParameterSlots("(La)b;J[D)V"), 4);
  EXPECT_EQ(PrettyMethod("a/B", "f", "([[ILa/C;)V"), "void a.B.f(int[][], a.C)");
}

TEST(ModifiedUtf8, SpellsNullAndSurrogatesItsOwnWay) {
  const std::string standard("a\0\xF0\x9F\x98\x80", 6);
  const std::string modified = "a\xC0\x80\xED\xA0\xBD\xED\xB8\x80";
  EXPECT_EQ(Utf8ToModifiedUtf8(standard), modified);
  EXPECT_EQ(ModifiedUtf8ToUtf8(modified), standard);
  EXPECT_FALSE(IsValidModifiedUtf8(standard));
  EXPECT_EQ(ModifiedUtf8ToUtf8("\xED\xA0\xBD"), "\xEF\xBF\xBD");
}

TEST(ClassFile, RefusesEveryTruncation) {
  const std::vector<uint8_t> bytes = SampleBytes();
  for (size_t length = 0; length < bytes.size(); ++length) {
    for (const bool check_format : {false, true}) {
      EXPECT_EQ(ClassFile::ParseInPlace(Bytes(bytes).first(length), {.check_format = check_format}).status(),
                ClassFormatError("Truncated class file"));
    }
  }
}

TEST(MethodName, ListsOverloadsAndNearMatches) {
  const auto file = *ClassFile::Parse(SampleBytes());
  const auto find = [&](const char* text) { return MethodName::Parse(text)->FindIn(*file); };
  EXPECT_EQ((*find("Samples::compareTo"))->descriptor, "(LSamples;)I");
  EXPECT_EQ((*find("Samples::<init>(Z)"))->descriptor, "(Z)V");
  EXPECT_THAT(std::string(find("Samples::<init>").status().message()), HasSubstr("'Samples::<init>(I)V'"));
  EXPECT_THAT(std::string(find("Samples::chose").status().message()), HasSubstr("did you mean choose?"));
}

}  // namespace
}  // namespace fathom::bytecode
