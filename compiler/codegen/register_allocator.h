// Linear scan register allocation over SSA form, in one forward walk.
//
// The walk carries what each register holds. A value is in at most one register, and may be at its home as
// well. When registers run out, the value whose next use is furthest goes home, which splits its lifetime; it
// gets a register again when an instruction needs it. A block starts as its hottest predecessor ended, and a
// loop with what it uses most in registers. Moves on the other edges make up the difference.
#pragma once

#include <cstdint>
#include <span>

#include "compiler/codegen/liveness.h"
#include "compiler/codegen/machine_code.h"
#include "compiler/codegen/parallel_move.h"

namespace fathom::codegen {

// Gives operands and phis their places, instructions their moves, traps their registers and values their
// slots.
void AllocateRegisters(MachineCode& code);

// Its methods for instructions are in register_allocator.cc, and those for blocks in block_boundaries.cc.
class RegisterAllocator {
 public:
  explicit RegisterAllocator(MachineCode& code);

  void Run();

 private:
  struct Tracking {
    Register reg = kAtHome;
    // One more than the index of the last block that it was known to be live into.
    uint32_t live_into = 0;
    // Of the last use that the walk has passed.
    uint32_t previous_use = 0;
    // A constant keeps its register up to here, through the loop that it was loaded for.
    uint32_t held_until = 0;
  };

  // A value that a loop might keep in a register.
  struct Resident {
    Value value;
    // Its uses for each iteration.
    float weight;
  };

  // The register file.
  Register RegisterOf(Value value) const { return tracking_[value].reg; }
  Place PlaceOf(Value value) const { return {value, RegisterOf(value)}; }
  bool IsConstant(Value value) const { return code_.values[value].constant != nullptr; }
  RegisterSet Free(RegisterSet among) const { return among & ~occupied_; }
  void Bind(Value value, Register reg, bool is_clean);
  void Release(Register reg);
  void Evict(Register reg);
  RegisterFile Save();
  void Restore(const RegisterFile& file);

  // Choices.
  Register Choose(Value value, RegisterSet free);
  Register Take(Value value, RegisterSet allowed);
  Register PreferredFor(Value value);
  const UsePoint* UsesAhead(Value value);
  uint32_t DistanceToUse(Value value);

  // Instructions.
  void Allocate(Instruction& instruction);
  void EvictWideValues();
  RegisterSet ClearFixedRegisters(Instruction& instruction, std::span<const Value> dying);
  RegisterSet LoadInputs(Instruction& instruction, RegisterSet reserved);
  Register LoadInput(const Operand& operand, Value value, RegisterSet locked);
  Register ChooseResult(const Instruction& instruction, const Operand& result, RegisterSet locked,
                        RegisterSet dying);
  RegisterSet RegistersOf(std::span<const Value> dying) const;
  std::span<const Move> TakeMoves();

  // Blocks.
  void StartBlock(MachineBlock& block);
  void InheritFrom(const ir::Block& predecessor);
  void StartMerge(MachineBlock& block);
  void StartLoop(MachineBlock& block);
  void FindResidents(const ir::Loop& loop);
  void AddLoopConstants(const ir::Loop& loop);
  float WeightIn(const ir::Loop& loop, Value value);
  void BanishExcess(const ir::Loop& loop, int* spare);
  void PlacePhis(MachineBlock& block, uint32_t path, RegisterSet avoided);
  void ResolveEdge(const MachineBlock& merge, uint32_t path);
  void MarkLiveIn(const ir::Block& block);
  bool IsLiveInto(Value value, const ir::Block& block) const {
    return tracking_[value].live_into == block.index + 1;
  }

  MachineCode& code_;
  Arena& arena_;
  Liveness liveness_;
  ParallelMove parallel_;
  std::span<Tracking> tracking_;
  // By block.
  std::span<RegisterFile> entries_;
  std::span<RegisterFile> exits_;
  // By block: the registers of the phis of the loop that it heads, which other values should leave alone.
  std::span<RegisterSet> phi_registers_;

  const MachineBlock* block_ = nullptr;
  uint32_t position_ = 0;
  Value holders_[kRegisterCount] = {};
  RegisterSet occupied_ = 0;
  RegisterSet clean_ = 0;
  RegisterSet wanted_ = 0;
  ArenaVector<Move> moves_;
  ArenaVector<Resident> residents_;
};

}  // namespace fathom::codegen
