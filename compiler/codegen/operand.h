// The operands of machine instructions: what each asks of the register allocator, and what it was given.
#pragma once

#include <cstdint>

#include "compiler/codegen/registers.h"

namespace fathom::codegen {

// A virtual register: an index into MachineCode::values. It is assigned once.
enum Value : uint32_t { kNoValue = 0 };

struct Operand {
  enum class Role : uint8_t { kResult, kInput, kImmediate, kMemory };

  enum Flag : uint8_t {
    // An input that shares its register with no result, or a result that shares its with no input. Without
    // it, the instruction must read its inputs before it writes a result.
    kExclusive = 1 << 0,
    // An input that the instruction can read from its stack slot or from the constant pool.
    kMayBeAtHome = 1 << 1,
    // An input that only a slow path reads, from wherever it is.
    kAnywhere = 1 << 2,
    // The input that the first result starts as.
    kOverwritten = 1 << 3,
    // It must be in `reg`, which the instruction may destroy.
    kFixed = 1 << 4,
    // It must be among kLowVectorRegisters.
    kLow = 1 << 5,
    // An address that faults exactly if its one register is null.
    kFaultsOnNull = 1 << 6,
  };

  bool operator==(const Operand&) const = default;

  bool Has(Flag flag) const { return (flags & flag) != 0; }
  Operand With(Flag flag) const {
    Operand copy = *this;
    copy.flags |= flag;
    return copy;
  }

  bool is_result() const { return role == Role::kResult; }
  bool is_immediate() const { return role == Role::kImmediate; }
  bool is_memory() const { return role == Role::kMemory; }
  // Once registers are allocated.
  bool is_register() const { return role <= Role::kInput && reg != kAtHome; }

  Role role = Role::kInput;
  uint8_t flags = 0;
  Register reg = kAtHome;
  Register index_reg = kAtHome;
  // An address is value + (index << scale) + number. Either register may be absent, and the base may be a
  // register that is never allocated. An immediate is `number`, or the class or method constant `value`.
  uint8_t scale = 0;
  Value value = kNoValue;
  Value index = kNoValue;
  int32_t number = 0;
};

inline Operand Result(Value value) { return {.role = Operand::Role::kResult, .value = value}; }
inline Operand Use(Value value) { return {.value = value}; }
inline Operand UseOrHome(Value value) { return Use(value).With(Operand::kMayBeAtHome); }
inline Operand Anywhere(Value value) { return Use(value).With(Operand::kAnywhere).With(Operand::kExclusive); }
inline Operand Overwrite(Value value) { return Use(value).With(Operand::kOverwritten); }
inline Operand Exclusive(Operand operand) { return operand.With(Operand::kExclusive); }
inline Operand Low(Operand operand) { return operand.With(Operand::kLow); }

inline Operand Fixed(Operand operand, Register reg) {
  operand.reg = reg;
  return operand.With(Operand::kFixed);
}

inline Operand Immediate(int32_t number) { return {.role = Operand::Role::kImmediate, .number = number}; }

inline Operand Memory(Value base, int32_t offset) {
  return {.role = Operand::Role::kMemory, .value = base, .number = offset};
}

inline Operand Memory(Value base, Value index, int scale, int32_t offset) {
  return {.role = Operand::Role::kMemory,
          .scale = static_cast<uint8_t>(scale),
          .value = base,
          .index = index,
          .number = offset};
}

inline Operand MemoryAtRegister(Register base, int32_t offset) {
  return {.role = Operand::Role::kMemory, .reg = base, .number = offset};
}

}  // namespace fathom::codegen
