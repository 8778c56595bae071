#include "runtime/tiering/stubs.h"

#include <cstddef>
#include <vector>

#include "runtime/classes/class.h"
#include "runtime/threads/inflated_monitor.h"
#include "runtime/threads/mark_word.h"
#include "runtime/tiering/calls.h"
#include "runtime/tiering/deoptimization.h"
#include "runtime/tiering/runtime_calls.h"
#include "runtime/tiering/stub_assembler.h"

namespace fathom::vm {
namespace {

using host::RuntimeCall;
using Xbyak::Label;

constexpr size_t kBufferSize = 8192;
constexpr int kFewStackArguments = 4;
constexpr int kMaxStackArguments = 256;

class StubGenerator : public StubAssembler {
 public:
  StubGenerator(std::span<uint8_t> buffer, bool has_avx512)
      : StubAssembler(buffer), vector_registers_(has_avx512 ? 32 : 16) {}

  bool Generate() {
    const size_t call_compiled = Emit([&] { CallCompiled(); });
    const size_t interpret = Emit([&] { Entry(InterpretForCompiledCode); });
    const size_t compile_and_call = Emit([&] { Entry(CompileAndCall); });
    const size_t deoptimize = Emit([&] { Deoptimize(); });
    size_t runtime_calls[host::kRuntimeCallCount];
    for (int i = 0; i < host::kRuntimeCallCount; ++i) {
      runtime_calls[i] = Emit([&] { RuntimeCallEntry(static_cast<RuntimeCall>(i)); });
    }
    Emit([&] { CallRuntime(); });

    const uint8_t* start = Install("stubs");
    if (start == nullptr) return false;
    stubs.call_compiled =
        reinterpret_cast<decltype(stubs.call_compiled)>(const_cast<uint8_t*>(start) + call_compiled);
    stubs.interpret = start + interpret;
    stubs.compile_and_call = start + compile_and_call;
    stubs.deoptimize = start + deoptimize;
    for (int i = 0; i < host::kRuntimeCallCount; ++i) stubs.runtime_calls[i] = start + runtime_calls[i];
    return true;
  }

 private:
  template <typename Body>
  size_t Emit(Body body) {
    while (getSize() % 32 != 0) int3();
    const size_t offset = getSize();
    body();
    return offset;
  }

  // The caller knows which of the two registers it wants.
  void ReturnResult() {
    vmovq(xmm0, rax);
    ReturnWithException();
  }

  void CallCompiled() {
    Label many;
    for (const Xbyak::Reg64& reg : callee_saved_) push(reg);
    mov(r15, rdi);
    mov(rbx, rsi);
    mov(rcx, qword[rbx + offsetof(CompiledCall, stack_argument_count)]);
    cmp(rcx, kFewStackArguments);
    ja(many);
    CallWithRoomFor(kFewStackArguments);
    L(many);
    CallWithRoomFor(kMaxStackArguments);
  }

  // No register survives the call, so the room for arguments must have a fixed size.
  void CallWithRoomFor(int arguments) {
    Label copy;
    Label copied;
    sub(rsp, 8 * arguments + 8);
    mov(rsi, qword[rbx + offsetof(CompiledCall, stack_arguments)]);
    L(copy);
    sub(rcx, 1);
    jb(copied);
    mov(rax, qword[rsi + rcx * 8]);
    mov(qword[rsp + rcx * 8], rax);
    jmp(copy);
    L(copied);
    LoadArguments(rbx);
    mov(rax, qword[rbx + offsetof(CompiledCall, method)]);
    call(qword[rbx + offsetof(CompiledCall, entry)]);
    add(rsp, 8 * arguments + 8);
    for (int i = std::size(callee_saved_); i-- > 0;) pop(callee_saved_[i]);
    ret();
  }

  void Entry(uint64_t (*handler)(Thread*, Method*, EntryStubFrame*)) {
    sub(rsp, offsetof(EntryStubFrame, return_address));
    SaveArguments(rsp);
    mov(esi, eax);
    mov(rdx, rsp);
    CallWithThread(handler);
    add(rsp, offsetof(EntryStubFrame, return_address));
    ReturnResult();
  }

  template <typename General, typename Vector>
  void ForEachRegister(General general, Vector vector) {
    for (int i = 0; i < 16; ++i) {
      if (i == rsp.getIdx() || i == r15.getIdx()) continue;
      general(Xbyak::Reg64(i), qword[rsp + offsetof(SavedRegisters, general) + 8 * i]);
    }
    for (int i = 0; i < vector_registers_; ++i) {
      vector(Xbyak::Xmm(i), qword[rsp + offsetof(SavedRegisters, vector) + 8 * i]);
    }
  }

  void SaveRegisters() {
    ForEachRegister([&](auto reg, auto slot) { mov(slot, reg); },
                    [&](auto reg, auto slot) { vmovsd(slot, reg); });
  }

  void CallRuntime() {
    L(call_runtime_);
    sub(rsp, sizeof(SavedRegisters));
    SaveRegisters();
    mov(rsi, rsp);
    CallWithThread(HandleRuntimeCall);
    ForEachRegister([&](auto reg, auto slot) { mov(reg, slot); },
                    [&](auto reg, auto slot) { vmovsd(reg, slot); });
    add(rsp, offsetof(RuntimeStubFrame, return_address));
    ReturnWithException();
  }

