#include "runtime/bare/thread.h"

#include <pthread.h>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <utility>

#include "absl/strings/str_cat.h"
#include "compiler/bytecode/descriptor.h"
#include "compiler/bytecode/modified_utf8.h"
#include "compiler/host/failure_class.h"
#include "compiler/support/check.h"
#include "runtime/bare/bare_host.h"

namespace fathom::bare {
namespace {

using host::Failure;
using host::RuntimeCall;

// Room for the runtime's own frames, below what compiled code may use.
constexpr uintptr_t kRuntimeStackBytes = 16 << 10;
// What a call may use of a stack whose bounds are unknown, such as a coroutine's.
constexpr uintptr_t kForeignStackBytes = 32 << 10;
constexpr int kStubBytes = 16;

}  // namespace

// The exceptions of one call. There are no stack maps, so one is reused only once no word of the stack, on
// which the stub has saved all registers, equals its address.
class ExceptionPool {
 public:
  ThrowableObject* New(uint32_t klass, std::span<const uintptr_t> stack) {
    if (objects_.size() >= next_sweep_) Sweep(stack);
    return objects_.emplace_back(new ThrowableObject{.header = {klass, 0}}).get();
  }

 private:
  [[gnu::no_sanitize_address]] void Sweep(std::span<const uintptr_t> stack) {
    std::vector<uintptr_t> words;
    for (size_t i = 0; i < stack.size(); ++i) words.push_back(uintptr_t{stack.data()[i]});
    std::sort(words.begin(), words.end());
    std::erase_if(objects_, [&](const std::unique_ptr<ThrowableObject>& object) {
      return !std::binary_search(words.begin(), words.end(), reinterpret_cast<uintptr_t>(object.get()));
    });
    next_sweep_ = objects_.size() + words.size();
  }

