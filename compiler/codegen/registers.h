// Physical registers, numbered so that any set of them is one word.
#pragma once

#include <bit>
#include <cstdint>

namespace fathom::codegen {

using Register = uint8_t;
using RegisterSet = uint64_t;

enum class RegisterClass : uint8_t { kGeneral, kVector, kMask };
inline constexpr int kRegisterClassCount = 3;

inline constexpr Register kFirstVectorRegister = 16;
inline constexpr Register kFirstMaskRegister = 48;
inline constexpr Register kRegisterCount = 56;
// In place of a register: the value is at its home, which is its stack slot or, for a constant, nowhere.
inline constexpr Register kAtHome = 63;

inline constexpr RegisterSet kGeneralRegisters = 0xFFFF;
inline constexpr RegisterSet kVectorRegisters = RegisterSet{0xFFFFFFFF} << kFirstVectorRegister;
// Those that every encoding reaches. Scalars use no others.
inline constexpr RegisterSet kLowVectorRegisters = RegisterSet{0xFFFF} << kFirstVectorRegister;
inline constexpr RegisterSet kMaskRegisters = RegisterSet{0xFF} << kFirstMaskRegister;
inline constexpr RegisterSet kAllRegisters = kGeneralRegisters | kVectorRegisters | kMaskRegisters;

constexpr RegisterSet SetOf(Register reg) { return RegisterSet{1} << reg; }
constexpr bool Contains(RegisterSet set, Register reg) { return (set >> reg & 1) != 0; }
constexpr Register FirstOf(RegisterSet set) { return static_cast<Register>(std::countr_zero(set)); }

constexpr RegisterClass ClassOf(Register reg) {
  if (reg < kFirstVectorRegister) return RegisterClass::kGeneral;
  return reg < kFirstMaskRegister ? RegisterClass::kVector : RegisterClass::kMask;
}

// Its number in the instruction set.
constexpr int EncodingOf(Register reg) {
  if (reg < kFirstVectorRegister) return reg;
  return reg - (reg < kFirstMaskRegister ? kFirstVectorRegister : kFirstMaskRegister);
}

// For range-based loops over a set.
class Each {
 public:
  explicit constexpr Each(RegisterSet set) : rest_(set) {}

  constexpr Each begin() const { return *this; }
  static constexpr Each end() { return Each(0); }
  constexpr Register operator*() const { return FirstOf(rest_); }
  constexpr void operator++() { rest_ &= rest_ - 1; }
  constexpr bool operator==(const Each&) const = default;

 private:
  RegisterSet rest_;
};

}  // namespace fathom::codegen
