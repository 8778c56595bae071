// The opcodes: FATHOM_OP(name, suffix, inputs, attribute, traits, meaning).
//
// suffix     What completes the printed name: the result's kind (AddI), the first value input's kind (CmpL), the
//            accessed type (LoadUS), both kinds (ConvI2L), or nothing.
// inputs     Their names, in order. `control` continues the control chain; `pin` and `memory` hold a floating
//            node below a point in it; `state` is a FrameState; all others are values. `?` marks one that may be
//            null, and `...` any number.
// attribute  The type of what Node::attribute() holds; see attributes.h.
//
// A state is null on a host that cannot deoptimize.
// clang-format off

// Control flow.
FATHOM_OP(Start,       None, "",                      None,   kBlockStart | kWritesAll, "The method's entry.")
FATHOM_OP(Region,      None, "control...",            None,   kMerge,      "Where paths meet.")
FATHOM_OP(Loop,        None, "control control",       Loop,   kMerge,      "A loop's head: its entry, then its back edge.")
FATHOM_OP(CountedLoop, None, "control control",       Loop,   kMerge,      "The head of a loop that steps a counter to a fixed limit.")
FATHOM_OP(If,          None, "control condition",     Probability, kBranch, "Goes to IfTrue, with the given probability, or to IfFalse.")
FATHOM_OP(IfTrue,      None, "control",               None,   kProjection, "The path on which the condition is 1.")
FATHOM_OP(IfFalse,     None, "control",               None,   kProjection, "The path on which the condition is 0.")
FATHOM_OP(Jump,        None, "control index",         Jump,   kBranch,     "Goes through a table. The index is within it.")
FATHOM_OP(JumpProj,    None, "control",               Case,   kProjection, "One target of a Jump.")
FATHOM_OP(Catch,       None, "control",               None,   kBranch,     "Directly follows a call whose exception this method handles. Any other call's exception leaves the method.")
FATHOM_OP(CatchProj,   None, "control",               Case,   kProjection, "Case 0: the call returned. Case 1: an exception is pending, and the call has no value.")
FATHOM_OP(Return,      None, "control value?",        None,   kExit,       "Leaves the method normally.")
FATHOM_OP(Rethrow,     None, "control exception",     None,   kExit,       "Leaves the method with an exception.")
FATHOM_OP(Deoptimize,  None, "control state",         Check,  kExit | kHasState, "An uncommon trap: the interpreter takes over.")
FATHOM_OP(Halt,        None, "control",               None,   kExit,       "Never reached.")

// Checks.
FATHOM_OP(Guard,       None, "control state condition", Check, kFixed | kHasState, "Deoptimizes unless the condition has the expected value. It may move to any point that has a state.")
FATHOM_OP(Check,       None, "control state? condition first? second?", Check, kFixed | kHasState, "Throws out of the method unless the condition has the expected value. It keeps its order, and needs no state.")
FATHOM_OP(InitCheck,   None, "control state? class",  None,   kFixed | kHasState | kSafepoint | kThrows | kWritesAll, "Initializes the class if need be.")
FATHOM_OP(StackCheck,  None, "control state?",        None,   kFixed | kHasState | kSafepoint, "At entry: stops for a safepoint, or throws StackOverflowError. A small leaf method omits it.")
FATHOM_OP(SafePoint,   None, "control state",         None,   kFixed | kHasState | kSafepoint, "In a loop: stops if the runtime asks.")
FATHOM_OP(Anchor,      None, "control state",         None,   kFixed | kHasState, "Emits nothing. It keeps a state at hand, ahead of a loop, for guards to be hoisted to.")

// Calls.
FATHOM_OP(CallJava,    None, "control state? method arguments...", Method, kFixed | kHasState | kSafepoint | kThrows | kWritesAll, "Calls the method at an address. The attribute is what the bytecode named.")
FATHOM_OP(CallRuntime, None, "control state? arguments...", RuntimeCall, kFixed | kHasState | kSafepoint | kThrows | kWritesAll, "Calls the runtime.")
FATHOM_OP(CallLeaf,    None, "control arguments...",  Routine, kFixed,     "Calls a C function that neither throws nor stops.")
FATHOM_OP(CreateEx,    None, "control",               None,   kFixed,      "Takes the pending exception, and clears it.")
FATHOM_OP(LookupInterfaceMethod, None, "class",       Integer, kPure | kCostly, "The method that a class has for a selector.")

