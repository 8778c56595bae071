// The encodings of moves, integer arithmetic and scalar floating point.
#include "compiler/support/check.h"
#include "compiler/x64/emitter.h"

namespace fathom::x64 {
namespace {

// `Rhs` is an xbyak operand or an immediate.
template <typename Rhs>
void Apply(Emitter& e, Arithmetic operation, const Xbyak::Operand& lhs, const Rhs& rhs) {
  switch (operation) {
    case Arithmetic::kAdd: return e.add(lhs, rhs);
    case Arithmetic::kSub: return e.sub(lhs, rhs);
    case Arithmetic::kAnd: return e.and_(lhs, rhs);
    case Arithmetic::kOr: return e.or_(lhs, rhs);
    case Arithmetic::kXor: return e.xor_(lhs, rhs);
    case Arithmetic::kMul:
      if constexpr (std::is_integral_v<Rhs>) {
        return e.imul(lhs.getReg(), lhs, static_cast<int>(rhs));
      } else {
        return e.imul(lhs.getReg(), rhs);
      }
  }
}

void Apply(Emitter& e, Arithmetic operation, const Xbyak::Operand& lhs, const Operand& rhs, int width) {
  if (!rhs.is_immediate()) return Apply<Xbyak::Operand>(e, operation, lhs, e.Source(rhs, width));
  e.WithImmediate(rhs, [&](int32_t number) { Apply(e, operation, lhs, static_cast<uint32_t>(number)); });
}

bool AreSameRegister(const Operand& a, const Operand& b) { return b.is_register() && a.reg == b.reg; }

// xbyak has a method for each condition. These opcodes just add the condition's number.
void SetIf(Emitter& e, Condition condition, Register reg) {
  e.seto(PartOf(reg, 1));
  e.rewrite(e.offset() - 2, 0x90 | static_cast<int>(condition), 1);
}

void MoveIf(Emitter& e, Condition condition, const Xbyak::Reg& to, const Xbyak::Reg& from) {
  e.cmovo(to, from);
  e.rewrite(e.offset() - 2, 0x40 | static_cast<int>(condition), 1);
}

void CompareFloats(Emitter& e, int width, const Xbyak::Xmm& x, const Xbyak::Operand& y) {
  width == 8 ? e.vucomisd(x, y) : e.vucomiss(x, y);
}

void FloatOperation(Emitter& e, ir::Op op, int width, const Xbyak::Xmm& result, const Xbyak::Xmm& x,
                    const Xbyak::Operand& y) {
  const bool is_double = width == 8;
  switch (op) {
    case ir::Op::kAdd: return is_double ? e.vaddsd(result, x, y) : e.vaddss(result, x, y);
    case ir::Op::kSub: return is_double ? e.vsubsd(result, x, y) : e.vsubss(result, x, y);
    case ir::Op::kMul: return is_double ? e.vmulsd(result, x, y) : e.vmulss(result, x, y);
    case ir::Op::kDiv: return is_double ? e.vdivsd(result, x, y) : e.vdivss(result, x, y);
    case ir::Op::kMin: return is_double ? e.vminsd(result, x, y) : e.vminss(result, x, y);
    case ir::Op::kMax: return is_double ? e.vmaxsd(result, x, y) : e.vmaxss(result, x, y);
    case ir::Op::kAnd: return e.vandps(result, x, y);
    case ir::Op::kOr: return e.vorps(result, x, y);
    case ir::Op::kXor: return e.vxorps(result, x, y);
    default: FATHOM_UNREACHABLE();
  }
}

}  // namespace

void EmitCopy(Emitter& e, const Instruction& i) { e.Load(i[0].reg, i[1], i.width); }
void EmitTruncate(Emitter& e, const Instruction& i) { e.mov(Gpr32(i[0]), e.Source(i[1], 4)); }
void EmitZeroExtend(Emitter& e, const Instruction& i) {
  e.movzx(Gpr32(i[0]), e.Source(i[1], VariantOf<int>(i)));
}

void EmitSignExtend(Emitter& e, const Instruction& i) {
  if (i.variant == 4) return e.movsxd(Gpr64(i[0]), e.Source(i[1], 4));
  e.movsx(Gpr(i[0], i.width), e.Source(i[1], VariantOf<int>(i)));
}

void EmitStore(Emitter& e, const Instruction& i) { e.Store(e.Address(i[0], i.width), i[1]); }
void EmitLea(Emitter& e, const Instruction& i) { e.lea(Gpr(i[0], i.width), e.Address(i[1], 0)); }

void EmitCommutative(Emitter& e, const Instruction& i) {
  // If the result is not the first operand already, the second goes first: its address may need that
  // register.
  const bool is_swapped = i[0].reg != i[1].reg && !i[2].is_immediate();
  e.Load(i[0].reg, i[is_swapped ? 2 : 1], i.width);
  Apply(e, VariantOf<Arithmetic>(i), Gpr(i[0], i.width), i[is_swapped ? 1 : 2], i.width);
}

void EmitAdd(Emitter& e, const Instruction& i) {
  const bool is_in_place = i[0].reg == i[1].reg || AreSameRegister(i[0], i[2]);
  if (!is_in_place && i[2].is_register()) return e.lea(Gpr(i[0], i.width), e.ptr[Gpr64(i[1]) + Gpr64(i[2])]);
  if (!is_in_place && i[2].is_immediate() && i[2].value == codegen::kNoValue) {
    return e.lea(Gpr(i[0], i.width), e.ptr[Gpr64(i[1]) + static_cast<size_t>(int64_t{i[2].number})]);
  }
  EmitCommutative(e, i);
}

void EmitSub(Emitter& e, const Instruction& i) {
  Apply(e, Arithmetic::kSub, Gpr(i[0], i.width), i[2], i.width);
}

void EmitMulImmediate(Emitter& e, const Instruction& i) {
  e.imul(Gpr(i[0], i.width), e.Source(i[1], i.width), i[2].number);
}

void EmitModify(Emitter& e, const Instruction& i) {
  Apply(e, VariantOf<Arithmetic>(i), e.Address(i[0], i.width), i[1], i.width);
}

void EmitNeg(Emitter& e, const Instruction& i) { e.neg(Gpr(i[0], i.width)); }
void EmitNot(Emitter& e, const Instruction& i) { e.not_(Gpr(i[0], i.width)); }

void EmitAbs(Emitter& e, const Instruction& i) {
  e.Load(i[0].reg, i[1], i.width);
  e.neg(Gpr(i[0], i.width));
  e.cmovs(Gpr(i[0], i.width), Gpr(i[1], i.width));
}

void EmitAndNot(Emitter& e, const Instruction& i) {
  e.andn(Gpr(i[0], i.width), Gpr(i[1], i.width), e.Source(i[2], i.width));
}
void EmitClearLowestBit(Emitter& e, const Instruction& i) {
  e.blsr(Gpr(i[0], i.width), e.Source(i[1], i.width));
}
void EmitIsolateLowestBit(Emitter& e, const Instruction& i) {
  e.blsi(Gpr(i[0], i.width), e.Source(i[1], i.width));
}

void EmitShiftImmediate(Emitter& e, const Instruction& i) {
  const Xbyak::Reg32e result = Gpr(i[0], i.width);
  const int count = i[2].number;
  if (VariantOf<Shift>(i) == Shift::kLeft && i[0].reg != i[1].reg && count <= 3) {
    return e.lea(result, e.ptr[Gpr64(i[1]) * (1 << count)]);
  }
  e.Load(i[0].reg, i[1], i.width);
  switch (VariantOf<Shift>(i)) {
    case Shift::kLeft: return e.shl(result, count);
    case Shift::kRight: return e.sar(result, count);
    case Shift::kRightUnsigned: return e.shr(result, count);
  }
}

void EmitShiftVariable(Emitter& e, const Instruction& i) {
  const Xbyak::Reg32e result = Gpr(i[0], i.width);
  const Xbyak::Reg32e count = Gpr(i[2], i.width);
  switch (VariantOf<Shift>(i)) {
    case Shift::kLeft: return e.shlx(result, e.Source(i[1], i.width), count);
    case Shift::kRight: return e.sarx(result, e.Source(i[1], i.width), count);
    case Shift::kRightUnsigned: return e.shrx(result, e.Source(i[1], i.width), count);
  }
}

void EmitRotateImmediate(Emitter& e, const Instruction& i) {
  e.rorx(Gpr(i[0], i.width), e.Source(i[1], i.width),
         -static_cast<uint32_t>(i[2].number) & (i.width * 8 - 1));
}

void EmitRotateVariable(Emitter& e, const Instruction& i) { e.rol(Gpr(i[0], i.width), e.cl); }

void EmitCountBits(Emitter& e, const Instruction& i) {
  switch (VariantOf<BitCount>(i)) {
    case BitCount::kOnes: return e.popcnt(Gpr(i[0], i.width), e.Source(i[1], i.width));
    case BitCount::kLeadingZeros: return e.lzcnt(Gpr(i[0], i.width), e.Source(i[1], i.width));
    case BitCount::kTrailingZeros: return e.tzcnt(Gpr(i[0], i.width), e.Source(i[1], i.width));
  }
}

void EmitByteSwap(Emitter& e, const Instruction& i) { e.bswap(Gpr(i[0], i.width)); }

void EmitLoadSwapped(Emitter& e, const Instruction& i) {
  e.movbe(Gpr(i[0], i.width), e.Address(i[1], i.width));
}

void EmitCrc32c(Emitter& e, const Instruction& i) {
  e.crc32(Gpr(i[0], VariantOf<int>(i)), PartOf(i[2].reg, VariantOf<int>(i)));
}

void EmitMulHigh(Emitter& e, const Instruction& i) { e.imul(e.Source(i[2], 8)); }
void EmitMulHighUnsigned(Emitter& e, const Instruction& i) {
  e.mulx(Gpr64(i[0]), Gpr64(i[0]), e.Source(i[2], 8));
}

void EmitDivide(Emitter& e, const Instruction& i) {
  // The processor traps on MIN / -1, where Java wraps.
  const bool may_overflow = i.variant != 0;
  if (may_overflow) {
    e.cmp(Gpr(i[2], i.width), -1);
    e.JumpIf(Condition::kEqual, e.SlowPath(i, [](Emitter& e, const Instruction& i) {
      e.neg(Gpr(kRax, i.width));
      e.xor_(e.edx, e.edx);
    }));
  }
  i.width == 8 ? e.cqo() : e.cdq();
  e.idiv(Gpr(i[2], i.width));
  if (may_overflow) e.Resume();
}

void EmitDivideUnsigned(Emitter& e, const Instruction& i) {
  e.xor_(e.edx, e.edx);
  e.div(Gpr(i[2], i.width));
}

void EmitCompare(Emitter& e, const Instruction& i) {
  if (!i[1].is_immediate()) return e.cmp(e.Source(i[0], i.width), e.Source(i[1], i.width));
  if (i[0].is_register() && i[1].number == 0 && i[1].value == codegen::kNoValue) {
    return e.test(Gpr(i[0], i.width), Gpr(i[0], i.width));
  }
  e.WithImmediate(i[1], [&](int32_t number) { e.cmp(e.Source(i[0], i.width), number); });
}

void EmitTest(Emitter& e, const Instruction& i) {
  if (!i[1].is_immediate()) return e.test(e.Source(i[0], i.width), Gpr(i[1], i.width));
  const bool is_low_byte = i[1].number >= 0 && i[1].number <= INT8_MAX;
  e.test(e.Source(i[0], is_low_byte ? 1 : i.width), i[1].number);
}

void EmitBitTest(Emitter& e, const Instruction& i) {
  if (i[1].is_immediate()) return e.bt(Gpr(i[0], i.width), static_cast<uint8_t>(i[1].number));
  e.bt(Gpr(i[0], i.width), Gpr(i[1], i.width));
}

void EmitSet(Emitter& e, const Instruction& i) {
  SetIf(e, VariantOf<Condition>(i), i[0].reg);
  e.movzx(Gpr32(i[0]), PartOf(i[0].reg, 1));
}

void EmitSelect(Emitter& e, const Instruction& i) {
  const auto condition = VariantOf<Condition>(i);
  if (i[0].reg == i[1].reg) return MoveIf(e, !condition, Gpr(i[0], i.width), Gpr(i[2], i.width));
  e.Load(i[0].reg, i[2], i.width);
  MoveIf(e, condition, Gpr(i[0], i.width), Gpr(i[1], i.width));
}

void EmitSign(Emitter& e, const Instruction& i) {
  SetIf(e, static_cast<Condition>(i.variant & 0xFF), i[0].reg);
  SetIf(e, static_cast<Condition>(i.variant >> 8), i[1].reg);
  e.sub(PartOf(i[0].reg, 1), PartOf(i[1].reg, 1));
  e.movsx(Gpr32(i[0]), PartOf(i[0].reg, 1));
}

void EmitFloatArithmetic(Emitter& e, const Instruction& i) {
  FloatOperation(e, VariantOf<ir::Op>(i), i.width, Vector(i[0]), Vector(i[1]), e.Source(i[2], i.width));
}

// Of two zeros the processor yields the second. Asking both ways and merging the signs gives Java's answer.
void EmitFloatMinMax(Emitter& e, const Instruction& i) {
  const auto op = VariantOf<ir::Op>(i);
  CompareFloats(e, i.width, Vector(i[1]), Vector(i[2]));
  e.JumpIf(Condition::kParity, e.SlowPath(i, [](Emitter& e, const Instruction& i) {
    FloatOperation(e, ir::Op::kAdd, i.width, Vector(i[0]), Vector(i[1]), Vector(i[2]));  // Yields the NaN.
  }));
  FloatOperation(e, op, i.width, Vector(i[3]), Vector(i[1]), Vector(i[2]));
  FloatOperation(e, op, i.width, Vector(i[0]), Vector(i[2]), Vector(i[1]));
  FloatOperation(e, op == ir::Op::kMin ? ir::Op::kOr : ir::Op::kAnd, i.width, Vector(i[0]), Vector(i[0]),
                 Vector(i[3]));
  e.Resume();
}

// These take their upper lanes from the input too, so as not to wait for the result's old value.
void EmitSqrt(Emitter& e, const Instruction& i) {
  const Xbyak::Xmm x = Vector(i[1]);
  i.width == 8 ? e.vsqrtsd(Vector(i[0]), x, x) : e.vsqrtss(Vector(i[0]), x, x);
}

void EmitRound(Emitter& e, const Instruction& i) {
  constexpr uint8_t kQuietly = 8;
  const Xbyak::Xmm x = Vector(i[1]);
  const uint8_t mode = kQuietly | VariantOf<uint8_t>(i);  // ir::Rounding has the processor's numbers.
  i.width == 8 ? e.vroundsd(Vector(i[0]), x, x, mode) : e.vroundss(Vector(i[0]), x, x, mode);
}

void EmitFloatToFloat(Emitter& e, const Instruction& i) {
  const Xbyak::Xmm x = Vector(i[1]);
  i.width == 8 ? e.vcvtss2sd(Vector(i[0]), x, x) : e.vcvtsd2ss(Vector(i[0]), x, x);
}

void EmitFma(Emitter& e, const Instruction& i) {
  const Xbyak::Xmm result = Vector(i[0]);
  if (i[0].reg != i[3].reg && (i[0].reg == i[1].reg || i[0].reg == i[2].reg)) {
    const Xbyak::Xmm factor = Vector(i[i[0].reg == i[1].reg ? 2 : 1]);
    return i.width == 8 ? e.vfmadd213sd(result, factor, Vector(i[3]))
                        : e.vfmadd213ss(result, factor, Vector(i[3]));
  }
  e.Load(i[0].reg, i[3], i.width);
  i.width == 8 ? e.vfmadd231sd(result, Vector(i[1]), Vector(i[2]))
               : e.vfmadd231ss(result, Vector(i[1]), Vector(i[2]));
}

void EmitFloatCompare(Emitter& e, const Instruction& i) {
  CompareFloats(e, i.width, Vector(i[0]), e.Source(i[1], i.width));
}

void EmitFloatMask(Emitter& e, const Instruction& i) {
  const auto relation = VariantOf<ir::Relation>(i);
  const uint8_t predicate = relation == ir::Relation::kEqual ? 0 : relation == ir::Relation::kLess ? 1 : 2;
  if (i.width == 8) return e.vcmpsd(Vector(i[0]), Vector(i[1]), e.Source(i[2], 8), predicate);
  e.vcmpss(Vector(i[0]), Vector(i[1]), e.Source(i[2], 4), predicate);
}

void EmitBlend(Emitter& e, const Instruction& i) {
  if (i.width == 8) return e.vblendvpd(Vector(i[0]), Vector(i[2]), Vector(i[1]), Vector(i[3]));
  e.vblendvps(Vector(i[0]), Vector(i[2]), Vector(i[1]), Vector(i[3]));
}

void EmitIntegerToFloat(Emitter& e, const Instruction& i) {
  const Xbyak::Xmm result = Vector(i[0]);
  e.vxorps(result, result, result);  // Or it would wait for the old value.
  if (i.width == 8) return e.vcvtsi2sd(result, result, e.Source(i[1], VariantOf<int>(i)));
  e.vcvtsi2ss(result, result, e.Source(i[1], VariantOf<int>(i)));
}

// The processor gives MIN for NaN and for all that is out of range. Java saturates, and gives 0 for NaN.
void EmitFloatToInteger(Emitter& e, const Instruction& i) {
  const Xbyak::Reg32e result = Gpr(i[0], i.width);
  const auto convert = [&](const auto& to) {
    i.variant == 8 ? e.vcvttsd2si(to, Vector(i[1])) : e.vcvttss2si(to, Vector(i[1]));
  };
  i.width == 8 ? convert(Gpr64(i[0])) : convert(Gpr32(i[0]));
  e.cmp(result, 1);  // Only MIN overflows.
  e.JumpIf(Condition::kOverflow, e.SlowPath(i, [](Emitter& e, const Instruction& i) {
    const Xbyak::Reg32e result = Gpr(i[0], i.width);
    const Label done = e.NewLabel();
    e.xor_(Gpr32(i[0]), Gpr32(i[0]));
    CompareFloats(e, VariantOf<int>(i), Vector(i[1]), Vector(i[1]));
    e.JumpIf(Condition::kParity, done);
    i.variant == 8 ? e.vmovmskpd(Gpr32(i[0]), Vector(i[1])) : e.vmovmskps(Gpr32(i[0]), Vector(i[1]));
    e.and_(Gpr32(i[0]), 1);
    e.dec(result);  // 0 if it is negative, else -1.
    e.btc(result, static_cast<uint8_t>(i.width * 8 - 1));
    e.Bind(done);
  }));
  e.Resume();
}

void EmitMoveBits(Emitter& e, const Instruction& i) {
  if (codegen::ClassOf(i[0].reg) == codegen::RegisterClass::kGeneral) {
    return i.width == 8 ? e.vmovq(Gpr64(i[0]), Vector(i[1])) : e.vmovd(Gpr32(i[0]), Vector(i[1]));
  }
  i.width == 8 ? e.vmovq(Vector(i[0]), Gpr64(i[1])) : e.vmovd(Vector(i[0]), Gpr32(i[1]));
}

}  // namespace fathom::x64
