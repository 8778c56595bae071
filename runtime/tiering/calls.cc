#include "runtime/tiering/calls.h"

#include <alloca.h>

#include <utility>
#include <vector>

#include "runtime/classes/class.h"
#include "runtime/interpreter/interpreter.h"
#include "runtime/tiering/compiled_method.h"
#include "runtime/tiering/native_stubs.h"
#include "runtime/tiering/policy.h"
#include "runtime/tiering/tiering.h"

namespace fathom::vm {

// A loop that is deoptimized and replaced again and again must not grow the stack. So the resumed frame hands
// its state back to the first replacement, and returns.
struct Replacement {
  const InterpreterFrame* frame;
  std::vector<uint64_t> state;
  const uint8_t* next_entry;
};

namespace {

// Calls `visit` with each parameter's number and its place by the calling convention. Returns how many lie on
// the stack.
template <typename Visit>
size_t ForEachArgument(const Method& method, RegisterArguments& registers, uint64_t* stack, Visit visit) {
  ArgumentPlacer placer;
  for (size_t i = 0; const JavaKind kind : method.parameters) {
    const auto [is_on_stack, index] = placer.Next(kind);
    visit(i++, is_on_stack        ? stack[index]
               : IsFloating(kind) ? registers.floats[index]
                                  : registers.integers[index]);
  }
  return placer.on_stack();
}

void ReadArguments(const Method& method, EntryStubFrame* stub, Value* arguments) {
  ForEachArgument(method, stub->registers, reinterpret_cast<uint64_t*>(stub + 1),
                  [&](size_t i, uint64_t place) { arguments[i].bits = place; });
}

Value Call(Thread* thread, const CompiledCall& call) {
  const CallResult result = stubs.call_compiled(thread, &call);
  return IsFloating(call.method->result) ? Value(result.floating) : Value::FromBits(result.integer);
}

void CompileKeepingArguments(Thread* thread, Method* method, Value* arguments) {
  const HandleScope scope(thread);
  Ref* handle = thread->handles.top();
  for (size_t i = 0; i < method->parameters.size(); ++i) {
    thread->NewHandle(method->parameters[i] == JavaKind::kReference ? arguments[i].AsRef() : Ref());
  }
  // No frame keeps the method's class alive yet.
  thread->NewHandle(method->owner()->mirror);
  CompileBeforeFirstCall(thread, method);
  for (size_t i = 0; i < method->parameters.size(); ++i) {
    if (method->parameters[i] == JavaKind::kReference) arguments[i] = handle[i];
  }
}

}  // namespace

Value CallCompiled(Thread* thread, Method* method, const Value* arguments) {
  CompiledCall call;
  auto* stack = static_cast<uint64_t*>(alloca(method->parameters.size() * sizeof(uint64_t)));
  call.stack_argument_count = ForEachArgument(*method, call.registers, stack, [&](size_t i, uint64_t& place) {
    place = ToRegister(method->parameters[i], arguments[i]);
  });
  call.stack_arguments = stack;
  call.entry = method->tiering.entry.load(std::memory_order_acquire);
  call.method = method;
  return Call(thread, call);
}

uint64_t InterpretForCompiledCode(Thread* thread, Method* method, EntryStubFrame* stub) {
  auto* arguments = static_cast<Value*>(alloca(method->parameters.size() * sizeof(Value)));
  ReadArguments(*method, stub, arguments);
  const LinkedExit exit(thread, &stub->return_address, nullptr);
  if (method->kind == MethodKind::kNative) InstallNativeStub(method);
  const JavaKind result = method->result;
  return ToRegister(result, Interpret(thread, method, arguments));
}

uint64_t CompileAndCall(Thread* thread, Method* method, EntryStubFrame* stub) {
  auto* arguments = static_cast<Value*>(alloca(method->parameters.size() * sizeof(Value)));
  ReadArguments(*method, stub, arguments);
  const LinkedExit exit(thread, &stub->return_address, nullptr);
  CompileKeepingArguments(thread, method, arguments);
  const bool has_code = method->tiering.has_code() && method->tiering.entry != stubs.compile_and_call;
  const JavaKind result = method->result;
  return ToRegister(
      result, has_code ? CallCompiled(thread, method, arguments) : Interpret(thread, method, arguments));
}

Value ReplaceFrame(Thread* thread, InterpreterFrame& frame, const CompiledMethod& code) {
  Replacement own = {.frame = &frame, .state = {}, .next_entry = nullptr};
  const bool is_resumed = thread->replacement != nullptr && frame.previous == thread->replacement->frame;
  Replacement& replacement = is_resumed ? *thread->replacement : own;
  replacement.state.resize(frame.method->code->max_locals + frame.lock_count);
  frame.CopyStateTo(replacement.state.data());
  frame.kind = FrameLink::Kind::kReplaced;
  replacement.next_entry = code.entry();
  if (is_resumed) return {};

  Replacement* const outer = std::exchange(thread->replacement, &own);
  Value result;
  while (own.next_entry != nullptr) {
    CompiledCall call = {};
    call.registers.integers[0] = reinterpret_cast<uintptr_t>(own.state.data());
    call.entry = std::exchange(own.next_entry, nullptr);
    call.method = frame.method;
    result = Call(thread, call);
  }
  thread->replacement = outer;
  return result;
}

}  // namespace fathom::vm
