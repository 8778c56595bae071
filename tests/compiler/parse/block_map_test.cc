#include "compiler/parse/block_map.h"

#include <algorithm>
#include <cstdint>
#include <random>
#include <vector>

#include "compiler/bytecode/bytecodes.h"
#include "compiler/host/compiled_code.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace fathom::parse {
namespace {

using bytecode::Bytecode;
using ::testing::ElementsAre;

class BlockMapTest : public ::testing::Test {
 protected:
  int here() const { return static_cast<int>(bytes_.size()); }
  void Emit(Bytecode op) { bytes_.push_back(static_cast<uint8_t>(op)); }
  void Jump(Bytecode op, int target) {
    const int offset = target - here();
    Emit(op);
    bytes_.push_back(static_cast<uint8_t>(offset >> 8));
    bytes_.push_back(static_cast<uint8_t>(offset));
  }
  // Four bytes.
  void If(int target) {
    Emit(Bytecode::kIload0);
    Jump(Bytecode::kIfeq, target);
  }

  const BlockMap& Build(int32_t entry_bci = host::kMethodEntry) {
    code_.bytes = bytes_;
    code_.max_locals = 4;
    return *BlockMap::Build(arena_, code_, entry_bci).value();
  }

  static std::vector<int> Starts(const BlockMap& map, bool only_heads = false) {
    std::vector<int> starts;
    for (const BytecodeBlock* block : map.blocks()) {
      if (block->is_loop_head || !only_heads) starts.push_back(block->start);
    }
    return starts;
  }

  // A back edge leads to the head of a loop that holds it, and only a head is entered from outside its loop.
  static void ExpectReducible(const BlockMap& map) {
    for (const BytecodeBlock* block : map.blocks()) {
      for (const BytecodeBlock* target : block->edges) {
        ASSERT_EQ(map.blocks()[target->index], target);
        EXPECT_TRUE(target->index > block->index || (target->is_loop_head && block->IsIn(target)));
        EXPECT_TRUE(block->IsIn(target->outer_head));
      }
    }
  }

  Arena arena_;
  std::vector<uint8_t> bytes_;
  bytecode::Code code_;
};

TEST_F(BlockMapTest, KeepsBytecodeOrderAndDropsUnreachableCode) {
  If(9);
  Jump(Bytecode::kGoto, 10);
  Emit(Bytecode::kNop);
  Emit(Bytecode::kNop);
  Emit(Bytecode::kNop);
  Emit(Bytecode::kReturn);
  const BlockMap& map = Build();
  EXPECT_THAT(Starts(map), ElementsAre(0, 4, 9, 10));
  EXPECT_FALSE(map.has_loops());
}

TEST_F(BlockMapTest, FindsWhatALoopAssignsAndWhereLocalsDie) {
  If(9);
  Emit(Bytecode::kIload1);
  Emit(Bytecode::kIstore2);
  Jump(Bytecode::kGoto, 0);
  Emit(Bytecode::kIload2);
  Emit(Bytecode::kIreturn);
  const BlockMap& map = Build();
  const BytecodeBlock& head = *map.entry();
  ASSERT_TRUE(head.is_loop_head);
  EXPECT_EQ(head.assigned.words()[0], 0b100U);
  EXPECT_EQ(head.live_in.words()[0], 0b111U);
  EXPECT_FALSE(head.edges[0]->accesses[0].is_last);
  EXPECT_TRUE(head.edges[1]->accesses[0].is_last);
}

TEST_F(BlockMapTest, CopiesTheSideEntryOfALoop) {
  If(8);
  If(12);
  If(4);
  Emit(Bytecode::kReturn);
  const BlockMap& map = Build();
  ExpectReducible(map);
  EXPECT_EQ(map.blocks().size(), 5U);
  EXPECT_EQ(Starts(map, true).size(), 1U);
}

TEST_F(BlockMapTest, OnStackReplacementFinishesTheOuterIterationInACopy) {
  Emit(Bytecode::kDload2);
  Emit(Bytecode::kPop2);
  If(2);
  If(0);
  Emit(Bytecode::kReturn);
  const BlockMap& map = Build(2);
  ExpectReducible(map);
  EXPECT_THAT(Starts(map, true), ElementsAre(2, 0, 2));
  EXPECT_THAT(std::vector(map.entry_locals().begin(), map.entry_locals().end()),
              ElementsAre(JavaKind::kInt, JavaKind::kVoid, JavaKind::kDouble, JavaKind::kVoid));
}

TEST_F(BlockMapTest, GivesEachJsrItsOwnSubroutine) {
  Jump(Bytecode::kJsr, 7);
  Jump(Bytecode::kJsr, 7);
  Emit(Bytecode::kReturn);
  Emit(Bytecode::kAstore1);
  Emit(Bytecode::kRet);
  bytes_.push_back(1);
  EXPECT_THAT(Starts(Build()), ElementsAre(0, 7, 3, 7, 6));
}

TEST_F(BlockMapTest, RefusesLoopsThatNestTooDeeply) {
  for (int depth : {BlockMap::kMaxLoopDepth, BlockMap::kMaxLoopDepth + 1}) {
    bytes_.assign(depth, static_cast<uint8_t>(Bytecode::kNop));
    for (int head = depth; head-- > 0;) If(head);
    Emit(Bytecode::kReturn);
    code_.bytes = bytes_;
    code_.max_locals = 1;
    EXPECT_EQ(BlockMap::Build(arena_, code_, host::kMethodEntry).ok(), depth == BlockMap::kMaxLoopDepth);
  }
}

TEST_F(BlockMapTest, MakesRandomControlFlowReducible) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 500; ++trial) {
    bytes_.clear();
    const int branches = 2 + static_cast<int>(random() % 12);
    for (int i = 0; i < branches; ++i) If(4 * static_cast<int>(random() % branches));
    Emit(Bytecode::kReturn);
    ExpectReducible(Build());
    ExpectReducible(Build(4 * static_cast<int>(random() % branches)));
    arena_.Reset();
  }
}

}  // namespace
}  // namespace fathom::parse
