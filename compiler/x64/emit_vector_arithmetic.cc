// Vector instructions that work lane by lane, and those on masks.
//
// With AVX-512 a vector may be in any of 32 registers, so only instructions that have an EVEX form are used
// then.
#include "compiler/support/check.h"
#include "compiler/x64/emitter.h"
#include "compiler/x64/vector_variant.h"

namespace fathom::x64 {
namespace {

using ir::Op;
using Xbyak::Xmm;

bool HasAvx512(const Emitter& e) { return e.Has(host::CpuFeature::kAvx512); }

void EmitBitwise(Emitter& e, Op op, const Xmm& to, const Xmm& lhs, const Xbyak::Operand& rhs) {
  const bool evex = HasAvx512(e);
  switch (op) {
    case Op::kAndV: return evex ? e.vpandd(to, lhs, rhs) : e.vpand(to, lhs, rhs);
    case Op::kOrV: return evex ? e.vpord(to, lhs, rhs) : e.vpor(to, lhs, rhs);
    case Op::kXorV: return evex ? e.vpxord(to, lhs, rhs) : e.vpxor(to, lhs, rhs);
    case Op::kAndNotV: return evex ? e.vpandnd(to, lhs, rhs) : e.vpandn(to, lhs, rhs);
    case Op::kVectorShuffleBytes: return e.vpshufb(to, lhs, rhs);
    default: FATHOM_UNREACHABLE();
  }
}

void EmitFloating(Emitter& e, VectorVariant v, const Xmm& to, const Xmm& lhs, const Xbyak::Operand& rhs) {
  const int size = v.lane_bytes();
  switch (v.op) {
    case Op::kAddV: return FATHOM_BY_WORD(size, vaddps, vaddpd, to, lhs, rhs);
    case Op::kSubV: return FATHOM_BY_WORD(size, vsubps, vsubpd, to, lhs, rhs);
    case Op::kMulV: return FATHOM_BY_WORD(size, vmulps, vmulpd, to, lhs, rhs);
    case Op::kDivV: return FATHOM_BY_WORD(size, vdivps, vdivpd, to, lhs, rhs);
    case Op::kMinV: return FATHOM_BY_WORD(size, vminps, vminpd, to, lhs, rhs);
    case Op::kMaxV: return FATHOM_BY_WORD(size, vmaxps, vmaxpd, to, lhs, rhs);
    default: return EmitBitwise(e, v.op, to, lhs, rhs);
  }
}

void EmitInteger(Emitter& e, VectorVariant v, const Xmm& to, const Xmm& lhs, const Xbyak::Operand& rhs) {
  const int size = v.lane_bytes();
  switch (v.op) {
    case Op::kAddV: return FATHOM_BY_SIZE(size, vpaddb, vpaddw, vpaddd, vpaddq, to, lhs, rhs);
    case Op::kSubV: return FATHOM_BY_SIZE(size, vpsubb, vpsubw, vpsubd, vpsubq, to, lhs, rhs);
    case Op::kMulV:
      return size == 2 ? e.vpmullw(to, lhs, rhs) : FATHOM_BY_WORD(size, vpmulld, vpmullq, to, lhs, rhs);
    case Op::kMulWideV: return e.vpmuldq(to, lhs, rhs);
    case Op::kUMulWideV: return e.vpmuludq(to, lhs, rhs);
    case Op::kMinV: return FATHOM_BY_SIZE(size, vpminsb, vpminsw, vpminsd, vpminsq, to, lhs, rhs);
    case Op::kMaxV: return FATHOM_BY_SIZE(size, vpmaxsb, vpmaxsw, vpmaxsd, vpmaxsq, to, lhs, rhs);
    case Op::kUMinV: return FATHOM_BY_SIZE(size, vpminub, vpminuw, vpminud, vpminuq, to, lhs, rhs);
    case Op::kUMaxV: return FATHOM_BY_SIZE(size, vpmaxub, vpmaxuw, vpmaxud, vpmaxuq, to, lhs, rhs);
    default: return EmitBitwise(e, v.op, to, lhs, rhs);
  }
}

void EmitShiftByImmediate(Emitter& e, VectorVariant v, const Xmm& to, const Xmm& value, uint8_t count) {
  const int size = v.lane_bytes();
  switch (v.op) {
    case Op::kLShiftV:
      return size == 2 ? e.vpsllw(to, value, count) : FATHOM_BY_WORD(size, vpslld, vpsllq, to, value, count);
    case Op::kRShiftV:
      return size == 2 ? e.vpsraw(to, value, count) : FATHOM_BY_WORD(size, vpsrad, vpsraq, to, value, count);
    case Op::kURShiftV:
      return size == 2 ? e.vpsrlw(to, value, count) : FATHOM_BY_WORD(size, vpsrld, vpsrlq, to, value, count);
    default: return FATHOM_BY_WORD(size, vprold, vprolq, to, value, count);
  }
}

}  // namespace

void EmitVectorUnary(Emitter& e, const Instruction& i) {
  const VectorVariant v = VectorVariant::Of(i);
  const Xmm to = Vector(i[0], i.width);
  const int size = v.lane_bytes();
  // Rounding lists the modes in the processor's order. This bit suppresses the inexact exception.
  const uint8_t mode = v.detail | 8;
  switch (v.op) {
    case Op::kAbsV: return FATHOM_BY_SIZE(size, vpabsb, vpabsw, vpabsd, vpabsq, to, e.Source(i[1], i.width));
    case Op::kSqrtV: return FATHOM_BY_WORD(size, vsqrtps, vsqrtpd, to, e.Source(i[1], i.width));
    case Op::kPopCountV: return FATHOM_BY_WORD(size, vpopcntd, vpopcntq, to, e.Source(i[1], i.width));
    case Op::kCountLeadingZerosV:
      return FATHOM_BY_WORD(size, vplzcntd, vplzcntq, to, e.Source(i[1], i.width));
    default:
      return HasAvx512(e) ? e.vrndscalepd(to, e.Source(i[1], i.width), mode)
                          : e.vroundpd(to, e.Source(i[1], i.width), mode);
  }
}

void EmitVectorBinary(Emitter& e, const Instruction& i) {
  const VectorVariant v = VectorVariant::Of(i);
  (v.is_floating() ? EmitFloating : EmitInteger)(e, v, Vector(i[0], i.width), Vector(i[1], i.width),
                                                 e.Source(i[2], i.width));
}

void EmitVectorMaskedBinary(Emitter& e, const Instruction& i) {
  EmitInteger(e, VectorVariant::Of(i), Vector(i[0], i.width) | Mask(i[3]), Vector(i[0], i.width),
              e.Source(i[2], i.width));
}

void EmitVectorShift(Emitter& e, const Instruction& i) {
  const VectorVariant v = VectorVariant::Of(i);
  const Xmm to = Vector(i[0], i.width);
  const Xmm value = Vector(i[1], i.width);
  if (i[2].is_immediate()) return EmitShiftByImmediate(e, v, to, value, static_cast<uint8_t>(i[2].number));
  const Xmm counts = Vector(i[2], i.width);
  switch (v.op) {
    case Op::kLShiftV: return FATHOM_BY_WORD(v.lane_bytes(), vpsllvd, vpsllvq, to, value, counts);
    case Op::kRShiftV: return FATHOM_BY_WORD(v.lane_bytes(), vpsravd, vpsravq, to, value, counts);
    case Op::kURShiftV: return FATHOM_BY_WORD(v.lane_bytes(), vpsrlvd, vpsrlvq, to, value, counts);
    default: return FATHOM_BY_WORD(v.lane_bytes(), vprolvd, vprolvq, to, value, counts);
  }
}

void EmitVectorFma(Emitter& e, const Instruction& i) {
  FATHOM_BY_WORD(VectorVariant::Of(i).lane_bytes(), vfmadd231ps, vfmadd231pd, Vector(i[0], i.width),
                 Vector(i[2], i.width), e.Source(i[3], i.width));
}

void EmitVectorBlend(Emitter& e, const Instruction& i) {
  const Xmm to = Vector(i[0], i.width);
  const Xmm if_set = Vector(i[2], i.width);
  if (!HasAvx512(e)) return e.vpblendvb(to, Vector(i[3], i.width), if_set, Vector(i[1], i.width));
  const bool zeroes = i.operand_count == 3;
  const Xmm masked = zeroes ? to | Mask(i[1]) | e.T_z : to | Mask(i[1]);
  FATHOM_BY_SIZE(VectorVariant::Of(i).lane_bytes(), vpblendmb, vpblendmw, vpblendmd, vpblendmq, masked,
                 zeroes ? if_set : Vector(i[3], i.width), if_set);
}

void EmitVectorCompare(Emitter& e, const Instruction& i) {
  const VectorVariant v = VectorVariant::Of(i);
  const Xmm lhs = Vector(i[1], i.width);
  const int size = v.lane_bytes();
  const uint8_t predicate = v.detail & ~kUnsigned;
  if (!HasAvx512(e)) {
    const Xmm to = Vector(i[0], i.width);
    if (v.is_floating()) {
      return FATHOM_BY_WORD(size, vcmpps, vcmppd, to, lhs, e.Source(i[2], i.width), predicate);
    }
    if (predicate == kLanesEqual) {
      return FATHOM_BY_SIZE(size, vpcmpeqb, vpcmpeqw, vpcmpeqd, vpcmpeqq, to, lhs, e.Source(i[2], i.width));
    }
    return FATHOM_BY_SIZE(size, vpcmpgtb, vpcmpgtw, vpcmpgtd, vpcmpgtq, to, lhs, e.Source(i[2], i.width));
  }
  const Xbyak::Opmask to = i.operand_count == 4 ? Mask(i[0]) | Mask(i[3]) : Mask(i[0]);
  if (v.is_floating()) {
    return FATHOM_BY_WORD(size, vcmpps, vcmppd, to, lhs, e.Source(i[2], i.width), predicate);
  }
  if (predicate != v.detail) {
    return FATHOM_BY_SIZE(size, vpcmpub, vpcmpuw, vpcmpud, vpcmpuq, to, lhs, e.Source(i[2], i.width),
                          predicate);
  }
  FATHOM_BY_SIZE(size, vpcmpb, vpcmpw, vpcmpd, vpcmpq, to, lhs, e.Source(i[2], i.width), predicate);
}

void EmitMaskLogic(Emitter& e, const Instruction& i) {
  switch (VectorVariant::Of(i).op) {
    case Op::kNotV: return FATHOM_BY_LANES(i.width, knot, Mask(i[0]), Mask(i[1]));
    case Op::kAndV: return FATHOM_BY_LANES(i.width, kand, Mask(i[0]), Mask(i[1]), Mask(i[2]));
    case Op::kAndNotV: return FATHOM_BY_LANES(i.width, kandn, Mask(i[0]), Mask(i[1]), Mask(i[2]));
    case Op::kOrV: return FATHOM_BY_LANES(i.width, kor, Mask(i[0]), Mask(i[1]), Mask(i[2]));
    default: return FATHOM_BY_LANES(i.width, kxor, Mask(i[0]), Mask(i[1]), Mask(i[2]));
  }
}

void EmitMaskOfFirst(Emitter& e, const Instruction& i) {
  const int width = i.width == 64 ? 8 : 4;
  const Xbyak::Reg32e bits = Gpr(i[2], width);
  e.mov(bits, width == 8 ? ~uint64_t{0} : UINT32_MAX);
  e.bzhi(bits, bits, Gpr(i[1], width));
  width == 8 ? e.kmovq(Mask(i[0]), Gpr64(i[2])) : e.kmovd(Mask(i[0]), Gpr32(i[2]));
}

void EmitMaskFromBits(Emitter& e, const Instruction& i) { e.kmovq(Mask(i[0]), Gpr64(i[1])); }

void EmitMaskToBits(Emitter& e, const Instruction& i) {
  if (HasAvx512(e)) {
    if (i.width == 64) return e.kmovq(Gpr64(i[0]), Mask(i[1]));
    return FATHOM_BY_SIZE((i.width + 7) / 8, kmovb, kmovw, kmovd, kmovd, Gpr32(i[0]), Mask(i[1]));
  }
  const VectorVariant v = VectorVariant::Of(i);
  FATHOM_BY_SIZE(v.lane_bytes(), vpmovmskb, vpmovmskb, vmovmskps, vmovmskpd, Gpr32(i[0]),
                 Vector(i[1], v.register_bytes()));
}

}  // namespace fathom::x64
