#include "compiler/x64/emitter.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "compiler/support/check.h"
#include "compiler/x64/emit_code.h"

namespace fathom::x64 {
namespace {

using codegen::ClassOf;
using codegen::Constant;
using codegen::kAtHome;
using codegen::RegisterClass;
using host::Relocation;

constexpr Emitter::Function kFunctions[] = {
#define FATHOM_INSTRUCTION(name, ...) Emit##name,
#include "compiler/x64/instructions.inc"
#undef FATHOM_INSTRUCTION
};

constexpr int kXmmBytes = 16;

Xbyak::Address ConstantAddress(int width) {
  return Xbyak::Address(width * 8, false, Xbyak::RegRip(Assembler::kPlaceholder));
}

bool IsZero(const codegen::ValueInfo& info) {
  if (info.constant->kind == Constant::Kind::kBits) return info.constant->bits == 0;
  const auto* bytes = static_cast<const uint8_t*>(info.constant->target);
  return std::all_of(bytes, bytes + info.bytes, [](uint8_t byte) { return byte == 0; });
}

// Whether it may write the upper half of a register that SSE code can see.
bool UsesUppers(const codegen::MachineCode& code, const Instruction& instruction) {
  const auto is_long_and_low = [&](Value value, Register reg, int width) {
    return std::max<int>(code.values[value].bytes, width) > kXmmBytes &&
           codegen::Contains(codegen::kLowVectorRegisters, reg);
  };
  return std::ranges::any_of(
             instruction.moves,
             [&](const auto& move) { return is_long_and_low(move.from.value, move.to.reg, 0); }) ||
         std::ranges::any_of(instruction.operands(), [&](const Operand& operand) {
           return is_long_and_low(operand.value, operand.reg, instruction.width);
         });
}

}  // namespace

absl::Status EmitCode(const codegen::MachineCode& code, const codegen::BlockLayout& blocks,
                      host::CompiledCode& out) {
  Xbyak::ClearError();
  Emitter(code, blocks, out).Run();
  if (const int error = Xbyak::GetError(); error != 0) {
    Xbyak::ClearError();
    return absl::InternalError(
        absl::StrCat("an instruction cannot be encoded: ", Xbyak::ConvertErrorToString(error)));
  }
  return absl::OkStatus();
}

Emitter::Emitter(const codegen::MachineCode& code, const codegen::BlockLayout& blocks,
                 host::CompiledCode& out)
    : Assembler(code.arena(), code.instructions.size(), out),
      code_(code),
      blocks_(blocks),
      out_(out),
      deferred_(code.arena()),
      pool_offsets_(code.arena().NewArray<uint32_t>(code.values.size())),
      block_uppers_(code.arena().NewArray<Uppers>(code.blocks.size())) {
  for (size_t i = 0; i < code.blocks.size(); ++i) NewLabel();  // A block's label is its index.
  if (code.vector_bytes > kXmmBytes) FindDirtyVectors();
}

void Emitter::FindDirtyVectors() {
  for (const codegen::MachineBlock& block : code_.blocks) {
    const auto instructions = code_.InstructionsOf(block);
    if (std::none_of(instructions.begin(), instructions.end(),
                     [&](const Instruction* i) { return UsesUppers(code_, *i); })) {
      continue;
    }
    block_uppers_[block.source->index] = Uppers::kDirty;
    for (const ir::Loop* loop = block.source->loop; loop != nullptr; loop = loop->parent) {
      block_uppers_[loop->head()->index] =
          std::max(block_uppers_[loop->head()->index], Uppers::kDirtyUntilCall);
    }
  }
  for (const codegen::MachineBlock& block : code_.blocks) {
    const Uppers uppers = block_uppers_[block.source->index];
    const auto instructions = code_.InstructionsOf(block);
    const bool calls = std::any_of(instructions.begin(), instructions.end(), [](const Instruction* i) {
      return i->clobbers == codegen::kAllRegisters;
    });
    if (uppers == Uppers::kClean || (uppers == Uppers::kDirtyUntilCall && calls)) continue;
    for (const ir::Block* successor : block.source->successors) {
      block_uppers_[successor->index] = std::max(block_uppers_[successor->index], Uppers::kDirtyUntilCall);
    }
  }
}

void Emitter::Run() {
  if (code_.graph.observer() != nullptr) out_.notes.push_back({0, 0, host::kNoIndex, 0});
  if (code_.has_frame) sub(rsp, code_.frame_size);
  const ir::Block* loop_end = nullptr;
  Label after_loop = Label::kNone;
  for (size_t i = 0; i < blocks_.order.size(); ++i) {
    const codegen::BlockLayout::Entry& entry = blocks_.order[i];
    next_block_ = i + 1 < blocks_.order.size() ? blocks_.order[i + 1].block : nullptr;
    if (entry.loop_end != nullptr) {
      loop_end = entry.loop_end;
      AlignLoop(after_loop = NewLabel());
    }
    if (!entry.is_copy) Bind(LabelOf(entry.block));
    EmitBlock(code_.BlockOf(entry.block));
    if (entry.block == loop_end && !entry.is_copy) Bind(after_loop);
  }
  EmitSlowPaths();
  Finish();
}

void Emitter::EmitBlock(const codegen::MachineBlock& block) {
  block_ = block.source;
  uppers_ = block_uppers_[block_->index];
  for (const Instruction* instruction : code_.InstructionsOf(block)) EmitInstruction(*instruction);
}

void Emitter::EmitInstruction(const Instruction& instruction) {
  AddNote(instruction, static_cast<int32_t>(block_->index));
  const bool keeps_flags = instruction.Has(Instruction::kReadsFlags);
  for (const codegen::Move& move : instruction.moves) {
    Reserve();
    EmitMove(move, keeps_flags);
  }
  Reserve();
  if (instruction.overwrites) {
    for (const Operand& operand : instruction.operands()) {
      if (operand.Has(Operand::kOverwritten)) {
        Load(instruction[0].reg, operand, code_.values[operand.value].bytes);
      }
    }
  }
  if (instruction.trap != nullptr && instruction.trap->is_null_fault) {
    AddNullTrap(SlowPath(instruction, EmitTrap));
  }
  kFunctions[instruction.opcode](*this, instruction);
}

void Emitter::AddNote(const Instruction& instruction, int32_t block) {
  if (code_.graph.observer() == nullptr) return;
  const host::CodeNote note = {offset(), instruction.node->position(),
                               static_cast<int32_t>(instruction.node->id()), block};
  if (out_.notes.back().offset == note.offset) out_.notes.pop_back();
  if (out_.notes.empty() || out_.notes.back().node != note.node || out_.notes.back().block != block) {
    out_.notes.push_back(note);
  }
}

Label Emitter::SlowPath(const Instruction& instruction, Function function) {
  deferred_.push_back({&instruction, function, NewLabel(), Label::kNone});
  return deferred_.back().entry;
}

void Emitter::Resume() { Bind(deferred_.back().resume = NewLabel()); }

void Emitter::EmitSlowPaths() {
  uppers_ = std::ranges::max(block_uppers_);
  for (const Deferred& path : deferred_) {
    Reserve();
    AddNote(*path.instruction, host::kNoIndex);
    Bind(path.entry);
    path.function(*this, *path.instruction);
    if (path.resume != Label::kNone) Jump(path.resume);
  }
  if (unwind_ == Label::kNone) return;
  if (code_.graph.observer() != nullptr) out_.notes.push_back({offset(), 0, host::kNoIndex, host::kNoIndex});
  Bind(unwind_);
  EmitUnwind(*this, {});
}

Label Emitter::LabelOf(const ir::Block* block) const {
  return static_cast<Label>(blocks_.Destination(block)->index);
}

Label Emitter::UnwindLabel() { return unwind_ != Label::kNone ? unwind_ : unwind_ = NewLabel(); }

void Emitter::PopFrame() {
  LeaveVectorCode();
  if (code_.has_frame) add(rsp, code_.frame_size);
}

void Emitter::LeaveVectorCode() {
  if (uppers_ != Uppers::kClean) vzeroupper();
  if (uppers_ == Uppers::kDirtyUntilCall) uppers_ = Uppers::kClean;
}

void Emitter::PassToRuntime(int index, const Operand& argument) {
  Store(InThread(layout().thread_runtime_arguments + 8 * index, argument.is_immediate() ? 4 : 8), argument);
}

void Emitter::CallRuntime(host::RuntimeCall call, const Instruction& instruction) {
  const host::RuntimeCallInfo& info = host::InfoOf(call);
  const int frame_size = code_.has_frame ? 0 : static_cast<int>(code_.frame_size);
  LeaveVectorCode();
  if (frame_size != 0) sub(rsp, frame_size);
  this->call(InThread(layout().thread_runtime_stubs + 8 * static_cast<int>(call)));
  if (info.is_safepoint) AddSite(*instruction.trap, false);
  if (call == host::RuntimeCall::kDeoptimize) return int3();  // Keeps the return address within the code.
  if (frame_size != 0) lea(rsp, ptr[rsp + frame_size]);
  if (!info.may_throw || instruction.trap->is_caught) return;
  if (call == host::RuntimeCall::kThrow) return Jump(UnwindLabel());
  JumpIf(Condition::kBelow, UnwindLabel());
}

void Emitter::AddSite(const codegen::Trap& trap, bool is_java_call) {
  out_.sites.push_back({.offset = offset(),
                        .position = trap.position,
                        .frame = trap.frame,
                        .references = trap.references,
                        .is_java_call = is_java_call,
                        .failure = trap.failure});
}

Xbyak::RegExp Emitter::Expression(const Operand& memory) const {
  const auto offset = static_cast<size_t>(int64_t{memory.number});
  if (memory.index_reg == kAtHome) return Xbyak::Reg64(memory.reg) + offset;
  const Xbyak::RegExp index =
      ClassOf(memory.index_reg) == RegisterClass::kGeneral
          ? Xbyak::RegExp(Xbyak::Reg64(memory.index_reg), 1 << memory.scale)
          : Xbyak::RegExp(Vector(memory.index_reg, code_.values[memory.index].bytes), 1 << memory.scale);
  return memory.reg == kAtHome ? index + offset : Xbyak::Reg64(memory.reg) + index + offset;
}

Xbyak::Address Emitter::SlotOf(Value value, int width) const {
  const int32_t unpushed = code_.has_frame ? 0 : static_cast<int32_t>(code_.frame_size);
  return Xbyak::Address(width * 8, false, rsp + (code_.SlotOffset(value) - unpushed));
}

Emitter::SourceOperand::SourceOperand(Emitter& emitter, const Operand& operand, int width)
    : emitter_(emitter) {
  if (operand.is_memory()) {
    chosen_ = new (&address_) Xbyak::Address(emitter.Address(operand, width));
  } else if (operand.reg != kAtHome) {
    switch (ClassOf(operand.reg)) {
      case RegisterClass::kGeneral: chosen_ = new (&register_) Xbyak::Reg(PartOf(operand.reg, width)); break;
      case RegisterClass::kVector: chosen_ = new (&register_) Xbyak::Reg(Vector(operand, width)); break;
      case RegisterClass::kMask: chosen_ = new (&register_) Xbyak::Reg(Mask(operand)); break;
    }
  } else if (emitter.code_.values[operand.value].constant != nullptr) {
    constant_ = operand.value;
    chosen_ = new (&address_) Xbyak::Address(ConstantAddress(width));
  } else {
    chosen_ = new (&address_) Xbyak::Address(emitter.SlotOf(operand.value, width));
  }
}

// Fills in the placeholder of the last instruction.
void Emitter::ReferToConstant(Value value) {
  const codegen::ValueInfo& info = code_.values[value];
  const Constant& constant = *info.constant;
  switch (constant.kind) {
    case Constant::Kind::kClass: return Relocate(Relocation::Kind::kClass, constant.target);
    case Constant::Kind::kMethod: return Relocate(Relocation::Kind::kMethod, constant.target);
    case Constant::Kind::kObject: return Relocate(Relocation::Kind::kObjectCell, constant.target);
    case Constant::Kind::kSymbol: FATHOM_UNREACHABLE();
    default: break;
  }
  if (pool_offsets_[value] == 0) {
    pool_offsets_[value] =
        1 +
        AddConstant(constant.kind == Constant::Kind::kBits ? &constant.bits : constant.target, info.bytes);
  }
  ReferToPool(pool_offsets_[value] - 1);
}

void Emitter::EmitMove(const codegen::Move& move, bool keeps_flags) {
  const codegen::ValueInfo& info = code_.values[move.from.value];
  const bool is_constant = move.from.reg == kAtHome && info.constant != nullptr;
  if (move.to.reg != kAtHome) {
    if (is_constant) return LoadConstant(move.to.reg, move.from.value, keeps_flags);
    if (move.from.reg != kAtHome) return CopyRegister(move.to.reg, move.from.reg, info.bytes);
    return LoadRegister(move.to.reg, SlotOf(move.from.value, info.bytes));
  }
  Operand source = {.reg = move.from.reg, .value = move.from.value};
  if (is_constant) {
    source = codegen::Immediate(static_cast<int32_t>(info.constant->bits));
    if (info.constant->kind != Constant::Kind::kBits) source.value = move.from.value;
  }
  Store(SlotOf(move.to.value, info.bytes), source);
}

void Emitter::Load(Register to, const Operand& from, int width) {
  if (from.is_memory()) return LoadRegister(to, Address(from, width));
  if (from.is_immediate()) {
    return WithImmediate(from, [&](int32_t number) {
      mov(Gpr(to, width), width == 8 ? int64_t{number} : int64_t{static_cast<uint32_t>(number)});
    });
  }
  if (from.reg != kAtHome) return CopyRegister(to, from.reg, width);
  if (code_.values[from.value].constant != nullptr) return LoadConstant(to, from.value, true);
  LoadRegister(to, SlotOf(from.value, width));
}

void Emitter::CopyRegister(Register to, Register from, int width) {
  if (to == from) return;
  switch (ClassOf(to)) {
    case RegisterClass::kGeneral: return mov(Gpr(to, width), Gpr(from, width));
    case RegisterClass::kVector: return vmovaps(Vector(to, width), Vector(from, width));
    case RegisterClass::kMask: return kmovq(Xbyak::Opmask(to - kK0), Xbyak::Opmask(from - kK0));
  }
}

void Emitter::LoadRegister(Register to, const Xbyak::Address& from) {
  const int width = static_cast<int>(from.getBit() / 8);
  if (ClassOf(to) == RegisterClass::kGeneral) return mov(Gpr(to, width), from);
  if (ClassOf(to) == RegisterClass::kMask) return kmovq(Xbyak::Opmask(to - kK0), from);
  if (width >= kXmmBytes) return vmovups(Vector(to, width), from);
  width == 8 ? vmovsd(Vector(to), from) : vmovss(Vector(to), from);
}

void Emitter::Store(const Xbyak::Address& to, const Operand& from) {
  const int width = static_cast<int>(to.getBit() / 8);
  if (from.is_immediate()) {
    return WithImmediate(from, [&](int32_t number) {
      mov(to, width == 1   ? static_cast<int8_t>(number)
              : width == 2 ? static_cast<int16_t>(number)
                           : int64_t{number});
    });
  }
  if (ClassOf(from.reg) == RegisterClass::kGeneral) return mov(to, PartOf(from.reg, width));
  if (ClassOf(from.reg) == RegisterClass::kMask) return kmovq(to, Mask(from));
  if (width >= kXmmBytes) return vmovups(to, Vector(from, width));
  width == 8 ? vmovsd(to, Vector(from)) : vmovss(to, Vector(from));
}

void Emitter::LoadConstant(Register to, Value value, bool keeps_flags) {
  const codegen::ValueInfo& info = code_.values[value];
  const Constant& constant = *info.constant;
  if (ClassOf(to) == RegisterClass::kVector && IsZero(info)) {
    return vxorps(Vector(to), Vector(to), Vector(to));
  }
  if (info.is_addressable()) {
    LoadRegister(to, ConstantAddress(info.bytes));
    return ReferToConstant(value);
  }
  if (constant.kind == Constant::Kind::kSymbol) {
    mov(Xbyak::Reg64(to), uint64_t{1} << 32);  // Has the long form.
    rewrite(offset() - 8, 0, 8);
    // The Symbol may lie in the arena, which the code outlives.
    const auto& symbol = *static_cast<const host::Symbol*>(constant.target);
    return out_.relocations.push_back({offset() - 8, Relocation::Kind::kSymbol, symbol.address, symbol.name});
  }
  if (constant.kind != Constant::Kind::kBits) {
    mov(Xbyak::Reg32(to), kPlaceholder);
    return ReferToConstant(value);
  }
  if (constant.bits == 0 && !keeps_flags) return xor_(Xbyak::Reg32(to), Xbyak::Reg32(to));
  mov(Xbyak::Reg64(to), info.bytes == 8 ? constant.bits : int64_t{static_cast<uint32_t>(constant.bits)});
}

}  // namespace fathom::x64
