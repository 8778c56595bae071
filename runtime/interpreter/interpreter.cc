#include "runtime/interpreter/interpreter.h"

#include <algorithm>

#include "compiler/bytecode/bytecode_stream.h"
#include "compiler/bytecode/descriptor.h"
#include "runtime/classes/constant_resolution.h"
#include "runtime/interpreter/activation.h"
#include "runtime/threads/monitor.h"

namespace fathom::vm {
namespace {

using bytecode::Bytecode;

Slot* FreeSlots(const Thread* thread) { return reinterpret_cast<Slot*>(thread->slot_stack_top); }

Value Overflow(Thread* thread) {
  thread->ThrowStackOverflowError();
  return {};
}

// Null if there is no room.
InterpreterFrame* RebuildFrame(Thread* thread, const ResumedFrame& resumed, Slot* locals) {
  const auto lock_bytes = static_cast<ptrdiff_t>((resumed.locks.size() + 1) * sizeof(Ref));
  InterpreterFrame* frame = PushFrame(thread, resumed.method, locals, lock_bytes);
  if (frame == nullptr) return nullptr;
  std::fill(std::copy(resumed.locals.begin(), resumed.locals.end(), locals),
            locals + resumed.method->code->max_locals, Slot());
  frame->stack_top = std::copy(resumed.stack.begin(), resumed.stack.end(), frame->stack_base());
  frame->pc = frame->code + resumed.bci;
  for (const Ref object : resumed.locks) NoteLock(thread, frame, object);
  return frame;
}

}  // namespace

Value Interpret(Thread* thread, Method* method, const Value* arguments) {
  // The arguments always fit, in the reserve.
  Slot* const slots = FreeSlots(thread);
  if (thread->slot_stack_end - thread->slot_stack_top < kSlotStackReserve / 8) return Overflow(thread);
  if (method->kind == MethodKind::kNative) {
    auto* const values = reinterpret_cast<Value*>(slots);
    for (size_t i = 0; i < method->parameters.size(); ++i) new (&values[i]) Value(arguments[i]);
    return CallNative(thread, method, values);
  }
  Slot* next = slots;
  for (const JavaKind kind : method->parameters) next = Slot::Store(next, kind, *arguments++);

  const Method* const called = method;
  while (NeedsRedirection(method)) {
    method = Redirect(thread, method, slots);
    if (method == nullptr) return {};
  }
  if (method->kind != MethodKind::kBytecode || (method != called && method->tiering.has_code())) {
    return CallOut(thread, method, slots);
  }
  InterpreterFrame* frame = PushFrame(thread, method, slots);
  if (frame == nullptr) frame = PushFrameOrOverflow(thread, method, slots);
  if (frame == nullptr) return {};
  frame->is_entry = true;
  if (!thread->CheckStack()) {
    PopFrame(thread, frame);
    return {};
  }
  Enter(thread, frame);
  return RunFrames(thread);
}

Value ResumeFrames(Thread* thread, std::span<const ResumedFrame> frames, Value result) {
  InterpreterFrame* frame = nullptr;
  size_t rebuilt = 0;
  for (; rebuilt < frames.size(); ++rebuilt) {
    InterpreterFrame* inner =
        RebuildFrame(thread, frames[rebuilt], frame == nullptr ? FreeSlots(thread) : frame->stack_top);
    if (inner == nullptr) break;
    inner->is_entry = frame == nullptr;
    frame = inner;
  }
  if (rebuilt < frames.size()) {
    // The call of the first frame that does not fit overflows the stack after all.
    for (const ResumedFrame& lost : frames.subspan(rebuilt)) {
      for (const Ref object : lost.locks) MonitorExit(thread, object);
    }
    thread->TakeException();
    thread->ThrowStackOverflowError();
    return frame == nullptr ? Value() : RunFrames(thread);
  }

  const ResumedFrame& innermost = frames.back();
  Method* method = innermost.method;
  if (innermost.resume == host::Resume::kAfter && !thread->has_exception()) {
    frame->stack_top = Slot::Store(frame->stack_top, ResultKindAt(method, innermost.bci), result);
    frame->pc += bytecode::Instruction(method->code->bytes, innermost.bci).length();
  }
  if (method->is_synchronized && innermost.locks.empty()) LockMethod(thread, frame);
  return RunFrames(thread);
}

JavaKind ResultKindAt(const Method* method, int32_t bci) {
  const bytecode::Instruction instruction(method->code->bytes, bci);
  const bytecode::ConstantPool& pool = *method->code->pool;
  if (instruction.Has(bytecode::kInvokes)) {
    return bytecode::ReturnKind(pool.DescriptorAt(instruction.pool_index()));
  }
  switch (instruction.op()) {
    case Bytecode::kGetfield:
    case Bytecode::kGetstatic: return KindOfDescriptor(pool.DescriptorAt(instruction.pool_index())[0]);
    case Bytecode::kPutfield:
    case Bytecode::kPutstatic: return JavaKind::kVoid;
    case Bytecode::kLdc:
    case Bytecode::kLdcW:
    case Bytecode::kLdc2W: return KindOfConstant(pool, instruction.pool_index());
    default:
      const char pushed = InfoOf(instruction.op()).pushes[0];
      return pushed == '\0' ? JavaKind::kVoid : KindOfDescriptor(pushed);
  }
}

}  // namespace fathom::vm
