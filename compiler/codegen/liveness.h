// What the register allocator needs to know of the future: where each value is used and where it dies, what
// is live into each block, and how many registers each loop wants.
//
// In SSA form over natural loops no fixed point is needed: what is live into a loop's head is live throughout
// the loop. So one backward scan does, with one more over the loops.
#pragma once

#include <cstdint>
#include <span>

#include "compiler/codegen/machine_code.h"

namespace fathom::codegen {

// A read that would like a register.
struct UsePoint {
  uint32_t position;
  float frequency;
  UsePoint* next;
};

struct Lifetime {
  // It is dead outside these positions. A phi's includes the ends of its block's predecessors.
  uint32_t start = 0;
  uint32_t end = 0;
  // By ascending position.
  UsePoint* uses = nullptr;
  // The value that it flows into, whose `preferred` register would save a move. It may be itself.
  Value goal = kNoValue;
  Register preferred = kAtHome;
  bool is_loop_phi = false;
  // The general registers that something destroys while it is live, Java calls aside.
  uint16_t clobbered = 0;
};

// Of the paths through a loop that are often taken.
struct LoopNeeds {
  uint32_t pressure[kRegisterClassCount] = {};
  RegisterSet clobbers = 0;
  float call_frequency = 0;
};

class Liveness {
 public:
  // The values whose last use is an instruction. The late ones must outlast its results; they include
  // results that nothing reads. A constant dies at its last use in each block.
  struct Deaths {
    std::span<const Value> early;
    std::span<const Value> late;
  };

  // Also fills in Trap::live_references.
  explicit Liveness(MachineCode& code);

  Lifetime& operator[](Value value) { return lifetimes_[value]; }
  // Without the block's phis, and without constants.
  std::span<const Value> LiveIn(const ir::Block& block) const { return live_in_[block.index]; }
  const LoopNeeds& NeedsOf(const ir::Loop& loop) const { return needs_[loop.head()->index]; }

  Deaths DeathsAt(uint32_t position) const {
    const DeathRange range = death_ranges_[position];
    const Value* values = deaths_.data();
    return {{values + range.early, values + range.end}, {values + range.late, values + range.early}};
  }

 private:
  struct DeathRange {
    uint32_t late;
    uint32_t early;
    uint32_t end;
  };

  void FindLiveIns(const ir::Loop& outermost);
  void Scan(const MachineBlock& block);
  void StartFromSuccessors(const MachineBlock& block);
  void UsePhiInputs(const MachineBlock& block);
  void ScanInstruction(Instruction& instruction, uint32_t position);
  void ReadInputs(const Instruction& instruction, uint32_t position, bool is_late);
  void NoteCrossing(const Instruction& instruction);
  void NoteLoopNeeds(const ir::Block& block, RegisterSet clobbers, int calls);
  void AddUsePoint(Value value, uint32_t position);

  bool IsLive(Value value) const { return members_[value] != 0; }
  // Returns whether it was dead. Constants are never live.
  bool Add(Value value);
  void Remove(Value value);
  template <typename Visitor>
  void ForEachStateValue(const State* state, Visitor visit);
  void EndBlock(const MachineBlock& block);

  MachineCode& code_;
  Arena& arena_;
  std::span<Lifetime> lifetimes_;
  std::span<std::span<const Value>> live_in_;
  std::span<LoopNeeds> needs_;
  ArenaVector<Value> deaths_;
  // By position.
  std::span<DeathRange> death_ranges_;

  // The live set, and for each value one more than its index there.
  ArenaVector<Value> live_;
  std::span<uint32_t> members_;
  uint32_t live_counts_[kRegisterClassCount] = {};
  uint32_t pressure_[kRegisterClassCount] = {};

  // Counts the scans of blocks. These say which scan last met a constant or a state.
  uint32_t scan_ = 0;
  std::span<uint32_t> constant_scans_;
  std::span<uint32_t> state_scans_;
  const ir::Block* block_ = nullptr;
  ArenaVector<Value> references_;
};

}  // namespace fathom::codegen
