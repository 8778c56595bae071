#include "runtime/bare/thread.h"

#include <pthread.h>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <utility>

#include "absl/strings/str_cat.h"
#include "compiler/bytecode/descriptor.h"
#include "compiler/bytecode/modified_utf8.h"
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

// The exceptions of one call. There are no stack maps, so one is reused only once no word of the stack, on
// which the stub has saved all registers, equals its address.
class ExceptionPool {
 public:
  ThrowableObject* New(uint32_t klass, std::span<const uintptr_t> stack) {
    if (objects_.size() >= next_sweep_) Sweep(stack);
    return objects_.emplace_back(new ThrowableObject{.header = {klass}}).get();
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

}  // namespace

// What r15 points to. It lives in Enter's frame.
struct Thread {
  bool has_avx512;
  uintptr_t stack_limit;
  ThrowableObject* pending_exception;
  uint64_t runtime_arguments[host::kMaxRuntimeArguments];
  const uint8_t* stubs[host::kRuntimeCallCount];
  const BareHost* host;
  // Made when the first is thrown.
  std::unique_ptr<ExceptionPool>* exceptions;
};

extern "C" {
#pragma GCC visibility push(hidden)
void FathomBareEnter(Thread* thread, const void* code, CallFrame* frame);
bool FathomBareRuntimeCall(Thread* thread, RuntimeCall call, const uintptr_t* stack_pointer);
extern const uint8_t kFathomBareStubs[], kFathomBareConstructor[], kFathomBareConstructorWithMessage[];
#pragma GCC visibility pop
}

static_assert(offsetof(Thread, has_avx512) == 0 && offsetof(ThrowableObject, message) == 8);
static_assert(offsetof(CallFrame, floats) == 48 && offsetof(CallFrame, stack) == 112);
static_assert(host::kRuntimeCallCount <= 32);

asm(R"(
  .pushsection .text
  .intel_syntax noprefix

  .globl FathomBareEnter
  .hidden FathomBareEnter
  .type FathomBareEnter, @function
FathomBareEnter:
  .cfi_startproc
  .irp saved, rbp, rbx, r12, r13, r14, r15, rdx
  push \saved
  .cfi_adjust_cfa_offset 8
  .cfi_rel_offset \saved, 0
  .endr
  mov r15, rdi
  mov rax, rsi
  mov r10, rdx
  # No register survives to remember a variable size, so the stack arguments get room for any method's.
  sub rsp, 2048
  .cfi_adjust_cfa_offset 2048
  mov rcx, [r10 + 120]
  test rcx, rcx
  jz 2f
  mov rsi, [r10 + 112]
1:
  mov rdx, [rsi + 8 * rcx - 8]
  mov [rsp + 8 * rcx - 8], rdx
  dec rcx
  jnz 1b
2:
  .irp n, 0, 1, 2, 3, 4, 5, 6, 7
  vmovq xmm\n, qword ptr [r10 + 48 + 8 * \n]
  .endr
  mov rdi, [r10]
  mov rsi, [r10 + 8]
  mov rdx, [r10 + 16]
  mov rcx, [r10 + 24]
  mov r8, [r10 + 32]
  mov r9, [r10 + 40]
  call rax
  add rsp, 2048
  pop rdx
  .cfi_adjust_cfa_offset -2056
  mov [rdx], rax
  vmovq qword ptr [rdx + 48], xmm0
  vzeroupper
  .irp saved, r15, r14, r13, r12, rbx, rbp
  pop \saved
  .cfi_adjust_cfa_offset -8
  .endr
  ret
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
  cmp byte ptr [r15], 0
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
  cmp byte ptr [r15], 0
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

absl::string_view ExceptionClassOf(Failure failure) {
  switch (failure) {
    case Failure::kNullPointer: return "java/lang/NullPointerException";
    case Failure::kIndexOutOfBounds: return "java/lang/ArrayIndexOutOfBoundsException";
    case Failure::kClassCast: return "java/lang/ClassCastException";
    case Failure::kArrayStore: return "java/lang/ArrayStoreException";
    case Failure::kNegativeArraySize: return "java/lang/NegativeArraySizeException";
    default: return "java/lang/ArithmeticException";
  }
}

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

[[gnu::noinline]] std::unique_ptr<Exception> Describe(const ThrowableObject& thrown) {
  return std::make_unique<Exception>(
      Exception{bytecode::ExternalName(ClassRecord::At(thrown.header.klass).klass->name), MessageOf(thrown)});
}

struct StackBounds {
  uintptr_t low = 0;
  size_t size = 0;
};

[[gnu::noinline]] StackBounds FindStackBounds() {
  StackBounds bounds;
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return bounds;
  void* low = nullptr;
  if (pthread_attr_getstack(&attributes, &low, &bounds.size) == 0)
    bounds.low = reinterpret_cast<uintptr_t>(low);
  pthread_attr_destroy(&attributes);
  return bounds;
}

uintptr_t StackLimit(uintptr_t stack_pointer) {
  // This model spares a shared library a function call for each use.
  [[gnu::tls_model("initial-exec")]] static thread_local constinit std::optional<StackBounds> bounds;
  if (!bounds.has_value()) [[unlikely]]
    bounds = FindStackBounds();
  if (stack_pointer - bounds->low >= bounds->size) return stack_pointer - kForeignStackBytes;
  return bounds->low + host::kStackReserve + kRuntimeStackBytes;
}

}  // namespace

bool FathomBareRuntimeCall(Thread* thread, RuntimeCall call, const uintptr_t* stack_pointer) {
  uint64_t* const arguments = thread->runtime_arguments;
  const std::span<const uintptr_t> stack(stack_pointer, reinterpret_cast<const uintptr_t*>(thread));
  std::unique_ptr<ExceptionPool>& exceptions = *thread->exceptions;
  if (exceptions == nullptr) exceptions = std::make_unique<ExceptionPool>();
  const auto raise = [&](absl::string_view name) {
    return thread->pending_exception = exceptions->New(thread->host->BuiltIn(name)->record->address(), stack);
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

std::unique_ptr<Exception> Enter(const Entry& entry, CallFrame& frame) {
  std::unique_ptr<ExceptionPool> exceptions;
  Thread thread;
  thread.exceptions = &exceptions;
  thread.has_avx512 = entry.has_avx512;
  thread.stack_limit = StackLimit(reinterpret_cast<uintptr_t>(&thread));
  thread.pending_exception = nullptr;
  for (int i = 0; i < host::kRuntimeCallCount; ++i) thread.stubs[i] = kFathomBareStubs + i * kStubBytes;
  thread.host = entry.host;
  FathomBareEnter(&thread, entry.code, &frame);
  return thread.pending_exception != nullptr ? Describe(*thread.pending_exception) : nullptr;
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
