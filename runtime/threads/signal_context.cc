#include "runtime/threads/signal_context.h"

#include <Zydis/Zydis.h>
#include <cpuid.h>
#include <unwind.h>

#include <cstring>
#include <span>
#include <utility>

#include "runtime/tiering/code_cache.h"

namespace fathom::vm {
namespace {

// By their numbers in the instruction set.
constexpr int kGeneralRegisters[] = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP, REG_RSI, REG_RDI,
                                     REG_R8,  REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15};

// With their numbers in unwind tables.
constexpr std::pair<int, int> kCalleeSaved[] = {{REG_RBX, 3},  {REG_RBP, 6},  {REG_R12, 12},
                                                {REG_R13, 13}, {REG_R14, 14}, {REG_R15, 15}};

// A part of what xsave writes: its number, and how much it holds of each register.
struct SavedPart {
  unsigned number;
  size_t bytes;
};

constexpr SavedPart kYmmHighHalves = {2, 16};
constexpr SavedPart kMasks = {5, 8};
constexpr SavedPart kZmmHighHalves = {6, 32};
constexpr SavedPart kZmm16To31 = {7, 64};

void ClearPart(const mcontext_t& machine, SavedPart part, int index) {
  constexpr unsigned kLayoutLeaf = 0xd;
  unsigned size, offset, unused_ecx, unused_edx;
  __cpuid_count(kLayoutLeaf, part.number, size, offset, unused_ecx, unused_edx);
  if (size != 0) {
    std::memset(reinterpret_cast<char*>(machine.fpregs) + offset + index * part.bytes, 0, part.bytes);
  }
}

void Clear(mcontext_t& machine, ZydisRegister reg) {
  const ZydisRegisterClass kind = ZydisRegisterGetClass(reg);
  const int index = static_cast<uint8_t>(ZydisRegisterGetId(reg));
  if (kind == ZYDIS_REGCLASS_GPR32 || kind == ZYDIS_REGCLASS_GPR64) {
    machine.gregs[kGeneralRegisters[index]] = 0;
  } else if (kind == ZYDIS_REGCLASS_MASK) {
    ClearPart(machine, kMasks, index);
  } else if (kind == ZYDIS_REGCLASS_XMM || kind == ZYDIS_REGCLASS_YMM || kind == ZYDIS_REGCLASS_ZMM) {
    if (index >= 16) return ClearPart(machine, kZmm16To31, index - 16);
    machine.fpregs->_xmm[index] = {};
    if (kind != ZYDIS_REGCLASS_XMM) ClearPart(machine, kYmmHighHalves, index);
    if (kind == ZYDIS_REGCLASS_ZMM) ClearPart(machine, kZmmHighHalves, index);
  }
}

struct Search {
  SignalContext context;
  bool is_found = false;
};

// Generated code has no unwind tables, so the first such frame is the last that is shown. If the VM was
// entered through a stub, that frame is the stub's.
_Unwind_Reason_Code ReturnIfCompiled(_Unwind_Context* frame, void* argument) {
  Search& search = *static_cast<Search*>(argument);
  const auto* pc = reinterpret_cast<const uint8_t*>(_Unwind_GetIP(frame));
  if (CodeCache::Find(pc) == nullptr) return _URC_NO_REASON;
  for (const auto& [name, number] : kCalleeSaved) {
    search.context[name] = static_cast<greg_t>(_Unwind_GetGR(frame, number));
  }
  search.context[REG_RSP] = static_cast<greg_t>(_Unwind_GetCFA(frame));
  search.context[REG_RAX] = 0;
  search.context.JumpTo(pc);
  search.is_found = true;
  return _URC_END_OF_STACK;
}

}  // namespace

bool SignalContext::SkipInstruction() const {
  ZydisDecoder decoder;
  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  ZydisDecodedInstruction instruction;
  ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
  if (ZYAN_FAILED(
          ZydisDecoderDecodeFull(&decoder, pc(), ZYDIS_MAX_INSTRUCTION_LENGTH, &instruction, operands))) {
    return false;
  }
  for (const ZydisDecodedOperand& operand : std::span(operands, instruction.operand_count_visible)) {
    if (operand.type == ZYDIS_OPERAND_TYPE_REGISTER && operand.actions == ZYDIS_OPERAND_ACTION_WRITE) {
      Clear(machine_, operand.reg.value);
    }
  }
  JumpTo(pc() + instruction.length);
  return true;
}

bool SignalContext::ReturnToCompiledCode() const {
  Search search = {*this};
  _Unwind_Backtrace(ReturnIfCompiled, &search);
  return search.is_found;
}

}  // namespace fathom::vm
