#include "compiler/codegen/liveness.h"

#include <algorithm>

#include "compiler/support/check.h"

namespace fathom::codegen {
namespace {

// Of a loop's iterations, the share that must reach a block for its needs to count.
constexpr float kPressureShare = 0.1F;
constexpr float kClobberShare = 0.4F;

uint32_t PathTo(const ir::Block& merge, const ir::Block& predecessor) {
  for (const ir::Edge& edge : predecessor.last->successors()) {
    if (edge.user == merge.first) return edge.slot();
  }
  FATHOM_UNREACHABLE();
}

}  // namespace

Liveness::Liveness(MachineCode& code)
    : code_(code),
      arena_(code.arena()),
      lifetimes_(arena_.NewArray<Lifetime>(code.values.size())),
      live_in_(arena_.NewArray<std::span<const Value>>(code.blocks.size())),
      needs_(arena_.NewArray<LoopNeeds>(code.flow.loops().empty() ? 0 : code.blocks.size())),
      deaths_(arena_),
      death_ranges_(arena_.NewArray<DeathRange>(code.instructions.size())),
      live_(arena_),
      members_(arena_.NewArray<uint32_t>(code.values.size())),
      constant_scans_(arena_.NewArray<uint32_t>(code.values.size())),
      state_scans_(arena_.NewArray<uint32_t>(code.state_count)),
      references_(arena_) {
  deaths_.reserve(code.values.size() * 2);
  live_.reserve(code.values.size());
  const ir::Loop* known = nullptr;
  for (size_t i = code.blocks.size(); i-- > 0;) {
    const ir::Block* block = code.blocks[i].source;
    if (block->loop != nullptr && (known == nullptr || !known->Contains(block))) {
      for (known = block->loop; known->parent != nullptr;) known = known->parent;
      FindLiveIns(*known);
    }
    Scan(code.blocks[i]);
  }
  FATHOM_CHECK(live_in_[0].empty());
}

bool Liveness::Add(Value value) {
  if (IsLive(value)) return false;
  const ValueInfo& info = code_.values[value];
  if (info.constant != nullptr) return false;
  live_.push_back(value);
  members_[value] = static_cast<uint32_t>(live_.size());
  ++live_counts_[static_cast<int>(info.register_class)];
  return true;
}

void Liveness::Remove(Value value) {
  if (!IsLive(value)) return;
  const Value last = live_.pop_back();
  live_.data()[members_[value] - 1] = last;
  members_[last] = members_[value];
  members_[value] = 0;
  --live_counts_[static_cast<int>(code_.values[value].register_class)];
}

// A state that this scan has met is still live: its values are defined before any of its users.
template <typename Visitor>
void Liveness::ForEachStateValue(const State* state, Visitor visit) {
  for (; state != nullptr && std::exchange(state_scans_[state->index], scan_) != scan_;
       state = state->caller) {
    for (Value value : state->values) visit(value);
  }
}

void Liveness::StartFromSuccessors(const MachineBlock& block) {
  ++scan_;
  block_ = block.source;
  for (const ir::Block* successor : block_->successors) {
    for (Value value : LiveIn(*successor)) Add(value);
    const std::span<const Phi> phis = code_.BlockOf(successor).phis;
    if (phis.empty()) continue;
    const uint32_t path = PathTo(*successor, *block_);
    for (const Phi& phi : phis) Add(phi.inputs[path]);
  }
}

void Liveness::EndBlock(const MachineBlock& block) {
  for (const Phi& phi : block.phis) Remove(phi.place.value);
  live_in_[block.source->index] = arena_.Copy(live_);
  for (Value value : live_) members_[value] = 0;
  live_.clear();
  std::fill_n(live_counts_, kRegisterClassCount, 0);
}

// Makes the sets of the heads exact, from which the real scan derives all others.
void Liveness::FindLiveIns(const ir::Loop& outermost) {
  for (size_t i = outermost.blocks.size(); i-- > 0;) {
    const MachineBlock& block = code_.BlockOf(outermost.blocks[i]);
    StartFromSuccessors(block);
    for (uint32_t position = block.end; position-- > block.first;) {
      const Instruction& instruction = *code_.instructions[position];
      for (const Operand& operand : instruction.operands()) {
        if (operand.is_result()) Remove(operand.value);
        ForEachRead(operand, [&](Value value, Register) { Add(value); });
      }
      if (instruction.trap != nullptr) ForEachStateValue(instruction.trap->state, [&](Value v) { Add(v); });
    }
    EndBlock(block);
  }
  for (const ir::Block* block : outermost.blocks.subspan(1)) {
    if (!block->first->is_loop()) continue;
    for (Value value : LiveIn(*block)) Add(value);
    for (Value value : LiveIn(*block->loop->parent->head())) Add(value);
    EndBlock(code_.BlockOf(block));
  }
}

void Liveness::Scan(const MachineBlock& block) {
  StartFromSuccessors(block);
  for (Value value : live_) lifetimes_[value].end = std::max(lifetimes_[value].end, block.end);
  if (block_->successors.size() == 1) UsePhiInputs(block);
  std::copy_n(live_counts_, kRegisterClassCount, pressure_);

  RegisterSet clobbers = 0;
  int calls = 0;
  for (uint32_t position = block.end; position-- > block.first;) {
    Instruction& instruction = *code_.instructions[position];
    ScanInstruction(instruction, position);
    if (instruction.clobbers == kAllRegisters) {
      ++calls;
    } else {
      clobbers |= instruction.clobbers;
    }
  }
  for (const Phi& phi : block.phis) {
    lifetimes_[phi.place.value].end = std::max(lifetimes_[phi.place.value].end, block.first);
  }
  NoteLoopNeeds(*block_, clobbers, calls);
  EndBlock(block);
}

void Liveness::UsePhiInputs(const MachineBlock& block) {
  const ir::Block& merge = *block_->successors[0];
  const std::span<const Phi> phis = code_.BlockOf(&merge).phis;
  if (phis.empty()) return;
  const uint32_t path = PathTo(merge, *block_);
  for (const Phi& phi : phis) {
    Lifetime& result = lifetimes_[phi.place.value];
    result.start = block.end - 1;
    result.end = std::max(result.end, block.end);
    result.is_loop_phi = merge.first->is_loop();
    if (result.goal == kNoValue) result.goal = phi.place.value;
    const Value input = phi.inputs[path];
    if (code_.values[input].constant != nullptr || input == phi.place.value) continue;
    lifetimes_[input].goal =
        result.is_loop_phi && path == ir::slot::kBackEdge ? phi.place.value : result.goal;
    AddUsePoint(input, block.end - 1);
  }
}

void Liveness::AddUsePoint(Value value, uint32_t position) {
  UsePoint*& uses = lifetimes_[value].uses;
  uses = arena_.New<UsePoint>(UsePoint{position, block_->frequency, uses});
}

void Liveness::ScanInstruction(Instruction& instruction, uint32_t position) {
  const auto read_state = [&] {
    ForEachStateValue(instruction.trap->state, [&](Value value) {
      if (Add(value)) deaths_.push_back(value);
    });
  };
  const uint32_t first_death = death_ranges_[position].late = static_cast<uint32_t>(deaths_.size());
  uint8_t flags = 0;
  uint32_t exclusive[kRegisterClassCount] = {};
  for (const Operand& operand : instruction.operands()) {
    if (!operand.is_result()) {
      flags |= operand.flags;
      continue;
    }
    lifetimes_[operand.value].start = position;
    if (!IsLive(operand.value)) deaths_.push_back(operand.value);
    if (operand.Has(Operand::kExclusive)) {
      ++exclusive[static_cast<int>(code_.values[operand.value].register_class)];
    }
    Remove(operand.value);
  }

  Trap* trap = instruction.trap;
  if (trap != nullptr && !trap->is_null_fault) read_state();
  if (trap != nullptr || instruction.clobbers != 0) NoteCrossing(instruction);
  if ((flags & Operand::kExclusive) != 0) ReadInputs(instruction, position, true);
  death_ranges_[position].early = static_cast<uint32_t>(deaths_.size());
  ReadInputs(instruction, position, false);
  if (trap != nullptr && trap->is_null_fault) read_state();

  death_ranges_[position].end = static_cast<uint32_t>(deaths_.size());
  for (size_t i = first_death; i < deaths_.size(); ++i) {
    lifetimes_[deaths_[i]].end = std::max(lifetimes_[deaths_[i]].end, position);
  }
  if (block_->loop == nullptr) return;
  for (int c = 0; c < kRegisterClassCount; ++c) {
    pressure_[c] = std::max(pressure_[c], live_counts_[c] + exclusive[c]);
  }
}

void Liveness::ReadInputs(const Instruction& instruction, uint32_t position, bool is_late) {
  // The first input that dies here would do well to be in the register that the result wants.
  Value goal = kNoValue;
  if (instruction.Has(Instruction::kTwoAddress)) goal = lifetimes_[instruction[0].value].goal;
  for (const Operand& operand : instruction.operands()) {
    if (operand.Has(Operand::kExclusive) != is_late) continue;
    ForEachRead(operand, [&](Value value, Register reg) {
      if (!operand.Has(Operand::kAnywhere)) AddUsePoint(value, position);
      if (code_.values[value].constant != nullptr) {
        if (std::exchange(constant_scans_[value], scan_) != scan_) deaths_.push_back(value);
        return;
      }
      if (!Add(value)) return;
      deaths_.push_back(value);
      Lifetime& lifetime = lifetimes_[value];
      if (operand.Has(Operand::kFixed)) {
        if (lifetime.is_loop_phi) return;
        lifetime.goal = value;
        lifetime.preferred = reg;
      } else if (goal != kNoValue && !is_late && !operand.is_memory()) {
        lifetime.goal = std::exchange(goal, kNoValue);
      }
    });
  }
}

// The live set now holds just what must survive the instruction.
void Liveness::NoteCrossing(const Instruction& instruction) {
  if (instruction.clobbers != 0 && instruction.clobbers != kAllRegisters) {
    for (Value value : live_) lifetimes_[value].clobbered |= static_cast<uint16_t>(instruction.clobbers);
  }
  if (instruction.trap == nullptr || instruction.trap->kind != Trap::Kind::kCall) return;
  if (!code_.graph.capabilities().safepoints) return;
  references_.clear();
  for (Value value : live_) {
    if (code_.values[value].kind == ir::Kind::kRef) references_.push_back(value);
  }
  instruction.trap->live_references = arena_.Copy(references_);
}

void Liveness::NoteLoopNeeds(const ir::Block& block, RegisterSet clobbers, int calls) {
  for (const ir::Loop* loop = block.loop; loop != nullptr; loop = loop->parent) {
    LoopNeeds& needs = needs_[loop->head()->index];
    const float share = block.frequency / loop->head()->frequency;
    if (calls != 0) needs.call_frequency += share;
    if (needs.call_frequency >= kClobberShare) needs.clobbers = kAllRegisters;
    if (share >= kClobberShare) needs.clobbers |= clobbers;
    if (share < kPressureShare) continue;
    for (int c = 0; c < kRegisterClassCount; ++c) {
      needs.pressure[c] = std::max(needs.pressure[c], pressure_[c]);
    }
  }
}

}  // namespace fathom::codegen
