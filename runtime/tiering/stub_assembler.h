// What the generators of stubs share: the calling convention's registers, and the ways out of a stub.
#pragma once

#include <xbyak/xbyak.h>

#include <cstddef>
#include <cstdint>
#include <span>

#include "compiler/support/check.h"
#include "runtime/threads/thread.h"
#include "runtime/tiering/code_cache.h"
#include "runtime/tiering/stubs.h"

// No record of the VM has a virtual base, which is all that offsetof needs in practice.
#pragma GCC diagnostic ignored "-Winvalid-offsetof"

namespace fathom::vm {

// The code must not depend on its own address.
class StubAssembler : public Xbyak::CodeGenerator {
 protected:
  explicit StubAssembler(std::span<uint8_t> buffer) : CodeGenerator(buffer.size(), buffer.data()) {
    setDefaultJmpNEAR(true);
  }

  // Copies the code to the cache, for good. Null if there is no room.
  const uint8_t* Install(absl::string_view name) const {
    FATHOM_CHECK(Xbyak::GetError() == 0 && !hasUndefinedLabel());
    return CodeCache::Get().AddStub({getCode(), getSize()}, name);
  }

  template <typename Function>
  void CallWithThread(Function* function) {
    mov(rdi, r15);
    mov(rax, reinterpret_cast<uintptr_t>(function));
    call(rax);
  }

  Xbyak::Address PendingException() const { return dword[r15 + offsetof(Thread, pending_exception)]; }

  // Sets the carry flag if an exception is pending.
  void ReturnWithException() {
    cmp(PendingException(), 1);
    cmc();
    ret();
  }

  // To and from the RegisterArguments at `place`.
  void SaveArguments(const Xbyak::RegExp& place) {
    for (int i = 0; i < kIntegerArgumentRegisters; ++i) mov(IntegerArgument(place, i), arguments_[i]);
    for (int i = 0; i < kFloatArgumentRegisters; ++i) vmovsd(FloatArgument(place, i), Xbyak::Xmm(i));
  }
  void LoadArguments(const Xbyak::RegExp& place) {
    for (int i = 0; i < kIntegerArgumentRegisters; ++i) mov(arguments_[i], IntegerArgument(place, i));
    for (int i = 0; i < kFloatArgumentRegisters; ++i) vmovsd(Xbyak::Xmm(i), FloatArgument(place, i));
  }

  const Xbyak::Reg64 arguments_[kIntegerArgumentRegisters] = {rdi, rsi, rdx, rcx, r8, r9};

 private:
  Xbyak::Address IntegerArgument(const Xbyak::RegExp& place, int i) const {
    return qword[place + offsetof(RegisterArguments, integers) + 8 * i];
  }
  Xbyak::Address FloatArgument(const Xbyak::RegExp& place, int i) const {
    return qword[place + offsetof(RegisterArguments, floats) + 8 * i];
  }
};

}  // namespace fathom::vm