// Memory. An Access describes the address: base + (index << scale) + offset. An int index is never negative.
FATHOM_OP(Load,        Access, "pin? base index? memory?", Access, kPure | kAccess, "Reads its slice as it is just after `memory`, which is null if the slice never changes.")
FATHOM_OP(LoadOrdered, Access, "control base index?",       Access, kFixed | kAccess | kWritesAll, "A volatile, acquiring or opaque read: no access moves across it.")
FATHOM_OP(Store,       Access, "control base index? value", Access, kFixed | kAccess, "Writes memory, with the collector's barrier and the access's ordering.")
FATHOM_OP(CompareAndSwap,     Access, "control base index? value expected", Access, kFixed | kAccess | kWritesAll, "Atomically stores if the expected value is there; yields whether it was.")
FATHOM_OP(CompareAndExchange, Access, "control base index? value expected", Access, kFixed | kAccess | kWritesAll, "Atomically stores if the expected value is there; yields what was there.")
FATHOM_OP(GetAndAdd,   Access, "control base index? value", Access, kFixed | kAccess | kWritesAll, "Atomically adds; yields what was there.")
FATHOM_OP(GetAndSet,   Access, "control base index? value", Access, kFixed | kAccess | kWritesAll, "Atomically stores; yields what was there.")
FATHOM_OP(AddP,        None, "pin? base index?",      Access, kPure | kAccess, "An address, as an argument of CallLeaf. It is computed anew at each use, since objects move.")
FATHOM_OP(MemBarRelease,  None, "control",            None,   kFixed | kWritesAll, "No earlier access moves below it. x86-64 needs no instruction.")
FATHOM_OP(MemBarAcquire,  None, "control",            None,   kFixed | kWritesAll, "No later access moves above it. x86-64 needs no instruction.")
FATHOM_OP(MemBarVolatile, None, "control",            None,   kFixed | kWritesAll, "A full fence.")
FATHOM_OP(OnSpinWait,  None, "control",               None,   kFixed | kWritesAll, "Tells the processor that the thread is spinning.")
FATHOM_OP(KeepAlive,   None, "control value",         None,   kFixed,      "Emits nothing, but keeps a value live up to here.")

// Objects.
FATHOM_OP(Allocate,      None, "control state? class",        None,     kFixed | kHasState | kSafepoint, "A zeroed instance of a constant, initialized class.")
FATHOM_OP(AllocateArray, None, "control state? class length", JavaKind, kFixed | kHasState | kSafepoint, "A zeroed array of an array class with such elements. The length is not negative.")
FATHOM_OP(Lock,        None, "control state? object", None,   kFixed | kHasState | kSafepoint | kWritesAll, "Enters a monitor. The state already holds it.")
FATHOM_OP(Unlock,      None, "control object",        None,   kFixed | kWritesAll, "Exits a monitor.")
FATHOM_OP(LoadKlass,   None, "object",                None,   kPure,       "The class of an object that is not null.")
FATHOM_OP(LoadRange,   None, "array",                 None,   kPure,       "The length of an array that is not null.")
FATHOM_OP(SubTypeCheck, None, "subclass superclass",  None,   kPure | kTest, "Whether one class is a subtype of another.")

// Profiling, in quick code.
FATHOM_OP(Count,       None, "control index?",        Cell,   kFixed,      "Adds one to a profile cell, or to the index-th after it.")
FATHOM_OP(CountType,   None, "control object",        Cell,   kFixed,      "Records an object's class, or null, in a TypeRow.")
FATHOM_OP(CountDown,   None, "control state",         RuntimeCall, kFixed | kHasState | kSafepoint, "Decrements a countdown of the compiled method, and makes the runtime call when it turns negative.")

// Values.
FATHOM_OP(Parm,        None,   "pin",                 Integer, kPure,      "An incoming argument, by its index.")
FATHOM_OP(Con,         Result, "",                    None,   kPure,       "A constant, which is its type.")
FATHOM_OP(Symbol,      None,   "",                    Symbol, kPure,       "The address of native data.")
FATHOM_OP(ThreadLocal, None,   "",                    None,   kPure,       "The address of the current thread.")
FATHOM_OP(Phi,         None,   "pin values...",       None,   kNoTraits,   "The value that belongs to the path by which its merge was reached.")
FATHOM_OP(Cast,        Cast,   "pin value",           Type,   kPure,       "The value, known to have a narrower type below the pin.")
FATHOM_OP(CMove,       Result, "condition if_true if_false", None, kPure,  "Chooses without a branch.")
FATHOM_OP(FrameState,  None,   "state? slots?...",    Frame,  kState,      "An interpreter frame: its caller's state, then its locals, stack and locks. A null slot is dead.")
FATHOM_OP(VirtualObject, None, "values?...",          Virtual, kState,     "In a frame state: an object that was never allocated, with its fields or elements. Null is zero.")

// Comparisons, which yield 0 or 1.
FATHOM_OP(Cmp,         Operand, "lhs rhs",            Relation, kPure | kTest, "Whether the relation holds. None holds for NaN.")
FATHOM_OP(Cmp3,        Operand, "lhs rhs",            Integer, kPure,      "-1, 0 or 1 for less, equal or greater; the attribute for NaN.")
FATHOM_OP(OverflowAdd, Operand, "lhs rhs",            None,   kPure | kTest | kCommutative, "Whether the sum overflows.")
FATHOM_OP(OverflowSub, Operand, "lhs rhs",            None,   kPure | kTest, "Whether the difference overflows.")
FATHOM_OP(OverflowMul, Operand, "lhs rhs",            None,   kPure | kTest | kCommutative, "Whether the product overflows.")

