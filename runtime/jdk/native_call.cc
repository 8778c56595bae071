#include "runtime/jdk/native_call.h"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <bit>
#include <string>

#include "absl/strings/str_cat.h"
#include "compiler/support/check.h"
#include "runtime/classes/class_loader.h"
#include "runtime/classes/exceptions.h"
#include "runtime/classes/java_call.h"
#include "runtime/classes/java_string.h"
#include "runtime/jdk/jni/local_frame.h"
#include "runtime/jdk/jni/names.h"
#include "runtime/jdk/native_table.h"
#include "runtime/jdk/vm_state.h"
#include "runtime/jdk/well_known.h"

namespace fathom::vm {
namespace {

constexpr uintptr_t kDirectBit = uintptr_t{1} << kDirectBindingBit;

// The arguments of a C function, placed as the System V ABI places them.
class CArguments {
 public:
  void AddInteger(uint64_t bits) { (integer_count_ < 6 ? integers_[integer_count_++] : Spill()) = bits; }
  void AddPointer(const void* pointer) { AddInteger(reinterpret_cast<uintptr_t>(pointer)); }
  void AddFloatingPoint(uint64_t bits) { (float_count_ < 8 ? floats_[float_count_++] : Spill()) = bits; }

  // It comes back in rax and xmm0, so it catches a result of any type.
  struct Result {
    uint64_t integer;
    double floating_point;
  };

  Result Call(const void* function) const {
    return stack_count_ <= kFewWords ? CallWithStack<kFewWords>(function)
                                     : CallWithStack<kMostWords>(function);
  }

 private:
  static constexpr size_t kFewWords = 4;
  static constexpr size_t kMostWords = 256;

  uint64_t& Spill() { return stack_[stack_count_++]; }

  // An array that is passed by value lies where stack arguments do, and a callee ignores what it does not
  // need.
  template <size_t kWords>
  Result CallWithStack(const void* function) const {
    using Word = uint64_t;
    using Function = Result(Word, Word, Word, Word, Word, Word, double, double, double, double, double,
                            double, double, double, std::array<Word, kWords>);
    std::array<Word, kWords> stack = {};
    if (stack_count_ != 0) std::copy_n(stack_, stack_count_, stack.begin());
    const auto& i = integers_;
    const auto f = std::bit_cast<std::array<double, 8>>(floats_);
    return reinterpret_cast<Function*>(const_cast<void*>(function))(
        i[0], i[1], i[2], i[3], i[4], i[5], f[0], f[1], f[2], f[3], f[4], f[5], f[6], f[7], stack);
  }

  std::array<uint64_t, 6> integers_ = {};
  std::array<uint64_t, 8> floats_ = {};
  uint64_t stack_[kMostWords];
  size_t integer_count_ = 0;
  size_t float_count_ = 0;
  size_t stack_count_ = 0;
};

Value ResultOf(JavaKind kind, CArguments::Result result) {
  switch (kind) {
    case JavaKind::kVoid: return {};
    case JavaKind::kBoolean: return static_cast<uint8_t>(result.integer) != 0;
    case JavaKind::kLong: return Value::FromBits(result.integer);
    case JavaKind::kFloat: return Value(result.floating_point).AsFloat();
    case JavaKind::kDouble: return result.floating_point;
    case JavaKind::kReference: return *HandleOf(std::bit_cast<jobject>(result.integer));
    default: return Narrow(kind, static_cast<int32_t>(result.integer));
  }
}

[[gnu::noinline]] Value CallJniFunction(Thread* thread, Method* method, const void* function,
                                        const Value* arguments) {
  CArguments c_arguments;
  c_arguments.AddPointer(EnvOf(thread));
  // The collector keeps that field current, so it serves as a handle.
  if (method->is_static) c_arguments.AddPointer(&method->owner()->mirror);
  for (const JavaKind kind : method->parameters) {
    const Value* argument = arguments++;
    if (kind == JavaKind::kReference) {
      c_arguments.AddPointer(JniObject(HandleOfSlot(argument)));
    } else if (kind == JavaKind::kFloat || kind == JavaKind::kDouble) {
      c_arguments.AddFloatingPoint(argument->bits);
    } else {
      c_arguments.AddInteger(kind == JavaKind::kLong ? argument->AsLong() : argument->AsInt());
    }
  }

  const LocalFrame frame(thread);
  EnterSafeState(thread);
  const CArguments::Result result = c_arguments.Call(function);
  EnterJavaState(thread);
  // With an exception, the function may have returned anything.
  return thread->has_exception() ? Value() : ResultOf(method->result, result);
}

const void* FindSymbol(Thread* thread, ClassLoader* loader, const std::string& symbol) {
  if (symbol.empty()) return nullptr;
  if (loader->is_boot()) {
    if (const void* function = dlsym(vm_state().libjava, symbol.c_str())) return function;
  }
  const Ref name = NewString(thread, symbol);
  if (!name) return nullptr;
  const Value address = CallStatic(thread, known_classes.class_loader, "findNative",
                                   "(Ljava/lang/ClassLoader;Ljava/lang/String;)J", {loader->object, name});
  return thread->has_exception() ? nullptr : std::bit_cast<const void*>(address.bits);
}

const Native* BuiltInNative(const Method* method) {
  return method->owner()->loader->is_boot() ? FindNative(*method) : nullptr;
}

[[gnu::noinline]] bool BindNative(Thread* thread, Method* method) {
  if (const Native* native = BuiltInNative(method)) {
    FATHOM_CHECK(std::ranges::equal(method->parameters, native->kinds.first(native->kinds.size() - 1)) &&
                 method->result == native->kinds.back());
    RegisterDirectNative(method, native->direct);
    return true;
  }
  const Class* holder = method->owner();
  const void* function = FindSymbol(thread, holder->loader, ShortJniName(holder->name, method->name));
  if (function == nullptr && !thread->has_exception()) {
    function =
        FindSymbol(thread, holder->loader, LongJniName(holder->name, method->name, method->descriptor));
  }
  if (thread->has_exception()) return false;
  if (function == nullptr) {
    return Throw(thread, kUnsatisfiedLinkError, absl::StrCat("'", method->PrettyName(), "'"));
  }
  method->native_binding = function;
  return true;
}

}  // namespace

Value InvokeNative(Thread* thread, Method* method, const Value* arguments) {
  const void* binding;
  while ((binding = method->native_binding.load(std::memory_order_acquire)) == nullptr) [[unlikely]] {
    if (!BindNative(thread, method)) return {};
  }
  if (!IsDirectBinding(binding)) return CallJniFunction(thread, method, binding, arguments);
  const HandleScope scope(thread);
  return reinterpret_cast<DirectNative>(reinterpret_cast<uintptr_t>(binding) & ~kDirectBit)(thread,
                                                                                            arguments);
}

void RegisterNative(Method* method, const void* function) { method->native_binding = function; }

void RegisterDirectNative(Method* method, DirectNative function) {
  method->native_binding = reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(function) | kDirectBit);
}

}  // namespace fathom::vm
