// The machine opcodes, which instructions.inc lists, and the meanings of their variants.
#pragma once

#include <cstdint>

#include "compiler/codegen/machine_code.h"
#include "compiler/x64/registers.h"

namespace fathom::x64 {

using codegen::Instruction;
using codegen::Operand;
using codegen::Value;

enum class Opcode : uint16_t {
#define FATHOM_INSTRUCTION(name, ...) k##name,
#include "compiler/x64/instructions.inc"
#undef FATHOM_INSTRUCTION
};

// As the processor encodes them: the lowest bit negates.
enum class Condition : uint8_t {
  kOverflow,
  kNoOverflow,
  kBelow,  // The carry flag.
  kAboveEqual,
  kEqual,
  kNotEqual,
  kBelowEqual,
  kAbove,
  kSign,
  kNoSign,
  kParity,
  kNoParity,
  kLess,
  kGreaterEqual,
  kLessEqual,
  kGreater,
};

constexpr Condition operator!(Condition condition) {
  return static_cast<Condition>(static_cast<uint8_t>(condition) ^ 1);
}

enum class Arithmetic : uint8_t { kAdd, kSub, kMul, kAnd, kOr, kXor };
enum class Shift : uint8_t { kLeft, kRight, kRightUnsigned };
enum class BitCount : uint8_t { kOnes, kLeadingZeros, kTrailingZeros };

// When a comparison counts as 1, and when as -1.
constexpr uint32_t SignConditions(Condition positive, Condition negative) {
  return static_cast<uint32_t>(positive) | static_cast<uint32_t>(negative) << 8;
}

template <typename T>
T VariantOf(const Instruction& instruction) {
  return static_cast<T>(instruction.variant);
}

constexpr bool FitsInt32(int64_t value) { return value == static_cast<int32_t>(value); }

}  // namespace fathom::x64
