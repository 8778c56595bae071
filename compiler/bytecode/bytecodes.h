// The JVM's instruction set. bytecodes.inc lists it.
#pragma once

#include <cstdint>

namespace fathom::bytecode {

// An enumerator's value is its opcode.
enum class Bytecode : uint8_t {
#define FATHOM_BYTECODE(name, mnemonic, length, pops, pushes, traits) k##name,
#include "compiler/bytecode/bytecodes.inc"
#undef FATHOM_BYTECODE
};

enum Trait : uint16_t {
  kBranches = 1 << 0,  // Has one branch target: the ifs, goto and jsr.
  kSwitches = 1 << 1,
  kStops = 1 << 2,  // Never falls through. What follows a jsr is reached by ret.
  kReturns = 1 << 3,
  kCanThrow = 1 << 4,  // Linkage errors included; the unlocking that a return may do is not.
  kReadsLocal = 1 << 5,
  kWritesLocal = 1 << 6,
  kUsesPool = 1 << 7,
  kAccessesField = 1 << 8,
  kInvokes = 1 << 9,
};

struct BytecodeInfo {
  const char* name;
  // The operand stack's values, deepest first: I, J, F, D, or A for a reference. "?" if that varies.
  const char* pops;
  const char* pushes;
  // In bytes; 0 for the switches and wide.
  uint8_t length;
  uint16_t traits;
};

inline constexpr BytecodeInfo kBytecodes[] = {
#define FATHOM_BYTECODE(name, mnemonic, length, pops, pushes, traits) \
  {mnemonic, pops, pushes, length, traits},
#include "compiler/bytecode/bytecodes.inc"
#undef FATHOM_BYTECODE
};

inline constexpr int kBytecodeCount = sizeof(kBytecodes) / sizeof(kBytecodes[0]);

constexpr const BytecodeInfo& InfoOf(Bytecode op) { return kBytecodes[static_cast<int>(op)]; }
constexpr const char* NameOf(Bytecode op) { return InfoOf(op).name; }
// Whether it has any of `traits`.
constexpr bool Has(Bytecode op, int traits) { return (InfoOf(op).traits & traits) != 0; }
// How far `op` lies after `first`: the instruction set keeps its families in runs.
constexpr int operator-(Bytecode op, Bytecode first) {
  return static_cast<int>(op) - static_cast<int>(first);
}

}  // namespace fathom::bytecode
