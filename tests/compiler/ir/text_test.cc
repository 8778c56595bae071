// What the loader and the verifier say of bad text, and the class lattice, which text is the easy way to
// build.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "absl/strings/str_replace.h"
#include "compiler/host/options.h"
#include "compiler/ir/text/module.h"
#include "compiler/ir/text/printer.h"
#include "tests/support/sample_values.h"

namespace fathom::ir {
namespace {

using ::testing::HasSubstr;

constexpr absl::string_view kSample = R"ir(fathom-ir 1
class Named interface
class "odd\nname" implements Named final
field "odd\nname".value D offset 16 volatile
method Named.name "(J)V" vtable 24
graph sample(a: i32(0..254, zeros 0x1), o: ref(nonnull, of "odd\nname")) -> f64 {
  position outer Named.name "(J)V" at 3
  position inner Named.name "(J)V" at 7 in outer
  caller = FrameState _, o [Named.name "(J)V", after 3, locks 1]
  state = FrameState caller, a, _, float 0x7fc00001, -0.0, 1e+100, 2.5f [at 7, stack 2]
  CallLeaf a [copy, array int, field "odd\nname".value] : i64
  CallRuntime state, class Named [InitializeClass] @inner
  all = Replicate start, a : vector(lanes 8 int)
  first = Extract all : i32
  CallJava state, method Named.name "(J)V", o, first [Named.name "(J)V"]
  value = LoadOrderedD o [field "odd\nname".value, volatile]
  Return value
}
)ir";

std::string Reprinted(absl::string_view text) {
  const host::Options options;
  const auto module = Module::Load("t.ir", text, options);
  return module.ok() ? WriteTextIr(*(*module)->graphs()[0].graph) : std::string(module.status().message());
}

std::string ErrorOfBody(absl::string_view body) {
  return Reprinted(absl::StrCat(
      "class C\nfield C.f I\ngraph f(a: i32, b: i64, c: ref(nonnull, of C)) -> i32 {\n", body, "\n}"));
}

TEST(TextTest, PrintsWhatLoadsAgain) {
  const std::string printed = Reprinted(kSample);
  EXPECT_THAT(printed, HasSubstr("float 0x7fc00001, -0.0, 1e+100, 2.5f"));
  EXPECT_THAT(printed, HasSubstr("p0: i32(0..254, zeros 0x1)"));
  EXPECT_EQ(Reprinted(printed), printed);
}

TEST(TextTest, LineEndsTabsAndByteOrderMarkDoNotMatter) {
  EXPECT_EQ(Reprinted("\xEF\xBB\xBF" + absl::StrReplaceAll(kSample, {{"\n", "\r\n"}, {"  ", "\t"}})),
            Reprinted(kSample));
}

TEST(TextTest, ErrorsHaveLineAndColumn) {
  EXPECT_EQ(Reprinted("fathom-ir 2\n"),
            "t.ir:1:11: this is text IR of version 2, and only version 1 can be read");
  EXPECT_EQ(Reprinted(""), "t.ir:1:1: expected 'graph', but found the end of the text");
  EXPECT_EQ(Reprinted("class A extends B"), "t.ir:1:17: the class B is not declared");
  EXPECT_EQ(Reprinted("class \"A"), "t.ir:1:7: malformed string");
  EXPECT_EQ(ErrorOfBody("  Return x"), "t.ir:4:10: x is not defined");
  EXPECT_EQ(ErrorOfBody("x = AddQ a, a"), "t.ir:4:5: expected an opcode, but found 'AddQ'");
  EXPECT_EQ(ErrorOfBody("Return 2147483648"), "t.ir:4:8: the number 2147483648 is malformed or out of range");
  EXPECT_EQ(ErrorOfBody("x = AddI a"), "t.ir:4:11: too few operands for: lhs rhs");
  EXPECT_EQ(ErrorOfBody("x = CmpI b, b [eq]\nReturn x"),
            "t.ir:4:5: with these operands it is CmpL, not CmpI");
}

TEST(VerifierTest, RefusesMalformedGraphs) {
  EXPECT_THAT(ErrorOfBody("Return b"), HasSubstr("does not yield the graph's result"));
  EXPECT_EQ(ErrorOfBody("x = AddI a, b\nReturn x"), "t.ir:4:5: AddI has inputs that do not fit it");
  EXPECT_THAT(ErrorOfBody("x = AddI a, y\ny = NegI x\nReturn x"), HasSubstr("depends on itself"));
  EXPECT_THAT(ErrorOfBody("StoreI c, _, a [field C.f]"), HasSubstr("StoreI has 0 successors"));
  EXPECT_THAT(ErrorOfBody("i = If a\nIfTrue i\nReturn"), HasSubstr("lacks one of its two projections"));
  EXPECT_THAT(ErrorOfBody("i = If a\nt = IfTrue i\nx = DivI a, a, t\nReturn\nIfFalse i\nReturn x"),
              HasSubstr("t.ir:9:1: Return is not dominated by its input Div"));
  EXPECT_THAT(ErrorOfBody("r = Region start, s\ns = MemBarRelease"), HasSubstr("or a back edge"));
  EXPECT_THAT(ErrorOfBody("s = StoreI c, _, a [field C.f]\nx = LoadI s, c, _, start [field C.f]\nReturn x"),
              HasSubstr("reads memory that Store"));
  EXPECT_THAT(ErrorOfBody("i = If a\nt = IfTrue i\nf = IfFalse i\nLoop t, f\nReturn"),
              HasSubstr("does not dominate its back edge"));
}

TEST(TextTest, DamagedTextIsLoadedOrRefused) {
  test::Sampler sampler(1);
  const int size = static_cast<int>(kSample.size());
  for (int round = 0; round < 1000; ++round) {
    std::string text(kSample);
    text.replace(sampler.Below(size), sampler.Below(8),
                 std::string(kSample.substr(sampler.Below(size), sampler.Below(8))));
    EXPECT_THAT(Reprinted(text),
                testing::AnyOf(testing::StartsWith("t.ir:"), testing::StartsWith("fathom-ir")));
  }
}

TEST(ClassLatticeTest, MeetsAndJoins) {
  const host::Options options;
  const auto module = Module::Load("t.ir", R"(
    class I interface
    class A
    class B extends A implements I
    class C extends A final
    class D
    class "[LI;" of I
    class "[LA;" of A
    graph f() {
      Return
    })",
                                   options);
  Graph& graph = *(*module)->graphs()[0].graph;
  Types& types = graph.types();
  const auto klass = [&](const char* name) { return graph.host().FindClass(name, nullptr); };
  const auto of = [&](const char* name, Nullness nullness = Nullness::kNotNull) {
    return types.Instance(klass(name), nullness);
  };

  EXPECT_EQ(types.Meet(of("B"), of("C")), of("A"));
  EXPECT_EQ(types.Meet(of("B"), of("D")), types.NotNull());
  EXPECT_EQ(types.Meet(types.Null(), of("C")), of("C", Nullness::kMaybeNull));
  EXPECT_TRUE(of("C")->is_exact);
  EXPECT_EQ(types.Join(of("A"), of("B", Nullness::kMaybeNull)), of("B"));
  EXPECT_TRUE(types.Join(of("A"), of("D"))->is_empty);
  EXPECT_EQ(types.Join(of("A", Nullness::kMaybeNull), of("D", Nullness::kMaybeNull)), types.Null());
  // A subclass may implement the interface, unless there can be none.
  EXPECT_EQ(types.Join(of("I"), of("D")), of("D"));
  EXPECT_TRUE(types.Join(of("I"), of("C"))->is_empty);
  EXPECT_FALSE(types.Join(of("[LI;"), of("[LA;"))->is_empty);
  // The bytecode verifier does not enforce interfaces.
  EXPECT_EQ(types.Declared(JavaKind::kReference, klass("[LI;")), types.All(Kind::kRef));
}

}  // namespace
}  // namespace fathom::ir