  // It is returned to, so the frame's return slot is just below rsp.
  void Deoptimize() {
    sub(rsp, sizeof(RuntimeStubFrame));
    SaveRegisters();
    mov(rsi, rsp);
    CallWithThread(UnpackFrame);
    lea(rsp, ptr[rax - 8]);
    mov(rsi, rdx);
    mov(rdx, rax);
    CallWithThread(ResumeUnpacked);
    add(rsp, 8);
    ReturnResult();
  }

  void RuntimeCallEntry(RuntimeCall call) {
    if (call == RuntimeCall::kLock) TryLock();
    if (call == RuntimeCall::kUnlock) TryUnlock();
    push(static_cast<uint32_t>(call));
    jmp(call_runtime_);
  }

  // The fast paths of locks keep their registers in the red zone.
  void SaveScratch() {
    mov(qword[rsp - 8], rax);
    mov(qword[rsp - 16], rcx);
    mov(qword[rsp - 24], rdx);
  }

  void RestoreScratch() {
    mov(rax, qword[rsp - 8]);
    mov(rcx, qword[rsp - 16]);
    mov(rdx, qword[rsp - 24]);
  }

  void ReturnFromFastPath() {
    RestoreScratch();
    clc();
    ret();
  }

  // Of the object in ecx. Below means that locks of its class may be reserved.
  void CompareRevocations() {
    mov(edx, dword[rcx * 8 + kClassOffset]);
    cmp(byte[rdx + offsetof(Class, shape) + offsetof(Shape, lock_revocations)], MarkWord::kMaxRevocations);
  }

  // As MonitorEnter does it. Falls through if that is needed after all.
  void TryLock() {
    const Xbyak::Address mark = dword[rcx * 8 + kMarkOffset];
    const Xbyak::Address lock_id = dword[r15 + offsetof(Thread, lock_id)];
    Label add_hold, not_reserved, not_mine, compare_and_set, inflated, taken, slow;
    SaveScratch();
    mov(ecx, dword[r15 + offsetof(Thread, runtime_arguments)]);
    mov(eax, mark);
    mov(edx, lock_id);
    xor_(edx, eax);
    and_(edx, ~MarkWord::kAgeMask);
    jnz(not_reserved);
    CompareRevocations();
    jae(compare_and_set);
    L(add_hold);
    add(eax, MarkWord::kOneHold);
    mov(mark, eax);
    ReturnFromFastPath();

    L(not_reserved);
    test(edx, ~MarkWord::kHoldsMask);
    jnz(not_mine);
    cmp(edx, MarkWord::kHoldsMask);
    jne(add_hold);

    L(not_mine);
    test(eax, MarkWord::kInflatedTag);
    jnz(inflated);
    test(eax, MarkWord::kHoldsMask | MarkWord::kTagMask);
    jnz(slow);
    test(eax, MarkWord::kOwnerMask);
    jz(compare_and_set);
    CompareRevocations();
    jb(slow);
    L(compare_and_set);
    mov(edx, eax);
    and_(edx, MarkWord::kAgeMask);
    add(edx, lock_id);
    add(edx, MarkWord::kOneHold);
    lock();
    cmpxchg(mark, edx);
    jnz(slow);
    ReturnFromFastPath();

    L(inflated);
    and_(eax, MarkWord::kPayloadMask);
    mov(ecx, eax);
    xor_(eax, eax);
    mov(edx, lock_id);
    lock();
    cmpxchg(dword[rcx + offsetof(Monitor, lock)], edx);
    jz(taken);
    cmp(eax, edx);
    jne(slow);
    inc(dword[rcx + offsetof(Monitor, recursions)]);
    L(taken);
    ReturnFromFastPath();
    L(slow);
    RestoreScratch();
  }

  void TryUnlock() {
    const Xbyak::Address mark = dword[rcx * 8 + kMarkOffset];
    Label inflated, outermost, released, slow;
    mov(qword[rsp - 16], rcx);
    mov(ecx, dword[r15 + offsetof(Thread, runtime_arguments)]);
    test(mark, MarkWord::kInflatedTag);
    jnz(inflated);
    sub(mark, MarkWord::kOneHold);  // It does not borrow, so the carry flag is clear.
    mov(rcx, qword[rsp - 16]);
    ret();

    L(inflated);
    mov(qword[rsp - 8], rax);
    mov(qword[rsp - 24], rdx);
    mov(ecx, mark);
    and_(ecx, MarkWord::kPayloadMask);
    mov(edx, dword[rcx + offsetof(Monitor, recursions)]);
    test(edx, edx);
    jz(outermost);
    dec(dword[rcx + offsetof(Monitor, recursions)]);
    ReturnFromFastPath();
    L(outermost);
    cmp(qword[rcx + offsetof(Monitor, notified)], rdx);
    jne(slow);
    mov(dword[rcx + offsetof(Monitor, lock)], edx);
    cmp(dword[rcx + offsetof(Monitor, needs_wake)], edx);
    je(released);
    // The runtime wakes a sleeper as it unlocks. If another thread has the lock by now, that one will.
    xor_(eax, eax);
    mov(edx, dword[r15 + offsetof(Thread, lock_id)]);
    lock();
    cmpxchg(dword[rcx + offsetof(Monitor, lock)], edx);
    jz(slow);
    L(released);
    ReturnFromFastPath();
    L(slow);
    RestoreScratch();
  }

  const int vector_registers_;
  const Xbyak::Reg64 callee_saved_[6] = {rbx, rbp, r12, r13, r14, r15};
  Label call_runtime_;
};

}  // namespace

bool GenerateStubs(bool has_avx512) {
  std::vector<uint8_t> buffer(kBufferSize);
  return StubGenerator(buffer, has_avx512).Generate();
}

}  // namespace fathom::vm