  std::vector<std::unique_ptr<ThrowableObject>> objects_;
  size_t next_sweep_ = 64;
};

constinit thread_local Thread own_thread = {};

extern "C" {
#pragma GCC visibility push(hidden)
bool FathomBareRuntimeCall(Thread* thread, RuntimeCall call, const uintptr_t* stack_pointer);
extern const uint8_t kFathomBareStubs[], kFathomBareConstructor[], kFathomBareConstructorWithMessage[];
#pragma GCC visibility pop
}

static_assert(offsetof(Entry, has_avx512) == 0 && offsetof(Entry, code) == 8);
static_assert(offsetof(Thread, entry) == 0 && offsetof(Thread, stack_arguments) == 8);
static_assert(offsetof(Thread, stack_argument_count) == 16 && offsetof(ThrowableObject, message) == 8);
static_assert(host::kRuntimeCallCount <= 32);

asm(R"(
  .pushsection .text
  .intel_syntax noprefix

  .p2align 6
  .globl FathomBareEnter
  .type FathomBareEnter, @function
FathomBareEnter:
  .cfi_startproc
  mov rax, [rsp + 8]
  .irp saved, rbp, rbx, r12, r13, r14, r15
  push \saved
  .cfi_adjust_cfa_offset 8
  .cfi_rel_offset \saved, 0
  .endr
  mov r15, rax
  # No register survives to remember a variable size, so the stack arguments get room for any method's.
  sub rsp, 2056
  .cfi_adjust_cfa_offset 2056
  mov r10, [rax + 16]
  test r10, r10
  jnz 2f
1:
  mov rax, [rax]
  call [rax + 8]
  .cfi_remember_state
  add rsp, 2056
  .cfi_adjust_cfa_offset -2056
  .irp saved, r15, r14, r13, r12, rbx, rbp
  pop \saved
  .cfi_adjust_cfa_offset -8
  .endr
  ret
  .cfi_restore_state
2:
  mov r11, [rax + 8]
  mov r11, [r11 + 8 * r10 - 8]
  mov [rsp + 8 * r10 - 8], r11
  dec r10
  jnz 2b
  jmp 1b
  .cfi_endproc
  .size FathomBareEnter, . - FathomBareEnter

  # Stub n pushes n. The shared part saves every register around FathomBareRuntimeCall.
  .p2align 4
  .globl kFathomBareStubs
  .hidden kFathomBareStubs
kFathomBareStubs:
  .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
  push \n
  jmp 3f
  .p2align 4
  .endr
3:
  .irp saved, rax, rcx, rdx, rbx, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14
  push \saved
  .endr
  sub rsp, 256
  .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15
  vmovq qword ptr [rsp + 8 * \n], xmm\n
  .endr
  mov rcx, [r15]
  cmp byte ptr [rcx], 0
  je 4f
  .irp n, 16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
  vmovq qword ptr [rsp + 8 * \n], xmm\n
  .endr
4:
  vzeroupper
  mov rdi, r15
  mov esi, [rsp + 368]
  mov rdx, rsp
  call FathomBareRuntimeCall
  .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15
  vmovq xmm\n, qword ptr [rsp + 8 * \n]
  .endr
  mov rcx, [r15]
  cmp byte ptr [rcx], 0
  je 5f
  .irp n, 16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
  vmovq xmm\n, qword ptr [rsp + 8 * \n]
  .endr
5:
  add rsp, 256
  add al, 255  # Sets the carry flag if the call returned true.
  .irp saved, r14, r13, r12, r11, r10, r9, r8, rdi, rsi, rbp, rbx, rdx, rcx, rax
  pop \saved
  .endr
  lea rsp, [rsp + 8]
  ret

  .globl kFathomBareConstructor, kFathomBareConstructorWithMessage
  .hidden kFathomBareConstructor, kFathomBareConstructorWithMessage
kFathomBareConstructorWithMessage:
  mov [rdi + 8], rsi
kFathomBareConstructor:
  clc
  ret

  .att_syntax
  .popsection
)");

namespace {

std::string MessageOf(const ThrowableObject& object) {
  if (object.message != nullptr) return bytecode::ModifiedUtf8ToUtf8(object.message->text);
  switch (object.failure.value_or(Failure::kNullPointer)) {
    case Failure::kIndexOutOfBounds:
      return absl::StrCat("Index ", object.operands[0], " out of bounds for length ", object.operands[1]);
    case Failure::kDivisionByZero: return "/ by zero";
    case Failure::kIntOverflow: return "integer overflow";
    case Failure::kLongOverflow: return "long overflow";
    default: return "";
  }
}

// Empty if the C library does not know it.
std::span<const char> FindStack() {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return {};
  void* low = nullptr;
  size_t size = 0;
  pthread_attr_getstack(&attributes, &low, &size);
  pthread_attr_destroy(&attributes);
  return {static_cast<const char*>(low), size};
}

}  // namespace

void PrepareSpare(Thread& spare) {
  constexpr size_t kReserve = host::kStackReserve + kRuntimeStackBytes;
  spare = {};
  for (int i = 0; i < host::kRuntimeCallCount; ++i) spare.stubs[i] = kFathomBareStubs + i * kStubBytes;
  Thread& own = own_thread;
  if (own.stack_limit == 0) {
    const std::span<const char> stack = FindStack();
    std::ranges::copy(spare.stubs, own.stubs);
    own.stack_limit = reinterpret_cast<uintptr_t>(stack.data()) + kReserve;
    std::atomic_signal_fence(std::memory_order_seq_cst);
    own.stack_room = std::max(stack.size(), kReserve) - kReserve;
  }
  const auto here = reinterpret_cast<uintptr_t>(&spare);
  const bool is_own_stack = here - (own.stack_limit - kReserve) < own.stack_room + kReserve;
  spare.stack_limit = is_own_stack ? own.stack_limit : here - kForeignStackBytes;
}

std::unique_ptr<Exception> TakeException(Thread& thread) {
  const std::unique_ptr<ExceptionPool> exceptions(std::exchange(thread.exceptions, nullptr));
  const ThrowableObject* thrown = std::exchange(thread.pending_exception, nullptr);
  std::atomic_signal_fence(std::memory_order_seq_cst);
  thread.entry = nullptr;
  if (thrown == nullptr) return nullptr;
  return std::make_unique<Exception>(Exception{
      bytecode::ExternalName(ClassRecord::At(thrown->header.klass).klass->name), MessageOf(*thrown)});
}

bool FathomBareRuntimeCall(Thread* thread, RuntimeCall call, const uintptr_t* stack_pointer) {
  uint64_t* const arguments = thread->runtime_arguments;
  const std::span<const uintptr_t> stack(stack_pointer,
                                         reinterpret_cast<const uintptr_t*>(thread->stack_top));
  if (thread->exceptions == nullptr) thread->exceptions = new ExceptionPool;
  ExceptionPool* const exceptions = thread->exceptions;
  const auto raise = [&](absl::string_view name) {
    return thread->pending_exception =
               exceptions->New(thread->entry->host->BuiltIn(name)->record->address(), stack);
  };
  switch (call) {
    case RuntimeCall::kStackCheck: raise("java/lang/StackOverflowError"); return true;
    case RuntimeCall::kThrow: {
      const auto failure = static_cast<Failure>(arguments[0]);
      ThrowableObject* const exception = raise(ExceptionClassOf(failure));
      exception->failure = failure;
      exception->operands[0] = static_cast<int32_t>(arguments[1]);
      exception->operands[1] = static_cast<int32_t>(arguments[2]);
      return true;
    }
    case RuntimeCall::kNewInstance:
      arguments[0] = reinterpret_cast<uintptr_t>(exceptions->New(static_cast<uint32_t>(arguments[0]), stack));
      return false;
    // Admit refuses every bytecode that could lead to another call.
    default: FailInvariant(__FILE__, __LINE__, InfoOf(call).name);
  }
}

Entry EntryOf(BareHost& host, const void* code) {
  Entry entry = {host.target().Has(host::CpuFeature::kAvx512), code, &host, {}};
  for (size_t kind = 0; kind < std::size(entry.array_classes); ++kind) {
    entry.array_classes[kind] =
        static_cast<const Class*>(host.PrimitiveArrayOf(static_cast<JavaKind>(kind)))->record->address();
  }
  return entry;
}

const host::Layout& BareLayout() {
  static constexpr host::Layout kLayout = [] {
    host::Layout layout;
    layout.reference_size_log2 = 3;
    layout.reference_shift = 0;
    layout.card_shift = 0;
    layout.array_length = offsetof(ArrayObject, length);
    layout.array_data = offsetof(ArrayObject, data);
    layout.array_data_is_indirect = true;
    layout.class_display = offsetof(ClassRecord, display);
    layout.class_supertypes = offsetof(ClassRecord, supertypes);
    layout.class_supertypes_mask = offsetof(ClassRecord, supertypes_mask);
    layout.class_supertype_hash = offsetof(ClassRecord, supertype_hash);
    layout.class_super = offsetof(ClassRecord, super);
    layout.class_component = layout.class_array_class = layout.class_instance_size =
        offsetof(ClassRecord, zero);
    layout.class_element_kind = offsetof(ClassRecord, element_kind);
    layout.class_is_initialized = offsetof(ClassRecord, is_initialized);
    layout.method_entry = offsetof(MethodRecord, entry);
    layout.thread_stack_limit = offsetof(Thread, stack_limit);
    layout.thread_pending_exception = offsetof(Thread, pending_exception);
    layout.thread_runtime_arguments = offsetof(Thread, runtime_arguments);
    layout.thread_runtime_stubs = offsetof(Thread, stubs);
    return layout;
  }();
  return kLayout;
}

const void* ConstructorEntry(bool takes_message) {
  return takes_message ? kFathomBareConstructorWithMessage : kFathomBareConstructor;
}

}  // namespace fathom::bare
