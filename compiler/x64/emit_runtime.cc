// The encodings of control flow, calls, allocation, atomics and profiling: all that knows the host's layout.
#include <algorithm>
#include <cstddef>

#include "compiler/host/profile.h"
#include "compiler/x64/emitter.h"

namespace fathom::x64 {
namespace {

using codegen::Trap;
using host::Relocation;
using host::RuntimeCall;
using host::TypeRow;

constexpr int kObjectAlignment = 8;

void JumpTo(Emitter& e, const ir::Block* block) {
  if (!e.IsNext(block)) e.Jump(e.LabelOf(block));
}

void AfterJavaCall(Emitter& e, const Instruction& i) {
  e.AddSite(*i.trap, true);
  if (!i.trap->is_caught) e.JumpIf(Condition::kBelow, e.UnwindLabel());
}

void CallByVariant(Emitter& e, const Instruction& i) { e.CallRuntime(VariantOf<RuntimeCall>(i), i); }

// The operands say what goes into the message.
void Throw(Emitter& e, const Instruction& i, std::span<const Operand> details) {
  e.PassToRuntime(0, codegen::Immediate(static_cast<int32_t>(i.trap->failure)));
  for (size_t k = 0; k < details.size(); ++k) {
    if (details[k].is_register()) e.PassToRuntime(static_cast<int>(k) + 1, details[k]);
  }
  // Nothing comes back here, so any register will do for the others.
  for (size_t k = 0; k < details.size(); ++k) {
    if (details[k].is_register()) continue;
    e.Load(kRax, details[k], e.code().values[details[k].value].bytes);
    e.PassToRuntime(static_cast<int>(k) + 1, {.reg = kRax});
  }
  e.CallRuntime(RuntimeCall::kThrow, i);
}

// Operand 1 is the class, and the last is the temporary. An array's length is just before that.
template <RuntimeCall kCall>
void AllocateInRuntime(Emitter& e, const Instruction& i) {
  e.PassToRuntime(0, i[1]);
  if (kCall != RuntimeCall::kNewInstance) e.PassToRuntime(1, i[i.operand_count - 2]);
  e.CallRuntime(kCall, i);
  e.mov(Gpr(i[0], i.width), e.RuntimeResult(i.width));
}

// The result holds the buffer's top and the temporary the object's end. The host has zeroed the buffer.
void FinishAllocation(Emitter& e, const Instruction& i, bool is_array, Label slow_path) {
  const host::Layout& layout = e.layout();
  const Xbyak::Reg64 object = Gpr64(i[0]);
  const Xbyak::Reg64 end = Gpr64(i.operands().back());
  e.cmp(end, Emitter::InThread(layout.thread_buffer_end));
  e.JumpIf(Condition::kAbove, slow_path);
  e.mov(Emitter::InThread(layout.thread_buffer_top), end);
  e.Store(e.dword[object + layout.object_class], i[1]);
  if (is_array) e.Store(e.dword[object + layout.array_length], i[i.operand_count - 2]);
  if (layout.reference_shift != 0) e.shr(object, layout.reference_shift);
  e.Resume();
}

// Leaves the buffer's top in the result, and the array's end in the temporary.
void MeasureArray(Emitter& e, const Instruction& i) {
  const Xbyak::Reg64 object = Gpr64(i[0]);
  const Xbyak::Reg64 end = Gpr64(i[3]);
  e.mov(object, Emitter::InThread(e.layout().thread_buffer_top));
  e.lea(end, e.ptr[object + Gpr64(i[2]) * (1 << i.variant) + (e.layout().array_data + kObjectAlignment - 1)]);
  e.and_(end, -kObjectAlignment);
}

void RelocateToCell(Emitter& e, const Instruction& i, size_t offset = 0) {
  const auto* cell = i.node->attribute().As<const ir::ProfileCell*>();
  e.Relocate(Relocation::Kind::kProfile, cell->method,
             static_cast<int32_t>(cell->index * sizeof(uint32_t) + offset));
}

// The first entry of the row does not hold the class, or the object is null.
void CountOtherType(Emitter& e, const Instruction& i) {
  constexpr int kEntryBytes = sizeof(TypeRow::Entry);
  constexpr int kCount = offsetof(TypeRow::Entry, count);
  constexpr int kEnd = TypeRow::kEntries * kEntryBytes;
  static_assert(offsetof(TypeRow, others) == kEnd && offsetof(TypeRow, nulls) == kEnd + kCount);
  const Xbyak::Reg32 klass = Gpr32(i[1]);
  const Xbyak::Reg64 entry = Gpr64(i[2]);
  const Label next = e.NewLabel();
  const Label claim = e.NewLabel();
  const Label count = e.NewLabel();
  // It steps `entry` along the row until the counter to bump is where an entry's count would be.
  if (i.variant != 0) {
    e.add(entry, kEnd);
    e.test(Gpr32(i[0]), Gpr32(i[0]));
    e.JumpIf(Condition::kEqual, count);
    e.sub(entry, kEnd);
  }
  e.Bind(next);
  e.cmp(e.dword[entry], 0);
  e.JumpIf(Condition::kEqual, claim);
  e.cmp(e.dword[entry], klass);
  e.JumpIf(Condition::kEqual, count);
  e.add(entry, kEntryBytes);
  e.cmp(Gpr32(i[2]), Assembler::kPlaceholder);
  RelocateToCell(e, i, kEnd);
  e.JumpIf(Condition::kNotEqual, next);
  e.sub(entry, kCount);
  e.Jump(count);
  e.Bind(claim);
  e.mov(e.dword[entry], klass);
  e.Bind(count);
}

}  // namespace

void EmitNop(Emitter&, const Instruction&) {}
void EmitGoto(Emitter& e, const Instruction&) { JumpTo(e, e.block().successors[0]); }

void EmitBranch(Emitter& e, const Instruction& i) {
  const ir::Block* taken = e.block().successors[0];
  const ir::Block* other = e.block().successors[1];
  auto condition = VariantOf<Condition>(i);
  if (e.IsNext(taken) || (!e.IsNext(other) && other->frequency > taken->frequency)) {
    std::swap(taken, other);
    condition = !condition;
  }
  e.JumpIf(condition, e.LabelOf(taken));
  JumpTo(e, other);
}

void EmitTableTarget(Emitter& e, const Instruction& i) {
  const std::span<const uint32_t> cases = i.node->attribute().As<const ir::JumpTable*>()->cases;
  const std::span<ir::Block* const> successors = e.block().successors;
  const std::span<Label> targets = e.code().arena().NewArray<Label>(cases.size());
  for (size_t k = 0; k < cases.size(); ++k) {
    // A case that was proved impossible has no successor, and gets its neighbour.
    targets[k] = e.LabelOf(*std::partition_point(
        successors.begin(), successors.end() - 1,
        [&](const ir::Block* block) { return block->first->attribute().As<ir::Case>().index < cases[k]; }));
  }
  const Xbyak::Reg64 table = Gpr64(i[2]);
  e.lea(table, e.ptr[e.rip + Assembler::kPlaceholder]);
  e.ReferToPool(e.AddJumpTable(targets));
  e.movsxd(Gpr64(i[0]), e.dword[table + Gpr64(i[1]) * 4]);
  e.add(Gpr64(i[0]), table);
}

void EmitJumpIndirect(Emitter& e, const Instruction& i) { e.jmp(Gpr64(i[0])); }

void EmitReturn(Emitter& e, const Instruction&) {
  e.PopFrame();
  if (!e.code().has_frame) e.clc();
  e.ret();
}

void EmitUnwind(Emitter& e, const Instruction&) {
  e.PopFrame();
  e.stc();
  e.ret();
}

void EmitHalt(Emitter& e, const Instruction&) { e.ud2(); }

void EmitTrap(Emitter& e, const Instruction& i) {
  if (i.trap->kind == Trap::Kind::kDeoptimize) return e.CallRuntime(RuntimeCall::kDeoptimize, i);
  Throw(e, i, i.trap->is_null_fault ? std::span<const Operand>() : i.operands());
}

void EmitTrapIf(Emitter& e, const Instruction& i) {
  e.JumpIf(VariantOf<Condition>(i), e.SlowPath(i, EmitTrap));
}

void EmitCallJava(Emitter& e, const Instruction& i) {
  e.LeaveVectorCode();
  e.call(e.qword[e.rax + e.layout().method_entry]);
  AfterJavaCall(e, i);
}

// The direct call is made only while the method's entry is what it was when this code was installed.
void EmitCallExpected(Emitter& e, const Instruction& i) {
  const auto refer_to_callee = [&] {
    if (i.variant != 0) return e.ReferToStart();
    e.Relocate(Relocation::Kind::kEntry, i.node->input(ir::slot::kCallee)->type()->method);
  };
  e.LeaveVectorCode();
  e.lea(e.r10, e.ptr[e.rip + Assembler::kPlaceholder]);
  refer_to_callee();
  e.cmp(e.r10, e.qword[e.rax + e.layout().method_entry]);
  e.JumpIf(Condition::kNotEqual, e.SlowPath(i, EmitCallJava));
  e.CallPlaceholder();
  refer_to_callee();
  AfterJavaCall(e, i);
  e.Resume();
}

void EmitCallLeaf(Emitter& e, const Instruction& i) {
  if (i.variant == 0) e.LeaveVectorCode();
  e.call(e.rax);
}

void EmitCallRuntime(Emitter& e, const Instruction& i) { CallByVariant(e, i); }

void EmitPoll(Emitter& e, const Instruction& i) {
  e.cmp(e.rsp, Emitter::InThread(e.layout().thread_stack_limit));
  e.JumpIf(Condition::kBelowEqual, e.SlowPath(i, CallByVariant));
  e.Resume();
}

// The comparison leaves the carry flag clear, as a Catch expects.
void EmitInitCheck(Emitter& e, const Instruction& i) {
  e.cmp(e.byte[Gpr64(i[0]) + e.layout().class_is_initialized], 0);
  e.JumpIf(Condition::kEqual, e.SlowPath(i, [](Emitter& e, const Instruction& i) {
    e.PassToRuntime(0, i[0]);
    e.CallRuntime(RuntimeCall::kInitializeClass, i);
  }));
  e.Resume();
}

void EmitCountDown(Emitter& e, const Instruction& i) {
  const bool is_invocation = VariantOf<RuntimeCall>(i) == RuntimeCall::kInvocationCountdown;
  e.dec(e.dword[Xbyak::RegExp(Assembler::kPlaceholder)]);
  e.Relocate(Relocation::Kind::kMethod, &e.code().graph.method(),
             is_invocation ? e.layout().method_invocation_countdown : e.layout().method_back_edge_countdown);
  e.JumpIf(Condition::kSign, e.SlowPath(i, CallByVariant));
  e.Resume();
}

void EmitAllocate(Emitter& e, const Instruction& i) {
  const bool is_array = i.operand_count == 5;
  const Emitter::Function in_runtime =
      is_array ? AllocateInRuntime<RuntimeCall::kNewArray> : AllocateInRuntime<RuntimeCall::kNewInstance>;
  if (!e.code().graph.capabilities().safepoints) return in_runtime(e, i);
  const Label slow_path = e.SlowPath(i, in_runtime);
  const Xbyak::Reg64 object = Gpr64(i[0]);
  if (i[2].is_register()) {
    e.test(Gpr32(i[2]), Gpr32(i[2]));
    e.JumpIf(Condition::kEqual, slow_path);
  }
  e.mov(object, Emitter::InThread(e.layout().thread_buffer_top));
  e.lea(Gpr64(i.operands().back()), e.ptr[i[2].is_register() ? object + Gpr64(i[2]) : object + i[2].number]);
  FinishAllocation(e, i, is_array, slow_path);
}

void EmitAllocateArray(Emitter& e, const Instruction& i) {
  if (!e.code().graph.capabilities().safepoints) return AllocateInRuntime<RuntimeCall::kNewArray>(e, i);
  MeasureArray(e, i);
  FinishAllocation(e, i, true, e.SlowPath(i, AllocateInRuntime<RuntimeCall::kNewArray>));
}

// It may take memory that the host has not zeroed, so it writes the whole header.
void EmitAllocateUnzeroed(Emitter& e, const Instruction& i) {
  const host::Layout& layout = e.layout();
  const Xbyak::Reg64 object = Gpr64(i[0]);
  const Xbyak::Reg64 end = Gpr64(i[3]);
  MeasureArray(e, i);
  e.cmp(end, Emitter::InThread(layout.thread_buffer_limit));
  e.JumpIf(Condition::kAbove, e.SlowPath(i, AllocateInRuntime<RuntimeCall::kNewUnzeroedArray>));
  e.mov(Emitter::InThread(layout.thread_buffer_top), end);
  const Label is_zeroed = e.NewLabel();
  e.cmp(end, Emitter::InThread(layout.thread_buffer_end));
  e.JumpIf(Condition::kBelowEqual, is_zeroed);
  e.mov(Emitter::InThread(layout.thread_buffer_end), end);
  e.Bind(is_zeroed);
  e.Store(e.dword[object + layout.object_class], i[1]);
  e.mov(e.dword[object + layout.object_hash], 0);
  e.mov(e.qword[object + layout.array_length], Gpr64(i[2]));
  if (layout.reference_shift != 0) e.shr(object, layout.reference_shift);
  e.Resume();
}

void EmitLookupInterfaceMethod(Emitter& e, const Instruction& i) {
  const Xbyak::Reg64 entry = Gpr64(i[0]);
  const Xbyak::Reg64 table = Gpr64(i[3]);
  e.mov(table, e.qword[Gpr64(i[1]) + e.layout().class_interface_methods]);
  e.rorx(entry, table, 32);
  e.mov(Gpr32(i[3]), Gpr32(i[3]));
  e.and_(Gpr32(i[0]), i[2].number);
  e.mov(entry, e.qword[table + entry * 8]);
  e.cmp(Gpr32(i[0]), i[2].number);
  e.JumpIf(Condition::kNotEqual, e.SlowPath(i, [](Emitter& e, const Instruction& i) {
    e.PassToRuntime(0, i[1]);
    e.PassToRuntime(1, i[2]);
    e.CallRuntime(RuntimeCall::kLookupInterfaceMethod, i);
    e.mov(Gpr32(i[0]), e.RuntimeResult(4));
  }));
  e.shr(entry, 32);
  e.Resume();
}

void EmitMarkCard(Emitter& e, const Instruction& i) {
  const Xbyak::Reg64 card = Gpr64(i[0]);
  e.lea(card, e.Address(i[1], 0));
  e.shr(card, e.layout().card_shift);
  e.mov(e.byte[card + Assembler::kPlaceholder], 0);
  e.Relocate(Relocation::Kind::kCardTable, nullptr);
}

void EmitCompareExchange(Emitter& e, const Instruction& i) {
  e.lock();
  e.cmpxchg(e.Address(i[1], i.width), PartOf(i[2].reg, i.width));
}

void EmitExchangeAdd(Emitter& e, const Instruction& i) {
  e.lock();
  e.xadd(e.Address(i[2], i.width), PartOf(i[0].reg, i.width));
}

void EmitExchange(Emitter& e, const Instruction& i) {
  e.xchg(e.Address(i[2], i.width), PartOf(i[0].reg, i.width));
}

// Cheaper than mfence. The word lies below the stack, where nothing waits for it.
void EmitFence(Emitter& e, const Instruction&) {
  e.lock();
  e.add(e.dword[e.rsp - 64], 0);
}

void EmitPause(Emitter& e, const Instruction&) { e.pause(); }

void EmitCount(Emitter& e, const Instruction& i) {
  const Xbyak::RegExp cell(Assembler::kPlaceholder);
  e.inc(e.dword[i.operand_count != 0 ? Gpr64(i[0]) * 4 + cell : cell]);
  RelocateToCell(e, i);
}

void EmitCountType(Emitter& e, const Instruction& i) {
  const Xbyak::Reg32 klass = Gpr32(i[1]);
  const Xbyak::Reg64 entry = Gpr64(i[2]);
  const Label other = e.SlowPath(i, CountOtherType);
  e.mov(Gpr32(i[2]), Assembler::kPlaceholder);
  RelocateToCell(e, i);
  if (i.variant != 0) {
    e.test(Gpr32(i[0]), Gpr32(i[0]));
    e.JumpIf(Condition::kEqual, other);
  }
  e.mov(klass, e.dword[Gpr64(i[0]) * (1 << e.layout().reference_shift) + e.layout().object_class]);
  e.cmp(e.dword[entry], klass);
  e.JumpIf(Condition::kNotEqual, other);
  e.Resume();
  e.inc(e.dword[entry + offsetof(TypeRow::Entry, count)]);
}

}  // namespace fathom::x64
