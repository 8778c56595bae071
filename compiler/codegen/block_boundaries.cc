// The register allocator's work between blocks: what the registers hold when one starts, and the moves that
// bring each predecessor into line.
#include <algorithm>
#include <bit>

#include "compiler/codegen/register_allocator.h"

namespace fathom::codegen {
namespace {

// A value keeps its register at a merge if paths of this share of the frequency have it in one.
constexpr float kKeptShare = 0.7F;
// The uses for each iteration that are worth a load ahead of a loop.
constexpr float kLeastResidentWeight = 0.1F;
constexpr int kMostWeighedUses = 32;

}  // namespace

void RegisterAllocator::StartBlock(MachineBlock& block) {
  const ir::Block& source = *block.source;
  block_ = &block;
  position_ = block.first;
  if (source.predecessors.empty()) return;
  MarkLiveIn(source);
  wanted_ = source.loop != nullptr ? phi_registers_[source.loop->head()->index] : 0;
  if (!source.first->Has(ir::kMerge)) return InheritFrom(*source.predecessors[0]);
  if (source.first->is_loop()) {
    StartLoop(block);
  } else {
    StartMerge(block);
  }
  entries_[source.index] = Save();
}

void RegisterAllocator::MarkLiveIn(const ir::Block& block) {
  for (Value value : liveness_.LiveIn(block)) tracking_[value].live_into = block.index + 1;
}

void RegisterAllocator::InheritFrom(const ir::Block& predecessor) {
  if (predecessor.index + 1 != block_->source->index) Restore(exits_[predecessor.index]);
  for (Register reg : Each(occupied_)) {
    const Value value = holders_[reg];
    if (!IsLiveInto(value, *block_->source) && tracking_[value].held_until <= position_) Release(reg);
  }
}

void RegisterAllocator::StartMerge(MachineBlock& block) {
  const std::span<ir::Block* const> predecessors = block.source->predecessors;
  const auto hottest =
      std::max_element(predecessors.begin(), predecessors.end(),
                       [](const auto* a, const auto* b) { return a->frequency < b->frequency; });
  InheritFrom(**hottest);

  float present[kRegisterCount];
  for (Register reg : Each(occupied_)) present[reg] = 0;
  float total = 0;
  for (const ir::Block* predecessor : predecessors) {
    const RegisterFile& exit = exits_[predecessor->index];
    const Value* value = exit.values;
    for (Register there : Each(exit.occupied)) {
      const Register here = RegisterOf(*value++);
      if (here == kAtHome) continue;
      present[here] += predecessor->frequency;
      if (!Contains(exit.clean, there)) clean_ &= ~SetOf(here);
    }
    total += predecessor->frequency;
  }
  for (Register reg : Each(occupied_)) {
    if (present[reg] < total * kKeptShare) Release(reg);
  }
  PlacePhis(block, static_cast<uint32_t>(hottest - predecessors.begin()), 0);
}

// A phi takes over the register of its input on one path, unless that is taken.
void RegisterAllocator::PlacePhis(MachineBlock& block, uint32_t path, RegisterSet avoided) {
  if (block.phis.empty()) return;
  const RegisterFile& exit = exits_[block.source->predecessors[path]->index];
  for (Phi& phi : block.phis) {
    // Bound for a loop's phi, it would have to move there on all paths.
    const Lifetime& goal = liveness_[liveness_[phi.place.value].goal];
    if (goal.is_loop_phi && !block.source->first->is_loop() &&
        Contains(Free(kAllRegisters), goal.preferred)) {
      Bind(phi.place.value, goal.preferred, false);
    }
  }
  for (Phi& phi : block.phis) {
    if (RegisterOf(phi.place.value) != kAtHome) continue;
    const Value* value = exit.values;
    const RegisterSet free = Free(exit.occupied & code_.RegistersFor(phi.place.value) & ~avoided);
    for (Register reg : Each(exit.occupied)) {
      if (*value++ == phi.inputs[path] && Contains(free, reg)) Bind(phi.place.value, reg, false);
    }
  }
  for (Phi& phi : block.phis) {
    const Value value = phi.place.value;
    const RegisterSet free = Free(code_.RegistersFor(value));
    if (RegisterOf(value) == kAtHome && free != 0) {
      Bind(value, Choose(value, (free & ~avoided) != 0 ? free & ~avoided : free), false);
    }
    phi.place = PlaceOf(value);
    if (block.source->first->is_loop()) liveness_[value].preferred = phi.place.reg;
  }
}

void RegisterAllocator::StartLoop(MachineBlock& block) {
  const ir::Loop& loop = *block.source->loop;
  const RegisterSet clobbers = liveness_.NeedsOf(loop).clobbers;
  InheritFrom(*loop.entry());
  FindResidents(loop);
  int spare[kRegisterClassCount];
  BanishExcess(loop, spare);
  for (Register reg : Each(occupied_ & clobbers)) Release(reg);

  PlacePhis(block, ir::slot::kEntry, clobbers == kAllRegisters ? 0 : clobbers);
  wanted_ = 0;
  for (const Phi& phi : block.phis) wanted_ |= SetOf(phi.place.reg);
  phi_registers_[block.source->index] = wanted_;

  const RegisterFile& entry = exits_[loop.entry()->index];
  for (const Resident& resident : residents_) {
    const Value value = resident.value;
    const RegisterSet free = Free(code_.RegistersFor(value) & ~clobbers);
    if (resident.weight < kLeastResidentWeight || RegisterOf(value) != kAtHome || free == 0) continue;
    if (IsConstant(value)) {
      if (--spare[static_cast<int>(code_.values[value].register_class)] < 0) continue;
      tracking_[value].held_until = code_.EndOf(loop);
    }
    bool is_clean = true;
    for (Register reg : Each(entry.occupied & ~entry.clean)) is_clean &= entry.At(reg) != value;
    Bind(value, Choose(value, free), is_clean);
  }
}

// Lists the invariants, the most used first.
void RegisterAllocator::FindResidents(const ir::Loop& loop) {
  residents_.clear();
  for (Value value : liveness_.LiveIn(*loop.head())) residents_.push_back({value, WeightIn(loop, value)});
  if (loop.is_innermost && code_.is_optimizing()) AddLoopConstants(loop);
  std::sort(residents_.begin(), residents_.end(), [](const Resident& a, const Resident& b) {
    return std::pair(a.weight, a.value) > std::pair(b.weight, b.value);
  });
}

void RegisterAllocator::AddLoopConstants(const ir::Loop& loop) {
  const uint32_t mark = loop.head()->index + 1;
  for (uint32_t position = position_; position < code_.EndOf(loop); ++position) {
    for (const Operand& operand : code_.instructions[position]->operands()) {
      if (operand.Has(Operand::kFixed)) continue;
      ForEachRead(operand, [&](Value value, Register) {
        if (IsConstant(value) && std::exchange(tracking_[value].live_into, mark) != mark) {
          residents_.push_back({value, WeightIn(loop, value)});
        }
      });
    }
  }
}

float RegisterAllocator::WeightIn(const ir::Loop& loop, Value value) {
  const uint32_t end = code_.EndOf(loop);
  float frequency = 0;
  const UsePoint* use = UsesAhead(value);
  for (int count = 0; use != nullptr && use->position < end && count < kMostWeighedUses; ++count) {
    frequency += use->frequency;
    use = use->next;
  }
  return frequency / loop.head()->frequency;
}

// Sends the least used invariants home ahead of the loop, until what is left fits. Says how many registers of
// each class then remain for constants.
void RegisterAllocator::BanishExcess(const ir::Loop& loop, int* spare) {
  const LoopNeeds& needs = liveness_.NeedsOf(loop);
  for (int c = 0; c < kRegisterClassCount; ++c) {
    const RegisterSet usable =
        code_.allocatable[c] &
        (code_.vector_bytes != 0 ? kAllRegisters : kGeneralRegisters | kLowVectorRegisters);
    spare[c] = std::popcount(usable) - static_cast<int>(needs.pressure[c]);
  }
  // Constants that are worth a register compete with the other invariants.
  int constants[kRegisterClassCount] = {};
  for (const Resident& resident : residents_) {
    if (IsConstant(resident.value) && resident.weight >= kLeastResidentWeight) {
      ++constants[static_cast<int>(code_.values[resident.value].register_class)];
    }
  }
  bool needs_reloads[kRegisterClassCount] = {};
  for (size_t i = residents_.size(); i-- > 0;) {
    Resident& resident = residents_[i];
    const int c = static_cast<int>(code_.values[resident.value].register_class);
    const bool is_used = resident.weight >= kLeastResidentWeight;
    if (IsConstant(resident.value)) continue;
    // Whatever is used but has no register needs one to be loaded into.
    const int wanted = is_used ? int{needs_reloads[c] || constants[c] != 0} : constants[c];
    if (spare[c] >= wanted) continue;
    ++spare[c];
    needs_reloads[c] |= is_used;
    resident.weight = 0;
    if (RegisterOf(resident.value) != kAtHome) Release(RegisterOf(resident.value));
  }
  for (int c = 0; c < kRegisterClassCount; ++c) spare[c] -= int{needs_reloads[c] || constants[c] > spare[c]};
}

void RegisterAllocator::ResolveEdge(const MachineBlock& merge, uint32_t path) {
  const MachineBlock& predecessor = code_.BlockOf(merge.source->predecessors[path]);
  const RegisterFile& entry = entries_[merge.source->index];
  Restore(exits_[predecessor.source->index]);

  RegisterSet phis = 0;
  for (const Phi& phi : merge.phis) {
    parallel_.Add(phi.place, PlaceOf(phi.inputs[path]));
    phis |= SetOf(phi.place.reg);
  }
  RegisterSet unsaved = occupied_ & ~clean_;
  for (Register reg : Each(entry.occupied & ~phis)) {
    const Place from = PlaceOf(entry.At(reg));
    parallel_.Add({from.value, reg}, from);
    if (!Contains(entry.clean, reg)) unsaved &= ~SetOf(from.reg);
  }
  for (Register reg : Each(unsaved)) {
    if (IsLiveInto(holders_[reg], *merge.source)) Evict(reg);
  }
  parallel_.Resolve(kAllRegisters, moves_);
  if (!moves_.empty()) code_.instructions[predecessor.end - 1]->moves = TakeMoves();
}

}  // namespace fathom::codegen
