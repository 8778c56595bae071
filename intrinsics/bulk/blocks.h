// Vectors of 128-bit blocks, for carry-less multiplication and AES. With AVX2 those instructions take one
// block.
#pragma once

#include "intrinsics/bulk/simd.h"

namespace fathom::intrinsics::bulk::FATHOM_LEVEL {

using Block = __m128i;
inline constexpr size_t kBlockSize = sizeof(Block);

// Defines an operation on one block and, with AVX-512, on four.
#ifdef __AVX512F__
using Blocks = __m512i;
#define FATHOM_BLOCK_OPERATION(name, for_one, for_four)          \
  FATHOM_INLINE Block name(Block a, Block b) { return for_one; } \
  FATHOM_INLINE Blocks name(Blocks a, Blocks b) { return for_four; }
#else
using Blocks = Block;
#define FATHOM_BLOCK_OPERATION(name, for_one, for_four) \
  FATHOM_INLINE Block name(Block a, Block b) { return for_one; }
#endif

inline constexpr size_t kBlockCount = sizeof(Blocks) / kBlockSize;

// Carry-less products of 64-bit halves.
FATHOM_BLOCK_OPERATION(LowTimesLow, _mm_clmulepi64_si128(a, b, 0x00), _mm512_clmulepi64_epi128(a, b, 0x00))
FATHOM_BLOCK_OPERATION(LowTimesHigh, _mm_clmulepi64_si128(a, b, 0x10), _mm512_clmulepi64_epi128(a, b, 0x10))
FATHOM_BLOCK_OPERATION(HighTimesHigh, _mm_clmulepi64_si128(a, b, 0x11), _mm512_clmulepi64_epi128(a, b, 0x11))
FATHOM_BLOCK_OPERATION(EncryptRound, _mm_aesenc_si128(a, b), _mm512_aesenc_epi128(a, b))
FATHOM_BLOCK_OPERATION(EncryptLastRound, _mm_aesenclast_si128(a, b), _mm512_aesenclast_epi128(a, b))
FATHOM_BLOCK_OPERATION(DecryptRound, _mm_aesdec_si128(a, b), _mm512_aesdec_epi128(a, b))
FATHOM_BLOCK_OPERATION(DecryptLastRound, _mm_aesdeclast_si128(a, b), _mm512_aesdeclast_epi128(a, b))
FATHOM_BLOCK_OPERATION(ShuffleBytes, _mm_shuffle_epi8(a, b), _mm512_shuffle_epi8(a, b))

template <typename V>
FATHOM_INLINE V EveryBlock(Block block) {
  return [&]<size_t... kIndex>(std::index_sequence<kIndex...>) FATHOM_INLINE_LAMBDA {
    return __builtin_shufflevector(block, block, (kIndex % 2)...);
  }(std::make_index_sequence<sizeof(V) / 8>());
}

// Byte i of each block comes from byte i ^ kFlip: 3 reverses words, 8 swaps halves and 15 reverses the block.
template <size_t kFlip, typename V>
FATHOM_INLINE V FlipBytes(V blocks) {
  return ShuffleBytes(blocks,
                      Raw(Generate<uint8_t, sizeof(V)>([](size_t i) { return i % kBlockSize ^ kFlip; })));
}

FATHOM_INLINE Block XorOfBlocks(auto blocks) {
  return FoldHalves<kBlockSize>(blocks, [](auto a, auto b) FATHOM_INLINE_LAMBDA { return a ^ b; });
}

}  // namespace fathom::intrinsics::bulk::FATHOM_LEVEL
