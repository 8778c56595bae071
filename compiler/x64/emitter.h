// Encodes allocated instructions. Each opcode has a function, which finds its operands through the Emitter.
#pragma once

#include <cstdint>
#include <span>

#include "compiler/codegen/block_layout.h"
#include "compiler/codegen/machine_code.h"
#include "compiler/x64/assembler.h"
#include "compiler/x64/instructions.h"

namespace fathom::x64 {

class Emitter;

#define FATHOM_INSTRUCTION(name, ...) void Emit##name(Emitter& e, const Instruction& i);
#include "compiler/x64/instructions.inc"
#undef FATHOM_INSTRUCTION

// Registers, at a width in bytes. A vector register is at least 16 bytes wide.
inline Xbyak::Reg32e Gpr(Register reg, int width) { return Xbyak::Reg32e(reg, width == 8 ? 64 : 32); }
inline Xbyak::Reg32e Gpr(const Operand& operand, int width) { return Gpr(operand.reg, width); }
inline Xbyak::Reg32 Gpr32(const Operand& operand) { return Xbyak::Reg32(operand.reg); }
inline Xbyak::Reg64 Gpr64(const Operand& operand) { return Xbyak::Reg64(operand.reg); }
// This one may also be 1 or 2 bytes wide.
inline Xbyak::Reg PartOf(Register reg, int width) {
  return {reg, Xbyak::Operand::REG, width * 8, width == 1 && reg >= kRsp && reg <= kRdi};
}
inline Xbyak::Xmm Vector(Register reg, int width = 16) {
  const auto kind = width == 64   ? Xbyak::Operand::ZMM
                    : width == 32 ? Xbyak::Operand::YMM
                                  : Xbyak::Operand::XMM;
  return {kind, reg - kXmm0};
}
inline Xbyak::Xmm Vector(const Operand& operand, int width = 16) { return Vector(operand.reg, width); }
inline Xbyak::Opmask Mask(const Operand& operand) { return Xbyak::Opmask(operand.reg - kK0); }

class Emitter : public Assembler {
 public:
  using Function = void (*)(Emitter&, const Instruction&);

  // A register or an address, as an argument of one xbyak call. If it is a constant's home, the reference is
  // recorded when the statement ends.
  class SourceOperand {
   public:
    SourceOperand(Emitter& emitter, const Operand& operand, int width);
    SourceOperand(const SourceOperand&) = delete;
    ~SourceOperand() {
      if (constant_ != codegen::kNoValue) emitter_.ReferToConstant(constant_);
    }

    operator const Xbyak::Operand&() const { return *chosen_; }  // Implicit, so that xbyak takes it.

   private:
    Emitter& emitter_;
    Value constant_ = codegen::kNoValue;
    const Xbyak::Operand* chosen_;
    union {
      Xbyak::Reg register_;
      Xbyak::Address address_;
    };
  };

  Emitter(const codegen::MachineCode& code, const codegen::BlockLayout& blocks, host::CompiledCode& out);

  void Run();

  const codegen::MachineCode& code() const { return code_; }
  const host::Layout& layout() const { return code_.graph.layout(); }
  bool Has(host::CpuFeature feature) const { return code_.graph.target().Has(feature); }

  // Operands.
  SourceOperand Source(const Operand& operand, int width) { return {*this, operand, width}; }
  // The index may be a vector.
  Xbyak::RegExp Expression(const Operand& memory) const;
  Xbyak::Address Address(const Operand& memory, int width) const {
    return Xbyak::Address(width * 8, false, Expression(memory));
  }
  static Xbyak::Address InThread(int32_t offset, int width = 8) {
    return Xbyak::Address(width * 8, false, Xbyak::Reg64(kThread) + offset);
  }
  // Calls `emit` with the value of an immediate operand, which it must put last in one instruction.
  template <typename Emit>
  void WithImmediate(const Operand& operand, Emit emit) {
    if (operand.value == codegen::kNoValue) return emit(operand.number);
    emit(kPlaceholder);
    ReferToConstant(operand.value);
  }

  // Gives a register the value of any operand, unless it is that register. It keeps the flags.
  void Load(Register to, const Operand& from, int width);
  // From a register or an immediate.
  void Store(const Xbyak::Address& to, const Operand& from);

  // Code that is emitted out of line, after all blocks. Unless it leaves, it then goes back to where Resume
  // was called.
  Label SlowPath(const Instruction& instruction, Function function);
  void Resume();

  // Control.
  const ir::Block& block() const { return *block_; }
  Label LabelOf(const ir::Block* block) const;
  bool IsNext(const ir::Block* block) const { return blocks_.Destination(block) == next_block_; }
  // Where an exception leaves the method.
  Label UnwindLabel();
  void PopFrame();
  // Spares the code that is called or returned to the cost of dirty upper halves.
  void LeaveVectorCode();

  // The runtime. An argument is a register or an immediate.
  void PassToRuntime(int index, const Operand& argument);
  Xbyak::Address RuntimeResult(int width) const { return InThread(layout().thread_runtime_arguments, width); }
  // With the instruction's Site and its way out for exceptions, if the call needs them.
  void CallRuntime(host::RuntimeCall call, const Instruction& instruction);
  void AddSite(const codegen::Trap& trap, bool is_java_call);

 private:
  struct Deferred {
    const Instruction* instruction;
    Function function;
    Label entry;
    Label resume;
  };

  void FindDirtyVectors();
  void EmitBlock(const codegen::MachineBlock& block);
  void EmitInstruction(const Instruction& instruction);
  void EmitSlowPaths();
  void EmitMove(const codegen::Move& move, bool keeps_flags);
  void LoadRegister(Register to, const Xbyak::Address& from);
  void CopyRegister(Register to, Register from, int width);
  void LoadConstant(Register to, Value value, bool keeps_flags);
  void ReferToConstant(Value value);
  Xbyak::Address SlotOf(Value value, int width) const;
  void AddNote(const Instruction& instruction, int32_t block);

  const codegen::MachineCode& code_;
  const codegen::BlockLayout& blocks_;
  host::CompiledCode& out_;
  ArenaVector<Deferred> deferred_;
  const ir::Block* block_ = nullptr;
  const ir::Block* next_block_ = nullptr;
  Label unwind_ = Label::kNone;
  // By value: one more than a constant's offset in the pool, or 0.
  std::span<uint32_t> pool_offsets_;

  // Whether the upper halves of the vector registers may be in use: in each block, and here.
  enum class Uppers : uint8_t { kClean, kDirtyUntilCall, kDirty };
  std::span<Uppers> block_uppers_;
  Uppers uppers_ = Uppers::kClean;
};

}  // namespace fathom::x64
