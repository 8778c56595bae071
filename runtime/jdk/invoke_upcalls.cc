#include "runtime/jdk/invoke_upcalls.h"

#include <initializer_list>
#include <optional>

#include "compiler/bytecode/descriptor.h"
#include "runtime/classes/access.h"
#include "runtime/classes/constant_resolution.h"
#include "runtime/classes/exceptions.h"
#include "runtime/classes/java_call.h"
#include "runtime/classes/java_string.h"
#include "runtime/classes/linkers.h"
#include "runtime/classes/mirror.h"
#include "runtime/heap/heap.h"
#include "runtime/jdk/well_known.h"
#include "runtime/threads/thread.h"

namespace fathom::vm {
namespace {

// None of these methods of MethodHandleNatives is overloaded.
Ref Upcall(Thread* thread, absl::string_view name, std::initializer_list<Value> arguments) {
  Class* natives = known_classes.method_handle_natives;
  const Value result =
      CallStatic(thread, natives, name, natives->DeclaredMethod(name)->descriptor, arguments);
  return thread->has_exception() ? Ref() : result.AsRef();
}

bool CheckAccess(Thread* thread, Class* context, Ref mirror) {
  Class* klass = MirroredClass(mirror);
  if (klass == nullptr || CanAccessClass(context, klass)) return true;
  return Throw(thread, kIllegalAccessError, DescribeClassAccessFailure(context, klass));
}

// What a bootstrap method is given, in handles of the caller's scope.
struct BootstrapCall {
  Handle method;
  Handle name;
  Handle type;
  Handle arguments;
};

std::optional<BootstrapCall> PrepareBootstrap(Thread* thread, Class* context, int pool_index) {
  const auto [bootstrap_index, name, descriptor] = context->file->pool.DynamicAt(pool_index);
  const bytecode::BootstrapMethod& bootstrap = context->file->bootstrap_methods[bootstrap_index];
  const std::optional<Value> method = ResolveConstantAt(thread, context, bootstrap.method_handle_index);
  if (!method) return std::nullopt;
  BootstrapCall call;
  call.method = thread->NewHandle(method->AsRef());
  call.name = thread->NewHandle(InternString(thread, name));
  if (call.name.is_null()) return std::nullopt;
  const bool is_call = descriptor[0] == '(';
  call.type = thread->NewHandle(is_call ? MakeMethodType(thread, descriptor, context)
                                        : LoadMirror(thread, descriptor, context));
  if (call.type.is_null() || (!is_call && !CheckAccess(thread, context, *call.type))) return std::nullopt;
  call.arguments = thread->NewHandle(ResolveBootstrapArguments(thread, context, bootstrap));
  return thread->has_exception() ? std::nullopt : std::optional(call);
}

// `link` returns the adapter's MemberName, and stores the appendix in the array that it is given.
Adapter ReceiveAdapter(Thread* thread, absl::FunctionRef<Ref(Handle)> link) {
  const Handle box = thread->NewHandle(AllocateArray(thread, known_classes.object_array, 1));
  const Handle member = thread->NewHandle(box.is_null() ? Ref() : link(box));
  if (member.is_null()) return {};
  return {MethodOfMemberName(*member), thread->NewHandle(box->GetElement<Ref>(0))};
}

}  // namespace

Ref MakeMethodType(Thread* thread, absl::string_view descriptor, Class* context) {
  const HandleScope scope(thread);
  const Handle parameters = thread->NewHandle(LoadParameterMirrors(thread, descriptor, context));
  if (parameters.is_null()) return nullptr;
  for (int32_t i = 0; i < parameters->length(); ++i) {
    if (!CheckAccess(thread, context, parameters->GetElement<Ref>(i))) return nullptr;
  }
  const Ref result = LoadMirror(thread, bytecode::ReturnType(descriptor), context);
  if (!result || !CheckAccess(thread, context, result)) return nullptr;
  return Upcall(thread, "findMethodHandleType", {result, parameters});
}

Ref MakeMethodHandle(Thread* thread, Class* context, bytecode::ReferenceKind kind, Class* named,
                     absl::string_view name, Handle type) {
  const Ref name_string = InternString(thread, name);
  if (!name_string) return nullptr;
  return Upcall(thread, "linkMethodHandleConstant",
                {context->mirror, static_cast<int32_t>(kind), named->mirror, name_string, type});
}

Ref MakeDynamicConstant(Thread* thread, Class* context, int pool_index) {
  const HandleScope scope(thread);
  const std::optional<BootstrapCall> call = PrepareBootstrap(thread, context, pool_index);
  if (!call) return nullptr;
  return Upcall(thread, "linkDynamicConstant",
                {context->mirror, pool_index, call->method, call->name, call->type, call->arguments});
}

Adapter LinkDynamicCall(Thread* thread, Class* context, int pool_index) {
  const std::optional<BootstrapCall> call = PrepareBootstrap(thread, context, pool_index);
  if (!call) return {};
  return ReceiveAdapter(thread, [&](Handle box) {
    return Upcall(thread, "linkCallSite",
                  {context->mirror, pool_index, call->method, call->name, call->type, call->arguments, box});
  });
}

Adapter LinkInvoker(Thread* thread, Class* context, Method* declared, absl::string_view descriptor) {
  const Handle type = thread->NewHandle(MakeMethodType(thread, descriptor, context));
  const Handle name = thread->NewHandle(type.is_null() ? Ref() : InternString(thread, declared->name));
  if (name.is_null()) return {};
  constexpr auto kKind = static_cast<int32_t>(bytecode::ReferenceKind::kInvokeVirtual);
  return ReceiveAdapter(thread, [&](Handle box) {
    return Upcall(thread, "linkMethod", {context->mirror, kKind, declared->owner()->mirror, name, type, box});
  });
}

}  // namespace fathom::vm
