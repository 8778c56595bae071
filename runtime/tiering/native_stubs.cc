#include "runtime/tiering/native_stubs.h"

#include <cstddef>
#include <mutex>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "runtime/classes/class.h"
#include "runtime/interpreter/frame.h"
#include "runtime/jdk/jni/local_frame.h"
#include "runtime/jdk/native_call.h"
#include "runtime/threads/safepoint.h"
#include "runtime/tiering/calls.h"
#include "runtime/tiering/stub_assembler.h"

namespace fathom::vm {

struct ThreadOffsets {
  static constexpr size_t kHandlesTop = offsetof(Thread, handles) + offsetof(LocalHandles, top_);
};

using Xbyak::Label;
using Xbyak::RegExp;

// Beneath it lie the C function's stack arguments, and above it a Value for each parameter.
struct NativeStubFrame {
  // Only while a slow path runs.
  RegisterArguments saved;
  ExitFrame exit;
  InterpreterFrame frame;
  LocalFrame locals;
};

// The method stays in rbx and the top of its handles in rbp, which C preserves.
class NativeStubGenerator : public StubAssembler {
 public:
  NativeStubGenerator(std::span<uint8_t> buffer, const Method& method, bool is_direct)
      : StubAssembler(buffer),
        method_(method),
        is_direct_(is_direct),
        frame_offset_(8 * (method.parameters.size() + 2)),
        // With the return address, that keeps the stack aligned.
        frame_size_((frame_offset_ + sizeof(NativeStubFrame) + 8 * method.parameters.size()) | 8) {}

  const uint8_t* Generate(absl::string_view name) {
    Label interpret;
    mov(r11, qword[rax + offsetof(Method, native_binding)]);
    if (is_direct_) {
      btr(r11, kDirectBindingBit);
      jnc(interpret);
    } else {
      test(r11, r11);
      jle(interpret);
    }
    cmp(rsp, qword[r15 + offsetof(Thread, stack_limit)]);
    jbe(interpret);
    sub(rsp, frame_size_);
    mov(ebx, eax);
    mov(rbp, qword[r15 + ThreadOffsets::kHandlesTop]);
    StoreArguments();
    LinkFrames();
    is_direct_ ? CallDirect() : CallJni();

    L(interpret);
    mov(r11, reinterpret_cast<uintptr_t>(stubs.interpret));
    jmp(r11);
    return Install(name);
  }

 private:
  // What is rare at the end of a JNI call.
  static void FinishJniCall(Thread* thread) {
    thread->Poll();
    LocalFrame::Innermost(thread)->DropBookkeeping();
  }

  RegExp InFrame(size_t offset) const { return rsp + frame_offset_ + offset; }
  RegExp Argument(size_t index) const { return InFrame(sizeof(NativeStubFrame) + 8 * index); }

  void StoreArguments() {
    ArgumentPlacer placer;
    for (size_t i = 0; const JavaKind kind : method_.parameters) {
      const Xbyak::Address value = qword[Argument(i++)];
      const ArgumentPlace place = placer.Next(kind);
      if (place.is_on_stack) {
        mov(rax, qword[rsp + frame_size_ + 8 + 8 * place.index]);
        mov(value, rax);
      } else if (IsFloating(kind)) {
        vmovsd(value, Xbyak::Xmm(place.index));
      } else {
        mov(value, arguments_[place.index]);
      }
    }
  }

  void StoreAddress(const RegExp& field, const RegExp& address) {
    lea(rax, ptr[address]);
    mov(qword[field], rax);
  }

  void Link(const RegExp& record, FrameLink::Kind kind) {
    mov(qword[record + offsetof(FrameLink, previous)], rax);
    mov(dword[record + offsetof(FrameLink, kind)], static_cast<uint32_t>(kind));
    lea(rax, ptr[record]);
  }

  // Of the method's frame, only what a stack walk reads is filled.
  void LinkFrames() {
    const RegExp exit = InFrame(offsetof(NativeStubFrame, exit));
    const RegExp frame = InFrame(offsetof(NativeStubFrame, frame));
    StoreAddress(exit + offsetof(ExitFrame, return_slot), rsp + frame_size_);
    mov(qword[exit + offsetof(ExitFrame, registers)], 0);
    mov(qword[frame + offsetof(InterpreterFrame, method)], rbx);
    mov(qword[frame + offsetof(InterpreterFrame, code)], 0);
    mov(qword[frame + offsetof(InterpreterFrame, pc)], 0);
    mov(dword[frame + offsetof(InterpreterFrame, lock_count)], 0);
    StoreAddress(frame + offsetof(InterpreterFrame, native_arguments), Argument(0));
    mov(rax, qword[r15 + offsetof(Thread, top_frame)]);
    Link(exit, FrameLink::Kind::kCompiled);
    Link(frame, FrameLink::Kind::kInterpreted);
    mov(qword[r15 + offsetof(Thread, top_frame)], rax);
  }

  void Leave() {
    mov(qword[r15 + ThreadOffsets::kHandlesTop], rbp);
    mov(rcx, qword[InFrame(offsetof(NativeStubFrame, exit) + offsetof(FrameLink, previous))]);
    mov(qword[r15 + offsetof(Thread, top_frame)], rcx);
    add(rsp, frame_size_);
    ReturnWithException();
  }

  void CallDirect() {
    mov(rdi, r15);
    lea(rsi, ptr[Argument(0)]);
    call(r11);
    if (IsFloating(method_.result)) {
      vmovq(xmm0, rax);
    } else if (method_.result != JavaKind::kLong) {
      mov(eax, eax);
    }
    Leave();
  }

