// Stack maps and deoptimization records, and the checker's power to find faults in them.
#include "compiler/codegen/records.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <memory>
#include <optional>

#include "compiler/codegen/allocation_checker.h"
#include "compiler/codegen/register_allocator.h"
#include "compiler/codegen/scheduler.h"
#include "compiler/host/options.h"
#include "compiler/ir/text/module.h"
#include "compiler/x64/matcher.h"
#include "tests/support/bare_runner.h"

namespace fathom::x64 {
namespace {

using codegen::Trap;
using ::testing::HasSubstr;
using Where = host::Location::Place;

constexpr char kText[] = R"ir(
class Link
field Link.value I
field Link.next "LLink;"
method Link.sink "(I)V" static

graph f(kept: ref, dropped: ref(nonnull, of Link), a: i32, b: i32) -> ref {
  link = VirtualObject a, link [Link, 1]
  outer = FrameState _, kept, 5
  inner = FrameState outer, link, _, b
  positive = CmpI 0, a [lt]
  Guard inner, positive
  plain = FrameState _, kept, b
  small = CmpI a, 9 [lt]
  Guard plain, small
  smaller = CmpI b, 9 [lt]
  Guard plain, smaller
  value = LoadI _, dropped [field Link.value]
  CallJava outer, method Link.sink "(I)V", value
  Return kept
}
)ir";

class Records : public ::testing::Test {
 protected:
  Records()
      : module_(testing::OrDie(ir::Module::Load("records", kText, options_))),
        graph_(*module_->graphs().front().graph),
        flow_(graph_),
        schedule_(testing::OrDie(codegen::ScheduleNodes(graph_, flow_))),
        code_(graph_, flow_) {
    EXPECT_TRUE(SelectInstructions(schedule_, code_).ok());
    codegen::AllocateRegisters(code_);
    codegen::WriteRecords(code_, out_);
    for (Instruction* instruction : code_.instructions) {
      if (instruction->trap != nullptr) traps_.push_back(instruction->trap);
    }
  }

  std::string Verdict() const { return std::string(codegen::CheckAllocation(code_, out_).message()); }
  Trap& call() const { return *traps_.back(); }

  host::Options options_;
  std::unique_ptr<ir::Module> module_;
  ir::Graph& graph_;
  ir::ControlFlow flow_;
  ir::Schedule schedule_;
  codegen::MachineCode code_;
  host::CompiledCode out_;
  std::vector<Trap*> traps_;
};

TEST_F(Records, PassTheChecker) { EXPECT_EQ(Verdict(), ""); }

TEST_F(Records, DescribeInlinedFramesAndCyclicVirtualObjects) {
  const host::FrameRecord& inner = out_.frames[traps_[0]->frame];
  const auto locals = out_.Get(inner.locals);
  ASSERT_EQ(locals[0].place, Where::kVirtual);
  EXPECT_EQ(locals[1].place, Where::kDead);
  EXPECT_EQ(locals[2].place, Where::kRegister);
  EXPECT_EQ(locals[2].index, kRcx);

  const auto fields = out_.Get(out_.virtual_objects[locals[0].index].values);
  EXPECT_EQ(fields[0].index, kRdx);
  EXPECT_EQ(fields[1].place, Where::kVirtual);
  EXPECT_EQ(fields[1].index, locals[0].index);
  EXPECT_EQ(out_.constants[out_.Get(out_.frames[inner.caller].locals)[1].index], 5);
}

TEST_F(Records, AreSharedByGuardsWithOneState) { EXPECT_EQ(traps_[1]->frame, traps_[2]->frame); }

TEST_F(Records, MapOnlyLiveReferences) {
  ASSERT_EQ(call().references.count, 1U);
  EXPECT_EQ(out_.Get(call().references)[0].place, Where::kStack);
}

TEST_F(Records, CheckerFindsAReferenceThatTheMapLeavesOut) {
  call().references.count = 0;
  EXPECT_THAT(Verdict(), HasSubstr("does not find"));
}

TEST_F(Records, CheckerFindsAMapThatListsANumber) {
  out_.locations[traps_[1]->references.first] = {Where::kRegister, JavaKind::kReference, kRdx};
  EXPECT_THAT(Verdict(), HasSubstr("no reference"));
}

TEST_F(Records, CheckerFindsASlotInTheWrongRegister) {
  out_.locations[out_.frames[traps_[1]->frame].locals.first + 1].index = kRdx;
  EXPECT_THAT(Verdict(), HasSubstr("a record does not find"));
}

TEST_F(Records, CheckerFindsAMissingReload) {
  code_.instructions.back()->moves = {};
  EXPECT_THAT(Verdict(), HasSubstr("an operand does not find"));
}

}  // namespace
}  // namespace fathom::x64