// Arithmetic, with Java's meaning.
FATHOM_OP(Add,         Result, "lhs rhs",             None,   kPure | kCommutative, "The sum; an integer one wraps.")
FATHOM_OP(Sub,         Result, "lhs rhs",             None,   kPure,       "The difference.")
FATHOM_OP(Mul,         Result, "lhs rhs",             None,   kPure | kCommutative, "The product.")
FATHOM_OP(MulHi,       Result, "lhs rhs",             None,   kPure | kCommutative, "The high half of the signed product of longs.")
FATHOM_OP(UMulHi,      Result, "lhs rhs",             None,   kPure | kCommutative, "The high half of the unsigned product of longs.")
FATHOM_OP(Div,         Result, "lhs rhs pin?",        None,   kPure | kCostly, "The quotient. An integer divisor is not zero below the pin, and MIN / -1 is MIN.")
FATHOM_OP(Mod,         Result, "lhs rhs pin?",        None,   kPure | kCostly, "The remainder, with the dividend's sign.")
FATHOM_OP(UDiv,        Result, "lhs rhs pin?",        None,   kPure | kCostly, "The unsigned quotient.")
FATHOM_OP(UMod,        Result, "lhs rhs pin?",        None,   kPure | kCostly, "The unsigned remainder.")
FATHOM_OP(Neg,         Result, "value",               None,   kPure,       "The negation; it flips the sign of a floating zero.")
FATHOM_OP(Abs,         Result, "value",               None,   kPure,       "The magnitude; MIN stays MIN.")
FATHOM_OP(Min,         Result, "lhs rhs",             None,   kPure | kCommutative, "The lesser; NaN wins, and -0.0 is below 0.0.")
FATHOM_OP(Max,         Result, "lhs rhs",             None,   kPure | kCommutative, "The greater; NaN wins, and 0.0 is above -0.0.")
FATHOM_OP(And,         Result, "lhs rhs",             None,   kPure | kCommutative, "Bitwise and.")
FATHOM_OP(Or,          Result, "lhs rhs",             None,   kPure | kCommutative, "Bitwise or.")
FATHOM_OP(Xor,         Result, "lhs rhs",             None,   kPure | kCommutative, "Bitwise exclusive or.")
FATHOM_OP(LShift,      Result, "value count",         None,   kPure,       "Shifts left by an int, modulo the width.")
FATHOM_OP(RShift,      Result, "value count",         None,   kPure,       "Shifts right, copying the sign.")
FATHOM_OP(URShift,     Result, "value count",         None,   kPure,       "Shifts right, filling with zeros.")
FATHOM_OP(RotateLeft,  Result, "value count",         None,   kPure,       "Rotates left.")
FATHOM_OP(PopCount,    Operand, "value",              None,   kPure,       "The number of one bits, as an int.")
FATHOM_OP(CountLeadingZeros,  Operand, "value",       None,   kPure,       "The zero bits above the highest one, as an int.")
FATHOM_OP(CountTrailingZeros, Operand, "value",       None,   kPure,       "The zero bits below the lowest one, as an int.")
FATHOM_OP(ReverseBytes, Result, "value",              None,   kPure,       "The bytes in the opposite order.")
FATHOM_OP(Reverse,     Result, "value",               None,   kPure,       "The bits in the opposite order.")
FATHOM_OP(Crc32c,      Operand, "data crc",           JavaKind, kPure,     "One step of CRC-32C over the low bytes of the data.")
FATHOM_OP(Narrow,      Result, "value",               JavaKind, kPure,     "An int cut to a byte, short or char, and extended again.")
FATHOM_OP(Conv,        Conversion, "value",           None,   kPure,       "Java's conversion; from floating point it saturates, and NaN gives 0.")
FATHOM_OP(Move,        Conversion, "value",           None,   kPure,       "The same bits, as another kind.")

// Floating point.
FATHOM_OP(Sqrt,        Result, "value",               None,   kPure | kCostly, "The IEEE 754 root; -0.0 stays -0.0.")
FATHOM_OP(Fma,         Result, "lhs rhs addend",      None,   kPure,       "lhs * rhs + addend, rounded once.")
FATHOM_OP(RoundDoubleMode, None, "value",             Rounding, kPure,     "The nearest, next lower or next higher whole number.")
FATHOM_OP(Sin,         Result, "value",               None,   kPure | kCostly, "The sine.")
FATHOM_OP(Cos,         Result, "value",               None,   kPure | kCostly, "The cosine.")
FATHOM_OP(Tan,         Result, "value",               None,   kPure | kCostly, "The tangent.")
FATHOM_OP(Exp,         Result, "value",               None,   kPure | kCostly, "e to a power.")
FATHOM_OP(Log,         Result, "value",               None,   kPure | kCostly, "The natural logarithm.")
FATHOM_OP(Log10,       Result, "value",               None,   kPure | kCostly, "The logarithm to base 10.")
FATHOM_OP(Pow,         Result, "base exponent",       None,   kPure | kCostly, "A power, with Java's special cases.")
// clang-format on
