#include "compiler/codegen/register_allocator.h"

#include <algorithm>
#include <bit>

#include "compiler/codegen/spills.h"
#include "compiler/support/check.h"

namespace fathom::codegen {
namespace {

// A use in a block that is this much colder than the current one is no reason to keep a register.
constexpr float kColdUse = 0.1F;
constexpr int kMostColdUses = 6;
// Distances to a use beyond the current loop, and to none.
constexpr uint32_t kBeyondLoop = 1 << 24;
constexpr uint32_t kNever = 1 << 26;

bool IsAmong(Value value, std::span<const Value> values) {
  return std::find(values.begin(), values.end(), value) != values.end();
}

bool ReadsFreely(const Instruction& instruction, Value value) {
  return std::any_of(instruction.operands().begin(), instruction.operands().end(),
                     [&](const Operand& operand) {
                       return !operand.is_result() && !operand.Has(Operand::kFixed) &&
                              (operand.value == value || operand.index == value);
                     });
}

RegisterSet AllowedBy(const Operand& operand) {
  return operand.Has(Operand::kLow) ? kLowVectorRegisters | kGeneralRegisters : kAllRegisters;
}

}  // namespace

void AllocateRegisters(MachineCode& code) { RegisterAllocator(code).Run(); }

RegisterAllocator::RegisterAllocator(MachineCode& code)
    : code_(code),
      arena_(code.arena()),
      liveness_(code),
      parallel_(code),
      tracking_(arena_.NewArray<Tracking>(code.values.size())),
      entries_(arena_.NewArray<RegisterFile>(code.blocks.size())),
      exits_(arena_.NewArray<RegisterFile>(code.blocks.size())),
      phi_registers_(arena_.NewArray<RegisterSet>(code.blocks.size())),
      moves_(arena_),
      residents_(arena_) {}

void RegisterAllocator::Run() {
  for (MachineBlock& block : code_.blocks) {
    StartBlock(block);
    for (position_ = block.first; position_ < block.end; ++position_) {
      Allocate(*code_.instructions[position_]);
    }
    if (!block.source->successors.empty()) exits_[block.source->index] = Save();
  }
  for (const MachineBlock& block : code_.blocks) {
    if (!block.source->first->Has(ir::kMerge)) continue;
    MarkLiveIn(*block.source);
    for (uint32_t path = 0; path < block.source->predecessors.size(); ++path) ResolveEdge(block, path);
  }
  PlaceSpills(code_, liveness_, tracking_.size());
}

void RegisterAllocator::Bind(Value value, Register reg, bool is_clean) {
  holders_[reg] = value;
  tracking_[value].reg = reg;
  occupied_ |= SetOf(reg);
  if (is_clean) clean_ |= SetOf(reg);
}

void RegisterAllocator::Release(Register reg) {
  tracking_[holders_[reg]].reg = kAtHome;
  occupied_ &= ~SetOf(reg);
  clean_ &= ~SetOf(reg);
}

void RegisterAllocator::Evict(Register reg) {
  if (!Contains(clean_, reg)) moves_.push_back({{holders_[reg], kAtHome}, {holders_[reg], reg}});
  Release(reg);
}

RegisterFile RegisterAllocator::Save() {
  auto* values = static_cast<Value*>(arena_.Allocate(std::popcount(occupied_) * sizeof(Value)));
  Value* next = values;
  for (Register reg : Each(occupied_)) *next++ = holders_[reg];
  return {occupied_, clean_, values};
}

void RegisterAllocator::Restore(const RegisterFile& file) {
  for (Register reg : Each(occupied_)) tracking_[holders_[reg]].reg = kAtHome;
  const Value* next = file.values;
  for (Register reg : Each(file.occupied)) tracking_[holders_[reg] = *next++].reg = reg;
  occupied_ = file.occupied;
  clean_ = file.clean;
}

Register RegisterAllocator::PreferredFor(Value value) {
  const Lifetime& lifetime = liveness_[value];
  return lifetime.preferred != kAtHome ? lifetime.preferred : liveness_[lifetime.goal].preferred;
}

Register RegisterAllocator::Choose(Value value, RegisterSet free) {
  const auto narrow = [&](RegisterSet better) {
    if ((free & better) != 0) free &= better;
  };
  narrow(~RegisterSet{liveness_[value].clobbered});
  narrow(SetOf(PreferredFor(value)));
  narrow(~wanted_);
  // Long vectors leave the low registers to scalars, and then need no vzeroupper.
  if (code_.values[value].bytes > 16) narrow(~kLowVectorRegisters);
  return FirstOf(free);
}

Register RegisterAllocator::Take(Value value, RegisterSet allowed) {
  if (Free(allowed) != 0) return Choose(value, Free(allowed));
  FATHOM_CHECK(allowed != 0);
  Register victim = kAtHome;
  uint64_t best = 0;
  for (Register reg : Each(allowed)) {
    // One that is at home already costs no store.
    const uint64_t gain = (uint64_t{DistanceToUse(holders_[reg])} + 1) * (Contains(clean_, reg) ? 3 : 1);
    if (gain > best) {
      best = gain;
      victim = reg;
    }
  }
  Evict(victim);
  return victim;
}

const UsePoint* RegisterAllocator::UsesAhead(Value value) {
  UsePoint*& uses = liveness_[value].uses;
  for (; uses != nullptr && uses->position < position_; uses = uses->next) {
    tracking_[value].previous_use = uses->position;
  }
  return uses;
}

uint32_t RegisterAllocator::DistanceToUse(Value value) {
  const UsePoint* use = UsesAhead(value);
  const float threshold = block_->source->frequency * kColdUse;
  for (int skipped = 0; use != nullptr && use->frequency < threshold; use = use->next) {
    if (++skipped > kMostColdUses) return kBeyondLoop;
  }
  const uint32_t distance = use != nullptr ? use->position - position_ : kNever;
  const ir::Loop* loop = block_->source->loop;
  if (loop == nullptr || position_ + distance < code_.EndOf(*loop)) return distance;
  // An invariant that this iteration has used will be used by the next.
  const uint32_t start = code_.BlockOf(loop->head()).first;
  const uint32_t previous = tracking_[value].previous_use;
  if (previous >= start && (liveness_[value].start < start || IsConstant(value))) {
    return code_.EndOf(*loop) - position_ + previous - start;
  }
  return kBeyondLoop + distance;
}

RegisterSet RegisterAllocator::RegistersOf(std::span<const Value> dying) const {
  RegisterSet registers = 0;
  for (Value value : dying) {
    if (tracking_[value].held_until <= position_) registers |= SetOf(RegisterOf(value));
  }
  return registers & kAllRegisters;
}

std::span<const Move> RegisterAllocator::TakeMoves() {
  const std::span<const Move> moves = arena_.Copy(moves_);
  moves_.clear();
  return moves;
}

void RegisterAllocator::Allocate(Instruction& instruction) {
  const Liveness::Deaths deaths = liveness_.DeathsAt(position_);
  if (code_.vector_bytes != 0 && instruction.Has(Instruction::kCallsRuntime)) EvictWideValues();
  RegisterSet locked = 0;
  if (instruction.has_fixed_operand || instruction.clobbers != 0) {
    locked = ClearFixedRegisters(instruction, deaths.early);
  }
  const RegisterSet inputs = LoadInputs(instruction, locked);

  // An input that dies hands its register to a result, but a trap must still see it there.
  const RegisterSet dying = RegistersOf(deaths.early);
  const RegisterSet reusable = dying & ~locked;
  locked |= inputs | dying;
  RegisterSet results = 0;
  for (Operand& operand : instruction.operands()) {
    if (!operand.is_result()) continue;
    if (!operand.Has(Operand::kFixed)) {
      operand.reg = ChooseResult(instruction, operand, locked | results, reusable & ~results);
    }
    results |= SetOf(operand.reg);
  }
  for (Operand& operand : instruction.operands()) {
    if (operand.Has(Operand::kAnywhere)) operand.reg = RegisterOf(operand.value);
  }
  if (instruction.trap != nullptr) {
    if (!instruction.trap->is_null_fault) {
      for (Register reg : Each(dying)) Release(reg);
    }
    instruction.trap->registers = Save();
  }

  for (Register reg : Each(dying & occupied_)) Release(reg);
  for (const Operand& operand : instruction.operands()) {
    if (operand.is_result() && operand.reg != kAtHome) Bind(operand.value, operand.reg, false);
  }
  for (Register reg : Each(RegistersOf(deaths.late))) Release(reg);
  if (!moves_.empty()) instruction.moves = TakeMoves();
}

void RegisterAllocator::EvictWideValues() {
  for (Register reg : Each(occupied_ & ~kGeneralRegisters)) {
    if (code_.values[holders_[reg]].is_wide()) Evict(reg);
  }
}

// Moves the fixed inputs into their registers, and everything that is still needed out of those that the
// instruction claims. Returns the claimed ones.
RegisterSet RegisterAllocator::ClearFixedRegisters(Instruction& instruction, std::span<const Value> dying) {
  RegisterSet claimed = instruction.clobbers;
  for (const Operand& operand : instruction.operands()) {
    if (!operand.Has(Operand::kFixed)) continue;
    claimed |= SetOf(operand.reg);
    if (!operand.is_result()) parallel_.Add({operand.value, operand.reg}, PlaceOf(operand.value));
  }
  for (Register reg : Each(occupied_ & claimed)) {
    const Value value = holders_[reg];
    const RegisterSet refuges = Free(code_.RegistersFor(value) & ~claimed);
    if (IsAmong(value, dying) && !ReadsFreely(instruction, value)) {
      Release(reg);
    } else if (refuges == 0 || IsConstant(value)) {
      Evict(reg);
    } else {
      const bool is_clean = Contains(clean_, reg);
      Release(reg);
      Bind(value, Choose(value, refuges), is_clean);
      parallel_.Add(PlaceOf(value), {value, reg});
    }
  }
  parallel_.Resolve(Free(kAllRegisters), moves_);
  return claimed;
}

// Returns the registers of the inputs.
RegisterSet RegisterAllocator::LoadInputs(Instruction& instruction, RegisterSet reserved) {
  RegisterSet inputs = 0;
  bool is_complete = true;
  for (Operand& operand : instruction.operands()) {
    if ((operand.flags & (Operand::kFixed | Operand::kAnywhere)) != 0) continue;
    ForEachRead(operand, [&](Value value, Register& reg) {
      reg = RegisterOf(value);
      inputs |= SetOf(reg);
      is_complete &= Contains(AllowedBy(operand), reg);
    });
  }
  if (is_complete) return inputs;

  // A second round, because a value that two operands share may have moved for the later one.
  for (int round = 0; round < 2; ++round) {
    for (Operand& operand : instruction.operands()) {
      if ((operand.flags & (Operand::kFixed | Operand::kAnywhere)) != 0) continue;
      ForEachRead(operand, [&](Value value, Register& reg) {
        reg = RegisterOf(value);
        if (round == 0 && !Contains(AllowedBy(operand), reg)) {
          reg = LoadInput(operand, value, inputs | reserved);
        }
        inputs |= SetOf(reg);
      });
    }
  }
  return inputs & kAllRegisters;
}

Register RegisterAllocator::LoadInput(const Operand& operand, Value value, RegisterSet locked) {
  const RegisterSet allowed = code_.RegistersFor(value) & AllowedBy(operand) & ~locked;
  const Place from = PlaceOf(value);
  if (from.reg == kAtHome) {
    // The emitter copies an overwritten input anyway.
    const bool may_stay = operand.Has(Operand::kOverwritten) ||
                          (operand.Has(Operand::kMayBeAtHome) && code_.values[value].is_addressable());
    if (may_stay) {
      const UsePoint* use = UsesAhead(value);
      while (use != nullptr && use->position == position_) use = use->next;
      if (use == nullptr || use->position >= block_->end || Free(allowed) == 0) return kAtHome;
    }
  }
  const Register reg = Take(value, allowed);
  const bool is_clean = from.reg == kAtHome || Contains(clean_, from.reg);
  if (from.reg != kAtHome) Release(from.reg);
  Bind(value, reg, is_clean);
  moves_.push_back({{value, reg}, from});
  return reg;
}

Register RegisterAllocator::ChooseResult(const Instruction& instruction, const Operand& result,
                                         RegisterSet locked, RegisterSet dying) {
  const Value value = result.value;
  if (code_.values[value].is_incoming) return kAtHome;
  const RegisterSet allowed = code_.RegistersFor(value) & AllowedBy(result);
  dying &= result.Has(Operand::kExclusive) ? 0 : allowed;
  RegisterSet free = Free(allowed & ~locked) | dying;
  Lifetime& goal = liveness_[liveness_[value].goal];

  if (instruction.Has(Instruction::kTwoAddress) && !(goal.is_loop_phi && Contains(free, goal.preferred))) {
    RegisterSet operands = 0;
    for (const Operand& operand : instruction.operands()) {
      if (operand.role == Operand::Role::kInput) operands |= SetOf(operand.reg);
    }
    if ((dying & operands) != 0) free = dying & operands;
  }
  const Register reg = free != 0 ? Choose(value, free) : Take(value, allowed & ~locked);
  // The other paths into a phi will follow this one.
  if (liveness_[value].goal != kNoValue && goal.preferred == kAtHome) goal.preferred = reg;
  return reg;
}

}  // namespace fathom::codegen
