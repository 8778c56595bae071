// What a vector instruction's variant holds.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "compiler/bytecode/java_kind.h"
#include "compiler/ir/opcode.h"
#include "compiler/x64/instructions.h"

namespace fathom::x64 {

struct VectorVariant {
  static VectorVariant Of(const Instruction& instruction) {
    return std::bit_cast<VectorVariant>(instruction.variant);
  }
  explicit operator uint32_t() const { return std::bit_cast<uint32_t>(*this); }

  int lane_bytes() const { return 1 << PrimitiveSizeLog2(lane); }
  bool is_floating() const { return lane == JavaKind::kFloat || lane == JavaKind::kDouble; }
  int register_bytes() const { return std::max<int>(bytes, 16); }

  ir::Op op;
  JavaKind lane;
  // Of the vector in memory, or of the input where that differs from the result.
  uint8_t bytes = 0;
  // A cast's input lane, a Rounding, or a comparison's predicate.
  uint8_t detail = 0;
};

// The predicates of vpcmp, and of vcmpps for which NaN is unequal to all. The bit kNegated negates either.
enum Predicate : uint8_t {
  kLanesEqual = 0,
  kLanesLess = 1,
  kLanesLessEqual = 2,
  kNegated = 4,
  kLanesGreater = 6,
  kFloatsGreaterEqual = 13,
  kFloatsGreater = 14,
  // Not the processor's: it selects vpcmpu.
  kUnsigned = 0x80,
};

}  // namespace fathom::x64

// In the emitter `e`: the one of four instructions that suits lanes of 1, 2, 4 or 8 bytes.
#define FATHOM_BY_SIZE(size, one, two, four, eight, ...) \
  ((size) == 1   ? e.one(__VA_ARGS__)                    \
   : (size) == 2 ? e.two(__VA_ARGS__)                    \
   : (size) == 4 ? e.four(__VA_ARGS__)                   \
                 : e.eight(__VA_ARGS__))
// Likewise, for lanes of 4 or 8 bytes.
#define FATHOM_BY_WORD(size, four, eight, ...) ((size) == 4 ? e.four(__VA_ARGS__) : e.eight(__VA_ARGS__))
// Likewise, for a mask of up to 8, 16, 32 or 64 lanes.
#define FATHOM_BY_LANES(lanes, name, ...) \
  FATHOM_BY_SIZE(((lanes) + 7) / 8, name##b, name##w, name##d, name##q, __VA_ARGS__)
