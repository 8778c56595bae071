#include "runtime/tiering/stubs.h"

#include <cstddef>
#include <vector>

#include "runtime/tiering/calls.h"
#include "runtime/tiering/deoptimization.h"
#include "runtime/tiering/lock_stubs.h"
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
    push(static_cast<uint32_t>(call));
    jmp(call_runtime_);
  }

  const int vector_registers_;
  const Xbyak::Reg64 callee_saved_[6] = {rbx, rbp, r12, r13, r14, r15};
  Label call_runtime_;
};

}  // namespace

bool GenerateStubs(bool has_avx512) {
  std::vector<uint8_t> buffer(kBufferSize);
  return StubGenerator(buffer, has_avx512).Generate() && AddFastPathOfLocks(RuntimeCall::kLock) &&
         AddFastPathOfLocks(RuntimeCall::kUnlock);
}

}  // namespace fathom::vm
