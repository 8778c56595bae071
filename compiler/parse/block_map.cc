#include "compiler/parse/block_map.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "compiler/bytecode/bytecode_stream.h"
#include "compiler/bytecode/handler_sweep.h"
#include "compiler/host/compiled_code.h"
#include "compiler/parse/bytecode_loops.h"
#include "compiler/parse/liveness.h"
#include "compiler/parse/subroutines.h"
#include "compiler/support/status_macros.h"

namespace fathom::parse {
namespace {

using bytecode::Bytecode;
using bytecode::BytecodeStream;
using bytecode::Instruction;

// Liveness takes a bit for each local in each block.
constexpr size_t kMaxLivenessBits = size_t{1} << 27;

bool NestsTooDeeply(const BytecodeBlock* block) {
  int depth = 0;
  for (const BytecodeBlock* head = block; head != nullptr && head->is_loop_head; head = head->outer_head) {
    if (++depth > BlockMap::kMaxLoopDepth) return true;
  }
  return false;
}

// Cuts a method into blocks and links them. A jsr leads to its subroutine, and a ret nowhere yet.
class BlockFinder {
 public:
  BlockFinder(Arena& arena, const bytecode::Code& code)
      : arena_(arena),
        code_(code),
        block_at_(arena.NewArray<BytecodeBlock*>(code.bytes.size() + 1)),
        accesses_(arena),
        rows_(arena),
        sweep_(code.handlers),
        dispatches_(arena.NewArray<const Dispatch*>(code.handlers.size())) {
    FindStarts();
    for (size_t bci = 0; bci < code.bytes.size(); bci = block_at_[bci]->end) Fill(*block_at_[bci]);
  }

  std::span<BytecodeBlock* const> block_at() const { return block_at_; }
  bool has_subroutines() const { return has_subroutines_; }
  uint32_t monitor_count() const { return monitor_count_; }

 private:
  struct Dispatch {
    BytecodeBlock* block;
    const Dispatch* next;
  };

  void StartAt(int bci) {
    if (block_at_[bci] != nullptr) return;
    block_at_[bci] = arena_.New<BytecodeBlock>();
    block_at_[bci]->start = bci;
  }

  void FindStarts() {
    StartAt(0);
    for (Instruction instruction : BytecodeStream(code_.bytes)) {
      if (!instruction.Has(bytecode::kBranches | bytecode::kSwitches | bytecode::kStops)) continue;
      instruction.ForEachTarget([&](int target) {
        StartAt(target);
        // The runtime may throw at a loop's poll, so its state must have what the handlers read.
        block_at_[target]->has_exception_edge |= target <= instruction.bci();
      });
      StartAt(instruction.next_bci());
      has_subroutines_ |= IsJsr(instruction.op());
    }
    for (const bytecode::ExceptionHandler& handler : code_.handlers) {
      StartAt(handler.start_bci);
      StartAt(handler.end_bci);
      StartAt(handler.handler_bci);
    }
  }

  void Fill(BytecodeBlock& block) {
    bool can_throw = block.has_exception_edge;
    accesses_.clear();
    block.end = block.start;
    do {
      const Instruction instruction(code_.bytes, block.end);
      can_throw |= instruction.Has(bytecode::kCanThrow);
      NoteLocalsAndLocks(block, instruction);
      block.last_bci = std::exchange(block.end, instruction.next_bci());
    } while (block_at_[block.end] == nullptr && static_cast<size_t>(block.end) < code_.bytes.size());
    block.accesses = arena_.Copy(accesses_);
    Link(block, can_throw ? DispatchFor(block.start) : nullptr);
  }

  void NoteLocalsAndLocks(BytecodeBlock& block, Instruction instruction) {
    if (instruction.Has(bytecode::kReadsLocal | bytecode::kWritesLocal)) {
      const auto local = static_cast<uint16_t>(instruction.local_index());
      const JavaKind kind = instruction.op() == Bytecode::kRet ? JavaKind::kInt : instruction.local_kind();
      if (instruction.Has(bytecode::kReadsLocal)) accesses_.push_back({local, kind, false});
      if (instruction.Has(bytecode::kWritesLocal)) accesses_.push_back({local, kind, true});
    } else if (instruction.op() == Bytecode::kMonitorenter) {
      ++block.lock_change;
      ++monitor_count_;
    } else if (instruction.op() == Bytecode::kMonitorexit) {
      --block.lock_change;
    }
  }

