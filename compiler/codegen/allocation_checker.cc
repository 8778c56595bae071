#include "compiler/codegen/allocation_checker.h"

#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"

namespace fathom::codegen {
namespace {

using host::Location;
using Where = Location::Place;

constexpr int kCellBytes = 8;

// The registers, then the stack from rsp up. It is empty for a point that has not been reached.
using Contents = std::vector<Value>;

class Checker {
 public:
  Checker(const MachineCode& code, const host::CompiledCode& records)
      : code_(code), records_(records), entries_(code.blocks.size()) {}

  absl::Status Run() {
    entries_[0].resize(CellCount());
    // Contents only ever shrink, so an error that one round finds is real.
    for (bool has_changed = true; has_changed && error_.empty();) {
      has_changed = false;
      for (const MachineBlock& block : code_.blocks) has_changed |= RunBlock(block);
    }
    return error_.empty() ? absl::OkStatus() : absl::InternalError(error_);
  }

 private:
  size_t CellCount() const {
    int32_t bytes = static_cast<int32_t>(code_.frame_size);
    for (size_t value = 0; value < code_.values.size(); ++value) {
      if (!code_.values[value].is_incoming) continue;
      bytes = std::max(bytes, code_.SlotOffset(static_cast<Value>(value)) + kCellBytes);
    }
    return kRegisterCount + bytes / kCellBytes;
  }

  void Require(bool condition, absl::string_view what, Value value) {
    if (condition || !error_.empty()) return;
    const Instruction& instruction = *code_.instructions[position_];
    error_ = absl::StrCat("register allocation: ", what, " v", uint32_t{value}, " at instruction ", position_,
                          " (tile ", instruction.tile, ", node ", instruction.node->id(), ")");
  }

  // Returns whether what is known at a loop's head shrank.
  bool RunBlock(const MachineBlock& block) {
    const ir::Block& source = *block.source;
    contents_ = entries_[source.index];
    is_in_loop_ = source.loop != nullptr;
    for (uint32_t position = block.first; position < block.end; ++position) {
      position_ = position;
      Execute(*code_.instructions[position]);
    }
    bool has_changed = false;
    for (const ir::Block* successor : source.successors) {
      if (successor->first->Has(ir::kMerge)) EnterPhis(source, *successor);
      has_changed |= Meet(entries_[successor->index]) && successor->index <= source.index;
    }
    return has_changed;
  }

  bool Meet(Contents& known) const {
    if (known.empty()) known = contents_;
    bool has_changed = false;
    for (size_t cell = 0; cell < known.size(); ++cell) {
      if (known[cell] == contents_[cell] || known[cell] == kNoValue) continue;
      known[cell] = kNoValue;
      has_changed = true;
    }
    return has_changed;
  }

  void EnterPhis(const ir::Block& from, const ir::Block& merge) {
    const size_t path =
        std::find(merge.predecessors.begin(), merge.predecessors.end(), &from) - merge.predecessors.begin();
    const std::span<const Phi> phis = code_.BlockOf(&merge).phis;
    for (const Phi& phi : phis) {
      Require(Read(phi.place) == phi.inputs[path], "wrong input of phi", phi.place.value);
    }
    for (const Phi& phi : phis) Define(phi.place);
  }

  std::span<Value> CellsOf(Place place) {
    if (place.reg != kAtHome) {
      Require(ClassOf(place.reg) == code_.values[place.value].register_class &&
                  Contains(code_.allocatable[static_cast<int>(ClassOf(place.reg))], place.reg),
              "unfit register for", place.value);
      return {&contents_[place.reg], 1};
    }
    const ValueInfo& info = code_.values[place.value];
    const bool has_slot = info.is_incoming || info.slot >= static_cast<int32_t>(code_.outgoing_bytes);
    Require(has_slot, "no stack slot for", place.value);
    if (!has_slot) return {&contents_[0], 1};
    const size_t count = (info.bytes + kCellBytes - 1) / kCellBytes;
    return {&contents_[kRegisterCount + code_.SlotOffset(place.value) / kCellBytes], count};
  }

