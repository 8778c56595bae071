// The machine instructions: FATHOM_INSTRUCTION(name, traits, operands).
//
// A row declares Opcode::kName, and the function EmitName that encodes it. In the operands, a `source` is a
// register, a home or an address, and `any` may be an immediate too. Temporaries come last. Integers of four
// bytes are always zero-extended in their registers.
// clang-format off

// Moves: emit_scalar.cc.
FATHOM_INSTRUCTION(Copy,          kPure | kTwoAddress | kAccessesFirst, "result, any; of either class")
FATHOM_INSTRUCTION(Truncate,      kPure,                  "result, source: the low four bytes")
FATHOM_INSTRUCTION(SignExtend,    kPure | kAccessesFirst, "result, source of `variant` bytes")
FATHOM_INSTRUCTION(ZeroExtend,    kPure | kAccessesFirst, "result, source of `variant` bytes")
FATHOM_INSTRUCTION(Store,         kAccessesFirst,         "address, register or immediate")
FATHOM_INSTRUCTION(Lea,           kPure,                  "result, address")

// Integers. `variant` is an Arithmetic, a Shift, a BitCount or a Condition.
FATHOM_INSTRUCTION(Commutative,   kPure | kTwoAddress | kAccessesFirst, "result, register, any")
FATHOM_INSTRUCTION(Add,           kPure | kAccessesFirst, "result, register, any; it may leave the flags alone")
FATHOM_INSTRUCTION(Sub,           kPure | kTwoAddress,    "result, overwritten, any")
FATHOM_INSTRUCTION(MulImmediate,  kPure | kAccessesFirst, "result, source, immediate")
FATHOM_INSTRUCTION(Modify,        kAccessesFirst,         "address, register or immediate")
FATHOM_INSTRUCTION(Neg,           kPure | kTwoAddress,    "result, overwritten")
FATHOM_INSTRUCTION(Not,           kPure | kTwoAddress,    "result, overwritten")
FATHOM_INSTRUCTION(Abs,           kPure,                  "exclusive result, register")
FATHOM_INSTRUCTION(AndNot,        kPure,                  "result, register to invert, source")
FATHOM_INSTRUCTION(ClearLowestBit,   kPure,               "result, source")
FATHOM_INSTRUCTION(IsolateLowestBit, kPure,               "result, source")
FATHOM_INSTRUCTION(ShiftImmediate, kPure | kTwoAddress,   "result, register, immediate")
FATHOM_INSTRUCTION(ShiftVariable, kPure,                  "result, source, register")
FATHOM_INSTRUCTION(RotateImmediate, kPure,                "result, source, immediate: to the left")
FATHOM_INSTRUCTION(RotateVariable, kPure | kTwoAddress,   "result, overwritten, rcx: to the left")
FATHOM_INSTRUCTION(CountBits,     kPure | kTwoAddress,    "result, source")
FATHOM_INSTRUCTION(ByteSwap,      kPure | kTwoAddress,    "result, overwritten")
FATHOM_INSTRUCTION(LoadSwapped,   kPure,                  "result, address")
FATHOM_INSTRUCTION(Crc32c,        kPure | kTwoAddress,    "result, overwritten, register of `variant` bytes")
FATHOM_INSTRUCTION(MulHigh,       kPure,                  "rdx, rax, source")
FATHOM_INSTRUCTION(MulHighUnsigned, kPure,                "result, rdx, source")
FATHOM_INSTRUCTION(Divide,        kNoTraits,              "rax or rdx, rax, register; `variant` says that MIN / -1 may occur")
FATHOM_INSTRUCTION(DivideUnsigned, kNoTraits,             "rax or rdx, rax, register")
FATHOM_INSTRUCTION(Compare,       kPure | kAccessesFirst, "source, any; not both in memory")
FATHOM_INSTRUCTION(Test,          kPure | kAccessesFirst, "source, register or immediate")
FATHOM_INSTRUCTION(BitTest,       kPure,                  "register, register or immediate")
FATHOM_INSTRUCTION(Set,           kReadsFlags,            "result")
FATHOM_INSTRUCTION(Select,        kReadsFlags | kTwoAddress, "result, register if true, register if false")
FATHOM_INSTRUCTION(Sign,          kReadsFlags,            "result, temporary: -1, 0 or 1; `variant` is a SignConditions")

