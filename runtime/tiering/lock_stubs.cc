#include "runtime/tiering/lock_stubs.h"

#include <array>
#include <cstddef>

#include "runtime/classes/class.h"
#include "runtime/threads/inflated_monitor.h"
#include "runtime/threads/mark_word.h"
#include "runtime/tiering/stub_assembler.h"

namespace fathom::vm {
namespace {

using Xbyak::Label;

class LockStubGenerator : public StubAssembler {
 public:
  explicit LockStubGenerator(std::span<uint8_t> buffer) : StubAssembler(buffer) {}

  const uint8_t* Generate(bool locks, const void* slow_path) {
    Label address;
    locks ? TryLock() : TryUnlock();
    jmp(qword[rip + address]);
    L(address);
    dq(reinterpret_cast<uintptr_t>(slow_path));
    return Install(locks ? "lock" : "unlock");
  }

 private:
  // They wait in the red zone.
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
};

}  // namespace

bool AddFastPathOfLocks(host::RuntimeCall call) {
  std::array<uint8_t, 1024> buffer;
  const void*& stub = stubs.runtime_calls[static_cast<int>(call)];
  stub = LockStubGenerator(buffer).Generate(call == host::RuntimeCall::kLock, stub);
  return stub != nullptr;
}

}  // namespace fathom::vm
