// The interpreter's loop: a label for each instruction, which ends by jumping straight to the next one's.
//
// Calls between interpreted methods stay within the loop. Its state is in local variables: SAVE puts it into
// the frame before anything that may walk the stack, and RESTORE takes it back.
#include <cstdint>
#include <optional>
#include <utility>

#include "absl/strings/str_format.h"
#include "compiler/bytecode/bytecode_stream.h"
#include "compiler/math/math.h"
#include "runtime/classes/dispatch.h"
#include "runtime/classes/exceptions.h"
#include "runtime/classes/pool_entry.h"
#include "runtime/heap/heap.h"
#include "runtime/interpreter/activation.h"
#include "runtime/interpreter/arithmetic.h"
#include "runtime/interpreter/operand_stack.h"
#include "runtime/interpreter/slow_paths.h"
#include "runtime/tiering/tiering.h"

namespace fathom::vm {
namespace {

using bytecode::Bytecode;
using bytecode::ReadS2;
using bytecode::ReadU2;

[[gnu::noinline]] void ThrowForeignReceiver(Thread* thread, const Class* receiver, const Class* interface) {
  Throw(thread, kIllegalAccessError,
        absl::StrFormat("Receiver class %s must be the current class or a subtype of interface %s",
                        receiver->ExternalName(), interface->ExternalName()));
}

}  // namespace

// clang-format off
#define NEXT(length) { pc += (length); goto *kLabels[*pc]; }
#define SAVE() { frame->pc = pc; frame->stack_top = stack.top; }
#define RESTORE() { pc = frame->pc; stack.top = frame->stack_top; locals = frame->locals; pool = frame->method->owner()->pool_entries; }
#define THROW(call) { SAVE(); call; goto unwind; }
#define OUT_OF_LINE(call) { SAVE(); call; if (thread->has_exception()) goto unwind; stack.top = frame->stack_top; }
#define REQUIRE_OBJECT(reference) if ((reference).is_null()) [[unlikely]] goto null_pointer
#define OPERAND NativeOperand<uint16_t>(pc + 1)

#define CONSTANT(name, value) name: stack.Push(value); NEXT(1)

// The five forms of a load, and of a store.
#define LOCAL_ACCESSES(name, Access, slots)                       \
  name:    stack.Access<slots>(locals + pc[1]); NEXT(2)           \
  name##0: stack.Access<slots>(locals + 0); NEXT(1)               \
  name##1: stack.Access<slots>(locals + 1); NEXT(1)               \
  name##2: stack.Access<slots>(locals + 2); NEXT(1)               \
  name##3: stack.Access<slots>(locals + 3); NEXT(1)

// Pops and checks `array` and `index`.
#define POP_ELEMENT()                                                                        \
  const int32_t index = stack.Pop<int32_t>();                                                \
  const Ref array = stack.Pop<Ref>();                                                        \
  REQUIRE_OBJECT(array);                                                                     \
  if (static_cast<uint32_t>(index) >= static_cast<uint32_t>(array.length())) [[unlikely]]    \
    THROW(ThrowIndexOutOfBounds(thread, index, array.length()))
#define ARRAY_LOAD(name, T) name: { POP_ELEMENT(); stack.Push(array.GetElement<T>(index)); } NEXT(1)
#define ARRAY_STORE(name, T) name: { const T value = stack.Pop<T>(); POP_ELEMENT(); array.SetElement<T>(index, value); } NEXT(1)

// Integers are unsigned where they must wrap.
#define UNARY(name, From, To, result) name: { const From a = stack.Pop<From>(); stack.Push(static_cast<To>(result)); } NEXT(1)
#define BINARY(name, T, result) name: { const T b = stack.Pop<T>(); const T a = stack.Pop<T>(); stack.Push(result); } NEXT(1)
#define SHIFT(name, T, shift) name: { const int n = stack.Pop<int32_t>() & (8 * sizeof(T) - 1); stack.Push(stack.Pop<T>() shift n); } NEXT(1)
#define DIVISION(name, T, Function) name: {                       \
    const T divisor = stack.Pop<T>();                             \
    if (divisor == 0) THROW(ThrowDivisionByZero(thread))          \
    stack.Push(Function(stack.Pop<T>(), divisor));                \
  } NEXT(1)