  Value Read(Place place) {
    if (place.reg == kAtHome && code_.values[place.value].constant != nullptr) return place.value;
    const std::span<Value> cells = CellsOf(place);
    const Value value = cells.front();
    // A narrow value may sit in the wide slot of a borrowed register.
    const bool is_whole = std::all_of(cells.begin(), cells.end(), [&](Value cell) { return cell == value; });
    return is_whole && code_.values[value].bytes <= code_.values[place.value].bytes ? value : kNoValue;
  }

  void Write(Place place, Value value) {
    const std::span<Value> cells = CellsOf(place);
    std::fill(cells.begin(), cells.end(), value);
  }

  // Copies from an earlier iteration are now stale.
  void Define(Place place) {
    if (is_in_loop_) std::replace(contents_.begin(), contents_.end(), place.value, kNoValue);
    Write(place, place.value);
  }

  void Execute(const Instruction& instruction) {
    for (const Move& move : instruction.moves) Write(move.to, Read(move.from));
    for (const Operand& operand : instruction.operands()) CheckOperand(instruction, operand);

    const Trap* trap = instruction.trap;
    if (trap != nullptr && trap->is_null_fault) CheckTrap(*trap);
    for (Register reg : Each(instruction.clobbers)) contents_[reg] = kNoValue;
    for (const Operand& operand : instruction.operands()) {
      if (operand.reg == kAtHome) continue;
      if (operand.is_result() || operand.Has(Operand::kFixed)) contents_[operand.reg] = kNoValue;
    }
    if (trap != nullptr && !trap->is_null_fault) CheckTrap(*trap);
    if (instruction.Has(Instruction::kCallsRuntime)) {
      for (Register reg = kFirstVectorRegister; reg < kRegisterCount; ++reg) {
        if (code_.values[contents_[reg]].is_wide()) contents_[reg] = kNoValue;
      }
    }
    for (const Operand& operand : instruction.operands()) {
      if (operand.is_result()) Define({operand.value, operand.reg});
    }
  }

  void CheckOperand(const Instruction& instruction, const Operand& operand) {
    if (operand.Has(Operand::kLow) && operand.is_register()) {
      Require(Contains(kLowVectorRegisters | kGeneralRegisters, operand.reg), "high register for",
              operand.value);
    }
    ForEachRead(operand, [&](Value value, Register reg) {
      constexpr int kTakesHome = Operand::kMayBeAtHome | Operand::kAnywhere | Operand::kOverwritten;
      Require(reg != kAtHome || (operand.flags & kTakesHome) != 0, "no register for", value);
      Require(Read({value, reg}) == value, "an operand does not find", value);
      if (reg == kAtHome || operand.Has(Operand::kFixed)) return;
      Require(!Contains(instruction.clobbers, reg), "a clobbered register holds", value);
      for (const Operand& result : instruction.operands()) {
        const bool must_differ =
            result.is_result() && ((result.flags | operand.flags) & Operand::kExclusive) != 0;
        Require(!must_differ || result.reg != reg, "a result overwrites", value);
      }
    });
  }

  // The cell of a register or stack location, or null.
  Value* CellAt(const Location& location) {
    switch (location.place) {
      case Where::kRegister: return &contents_[location.index];
      case Where::kFloatRegister: return &contents_[kFirstVectorRegister + location.index];
      case Where::kStack: {
        const size_t cell = kRegisterCount + location.index / kCellBytes;
        return location.index >= 0 && cell < contents_.size() ? &contents_[cell] : nullptr;
      }
      default: return nullptr;
    }
  }

