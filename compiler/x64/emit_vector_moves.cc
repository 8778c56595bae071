// Vector instructions that move data: to and from memory and scalars, between lanes, and between lane types.
#include "compiler/support/check.h"
#include "compiler/x64/emitter.h"
#include "compiler/x64/vector_variant.h"

namespace fathom::x64 {
namespace {

using Xbyak::Xmm;
using Xbyak::Ymm;
using Xbyak::Zmm;

constexpr int kBlockBytes = 16;

bool HasAvx512(const Emitter& e) { return e.Has(host::CpuFeature::kAvx512); }
Ymm AsYmm(const Xmm& reg) { return Ymm(reg.getIdx(), reg.getKind(), static_cast<int>(reg.getBit())); }

// The mask of an access. Beyond its lanes a mask's bits are arbitrary, which matters if the register has
// more.
Xbyak::Opmask AccessMask(Emitter& e, const Instruction& i) {
  if (i.operand_count == 3) return Mask(i[2]);
  const VectorVariant v = VectorVariant::Of(i);
  const auto spare = static_cast<uint8_t>(8 - v.bytes / v.lane_bytes());
  if (spare == 0) {
    e.kmovb(Mask(i[3]), Mask(i[2]));
  } else {
    e.kshiftlb(Mask(i[3]), Mask(i[2]), spare);
    e.kshiftrb(Mask(i[3]), Mask(i[3]), spare);
  }
  return Mask(i[3]);
}

void ExtractBlock(Emitter& e, const Xmm& to, const Xmm& from, int block) {
  HasAvx512(e) ? e.vextracti32x4(to, AsYmm(from), block) : e.vextracti128(to, AsYmm(from), block);
}

constexpr int Pair(JavaKind from, JavaKind to) {
  return static_cast<int>(from) * kJavaKindCount + static_cast<int>(to);
}

void Convert(Emitter& e, JavaKind from_lane, JavaKind to_lane, const Xmm& to, const Xbyak::Operand& from) {
  using enum JavaKind;
  switch (Pair(from_lane, to_lane)) {
    case Pair(kInt, kFloat): return e.vcvtdq2ps(to, from);
    case Pair(kInt, kDouble): return e.vcvtdq2pd(to, from);
    case Pair(kLong, kFloat): return e.vcvtqq2ps(to, from);
    case Pair(kLong, kDouble): return e.vcvtqq2pd(to, from);
    case Pair(kFloat, kInt): return e.vcvttps2dq(to, from);
    case Pair(kFloat, kLong): return e.vcvttps2qq(to, from);
    case Pair(kFloat, kDouble): return e.vcvtps2pd(to, from);
    case Pair(kDouble, kInt): return e.vcvttpd2dq(to, from);
    case Pair(kDouble, kLong): return e.vcvttpd2qq(to, from);
    case Pair(kDouble, kFloat): return e.vcvtpd2ps(to, from);
    default: FATHOM_UNREACHABLE();
  }
}

void Extend(Emitter& e, JavaKind from_lane, JavaKind to_lane, bool is_signed, const Xmm& to,
            const Xbyak::Operand& from) {
  using enum JavaKind;
  switch (Pair(from_lane, to_lane)) {
    case Pair(kByte, kShort): return is_signed ? e.vpmovsxbw(to, from) : e.vpmovzxbw(to, from);
    case Pair(kByte, kInt): return is_signed ? e.vpmovsxbd(to, from) : e.vpmovzxbd(to, from);
    case Pair(kByte, kLong): return is_signed ? e.vpmovsxbq(to, from) : e.vpmovzxbq(to, from);
    case Pair(kShort, kInt): return is_signed ? e.vpmovsxwd(to, from) : e.vpmovzxwd(to, from);
    case Pair(kShort, kLong): return is_signed ? e.vpmovsxwq(to, from) : e.vpmovzxwq(to, from);
    default: return is_signed ? e.vpmovsxdq(to, from) : e.vpmovzxdq(to, from);
  }
}

void Cut(Emitter& e, JavaKind from_lane, JavaKind to_lane, const Xmm& to, const Xmm& from) {
  using enum JavaKind;
  switch (Pair(from_lane, to_lane)) {
    case Pair(kShort, kByte): return e.vpmovwb(to, from);
    case Pair(kInt, kByte): return e.vpmovdb(to, from);
    case Pair(kInt, kShort): return e.vpmovdw(to, from);
    case Pair(kLong, kByte): return e.vpmovqb(to, from);
    case Pair(kLong, kShort): return e.vpmovqw(to, from);
    default: return e.vpmovqd(to, from);
  }
}

// Older versions of xbyak misspell these two.
template <typename Assembler>
void CompressNarrow(Assembler& e, int size, const Xmm& to, const Xmm& from) {
  if constexpr (requires { e.vpcompressb(to, from); }) {
    size == 1 ? e.vpcompressb(to, from) : e.vpcompressw(to, from);
  } else {
    size == 1 ? e.vcompressb(to, from) : e.vcompressw(to, from);
  }
}

}  // namespace

void EmitVectorLoad(Emitter& e, const Instruction& i) {
  const VectorVariant v = VectorVariant::Of(i);
  const Xmm to = Vector(i[0], i.width);
  if (i.operand_count == 2) {
    if (v.bytes < kBlockBytes) return FATHOM_BY_WORD(v.bytes, vmovd, vmovq, to, e.Address(i[1], v.bytes));
    return e.vmovups(to, e.Address(i[1], i.width));
  }
  const Xbyak::Address address = e.Address(i[1], i.width);
  if (!HasAvx512(e)) {
    return FATHOM_BY_WORD(v.lane_bytes(), vpmaskmovd, vpmaskmovq, to, Vector(i[2], i.width), address);
  }
  const Xmm masked = to | AccessMask(e, i) | e.T_z;
  FATHOM_BY_SIZE(v.lane_bytes(), vmovdqu8, vmovdqu16, vmovdqu32, vmovdqu64, masked, address);
}

void EmitVectorStore(Emitter& e, const Instruction& i) {
  const VectorVariant v = VectorVariant::Of(i);
  const Xmm value = Vector(i[1], i.width);
  if (i.operand_count == 2) {
    if (v.bytes < kBlockBytes) return FATHOM_BY_WORD(v.bytes, vmovd, vmovq, e.Address(i[0], v.bytes), value);
    return e.vmovups(e.Address(i[0], i.width), value);
  }
  const Xbyak::Address address = e.Address(i[0], i.width);
  if (!HasAvx512(e)) {
    return FATHOM_BY_WORD(v.lane_bytes(), vpmaskmovd, vpmaskmovq, address, Vector(i[2], i.width), value);
  }
  const Xbyak::Address masked = address | AccessMask(e, i);
  FATHOM_BY_SIZE(v.lane_bytes(), vmovdqu8, vmovdqu16, vmovdqu32, vmovdqu64, masked, value);
}

// The instruction clears its mask, and merges into its result.
void EmitVectorGather(Emitter& e, const Instruction& i) {
  const int size = VectorVariant::Of(i).lane_bytes();
  const Xmm to = Vector(i[0], i.width);
  const Xbyak::Address address = e.ptr[e.Expression(i[1])];
  if (HasAvx512(e)) {
    e.kmovw(Mask(i[3]), Mask(i[2]));
    e.vpxord(to, to, to);
    return FATHOM_BY_WORD(size, vpgatherdd, vpgatherdq, to | Mask(i[3]), address);
  }
  e.vmovaps(Vector(i[3], i.width), Vector(i[2], i.width));
  e.vpxor(to, to, to);
  FATHOM_BY_WORD(size, vpgatherdd, vpgatherdq, to, address, Vector(i[3], i.width));
}

void EmitVectorBroadcast(Emitter& e, const Instruction& i) {
  const VectorVariant v = VectorVariant::Of(i);
  const Xmm to = Vector(i[0], i.width);
  const int size = v.lane_bytes();
  if (!v.is_floating() && HasAvx512(e)) {
    if (size <= 2) {
      return size == 1 ? e.vpbroadcastb(to, Xbyak::Reg8(i[1].reg))
                       : e.vpbroadcastw(to, Xbyak::Reg16(i[1].reg));
    }
    return size == 4 ? e.vpbroadcastd(to, Gpr32(i[1])) : e.vpbroadcastq(to, Gpr64(i[1]));
  }
  if (!v.is_floating()) size == 8 ? e.vmovq(Vector(i[0]), Gpr64(i[1])) : e.vmovd(Vector(i[0]), Gpr32(i[1]));
  const Xmm from = Vector(v.is_floating() ? i[1] : i[0]);
  FATHOM_BY_SIZE(size, vpbroadcastb, vpbroadcastw, vpbroadcastd, vpbroadcastq, to, from);
}

void EmitVectorExtract(Emitter& e, const Instruction& i) {
  const VectorVariant v = VectorVariant::Of(i);
  if (v.is_floating()) return e.vmovaps(Vector(i[0]), Vector(i[1]));
  v.lane_bytes() == 8 ? e.vmovq(Gpr64(i[0]), Vector(i[1])) : e.vmovd(Gpr32(i[0]), Vector(i[1]));
}

void EmitVectorAddInOrder(Emitter& e, const Instruction& i) {
  const VectorVariant v = VectorVariant::Of(i);
  const int size = v.lane_bytes();
  for (int offset = 0; offset < v.bytes; offset += size) {
    const Xmm block = Vector(offset < kBlockBytes ? i[2] : i[3]);
    const int within = offset % kBlockBytes;
    if (within == 0 && offset != 0) ExtractBlock(e, block, Vector(i[2], i.width), offset / kBlockBytes);
    if (within != 0) e.vpsrldq(Vector(i[4]), block, static_cast<uint8_t>(within));
    FATHOM_BY_WORD(size, vaddss, vaddsd, Vector(i[0]), Vector(offset == 0 ? i[1] : i[0]),
                   within == 0 ? block : Vector(i[4]));
  }
}

void EmitVectorCast(Emitter& e, const Instruction& i) {
  const VectorVariant v = VectorVariant::Of(i);
  const VectorVariant from = {v.op, static_cast<JavaKind>(v.detail)};
  const Xmm to = Vector(i[0], i.width);
  const int source_bytes = v.register_bytes();
  if (v.is_floating() || from.is_floating()) {
    return Convert(e, from.lane, v.lane, to, e.Source(i[1], source_bytes));
  }
  if (v.lane_bytes() < from.lane_bytes()) return Cut(e, from.lane, v.lane, to, Vector(i[1], source_bytes));
  Extend(e, from.lane, v.lane, v.op == ir::Op::kVectorCast, to, e.Source(i[1], source_bytes));
}

void EmitVectorPart(Emitter& e, const Instruction& i) {
  if (i.width == kBlockBytes) {
    return ExtractBlock(e, Vector(i[0]), Vector(i[1], VectorVariant::Of(i).bytes), i[2].number);
  }
  e.vextracti64x4(Vector(i[0], i.width), Zmm(Vector(i[1]).getIdx()), static_cast<uint8_t>(i[2].number));
}

void EmitVectorSlice(Emitter& e, const Instruction& i) {
  const Xmm to = Vector(i[0], i.width);
  const Xmm low = Vector(i[1], i.width);
  const Xmm high = Vector(i[2], i.width);
  const auto bytes = static_cast<uint8_t>(i[3].number);
  if (i.width == kBlockBytes) return e.vpalignr(to, high, low, bytes);
  if (HasAvx512(e)) return e.valignd(to, high, low, bytes / 4);
  // AVX2 shifts only within blocks, so it first forms the two blocks in the middle.
  e.vperm2i128(AsYmm(to), AsYmm(low), high, 0x21);
  if (bytes < kBlockBytes) e.vpalignr(to, to, low, bytes);
  if (bytes > kBlockBytes) e.vpalignr(to, high, to, bytes - kBlockBytes);
}

void EmitVectorPermute(Emitter& e, const Instruction& i) {
  const int size = VectorVariant::Of(i).lane_bytes();
  const Xmm to = Vector(i[0], i.width);
  const Xmm indices = Vector(i[1], i.width);
  const Xmm from = Vector(i[2], i.width);
  if (size <= 2) return size == 1 ? e.vpermb(to, indices, from) : e.vpermw(to, indices, from);
  if (i.width == kBlockBytes) return e.vpermilps(to, from, indices);
  // Older versions of xbyak encode a 32-byte vpermq as vpermd.
  FATHOM_BY_WORD(size, vpermd, vpermpd, AsYmm(to), AsYmm(indices), from);
}

void EmitVectorPermuteTwo(Emitter& e, const Instruction& i) {
  FATHOM_BY_SIZE(VectorVariant::Of(i).lane_bytes(), vpermi2b, vpermi2w, vpermi2d, vpermi2q,
                 Vector(i[0], i.width), Vector(i[2], i.width), e.Source(i[3], i.width));
}

void EmitVectorCompress(Emitter& e, const Instruction& i) {
  const int size = VectorVariant::Of(i).lane_bytes();
  const Xmm to = Vector(i[0], i.width) | Mask(i[2]) | e.T_z;
  if (size <= 2) return CompressNarrow(e, size, to, Vector(i[1], i.width));
  FATHOM_BY_WORD(size, vpcompressd, vpcompressq, to, Vector(i[1], i.width));
}

}  // namespace fathom::x64
