#include "runtime/interpreter/activation.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "compiler/math/math.h"
#include "intrinsics/table.h"
#include "runtime/classes/constant_resolution.h"
#include "runtime/classes/dispatch.h"
#include "runtime/classes/exceptions.h"
#include "runtime/classes/linkers.h"
#include "runtime/interpreter/unreadable_locals.h"
#include "runtime/jdk/native_call.h"
#include "runtime/threads/monitor.h"
#include "runtime/threads/stack_overflow.h"
#include "runtime/tiering/tiering.h"

namespace fathom::vm {
namespace {

// Each slot and Value holds a reference in its low half.
Ref& ReferenceIn(void* word) { return *static_cast<Ref*>(word); }

bool ReleaseLockAt(Thread* thread, InterpreterFrame* frame, uint32_t index) {
  const bool was_held = MonitorExit(thread, frame->lock(index));
  for (--frame->lock_count; index < frame->lock_count; ++index) frame->lock(index) = frame->lock(index + 1);
  thread->slot_stack_end += sizeof(Ref);
  return was_held;
}

bool Catches(Thread* thread, InterpreterFrame* frame, int catch_type) {
  if (catch_type == 0) return true;
  // The exception waits on the operand stack. If the class cannot be resolved, that error takes its place.
  Slot* const waiting = frame->stack_top++;
  *waiting = Slot::OfRef(thread->TakeException());
  const Class* caught = ResolveClassAt(thread, frame->method->owner(), catch_type);
  --frame->stack_top;
  if (caught != nullptr) thread->pending_exception = waiting->ref();
  return caught != nullptr && IsPending(thread, caught);
}

bool EnterHandler(Thread* thread, InterpreterFrame* frame) {
  frame->stack_top = frame->stack_base();
  for (const bytecode::ExceptionHandler& handler : frame->method->code->handlers) {
    if (!handler.Covers(frame->bci()) || !Catches(thread, frame, handler.catch_type)) continue;
    *frame->stack_top++ = Slot::OfRef(thread->TakeException());
    frame->pc = frame->code + handler.handler_bci;
    return true;
  }
  return false;
}

}  // namespace

Value CallNative(Thread* thread, Method* method, Value* arguments) {
  Value* const place = arguments + method->parameters.size();
  char* const end = reinterpret_cast<char*>(place) + sizeof(InterpreterFrame);
  if (thread->slot_stack_end - end < kSlotStackReserve / 2) {
    thread->ThrowStackOverflowError();
    return {};
  }
  InterpreterFrame* frame = LinkFrame(thread, place, method, end);
  frame->native_arguments = arguments;
  frame->pc = frame->code = nullptr;
  Value result;
  if (thread->CheckStack()) {
    if (method->is_synchronized) LockMethod(thread, frame);
    result = InvokeNative(thread, method, arguments);
    if (method->is_synchronized) ReleaseLocks(thread, frame);
  }
  PopFrame(thread, frame);
  return result;
}

void InterpreterFrame::ForEachReference(ReferenceVisitor& visitor) {
  const auto visit_slots = [&](Slot* slot, const Slot* end) {
    for (; slot < end; ++slot) {
      if (slot->is_reference()) visitor.Visit(ReferenceIn(slot));
    }
  };
  if (code == nullptr) {
    for (size_t i = 0; i < method->parameters.size(); ++i) {
      if (method->parameters[i] == JavaKind::kReference) visitor.Visit(ReferenceIn(&native_arguments[i]));
    }
  } else {
    ClearUnreadableLocals(this);
    visit_slots(locals, locals + method->code->max_locals);
    visit_slots(stack_base(), stack_top);
  }
  for (uint32_t i = 0; i < lock_count; ++i) visitor.Visit(lock(i));
}

void InterpreterFrame::CopyStateTo(uint64_t* buffer) const {
  // A slot does not say whether it starts a long, so each gets the next as its high half.
  const int count = method->code->max_locals;
  for (int i = 0; i < count; ++i) {
    const bool may_be_wide = !locals[i].is_reference() && i + 1 < count;
    *buffer++ = Slot::Load(&locals[i], may_be_wide ? JavaKind::kLong : JavaKind::kInt).bits;
  }
  for (uint32_t i = 0; i < lock_count; ++i) *buffer++ = lock(i).bits();
}

void NoteLock(Thread* thread, InterpreterFrame* frame, Ref object) {
  frame->lock(frame->lock_count++) = object;
  thread->slot_stack_end -= sizeof(Ref);
}

void LockMethod(Thread* thread, InterpreterFrame* frame) {
  const Method* method = frame->method;
  const Ref object = method->is_static ? method->owner()->mirror : frame->locals[0].ref();
  NoteLock(thread, frame, object);
  MonitorEnter(thread, object);
}

InterpreterFrame* PushFrameOrOverflow(Thread* thread, Method* method, Slot* locals) {
  const bool has_reserve = method->Has(bytecode::kReservedStackAccess) || MayUseReservedStack(thread);
  InterpreterFrame* frame =
      PushFrame(thread, method, locals, kSlotStackReserve - (has_reserve ? kReservedStackSize : 0));
  if (frame == nullptr) thread->ThrowStackOverflowError();
  return frame;
}

bool EnterSlowly(Thread* thread, InterpreterFrame* frame) {
  if (frame->method->is_synchronized) LockMethod(thread, frame);
  if (frame->method->tiering.invocation_countdown < 0) OnInvocationCountdown(thread, frame->method);
  return ServeRequests(thread);
}

void LockObject(Thread* thread, InterpreterFrame* frame, Ref object) {
  if (thread->slot_stack_end - thread->slot_stack_top < kSlotStackReserve / 4) {
    return thread->ThrowStackOverflowError();
  }
  NoteLock(thread, frame, object);
  MonitorEnter(thread, object);
}

void UnlockObject(Thread* thread, InterpreterFrame* frame, Ref object) {
  uint32_t above = frame->lock_count;
  while (above > 0 && frame->lock(above - 1) != object) --above;
  if (above == 0 || !ReleaseLockAt(thread, frame, above - 1)) {
    Throw(thread, kIllegalMonitorStateException, "current thread is not owner");
  }
}

void ReleaseLocks(Thread* thread, InterpreterFrame* frame) {
  bool is_balanced = frame->lock_count == (frame->method->is_synchronized ? 1 : 0);
  while (frame->lock_count > 0) is_balanced &= ReleaseLockAt(thread, frame, frame->lock_count - 1);
  if (!is_balanced) Throw(thread, kIllegalMonitorStateException);
}

InterpreterFrame* Unwind(Thread* thread, InterpreterFrame* frame) {
  while (!EnterHandler(thread, frame)) {
    ReleaseLocks(thread, frame);
    PopFrame(thread, frame);
    if (frame->is_entry) return nullptr;
    frame = static_cast<InterpreterFrame*>(frame->previous);
  }
  return frame;
}

Method* Redirect(Thread* thread, Method* callee, const Slot* arguments) {
  if (callee->kind == MethodKind::kLinker) {
    Method* target = TargetOfLinker(callee, arguments[0].ref(), arguments[callee->parameter_slots - 1].ref());
    if (target == nullptr) ThrowNullPointer(thread);
    return target;
  }
  Class* receiver = arguments[0].ref().klass();
  if (callee->kind == MethodKind::kDispatcher) {
    Method* selected = InterfaceMethodAt(receiver, VirtualSelectorOf(callee->counterpart));
    if (selected != callee) return selected;
  }
  // What the VM made up stands for an interface's method.
  if (callee->info == nullptr) callee = callee->counterpart;
  ThrowSelectionError(thread, receiver, callee);
  return nullptr;
}

Value CallOut(Thread* thread, Method* callee, Slot* arguments) {
  // The Values take the slots' place.
  const Slot* slot = arguments;
  auto* const values = reinterpret_cast<Value*>(arguments);
  for (size_t i = 0; i < callee->parameters.size(); slot += SlotCount(callee->parameters[i++])) {
    new (&values[i]) Value(Slot::Load(slot, callee->parameters[i]));
  }
  if (callee->kind == MethodKind::kNative) return CallNative(thread, callee, values);
  if (callee->kind == MethodKind::kBytecode) return CallCompiled(thread, callee, values);
  if (const std::optional<math::Function> function = intrinsics::MathFunctionOf(callee->intrinsic)) {
    return math::Evaluate(*function, values[0].AsDouble(), values[callee->parameters.size() - 1].AsDouble());
  }
  if (callee->result == JavaKind::kFloat) {
    return std::fma(values[0].AsFloat(), values[1].AsFloat(), values[2].AsFloat());
  }
  return std::fma(values[0].AsDouble(), values[1].AsDouble(), values[2].AsDouble());
}

}  // namespace fathom::vm