  void Link(BytecodeBlock& block, BytecodeBlock* dispatch) {
    const Instruction last(code_.bytes, block.last_bci);
    const bool falls_through =
        !last.Has(bytecode::kStops | bytecode::kSwitches) && block_at_[block.end] != nullptr;
    block.has_exception_edge = dispatch != nullptr;
    size_t count = falls_through + block.has_exception_edge;
    last.ForEachTarget([&](int) { ++count; });
    block.edges = arena_.NewArray<BytecodeBlock*>(count, dispatch);
    count = 0;
    if (falls_through) block.edges[count++] = block_at_[block.end];
    last.ForEachTarget([&](int target) { block.edges[count++] = block_at_[target]; });
  }

  // Blocks that the same rows cover share a dispatch block.
  BytecodeBlock* DispatchFor(int bci) {
    rows_.clear();
    for (const uint16_t row : sweep_.RowsAt(bci)) {
      rows_.push_back(row);
      if (code_.handlers[row].catch_type == 0) break;
    }
    if (rows_.empty()) return nullptr;
    const Dispatch*& newest = dispatches_[rows_.front()];
    for (const Dispatch* known = newest; known != nullptr; known = known->next) {
      if (std::ranges::equal(known->block->handlers, rows_)) return known->block;
    }
    auto* dispatch = arena_.New<BytecodeBlock>();
    dispatch->start = dispatch->end = dispatch->last_bci = bci;
    dispatch->handlers = arena_.Copy(rows_);
    dispatch->edges = arena_.NewArray<BytecodeBlock*>(rows_.size());
    for (size_t i = 0; i < rows_.size(); ++i) {
      dispatch->edges[i] = block_at_[code_.handlers[rows_[i]].handler_bci];
    }
    newest = arena_.New<Dispatch>(Dispatch{dispatch, newest});
    return dispatch;
  }

  Arena& arena_;
  const bytecode::Code& code_;
  const std::span<BytecodeBlock*> block_at_;
  ArenaVector<LocalAccess> accesses_;
  ArenaVector<uint16_t> rows_;
  bytecode::HandlerSweep sweep_;
  // By their first row.
  const std::span<const Dispatch*> dispatches_;
  bool has_subroutines_ = false;
  uint32_t monitor_count_ = 0;
};

}  // namespace

BytecodeBlock* BytecodeBlock::Clone(Arena& arena) const {
  auto* clone = arena.New<BytecodeBlock>();
  clone->start = start;
  clone->end = end;
  clone->last_bci = last_bci;
  clone->handlers = handlers;
  clone->edges = arena.Copy(edges);
  clone->has_exception_edge = has_exception_edge;
  clone->accesses = arena.Copy(accesses);
  clone->lock_change = lock_change;
  return clone;
}

absl::StatusOr<const BlockMap*> BlockMap::Build(Arena& arena, const bytecode::Code& code, int32_t entry_bci) {
  const BlockFinder finder(arena, code);
  BytecodeBlock* start = finder.block_at()[0];
  BytecodeBlock* side_entry = nullptr;
  if (entry_bci != host::kMethodEntry) {
    if (finder.has_subroutines()) {
      return absl::UnimplementedError("on-stack replacement in a method with jsr");
    }
    if (static_cast<size_t>(entry_bci) < code.bytes.size()) side_entry = finder.block_at()[entry_bci];
    if (side_entry == nullptr) {
      return absl::UnimplementedError("on-stack replacement away from a loop's head");
    }
  } else if (finder.has_subroutines()) {
    ASSIGN_OR_RETURN(start, CopySubroutines(arena, code, finder.block_at()));
  }

  auto* map = arena.New<BlockMap>();
  map->monitor_count_ = finder.monitor_count();
  ASSIGN_OR_RETURN(map->blocks_, OrderBlocksAndFindLoops(arena, start, side_entry));
  if (map->blocks_.size() * code.max_locals > kMaxLivenessBits) {
    return absl::ResourceExhaustedError("too many local variables in too many blocks");
  }
  if (std::any_of(map->blocks_.begin(), map->blocks_.end(), NestsTooDeeply)) {
    return absl::ResourceExhaustedError(absl::StrCat("loops nest more than ", kMaxLoopDepth, " deep"));
  }
  map->has_loops_ = std::any_of(map->blocks_.begin(), map->blocks_.end(),
                                [](const BytecodeBlock* block) { return block->is_loop_head; });
  if (side_entry != nullptr) map->entry_locals_ = FindLiveKinds(arena, map->blocks_, code.max_locals);
  FindLiveLocals(arena, map->blocks_, code.max_locals);
  if (map->has_loops_) FindLoopAssignments(arena, map->blocks_, code.max_locals);
  return map;
}

}  // namespace fathom::parse