// Floating point.
FATHOM_INSTRUCTION(FloatArithmetic, kPure | kAccessesFirst, "result, register, source; `variant` is an ir::Op")
FATHOM_INSTRUCTION(FloatMinMax,   kPure,                  "result, register, register, temporary; `variant` is an ir::Op")
FATHOM_INSTRUCTION(Sqrt,          kPure,                  "result, register")
FATHOM_INSTRUCTION(Fma,           kPure | kTwoAddress,    "result, register, register, addend")
FATHOM_INSTRUCTION(Round,         kPure,                  "result, register; `variant` is an ir::Rounding")
FATHOM_INSTRUCTION(FloatCompare,  kPure | kAccessesFirst, "register, source")
FATHOM_INSTRUCTION(FloatMask,     kPure,                  "result, register, source; `variant` is an ir::Relation")
FATHOM_INSTRUCTION(Blend,         kPure,                  "result, register if set, register if clear, mask")
FATHOM_INSTRUCTION(IntegerToFloat, kPure,                 "result, source of `variant` bytes")
FATHOM_INSTRUCTION(FloatToInteger, kPure,                 "result, register of `variant` bytes")
FATHOM_INSTRUCTION(FloatToFloat,  kPure,                  "result, register of the other width")
FATHOM_INSTRUCTION(MoveBits,      kPure,                  "result, register of the other class")

// Control, calls and the runtime: emit_runtime.cc.
FATHOM_INSTRUCTION(Nop,           kNoTraits,              "anything: it only defines or keeps values")
FATHOM_INSTRUCTION(Goto,          kGoto,                  "")
FATHOM_INSTRUCTION(Branch,        kReadsFlags,            "to the first successor if the Condition holds")
FATHOM_INSTRUCTION(TableTarget,   kPure,                  "exclusive result, index, temporary")
FATHOM_INSTRUCTION(JumpIndirect,  kNoTraits,              "register")
FATHOM_INSTRUCTION(Return,        kNoTraits,              "fixed register?")
FATHOM_INSTRUCTION(Unwind,        kNoTraits,              "")
FATHOM_INSTRUCTION(Halt,          kNoTraits,              "")
FATHOM_INSTRUCTION(Trap,          kNoTraits,              "")
FATHOM_INSTRUCTION(TrapIf,        kReadsFlags,            "what the exception's message needs, anywhere")
FATHOM_INSTRUCTION(CallJava,      kNoTraits,              "fixed registers")
FATHOM_INSTRUCTION(CallExpected,  kNoTraits,              "fixed registers; the method is in rax, and constant; `variant` says that it is this one")
FATHOM_INSTRUCTION(CallLeaf,      kNoTraits,              "fixed registers; the function is in rax; `variant` says that it takes vectors")
FATHOM_INSTRUCTION(CallRuntime,   kCallsRuntime,          "`variant` is a RuntimeCall")
FATHOM_INSTRUCTION(Poll,          kCallsRuntime,          "`variant` is a RuntimeCall")
FATHOM_INSTRUCTION(InitCheck,     kCallsRuntime,          "class")
FATHOM_INSTRUCTION(CountDown,     kCallsRuntime,          "`variant` is a RuntimeCall")

// Objects and profiles.
FATHOM_INSTRUCTION(Allocate,      kCallsRuntime,          "exclusive result, class, size, immediate length?, temporary")
FATHOM_INSTRUCTION(AllocateArray, kCallsRuntime,          "exclusive result, class, length, temporary; `variant` is the elements' scale")
FATHOM_INSTRUCTION(AllocateUnzeroed, kCallsRuntime,       "as AllocateArray")
FATHOM_INSTRUCTION(LookupInterfaceMethod, kCallsRuntime,  "exclusive result, class, immediate selector, temporary")
FATHOM_INSTRUCTION(MarkCard,      kNoTraits,              "temporary, address")
FATHOM_INSTRUCTION(CompareExchange, kNoTraits,            "rax, address, register, rax")
FATHOM_INSTRUCTION(ExchangeAdd,   kTwoAddress,            "result, overwritten, address")
FATHOM_INSTRUCTION(Exchange,      kTwoAddress,            "result, overwritten, address")
FATHOM_INSTRUCTION(Fence,         kNoTraits,              "")
FATHOM_INSTRUCTION(Pause,         kNoTraits,              "")
FATHOM_INSTRUCTION(Count,         kNoTraits,              "index?")
FATHOM_INSTRUCTION(CountType,     kNoTraits,              "object, temporary, temporary; `variant` says that it may be null")

#include "compiler/x64/vector_instructions.inc"
// clang-format on
