#include "runtime/tiering/runtime_calls.h"

#include <algorithm>
#include <iterator>

#include "absl/container/inlined_vector.h"
#include "compiler/support/check.h"
#include "runtime/classes/dispatch.h"
#include "runtime/classes/exceptions.h"
#include "runtime/classes/java_call.h"
#include "runtime/classes/linking.h"
#include "runtime/flags.h"
#include "runtime/heap/heap.h"
#include "runtime/threads/async_requests.h"
#include "runtime/threads/monitor.h"
#include "runtime/tiering/compiled_method.h"
#include "runtime/tiering/deoptimization.h"
#include "runtime/tiering/policy.h"
#include "runtime/tiering/tiering.h"

namespace fathom::vm {
namespace {

using host::Failure;
using host::RuntimeCall;

class RuntimeCallHandler {
 public:
  RuntimeCallHandler(Thread* thread, RuntimeStubFrame* stub)
      : thread_(thread), exit_(thread, &stub->return_address, &stub->registers) {
    // Java code that runs meanwhile reuses the thread's slots.
    std::copy_n(thread->runtime_arguments, std::size(arguments_), arguments_);
  }

  uint32_t Handle(RuntimeCall call) {
    switch (call) {
      case RuntimeCall::kStackCheck: thread_->HandleStackLimit(); break;
      case RuntimeCall::kSafepoint: PollInLoop(); break;
      case RuntimeCall::kDeoptimize: Trap(); break;
      case RuntimeCall::kNewInstance: return Allocated(AllocateInstance(thread_, ClassAt(0)));
      case RuntimeCall::kNewArray: return Allocated(AllocateArray(thread_, ClassAt(0), IntAt(1)));
      case RuntimeCall::kNewUnzeroedArray:
        return Allocated(AllocateUnzeroedArray(thread_, ClassAt(0), IntAt(1)));
      case RuntimeCall::kNewFinalizable: return Instantiate(thread_, ClassAt(0)).bits();
      case RuntimeCall::kNewMultiArray: return NewMultiArray(thread_, ClassAt(0), IntsOf(RefAt(1))).bits();
      case RuntimeCall::kInitializeClass: Initialize(thread_, ClassAt(0)); break;
      case RuntimeCall::kLock: MonitorEnter(thread_, RefAt(0)); break;
      case RuntimeCall::kUnlock: MonitorExit(thread_, RefAt(0)); break;
      case RuntimeCall::kLookupInterfaceMethod: return InterfaceMethodAt(ClassAt(0), IntAt(1))->address();
      case RuntimeCall::kThrow: ThrowFor(static_cast<Failure>(IntAt(0))); break;
      case RuntimeCall::kInvocationCountdown: OnInvocationCountdown(thread_, Caller().code->method()); break;
      case RuntimeCall::kBackEdgeCountdown: CountBackEdge(); break;
    }
    return 0;
  }

  CompiledFrame Caller() const { return CompiledFrame::Innermost(*thread_, exit_); }

 private:
  int32_t IntAt(int index) const { return static_cast<int32_t>(arguments_[index]); }
  Ref RefAt(int index) const { return Ref::FromBits(IntAt(index)); }
  Class* ClassAt(int index) const { return Class::At(IntAt(index)); }

  static absl::InlinedVector<int32_t, 4> IntsOf(Ref array) {
    return {array.data<int32_t>(), array.data<int32_t>() + array.length()};
  }

  uint32_t Allocated(Ref object) {
    if (object) [[likely]]
      return object.bits();
    const CompiledFrame frame = Caller();
    FATHOM_CHECK(frame.site->frame != host::kNoIndex);
    // The state may be that of an earlier bytecode. The interpreter then comes to the allocation, and fails.
    if (frame.code->tables().frames[frame.site->frame].resume == host::Resume::kReexecute) {
      thread_->TakeException();
    }
    DeoptimizeOnReturn(thread_, frame);
    return 0;
  }

  // Compiled code cannot throw here, but the interpreter can.
  void PollInLoop() {
    if (!ServeRequests(thread_)) DeoptimizeOnReturn(thread_, Caller());
  }

  void Trap() {
    const CompiledFrame frame = Caller();
    FATHOM_CHECK(frame.site->frame != host::kNoIndex);
    OnTrap(*frame.code, *frame.site);
    DeoptimizeOnReturn(thread_, frame);
  }

  void CountBackEdge() {
    const CompiledFrame frame = Caller();
    if (OnCompiledBackEdgeCountdown(thread_, *frame.code, *frame.site)) DeoptimizeOnReturn(thread_, frame);
  }

  Thrown ThrowFor(Failure failure) {
    switch (failure) {
      case Failure::kNullPointer: return ThrowNullPointer(thread_);
      case Failure::kIndexOutOfBounds: return ThrowIndexOutOfBounds(thread_, IntAt(1), IntAt(2));
      case Failure::kDivisionByZero: return ThrowDivisionByZero(thread_);
      case Failure::kClassCast: return ThrowClassCast(thread_, RefAt(1).klass(), ClassAt(2));
      case Failure::kArrayStore: return ThrowArrayStore(thread_, RefAt(1).klass());
      case Failure::kNegativeArraySize: return ThrowNegativeArraySize(thread_, IntAt(1));
      case Failure::kIntOverflow: return Throw(thread_, kArithmeticException, "integer overflow");
      case Failure::kLongOverflow: return Throw(thread_, kArithmeticException, "long overflow");
      default: FATHOM_UNREACHABLE();
    }
  }

  Thread* const thread_;
  const LinkedExit exit_;
  uint64_t arguments_[host::kMaxRuntimeArguments];
};

bool IsDueForStress(RuntimeCall call) {
  constexpr uint32_t kInterval = 7;
  static std::atomic<uint32_t> calls = 0;
  return host::InfoOf(call).is_safepoint && ++calls % kInterval == 0;
}

}  // namespace

void HandleRuntimeCall(Thread* thread, RuntimeStubFrame* stub) {
  const auto call = static_cast<RuntimeCall>(stub->call);
  RuntimeCallHandler handler(thread, stub);
  const uint32_t result = handler.Handle(call);
  if (flags.deoptimize_a_lot && IsDueForStress(call)) [[unlikely]]
    DeoptimizeOnReturn(thread, handler.Caller());
  thread->runtime_arguments[0] = result;
}

}  // namespace fathom::vm