  void CheckTrap(const Trap& trap) {
    if (trap.kind == Trap::Kind::kThrow) return;
    // The code after an exit goes on without the collector having run.
    const Contents before = trap.kind == Trap::Kind::kCall ? Contents() : contents_;
    if (code_.graph.capabilities().safepoints) Collect(trap);
    visited_objects_.clear();
    int32_t index = trap.frame;
    for (const State* state = trap.state; state != nullptr && error_.empty(); state = state->caller) {
      Require(index != host::kNoIndex, "a frame has no record,", kNoValue);
      if (index == host::kNoIndex) break;
      const host::FrameRecord& frame = records_.frames[index];
      CheckSlots(state->node->inputs().subspan(ir::slot::kFirstStateSlot),
                 {frame.locals.first, frame.locals.count + frame.stack.count + frame.locks.count});
      index = frame.caller;
    }
    if (!before.empty()) contents_ = before;
  }

  void Collect(const Trap& trap) {
    is_mapped_.assign(contents_.size(), false);
    for (const Location& location : records_.Get(trap.references)) {
      const Value* cell = CellAt(location);
      const Value value = cell != nullptr ? *cell : kNoValue;
      Require(code_.values[value].kind == ir::Kind::kRef, "the stack map lists what is no reference,", value);
      if (cell == nullptr) continue;
      Require(!is_mapped_[cell - contents_.data()], "the stack map repeats", value);
      is_mapped_[cell - contents_.data()] = true;
    }
    for (size_t cell = 0; cell < contents_.size(); ++cell) {
      const ValueInfo& info = code_.values[contents_[cell]];
      const bool is_null = info.constant != nullptr && info.constant->kind == Constant::Kind::kBits;
      if (info.is_derived || (info.kind == ir::Kind::kRef && !is_null && !is_mapped_[cell])) {
        contents_[cell] = kNoValue;
      }
    }
  }

  // Recurses only through nested virtual objects.
  void CheckSlots(std::span<const ir::Edge> slots, host::LocationRange range) {
    Require(slots.size() == range.count, "a record has the wrong size,", kNoValue);
    for (size_t i = 0; i < slots.size() && error_.empty(); ++i) {
      const Location& location = records_.Get(range)[i];
      const ir::Node* node = slots[i].input != nullptr ? slots[i].input->Uncast() : nullptr;
      if (node == nullptr) {
        Require(location.place == Where::kDead, "a dead slot has a place,", kNoValue);
      } else if (node->Is(ir::Op::kVirtualObject)) {
        CheckVirtualObject(*node, location);
      } else if (node->is_constant()) {
        Require(IsConstantAt(*node, location), "a record has the wrong constant,", kNoValue);
      } else {
        const Value value = code_.node_values[node->id()];
        const Value* cell = CellAt(location);
        Require(cell != nullptr && *cell == value && location.kind == ir::JavaKindOf(node->kind()),
                "a record does not find", value);
      }
    }
  }

  void CheckVirtualObject(const ir::Node& node, const Location& location) {
    Require(location.place == Where::kVirtual, "a virtual object has a place,", kNoValue);
    if (!error_.empty() || node.input_count() == 0) return;
    if (std::find(visited_objects_.begin(), visited_objects_.end(), location.index) !=
        visited_objects_.end()) {
      return;
    }
    visited_objects_.push_back(location.index);
    CheckSlots(node.inputs(), records_.virtual_objects[location.index].values);
  }

  bool IsConstantAt(const ir::Node& node, const Location& location) const {
    if (const host::Object* object = node.type()->object) {
      return location.place == Where::kObject && records_.objects[location.index] == object;
    }
    const int64_t bits = node.kind() == ir::Kind::kRef ? 0 : node.bits();
    return location.place == Where::kConstant && records_.constants[location.index] == bits;
  }

  const MachineCode& code_;
  const host::CompiledCode& records_;
  // By block.
  std::vector<Contents> entries_;
  Contents contents_;
  std::vector<bool> is_mapped_;
  std::vector<int32_t> visited_objects_;
  uint32_t position_ = 0;
  bool is_in_loop_ = false;
  std::string error_;
};

}  // namespace

absl::Status CheckAllocation(const MachineCode& code, const host::CompiledCode& records) {
  return Checker(code, records).Run();
}

}  // namespace fathom::codegen