  // The changes of state are those of safepoint.h.
  void CallJni() {
    const RegExp saved = InFrame(offsetof(NativeStubFrame, saved));
    const RegExp locals = InFrame(offsetof(NativeStubFrame, locals));
    const Xbyak::Address state = dword[r15 + offsetof(Thread, state)];
    const Xbyak::Address stop_requested = dword[r15 + offsetof(Thread, stop_requested)];
    Label wake_stopper, woken, finish, finished;
    OpenLocalFrame(locals);
    PassToC();
    mov(eax, dword[r15 + offsetof(Thread, away_state)]);
    mov(state, eax);
    cmp(stop_requested, 0);
    jne(wake_stopper);
    L(woken);
    call(r11);
    mov(state, static_cast<uint32_t>(Thread::State::kJava));
    mov(ecx, stop_requested);
    or_(rcx, qword[locals + offsetof(LocalFrame, bookkeeping_)]);
    jnz(finish);
    L(finished);
    ConvertResult();
    mov(qword[r15 + offsetof(Thread, jdk_data)], r12);
    Leave();

    L(wake_stopper);
    SaveArguments(saved);
    mov(r13, r11);
    CallWithThread(WakeStopper);
    mov(r11, r13);
    LoadArguments(saved);
    jmp(woken);

    L(finish);
    mov(r13, rax);
    vmovq(r14, xmm0);
    CallWithThread(FinishJniCall);
    mov(rax, r13);
    vmovq(xmm0, r14);
    jmp(finished);
  }

  // No destructor runs, so the outer frame can wait in r12.
  void OpenLocalFrame(const RegExp& locals) {
    mov(r12, qword[r15 + offsetof(Thread, jdk_data)]);
    mov(qword[locals + offsetof(LocalFrame, thread_)], r15);
    mov(qword[locals + offsetof(LocalFrame, start_)], rbp);
    mov(qword[locals + offsetof(LocalFrame, bookkeeping_)], 0);
    StoreAddress(r15 + offsetof(Thread, jdk_data), locals);
  }

  // Compiled code's convention is C's, so only the JNIEnv and the class move the arguments along.
  void PassToC() {
    ArgumentPlacer placer;
    mov(arguments_[placer.Next(JavaKind::kLong).index], r15);
    if (method_.is_static) {
      const Xbyak::Reg64& mirror = arguments_[placer.Next(JavaKind::kReference).index];
      mov(mirror, qword[rbx + offsetof(Method, holder)]);
      add(mirror, offsetof(Class, mirror));
    }
    for (size_t i = 0; const JavaKind kind : method_.parameters) {
      const RegExp value = Argument(i++);
      const ArgumentPlace place = placer.Next(kind);
      if (IsFloating(kind) && !place.is_on_stack) continue;
      const Xbyak::Reg64& to = place.is_on_stack ? rax : arguments_[place.index];
      if (kind == JavaKind::kReference) {
        mov(to.cvt32(), dword[value]);
        lea(r10, ptr[value]);
        test(to, to);
        cmovnz(to, r10);
      } else {
        mov(to, qword[value]);
      }
      if (place.is_on_stack) mov(qword[rsp + 8 * place.index], to);
    }
  }

  // C leaves the bits beyond a narrow result undefined.
  void ConvertResult() {
    switch (method_.result) {
      case JavaKind::kBoolean:
        test(al, al);
        setnz(al);
        return movzx(eax, al);
      case JavaKind::kByte: return movsx(eax, al);
      case JavaKind::kChar: return movzx(eax, ax);
      case JavaKind::kShort: return movsx(eax, ax);
      case JavaKind::kInt: return mov(eax, eax);
      case JavaKind::kReference: return ResolveHandle();
      default: return;
    }
  }

  // With an exception, the function may have returned anything.
  void ResolveHandle() {
    Label done;
    mov(rcx, rax);
    xor_(eax, eax);
    test(rcx, rcx);
    jz(done);
    cmp(PendingException(), 0);
    jne(done);
    mov(eax, dword[rcx]);
    L(done);
  }

  const Method& method_;
  const bool is_direct_;
  const uint32_t frame_offset_;
  const uint32_t frame_size_;
};

namespace {

// As in "static JNI (JL)V". An argument that is narrower than a long is passed as one.
std::string ShapeOf(const Method& method, bool is_direct) {
  std::string shape = is_direct ? "native (" : method.is_static ? "static JNI (" : "JNI (";
  for (const JavaKind kind : method.parameters) {
    shape += IsFloating(kind) ? 'D' : kind == JavaKind::kReference && !is_direct ? 'L' : 'J';
  }
  return shape + ')' + DescriptorLetter(method.result);
}

const uint8_t* StubFor(const Method& method, bool is_direct) {
  constexpr size_t kFixedBytes = 1024;
  constexpr size_t kBytesPerParameter = 64;
  static std::mutex mutex;
  static auto& by_shape = *new absl::flat_hash_map<std::string, const uint8_t*>;
  const std::lock_guard lock(mutex);
  const auto [entry, is_new] = by_shape.try_emplace(ShapeOf(method, is_direct));
  if (is_new) {
    std::vector<uint8_t> buffer(kFixedBytes + kBytesPerParameter * method.parameters.size());
    entry->second = NativeStubGenerator(buffer, method, is_direct).Generate(entry->first);
  }
  return entry->second;
}

}  // namespace

void InstallNativeStub(Method* method) {
  const void* binding = method->native_binding.load(std::memory_order_acquire);
  if (binding == nullptr || method->is_synchronized) return;
  if (const uint8_t* stub = StubFor(*method, IsDirectBinding(binding))) {
    method->tiering.entry.store(stub, std::memory_order_release);
  }
}

}  // namespace fathom::vm
