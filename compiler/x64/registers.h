// The general registers, and how calls use them. docs/architecture.md gives the calling convention.
#pragma once

#include <cstdint>

#include "compiler/codegen/registers.h"
#include "compiler/ir/kind.h"

namespace fathom::x64 {

using codegen::Register;
using codegen::RegisterSet;

// clang-format off
enum : Register { kRax, kRcx, kRdx, kRbx, kRsp, kRbp, kRsi, kRdi, kR8, kR9, kR10, kR11, kR12, kR13, kR14, kR15 };
// clang-format on

inline constexpr Register kThread = kR15;
inline constexpr Register kXmm0 = codegen::kFirstVectorRegister;
inline constexpr Register kK0 = codegen::kFirstMaskRegister;

// What a C function may destroy.
inline constexpr RegisterSet kVolatileInC =
    codegen::kAllRegisters & ~(codegen::SetOf(kRbx) | codegen::SetOf(kRbp) | codegen::SetOf(kR12) |
                               codegen::SetOf(kR13) | codegen::SetOf(kR14));

constexpr Register ResultRegister(ir::Kind kind) { return ir::IsFloating(kind) ? kXmm0 : Register{kRax}; }

// Hands out the places of arguments, first to last. Java and C agree on them.
class ArgumentPlaces {
 public:
  // kAtHome means the stack, at last_offset().
  Register Next(ir::Kind kind) {
    constexpr Register kGeneral[] = {kRdi, kRsi, kRdx, kRcx, kR8, kR9};
    constexpr int kFloating = 8;
    if (ir::IsFloating(kind)) {
      if (floating_ < kFloating) return kXmm0 + floating_++;
    } else if (general_ < static_cast<int>(sizeof(kGeneral))) {
      return kGeneral[general_++];
    }
    stack_bytes_ += kSlotBytes;
    return codegen::kAtHome;
  }

  int32_t last_offset() const { return stack_bytes_ - kSlotBytes; }
  int32_t stack_bytes() const { return stack_bytes_; }

 private:
  static constexpr int32_t kSlotBytes = 8;

  int general_ = 0;
  int floating_ = 0;
  int32_t stack_bytes_ = 0;
};

}  // namespace fathom::x64
