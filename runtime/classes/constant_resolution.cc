// Classes and loadable constants. site_resolution.cc has the fields and methods of instructions.
#include "runtime/classes/constant_resolution.h"

#include <optional>

#include "compiler/support/check.h"
#include "runtime/classes/access.h"
#include "runtime/classes/exceptions.h"
#include "runtime/classes/java_call.h"
#include "runtime/classes/java_string.h"
#include "runtime/classes/mirror.h"
#include "runtime/classes/package_access.h"
#include "runtime/classes/pool_entry.h"
#include "runtime/heap/heap.h"
#include "runtime/jdk/invoke_upcalls.h"
#include "runtime/jdk/well_known.h"
#include "runtime/threads/thread.h"

namespace fathom::vm {
namespace {

using bytecode::ConstantPool;
using bytecode::ReferenceKind;
using bytecode::Tag;

Ref ResolveMethodHandle(Thread* thread, Class* context, int pool_index) {
  const ConstantPool& pool = context->file->pool;
  const auto [kind, member_index] = pool.MethodHandleAt(pool_index);
  const MemberQuery query = QueryAt(thread, context, member_index);
  if (query.klass == nullptr) return nullptr;
  const bool is_field = kind <= ReferenceKind::kPutStatic;
  const bool is_interface_reference = pool.tag(member_index) == Tag::kInterfaceMethodref;
  if (!is_field && query.klass->is_interface != is_interface_reference) {
    // The JDK is not told which kind of reference it was.
    ResolveMethod(thread, query, bytecode::Bytecode::kInvokestatic, is_interface_reference);
    return nullptr;
  }
  const HandleScope scope(thread);
  const Handle type = thread->NewHandle(is_field ? LoadMirror(thread, query.descriptor, context)
                                                 : MakeMethodType(thread, query.descriptor, context));
  return type.is_null() ? Ref() : MakeMethodHandle(thread, context, kind, query.klass, query.name, type);
}

Ref ResolveObject(Thread* thread, Class* context, int pool_index) {
  const ConstantPool& pool = context->file->pool;
  switch (pool.tag(pool_index)) {
    case Tag::kString: return InternString(thread, pool.StringAt(pool_index));
    case Tag::kMethodType: return MakeMethodType(thread, pool.MethodTypeAt(pool_index), context);
    case Tag::kMethodHandle: return ResolveMethodHandle(thread, context, pool_index);
    // A constant may be its own argument.
    case Tag::kDynamic:
      return thread->CheckStack() ? MakeDynamicConstant(thread, context, pool_index) : Ref();
    default: FATHOM_UNREACHABLE();
  }
}

bool SettleObject(Thread* thread, Class* context, int pool_index) {
  PoolEntry& entry = context->pool_entries[pool_index];
  if (entry.is_resolved()) return true;
  if (entry.RepeatFailure(thread)) return false;
  if (thread != nullptr) {
    return entry.Settle(thread, context, nullptr, ResolveObject(thread, context, pool_index));
  }
  const ConstantPool& pool = context->file->pool;
  const Ref string =
      pool.tag(pool_index) == Tag::kString ? FindInternedString(pool.StringAt(pool_index)) : Ref();
  return string && entry.Settle(nullptr, context, nullptr, string);
}

}  // namespace

Class* ResolveClassAt(Thread* thread, Class* context, int pool_index) {
  PoolEntry& entry = context->pool_entries[pool_index];
  if (entry.is_resolved()) return entry.klass();
  if (entry.RepeatFailure(thread)) return nullptr;
  Class* klass = LoadClassFor(thread, context, context->file->pool.ClassNameAt(pool_index));
  if (klass != nullptr && !CanAccessClass(context, klass)) {
    klass = Refuse(thread, kIllegalAccessError, [&] { return DescribeClassAccessFailure(context, klass); });
  }
  if (klass == nullptr && thread == nullptr) return nullptr;
  return entry.Settle(thread, context, klass) ? entry.klass() : nullptr;
}

JavaKind KindOfConstant(const ConstantPool& pool, int pool_index) {
  switch (pool.tag(pool_index)) {
    case Tag::kInteger: return JavaKind::kInt;
    case Tag::kFloat: return JavaKind::kFloat;
    case Tag::kLong: return JavaKind::kLong;
    case Tag::kDouble: return JavaKind::kDouble;
    case Tag::kDynamic: return KindOfDescriptor(pool.DescriptorAt(pool_index)[0]);
    default: return JavaKind::kReference;
  }
}

std::optional<Value> ResolveConstantAt(Thread* thread, Class* context, int pool_index) {
  const ConstantPool& pool = context->file->pool;
  switch (pool.tag(pool_index)) {
    case Tag::kInteger:
    case Tag::kFloat: return Value(pool.IntAt(pool_index));
    case Tag::kLong:
    case Tag::kDouble: return Value(pool.LongAt(pool_index));
    case Tag::kClass:
      if (const Class* klass = ResolveClassAt(thread, context, pool_index)) return Value(klass->mirror);
      return std::nullopt;
    default:
      if (!SettleObject(thread, context, pool_index)) return std::nullopt;
      const Ref object = context->pool_entries[pool_index].object;
      return KindOfConstant(pool, pool_index) == JavaKind::kReference ? Value(object) : Unbox(object);
  }
}

MemberQuery QueryAt(Thread* thread, Class* context, int pool_index) {
  const bytecode::MemberRef member = context->file->pool.MemberAt(pool_index);
  return {ResolveClassAt(thread, context, member.class_index), member.name, member.descriptor, context};
}

Ref ResolveBootstrapArguments(Thread* thread, Class* context, const bytecode::BootstrapMethod& bootstrap) {
  const auto count = static_cast<int32_t>(bootstrap.arguments.size());
  if (count == 0) return nullptr;
  const HandleScope scope(thread);
  const Handle arguments = thread->NewHandle(AllocateArray(thread, known_classes.object_array, count));
  for (int32_t i = 0; i < count && !thread->has_exception(); ++i) {
    const std::optional<Value> value = ResolveConstantAt(thread, context, bootstrap.arguments[i]);
    if (!value) break;
    const JavaKind kind = KindOfConstant(context->file->pool, bootstrap.arguments[i]);
    const Ref argument = kind == JavaKind::kReference ? value->AsRef() : Box(thread, kind, *value);
    arguments->SetElement<Ref>(i, argument);
  }
  return thread->has_exception() ? Ref() : *arguments;
}

}  // namespace fathom::vm