#define JUMP(distance) {                                                                                     \
    const int32_t offset = (distance);                                                                       \
    pc += offset;                                                                                            \
    if (offset <= 0 && (--frame->method->tiering.back_edge_countdown < 0 || IsCalledAway(thread)))           \
      goto back_edge;                                                                                        \
    NEXT(0)                                                                                                  \
  }
#define BRANCH_IF(condition) { if (condition) JUMP(ReadS2(pc + 1)) NEXT(3) }
#define IF_ZERO(name, relation) name: BRANCH_IF(stack.Pop<int32_t>() relation 0)
#define IF_PAIR(name, relation) name: { const int32_t b = stack.Pop<int32_t>(); BRANCH_IF(stack.Pop<int32_t>() relation b) }

#define GET_FIELD(name, T) name: { const Ref object = stack.Pop<Ref>(); REQUIRE_OBJECT(object); stack.Push(object.Get<T>(OPERAND)); } NEXT(3)
#define PUT_FIELD(name, T, stored) name: {                        \
    const T value = stack.Pop<T>();                               \
    const Ref object = stack.Pop<Ref>();                          \
    REQUIRE_OBJECT(object);                                       \
    object.Set<T>(OPERAND, stored);                               \
  } NEXT(3)

// Sets `callee`, and checks `receiver`.
#define FIND_RECEIVER(method)                                     \
  callee = (method);                                              \
  const Ref receiver = stack.PeekRef(callee->parameter_slots);    \
  REQUIRE_OBJECT(receiver)

// Leaves the frame. Its result, of `slots` slots, takes the place of its arguments.
#define RETURN(slots) {                                                                                      \
    if (frame->lock_count != 0 || frame->method->is_synchronized) [[unlikely]] {                             \
      OUT_OF_LINE(ReleaseLocks(thread, frame); if (thread->has_exception()) goto leave_with_exception)       \
    }                                                                                                        \
    PopFrame(thread, frame);                                                                                 \
    const Slot* const result = stack.top - (slots);                                                          \
    if (frame->is_entry) return (slots) == 0 ? Value() : Slot::Load(result, (slots) == 2 ? JavaKind::kLong : JavaKind::kInt); \
    frame = static_cast<InterpreterFrame*>(frame->previous);                                                 \
    RESTORE();                                                                                               \
    stack.Load<slots>(result);                                                                               \
    NEXT(InvokeLength(*pc))                                                                                  \
  }

