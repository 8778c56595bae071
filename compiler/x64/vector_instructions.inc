// The vector and mask instructions. See instructions.inc. Each variant is a VectorVariant, and the width is that of
// the result's register unless the row says otherwise.
// clang-format off

// Memory and scalars: emit_vector_moves.cc. A mask on a vector of under 16 bytes needs a temporary mask.
FATHOM_INSTRUCTION(VectorLoad,    kPure,                  "result, address, mask?, temporary?")
FATHOM_INSTRUCTION(VectorStore,   kNoTraits,              "address, register, mask?, temporary?")
FATHOM_INSTRUCTION(VectorGather,  kPure,                  "exclusive result, address, mask, temporary mask")
FATHOM_INSTRUCTION(VectorBroadcast, kPure,                "result, scalar register")
FATHOM_INSTRUCTION(VectorExtract, kPure,                  "scalar result, register")
FATHOM_INSTRUCTION(VectorAddInOrder, kPure,               "exclusive scalar result, scalar, register of the width, temporary, temporary")

// Across lanes.
FATHOM_INSTRUCTION(VectorCast,    kPure,                  "result, source of `bytes`, whose lanes are `from`")
FATHOM_INSTRUCTION(VectorPart,    kPure,                  "result, register of `bytes`, immediate")
FATHOM_INSTRUCTION(VectorSlice,   kPure,                  "result, low, high, immediate; the result is exclusive without AVX-512")
FATHOM_INSTRUCTION(VectorPermute, kPure,                  "result, indices, register")
FATHOM_INSTRUCTION(VectorPermuteTwo, kPure | kTwoAddress, "result, overwritten indices, register, source")
FATHOM_INSTRUCTION(VectorCompress, kPure,                 "result, register, mask")

// Lane by lane: emit_vector_arithmetic.cc.
FATHOM_INSTRUCTION(VectorUnary,   kPure,                  "result, source")
FATHOM_INSTRUCTION(VectorBinary,  kPure,                  "result, register, source")
FATHOM_INSTRUCTION(VectorMaskedBinary, kPure | kTwoAddress, "result, overwritten, source, mask")
FATHOM_INSTRUCTION(VectorShift,   kPure,                  "result, register, register or immediate")
FATHOM_INSTRUCTION(VectorFma,     kPure | kTwoAddress,    "result, overwritten addend, register, source")
FATHOM_INSTRUCTION(VectorBlend,   kPure,                  "result, mask, register if set, register if clear? (else zero)")
FATHOM_INSTRUCTION(VectorCompare, kPure,                  "result, register of the width, source, mask?; `detail` is the predicate")

// Masks. Their width is the number of lanes.
FATHOM_INSTRUCTION(MaskLogic,     kPure,                  "result, mask, mask?")
FATHOM_INSTRUCTION(MaskOfFirst,   kPure,                  "result, count, temporary")
FATHOM_INSTRUCTION(MaskFromBits,  kPure,                  "result, register")
FATHOM_INSTRUCTION(MaskToBits,    kPure,                  "result, mask; or a vector of the width")
// clang-format on
