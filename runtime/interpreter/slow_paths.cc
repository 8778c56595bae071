#include "runtime/interpreter/slow_paths.h"

#include <atomic>
#include <cstring>
#include <optional>

#include "absl/container/inlined_vector.h"
#include "compiler/bytecode/bytecode_stream.h"
#include "runtime/classes/constant_resolution.h"
#include "runtime/classes/exceptions.h"
#include "runtime/classes/java_call.h"
#include "runtime/classes/linking.h"
#include "runtime/classes/loading.h"
#include "runtime/classes/pool_entry.h"
#include "runtime/interpreter/operand_stack.h"
#include "runtime/interpreter/quick_code.h"

namespace fathom::vm {
namespace {

using bytecode::Bytecode;
using bytecode::Instruction;

Instruction OriginalAt(const InterpreterFrame* frame) { return {frame->method->code->bytes, frame->bci()}; }

void Rewrite(const InterpreterFrame* frame, QuickOp op) {
  std::atomic_ref(*const_cast<uint8_t*>(frame->pc))
      .store(static_cast<uint8_t>(op), std::memory_order_release);
}

template <typename Operand>
void Rewrite(const InterpreterFrame* frame, QuickOp op, Operand operand) {
  std::memcpy(const_cast<uint8_t*>(frame->pc) + 1, &operand, sizeof(operand));
  Rewrite(frame, op);
}

void RewriteWithIndex(const InterpreterFrame* frame, QuickOp op) {
  Rewrite(frame, op, static_cast<uint16_t>(OriginalAt(frame).pool_index()));
}

void Push(InterpreterFrame* frame, JavaKind kind, Value value) {
  frame->stack_top = Slot::Store(frame->stack_top, kind, value);
}

Class* ResolveOperandClass(Thread* thread, InterpreterFrame* frame) {
  return ResolveClassAt(thread, frame->method->owner(), OriginalAt(frame).pool_index());
}

void RewriteFieldAccess(const InterpreterFrame* frame, const Field* field, bool is_read) {
  using enum QuickOp;
  // By JavaKind.
  constexpr QuickOp kReads[] = {kGetBoolean, kGetByte, kGetChar, kGetShort,    kGet32,
                                kGet64,      kGet32,   kGet64,   kGetReference};
  constexpr QuickOp kWrites[] = {kPutBoolean, kPut8,  kPut16, kPut16,       kPut32,
                                 kPut64,      kPut32, kPut64, kPutReference};
  if (field->is_static) {
    if (!field->owner()->is_initialized) return;
    const QuickOp read = field->kind == JavaKind::kReference ? kGetStaticReference : kGetAnyStatic;
    RewriteWithIndex(frame, is_read ? read : kPutAnyStatic);
  } else if (field->offset > UINT16_MAX || (field->is_volatile && !is_read)) {
    RewriteWithIndex(frame, is_read ? kGetAnyField : kPutAnyField);
  } else {
    Rewrite(frame, (is_read ? kReads : kWrites)[static_cast<int>(field->kind)],
            static_cast<uint16_t>(field->offset));
  }
}

}  // namespace

const uint8_t* MakeQuickCode(Method* method) {
  const bytecode::Bytes original = method->code->bytes;
  void* memory = method->owner()->space().Allocate(sizeof(QuickCodeHeader) + original.size());
  uint8_t* copy = static_cast<uint8_t*>(memory) + sizeof(QuickCodeHeader);
  std::memcpy(copy, original.data(), original.size());
  uint8_t* winner = nullptr;
  return method->quick_code.compare_exchange_strong(winner, copy) ? copy : winner;
}

void LoadConstant(Thread* thread, InterpreterFrame* frame) {
  const Instruction instruction = OriginalAt(frame);
  const bytecode::ConstantPool& pool = *frame->method->code->pool;
  const int index = instruction.pool_index();
  const std::optional<Value> value = ResolveConstantAt(thread, frame->method->owner(), index);
  if (!value) return;
  const JavaKind kind = KindOfConstant(pool, index);
  Push(frame, kind, *value);
  const bool is_wide = instruction.op() != Bytecode::kLdc;
  if (pool.tag(index) == bytecode::Tag::kClass) {
    Rewrite(frame, is_wide ? QuickOp::kLoadClassWide : QuickOp::kLoadClass);
  } else if (kind == JavaKind::kReference) {
    Rewrite(frame, is_wide ? QuickOp::kLoadObjectWide : QuickOp::kLoadObject);
  } else if (pool.tag(index) != bytecode::Tag::kDynamic) {
    Rewrite(frame, SlotCount(kind) == 2 ? QuickOp::kLoad64
                   : is_wide            ? QuickOp::kLoad32Wide
                                        : QuickOp::kLoad32);
  }
}

void AccessField(Thread* thread, InterpreterFrame* frame) {
  const Field* field = ResolveFieldSite(thread, frame->method, frame->bci());
  if (field == nullptr || (field->is_static && !Initialize(thread, field->owner()))) return;
  const Bytecode op = OriginalAt(frame).op();
  const bool is_read = op == Bytecode::kGetfield || op == Bytecode::kGetstatic;
  RewriteFieldAccess(frame, field, is_read);
  OperandStack stack{frame->stack_top};
  const bool has_object = is_read ? stack.ReadField(field) : stack.WriteField(field);
  frame->stack_top = stack.top;
  if (!has_object) ThrowNullPointer(thread);
}

void NewObject(Thread* thread, InterpreterFrame* frame) {
  Class* klass = ResolveOperandClass(thread, frame);
  const Ref object = klass == nullptr ? Ref() : Instantiate(thread, klass);
  if (!object) return;
  Push(frame, JavaKind::kReference, object);
  if (klass->is_initialized && !klass->has_finalizer) RewriteWithIndex(frame, QuickOp::kAllocate);
}

void ResolveTypeTest(Thread* thread, InterpreterFrame* frame) {
  if (ResolveOperandClass(thread, frame) == nullptr) return;
  RewriteWithIndex(frame, OriginalAt(frame).op() == Bytecode::kCheckcast ? QuickOp::kCast : QuickOp::kTest);
}

Method* ResolveInvoke(Thread* thread, InterpreterFrame* frame) {
  const std::optional<CallSiteLink> link = ResolveCallSite(thread, frame->method, frame->bci());
  if (!link) return nullptr;
  Method* callee = link->method;
  const Instruction instruction = OriginalAt(frame);
  const int index = instruction.pool_index();
  if (instruction.op() == Bytecode::kInvokedynamic) {
    Rewrite(frame, QuickOp::kCallDynamic, LowAddress(&DynamicSiteEntry(frame->method, frame->bci())));
  } else if (instruction.op() == Bytecode::kInvokestatic) {
    if (!Initialize(thread, callee->owner())) return nullptr;
    if (!callee->owner()->is_initialized) return callee;
    RewriteWithIndex(frame, QuickOp::kCallStatic);
  } else if (callee->is_static) {
    RewriteWithIndex(frame, QuickOp::kCallInvoker);
  } else if (instruction.op() == Bytecode::kInvokeinterface) {
    const int interface_index = frame->method->code->pool->FirstIndex(index);
    Rewrite(frame, QuickOp::kCallInterface, static_cast<uint32_t>(interface_index) << 16 | index);
  } else if (instruction.op() == Bytecode::kInvokespecial) {
    frame->method->owner()->pool_entries[index].special_target = callee->address();
    RewriteWithIndex(frame, QuickOp::kCallSpecial);
  } else if (callee->is_statically_bound) {
    RewriteWithIndex(frame, QuickOp::kCallBound);
  } else {
    RewriteWithIndex(frame, link->selector == 0 ? QuickOp::kCallVirtual : QuickOp::kCallSelected);
  }
  return nullptr;
}

void NewArray(Thread* thread, InterpreterFrame* frame) {
  const Instruction instruction = OriginalAt(frame);
  const Bytecode op = instruction.op();
  Class* klass = op == Bytecode::kNewarray ? PrimitiveArrayClass(instruction.element_kind())
                                           : ResolveOperandClass(thread, frame);
  if (klass != nullptr && op == Bytecode::kAnewarray) klass = ArrayClassOf(thread, klass);
  if (klass == nullptr) return;
  absl::InlinedVector<int32_t, 4> lengths(op == Bytecode::kMultianewarray ? instruction.dimensions() : 1);
  frame->stack_top -= lengths.size();
  for (size_t i = 0; i < lengths.size(); ++i) lengths[i] = static_cast<int32_t>(frame->stack_top[i].bits());
  const Ref array = NewMultiArray(thread, klass, lengths);
  Push(frame, JavaKind::kReference, array);
}

}  // namespace fathom::vm