// NOLINTNEXTLINE(readability-function-size, readability-function-cognitive-complexity): one label for each opcode.
Value RunFrames(Thread* thread) {
  static const void* const kLabels[] = {
#define FATHOM_BYTECODE(name, mnemonic, length, pops, pushes, traits) &&name,
#include "compiler/bytecode/bytecodes.inc"
#define FATHOM_QUICK_LABEL(name) &&name,
      FATHOM_QUICK_OPS(FATHOM_QUICK_LABEL)
  };

  auto* frame = static_cast<InterpreterFrame*>(thread->top_frame);
  const uint8_t* pc;
  OperandStack stack;
  Slot* locals;
  const PoolEntry* pool;
  Method* callee;
  if (thread->has_exception()) goto unwind;
  RESTORE();
  NEXT(0)

  // Constants.
  Nop: NEXT(1)
  CONSTANT(AconstNull, Ref())
  CONSTANT(IconstM1, -1) CONSTANT(Iconst0, 0) CONSTANT(Iconst1, 1) CONSTANT(Iconst2, 2)
  CONSTANT(Iconst3, 3)   CONSTANT(Iconst4, 4) CONSTANT(Iconst5, 5)
  CONSTANT(Lconst0, int64_t{0}) CONSTANT(Lconst1, int64_t{1})
  CONSTANT(Fconst0, 0.0F) CONSTANT(Fconst1, 1.0F) CONSTANT(Fconst2, 2.0F)
  CONSTANT(Dconst0, 0.0)  CONSTANT(Dconst1, 1.0)
  Bipush: stack.Push(static_cast<int8_t>(pc[1])); NEXT(2)
  Sipush: stack.Push(ReadS2(pc + 1)); NEXT(3)
  Ldc:            OUT_OF_LINE(LoadConstant(thread, frame)) NEXT(2)
  LdcW: Ldc2W:    OUT_OF_LINE(LoadConstant(thread, frame)) NEXT(3)
  Load32:         stack.Push(frame->method->code->pool->IntAt(pc[1])); NEXT(2)
  Load32Wide:     stack.Push(frame->method->code->pool->IntAt(ReadU2(pc + 1))); NEXT(3)
  Load64:         stack.Push(frame->method->code->pool->LongAt(ReadU2(pc + 1))); NEXT(3)
  LoadClass:      stack.Push(pool[pc[1]].klass()->mirror); NEXT(2)
  LoadClassWide:  stack.Push(pool[ReadU2(pc + 1)].klass()->mirror); NEXT(3)
  LoadObject:     stack.Push(pool[pc[1]].object); NEXT(2)
  LoadObjectWide: stack.Push(pool[ReadU2(pc + 1)].object); NEXT(3)

  // Local variables. A slot carries its own tag, so only the width matters.
  LOCAL_ACCESSES(Iload, Load, 1)   LOCAL_ACCESSES(Fload, Load, 1)   LOCAL_ACCESSES(Aload, Load, 1)
  LOCAL_ACCESSES(Lload, Load, 2)   LOCAL_ACCESSES(Dload, Load, 2)
  LOCAL_ACCESSES(Istore, Store, 1) LOCAL_ACCESSES(Fstore, Store, 1) LOCAL_ACCESSES(Astore, Store, 1)
  LOCAL_ACCESSES(Lstore, Store, 2) LOCAL_ACCESSES(Dstore, Store, 2)
  Iinc: locals[pc[1]] = Slot::OfBits(locals[pc[1]].bits() + static_cast<int8_t>(pc[2])); NEXT(3)
  Wide: {
    Slot* const local = locals + ReadU2(pc + 2);
    switch (Bytecode{pc[1]}) {
      case Bytecode::kIinc: *local = Slot::OfBits(local->bits() + ReadS2(pc + 4)); NEXT(6)
      case Bytecode::kRet: JUMP(static_cast<int32_t>(frame->code + local->bits() - pc))
      case Bytecode::kIload: case Bytecode::kFload: case Bytecode::kAload: stack.Load<1>(local); NEXT(4)
      case Bytecode::kLload: case Bytecode::kDload: stack.Load<2>(local); NEXT(4)
      case Bytecode::kLstore: case Bytecode::kDstore: stack.Store<2>(local); NEXT(4)
      default: stack.Store<1>(local); NEXT(4)
    }
  }

  // Arrays.
  ARRAY_LOAD(Iaload, int32_t) ARRAY_LOAD(Laload, int64_t) ARRAY_LOAD(Faload, int32_t)  ARRAY_LOAD(Daload, int64_t)
  ARRAY_LOAD(Aaload, Ref)     ARRAY_LOAD(Baload, int8_t)  ARRAY_LOAD(Caload, uint16_t) ARRAY_LOAD(Saload, int16_t)
  ARRAY_STORE(Iastore, int32_t) ARRAY_STORE(Lastore, int64_t)  ARRAY_STORE(Fastore, int32_t)
  ARRAY_STORE(Dastore, int64_t) ARRAY_STORE(Castore, uint16_t) ARRAY_STORE(Sastore, uint16_t)
  Bastore: {
    const uint8_t value = stack.Pop<uint8_t>();
    POP_ELEMENT();
    array.SetElement<uint8_t>(index, array.klass()->element_kind == JavaKind::kBoolean ? value & 1 : value);
  } NEXT(1)
  Aastore: {
    const Ref value = stack.Pop<Ref>();
    POP_ELEMENT();
    if (value && !value.klass()->IsSubtypeOf(array.klass()->component_class())) THROW(ThrowArrayStore(thread, value.klass()))
    array.SetElement<Ref>(index, value);
  } NEXT(1)
  Arraylength: { const Ref array = stack.Pop<Ref>(); REQUIRE_OBJECT(array); stack.Push(array.length()); } NEXT(1)
  Newarray:       OUT_OF_LINE(NewArray(thread, frame)) NEXT(2)
  Anewarray:      OUT_OF_LINE(NewArray(thread, frame)) NEXT(3)
  Multianewarray: OUT_OF_LINE(NewArray(thread, frame)) NEXT(4)

  // The operand stack.
  Pop:    stack.top -= 1; NEXT(1)
  Pop2:   stack.top -= 2; NEXT(1)
  Dup:    stack.Duplicate<1, 0>(); NEXT(1)
  DupX1:  stack.Duplicate<1, 1>(); NEXT(1)
  DupX2:  stack.Duplicate<1, 2>(); NEXT(1)
  Dup2:   stack.Duplicate<2, 0>(); NEXT(1)
  Dup2X1: stack.Duplicate<2, 1>(); NEXT(1)
  Dup2X2: stack.Duplicate<2, 2>(); NEXT(1)
  Swap:   std::swap(stack.top[-1], stack.top[-2]); NEXT(1)

  // Arithmetic.
  BINARY(Iadd, uint32_t, a + b) BINARY(Ladd, uint64_t, a + b) BINARY(Fadd, float, a + b) BINARY(Dadd, double, a + b)
  BINARY(Isub, uint32_t, a - b) BINARY(Lsub, uint64_t, a - b) BINARY(Fsub, float, a - b) BINARY(Dsub, double, a - b)
  BINARY(Imul, uint32_t, a * b) BINARY(Lmul, uint64_t, a * b) BINARY(Fmul, float, a * b) BINARY(Dmul, double, a * b)
  DIVISION(Idiv, int32_t, Quotient)  DIVISION(Ldiv, int64_t, Quotient)
  DIVISION(Irem, int32_t, Remainder) DIVISION(Lrem, int64_t, Remainder)
  BINARY(Fdiv, float, a / b)                      BINARY(Ddiv, double, a / b)
  BINARY(Frem, float, math::RemainderFloat(a, b)) BINARY(Drem, double, math::RemainderDouble(a, b))
  UNARY(Ineg, uint32_t, uint32_t, -a) UNARY(Lneg, uint64_t, uint64_t, -a)
  UNARY(Fneg, float, float, -a)       UNARY(Dneg, double, double, -a)
  SHIFT(Ishl, uint32_t, <<) SHIFT(Ishr, int32_t, >>) SHIFT(Iushr, uint32_t, >>)
  SHIFT(Lshl, uint64_t, <<) SHIFT(Lshr, int64_t, >>) SHIFT(Lushr, uint64_t, >>)
  BINARY(Iand, uint32_t, a & b) BINARY(Ior, uint32_t, a | b) BINARY(Ixor, uint32_t, a ^ b)
  BINARY(Land, uint64_t, a & b) BINARY(Lor, uint64_t, a | b) BINARY(Lxor, uint64_t, a ^ b)

  // Conversions and comparisons.
  UNARY(I2b, int32_t, int8_t, a)  UNARY(I2c, int32_t, uint16_t, a) UNARY(I2s, int32_t, int16_t, a)
  UNARY(I2l, int32_t, int64_t, a) UNARY(I2f, int32_t, float, a)    UNARY(I2d, int32_t, double, a)
  UNARY(L2i, int64_t, int32_t, a) UNARY(L2f, int64_t, float, a)    UNARY(L2d, int64_t, double, a)
  UNARY(F2i, float, int32_t, Truncate<int32_t>(a))  UNARY(F2l, float, int64_t, Truncate<int64_t>(a))
  UNARY(D2i, double, int32_t, Truncate<int32_t>(a)) UNARY(D2l, double, int64_t, Truncate<int64_t>(a))
  UNARY(F2d, float, double, a) UNARY(D2f, double, float, a)
  BINARY(Lcmp, int64_t, (a > b) - (a < b))
  BINARY(Fcmpl, float, Compare(a, b, -1))  BINARY(Fcmpg, float, Compare(a, b, 1))
  BINARY(Dcmpl, double, Compare(a, b, -1)) BINARY(Dcmpg, double, Compare(a, b, 1))

  // Branches. A return address is the bci to return to.
  IF_ZERO(Ifeq, ==) IF_ZERO(Ifne, !=) IF_ZERO(Iflt, <) IF_ZERO(Ifge, >=) IF_ZERO(Ifgt, >) IF_ZERO(Ifle, <=)
  IF_PAIR(IfIcmpeq, ==) IF_PAIR(IfIcmpne, !=) IF_PAIR(IfIcmplt, <)
  IF_PAIR(IfIcmpge, >=) IF_PAIR(IfIcmpgt, >)  IF_PAIR(IfIcmple, <=)
  IF_PAIR(IfAcmpeq, ==) IF_PAIR(IfAcmpne, !=) IF_ZERO(Ifnull, ==) IF_ZERO(Ifnonnull, !=)
  Goto:  JUMP(ReadS2(pc + 1))
  GotoW: JUMP(bytecode::ReadS4(pc + 1))
  Jsr:   stack.Push(static_cast<int32_t>(pc + 3 - frame->code)); NEXT(ReadS2(pc + 1))
  JsrW:  stack.Push(static_cast<int32_t>(pc + 5 - frame->code)); NEXT(bytecode::ReadS4(pc + 1))
  Ret:   JUMP(static_cast<int32_t>(frame->code + locals[pc[1]].bits() - pc))
  Tableswitch: Lookupswitch: {
    const auto bci = static_cast<int>(pc - frame->code);
    JUMP(bytecode::SwitchView(frame->code, bci).TargetOf(stack.Pop<int32_t>()) - bci)
  }

  back_edge: {
    SAVE();
    if (IsCalledAway(thread) && !ServeRequests(thread)) goto unwind;
    if (frame->method->tiering.back_edge_countdown >= 0) NEXT(0)
    const std::optional<Value> result = OnBackEdgeCountdown(thread, *frame);
    if (!result) {
      RESTORE();
      NEXT(0)
    }
    // Compiled code has finished the frame.
    if (thread->has_exception()) goto leave_with_exception;
    PopFrame(thread, frame);
    if (frame->is_entry) return *result;
    const JavaKind kind = frame->method->result;
    frame = static_cast<InterpreterFrame*>(frame->previous);
    RESTORE();
    stack.PushValue(kind, *result);
  } NEXT(InvokeLength(*pc))

  // Fields.
  Getfield: Putfield: Getstatic: Putstatic: OUT_OF_LINE(AccessField(thread, frame)) NEXT(3)
  GET_FIELD(GetBoolean, uint8_t) GET_FIELD(GetByte, int8_t) GET_FIELD(GetChar, uint16_t) GET_FIELD(GetShort, int16_t)
  GET_FIELD(Get32, int32_t)      GET_FIELD(Get64, int64_t)  GET_FIELD(GetReference, Ref)
  PUT_FIELD(PutBoolean, uint8_t, value & 1) PUT_FIELD(Put8, uint8_t, value)  PUT_FIELD(Put16, uint16_t, value)
  PUT_FIELD(Put32, int32_t, value)          PUT_FIELD(Put64, int64_t, value) PUT_FIELD(PutReference, Ref, value)
  GetAnyField: GetAnyStatic: if (!stack.ReadField(pool[OPERAND].field())) goto null_pointer; NEXT(3)
  PutAnyField: PutAnyStatic: if (!stack.WriteField(pool[OPERAND].field())) goto null_pointer; NEXT(3)
  GetStaticReference: {
    const Field* field = pool[OPERAND].field();
    stack.Push(field->owner()->mirror.GetRef(field->offset));
  } NEXT(3)

  // Objects. A test of null resolves nothing.
  New:      OUT_OF_LINE(NewObject(thread, frame)) NEXT(3)
  Allocate: {
    SAVE();
    const Ref object = AllocateInstance(thread, pool[OPERAND].klass());
    if (!object) goto unwind;
    stack.Push(object);
  } NEXT(3)
  Instanceof:
    if (!stack.PeekRef(1)) stack.top[-1] = Slot::OfBits(0);
  Checkcast:
    if (!stack.PeekRef(1)) NEXT(3)
    OUT_OF_LINE(ResolveTypeTest(thread, frame)) NEXT(0)
  Cast:
    if (const Ref object = stack.PeekRef(1); object && !object.klass()->IsSubtypeOf(pool[OPERAND].klass())) {
      THROW(ThrowClassCast(thread, object.klass(), pool[OPERAND].klass()))
    }
    NEXT(3)
  Test: { const Ref object = stack.Pop<Ref>(); stack.Push(object && object.klass()->IsSubtypeOf(pool[OPERAND].klass())); } NEXT(3)
  Monitorenter: { const Ref object = stack.Pop<Ref>(); REQUIRE_OBJECT(object); OUT_OF_LINE(LockObject(thread, frame, object)) } NEXT(1)
  Monitorexit:  { const Ref object = stack.Pop<Ref>(); REQUIRE_OBJECT(object); OUT_OF_LINE(UnlockObject(thread, frame, object)) } NEXT(1)

  // Calls.
  Invokevirtual: Invokespecial: Invokestatic: Invokeinterface: Invokedynamic:
    OUT_OF_LINE(callee = ResolveInvoke(thread, frame))
    if (callee != nullptr) goto call;
    NEXT(0)
  CallStatic:   callee = pool[OPERAND].method(); goto call;
  CallBound:    { FIND_RECEIVER(pool[OPERAND].method()); } goto call;
  CallVirtual:  { FIND_RECEIVER(pool[OPERAND].method()); callee = receiver.klass()->VirtualMethodAt(callee->vtable_offset); } goto call;
  CallSelected: { FIND_RECEIVER(pool[OPERAND].method()); callee = InterfaceMethodAt(receiver.klass(), VirtualSelectorOf(callee)); } goto call;
  CallSpecial: {
    FIND_RECEIVER(Method::At(pool[OPERAND].special_target));
    // The verifier lets any object pass for an interface.
    const Class* current = frame->method->owner();
    if (current->is_interface && !callee->is_constructor() && !receiver.klass()->IsSubtypeOf(current)) [[unlikely]]
      THROW(ThrowForeignReceiver(thread, receiver.klass(), current))
  } goto call;
  CallInterface: {
    FIND_RECEIVER(pool[OPERAND].method());
    Class* interface = pool[NativeOperand<uint16_t>(pc + 3)].klass();
    if (!receiver.klass()->IsSubtypeOf(interface)) [[unlikely]] THROW(ThrowNotImplemented(thread, receiver.klass(), interface))
    callee = SelectMethod(receiver.klass(), callee);
  } goto call;
  CallInvoker: {
    const PoolEntry& site = pool[OPERAND];
    if (site.object) stack.Push(site.object);
    FIND_RECEIVER(site.method());
  } goto call;
  CallDynamic: {
    const PoolEntry& site = *FromLowAddress<PoolEntry>(NativeOperand<uint32_t>(pc + 1));
    if (site.object) stack.Push(site.object);
    callee = site.method();
  } goto call;

  call:
    // The arguments are the callee's from here on.
    stack.top -= callee->parameter_slots;
    SAVE();
    while (callee->kind != MethodKind::kBytecode || callee->tiering.has_code()) [[unlikely]] {
      if (!NeedsRedirection(callee)) {
        const Value result = CallOut(thread, callee, stack.top);
        if (thread->has_exception()) goto unwind;
        stack.PushValue(callee->result, result);
        NEXT(InvokeLength(*pc))
      }
      callee = Redirect(thread, callee, stack.top);
      if (callee == nullptr) goto unwind;
    }
    {
      InterpreterFrame* inner = PushFrame(thread, callee, stack.top);
      if (inner == nullptr) [[unlikely]] inner = PushFrameOrOverflow(thread, callee, stack.top);
      if (inner == nullptr) goto unwind;
      frame = inner;
    }
    if (!Enter(thread, frame)) goto unwind;
    RESTORE();
    NEXT(0)

  Ireturn:
    if (const JavaKind kind = frame->method->result; kind != JavaKind::kInt) stack.Push(Narrow(kind, stack.Pop<int32_t>()));
  Freturn: Areturn: RETURN(1)
  Lreturn: Dreturn: RETURN(2)
  Return: RETURN(0)

  // Exceptions.
  Athrow: { const Ref exception = stack.Pop<Ref>(); REQUIRE_OBJECT(exception); THROW(thread->pending_exception = exception) }
  null_pointer: THROW(ThrowNullPointer(thread))
  leave_with_exception:
    PopFrame(thread, frame);
    if (frame->is_entry) return {};
    frame = static_cast<InterpreterFrame*>(frame->previous);
  unwind:
    frame = Unwind(thread, frame);
    if (frame == nullptr) return {};
    RESTORE();
    // A handler may be its own loop.
    thread->Poll();
    NEXT(0)
}
// clang-format on

}  // namespace fathom::vm
