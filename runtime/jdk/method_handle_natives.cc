// The native methods of java.lang.invoke.MethodHandleNatives, which tie a MemberName to a method or field.
#include <cstdint>
#include <span>
#include <string>

#include "runtime/classes/dispatch.h"
#include "runtime/classes/exceptions.h"
#include "runtime/classes/java_call.h"
#include "runtime/classes/java_string.h"
#include "runtime/classes/linkers.h"
#include "runtime/classes/linking.h"
#include "runtime/classes/mirror.h"
#include "runtime/classes/resolution.h"
#include "runtime/heap/heap.h"
#include "runtime/jdk/native_table.h"
#include "runtime/jdk/reflection.h"
#include "runtime/jdk/well_known.h"
#include "runtime/tiering/tiering.h"

namespace fathom::vm {
namespace {

using bytecode::Bytecode;
using bytecode::ReferenceKind;

// MemberName.flags holds the modifiers, these, and a ReferenceKind.
enum MemberFlag : int32_t {
  kIsMethod = 0x10000,
  kIsConstructor = 0x20000,
  kIsField = 0x40000,
  kIsCallerSensitive = 0x100000,
  kIsTrustedFinal = 0x200000,
};
constexpr int kReferenceKindShift = 24;

// Lookup.UNCONDITIONAL: the mode of the public lookup, whose class stands for no particular loader.
constexpr int32_t kUnconditionalLookup = 0x20;

int32_t FlagsOf(Ref member) { return member.Get<int32_t>(known_fields.member_name_flags); }
Class* ClassOf(Ref member) { return MirroredClass(member.GetRef(known_fields.member_name_class)); }
int32_t IndexOf(Ref member) { return member.Get<int32_t>(known_fields.member_name_index); }

void Fill(Ref member, Class* klass, int32_t flags, ReferenceKind kind, int32_t index) {
  member.SetRef(known_fields.member_name_class, klass->mirror);
  member.Set<int32_t>(known_fields.member_name_flags, flags | static_cast<int32_t>(kind)
                                                                  << kReferenceKindShift);
  member.Set<int32_t>(known_fields.member_name_index, index);
}

void FillField(Ref member, const Field* field, bool is_setter) {
  const Class* holder = field->owner();
  const bool is_record = holder->superclass() == known_classes.record && holder->file->has_record_attribute;
  const bool is_trusted = field->is_final && (field->is_static || holder->is_hidden || is_record);
  const ReferenceKind getter = field->is_static ? ReferenceKind::kGetStatic : ReferenceKind::kGetField;
  const ReferenceKind setter = field->is_static ? ReferenceKind::kPutStatic : ReferenceKind::kPutField;
  Fill(member, field->owner(), field->access_flags | kIsField | (is_trusted ? kIsTrustedFinal : 0),
       is_setter ? setter : getter, field->offset);
}

// The kind that it stores says how a call really dispatches. `named` is the class that the method was sought
// in.
void FillMethod(Thread* thread, Handle member, Method* method, Class* named, bool is_direct) {
  const Ref resolved = Instantiate(thread, known_classes.resolved_method_name);
  if (!resolved) return;
  Class* holder = method->owner();
  const int32_t flags = method->access_flags | (method->is_constructor() ? kIsConstructor : kIsMethod) |
                        (method->Has(bytecode::kCallerSensitive) ? kIsCallerSensitive : 0);
  if (method->is_static) {
    Fill(*member, holder, flags, ReferenceKind::kInvokeStatic, 0);
  } else if (is_direct || method->is_statically_bound) {
    Fill(*member, holder, flags, ReferenceKind::kInvokeSpecial, 0);
  } else if (method->vtable_offset != 0) {
    Fill(*member, holder, flags, ReferenceKind::kInvokeVirtual, method->vtable_offset);
  } else if (named->is_interface) {
    Fill(*member, holder, flags, ReferenceKind::kInvokeInterface, static_cast<int32_t>(SelectorOf(method)));
  } else {
    // The JDK takes no interface call for a class's method, and the method is in no vtable.
    Fill(*member, named, flags, ReferenceKind::kInvokeSpecial, 0);
    method = DispatcherOf(method);
  }
  resolved.Set<uint32_t>(known_fields.resolved_method_target, method->address());
  resolved.SetRef(known_fields.resolved_method_holder, holder->mirror);
  member->SetRef(known_fields.member_name_method, resolved);
}

// MemberName.type is a MethodType, a Class or a descriptor.
std::string DescriptorOfType(Ref type) {
  if (type.klass() == known_classes.string) return TextOf(type);
  if (type.klass() == known_classes.mirror) return DescriptorOfMirror(type);
  std::string descriptor = "(";
  const Ref parameters = type.GetRef(known_fields.method_type_parameters);
  for (int32_t i = 0; i < parameters.length(); ++i) {
    descriptor += DescriptorOfMirror(parameters.GetElement<Ref>(i));
  }
  return descriptor + ")" + DescriptorOfMirror(type.GetRef(known_fields.method_type_result));
}

Bytecode InstructionFor(ReferenceKind kind) {
  switch (kind) {
    case ReferenceKind::kInvokeVirtual: return Bytecode::kInvokevirtual;
    case ReferenceKind::kInvokeStatic: return Bytecode::kInvokestatic;
    case ReferenceKind::kInvokeInterface: return Bytecode::kInvokeinterface;
    default: return Bytecode::kInvokespecial;
  }
}

void ResolveMethodMember(Thread* thread, Handle member, const MemberQuery& query, ReferenceKind kind) {
  const Bytecode op = InstructionFor(kind);
  const bool is_interface_reference =
      op == Bytecode::kInvokeinterface || (op != Bytecode::kInvokevirtual && query.klass->is_interface);
  Method* method = ResolveMethod(thread, query, op, is_interface_reference);
  if (method != nullptr) method = LinkInvocation(thread, op, query, method);
  if (method == nullptr || !LinkClass(thread, method->owner())) return;
  const bool is_invoker = IsSignaturePolymorphic(method) && LinkerNamed(method->name) == host::Linker::kNone;
  if (is_invoker || method->is_class_initializer()) {
    Throw(thread, kNoSuchMethodError, "method resolution failed");
    return;
  }
  if (IsSignaturePolymorphic(method)) method = LinkerMethod(method, query.descriptor);
  FillMethod(thread, member, method, query.klass, op == Bytecode::kInvokespecial);
}

void ResolveMember(Thread* thread, Handle member, Class* caller, int32_t lookup_mode) {
  Class* klass = ClassOf(*member);
  const int32_t flags = FlagsOf(*member);
  if (klass == nullptr) {
    Throw(thread, (flags & kIsField) != 0 ? kNoSuchFieldError : kNoSuchMethodError, "resolution failed");
    return;
  }
  // The JDK has checked access to the class, by the lookup's modes: its class alone does not tell.
  if (!LinkClass(thread, klass)) return;
  const std::string name = TextOf(member->GetRef(known_fields.member_name_name));
  const std::string descriptor = DescriptorOfType(member->GetRef(known_fields.member_name_type));
  MemberQuery query = {klass, name, descriptor, caller};
  query.checks_constraints = (lookup_mode & kUnconditionalLookup) == 0;
  const auto kind = static_cast<ReferenceKind>(flags >> kReferenceKindShift & 0xf);
  if ((flags & kIsField) == 0) return ResolveMethodMember(thread, member, query, kind);
  // The JDK checks a field's access itself.
  query.checks_access = false;
  if (const Field* field = ResolveField(thread, query)) {
    FillField(*member, field, kind >= ReferenceKind::kPutField);
  }
}

Ref Resolve(Thread* thread, Handle member, Class* caller, int32_t lookup_mode, bool is_speculative) {
  if (MethodOfMemberName(*member) != nullptr) return *member;
  for (const int32_t part :
       {known_fields.member_name_class, known_fields.member_name_name, known_fields.member_name_type}) {
    if (!member->GetRef(part)) return Throw(thread, kIllegalArgumentException, "nothing to resolve");
  }
  ResolveMember(thread, member, caller, lookup_mode);
  if (!thread->has_exception()) return *member;
  if (is_speculative) thread->TakeException();
  return nullptr;
}

// From a Field, Method or Constructor of java.lang.reflect.
void Init(Thread* thread, Handle member, Ref reflected) {
  if (reflected.klass() == known_classes.reflect_field) {
    return FillField(*member, FieldOfReflected(reflected), false);
  }
  Method* method = MethodOfReflected(reflected);
  // The JDK sees that nothing was filled in, and makes an invoker.
  if (!IsSignaturePolymorphic(method)) {
    FillMethod(thread, member, method, method->owner(), /*is_direct=*/false);
  }
}

// Fills in a method's name and type. The JDK knows a field's from the start.
void Expand(Thread* thread, Handle member) {
  const Method* method = MethodOfMemberName(*member);
  if (method == nullptr) return;
  const auto complete = [&](int32_t offset, absl::string_view text) {
    if (member->GetRef(offset) || thread->has_exception()) return;
    const Ref string = InternString(thread, text);
    member->SetRef(offset, string);
  };
  complete(known_fields.member_name_name, method->name);
  complete(known_fields.member_name_type, method->descriptor);
}

int64_t FieldOffset(Thread*, Ref member) { return IndexOf(member); }

Class* StaticFieldBase(Thread*, Ref member) { return ClassOf(member); }

// For the JDK's assertions: the index, which is negative for a direct call, and the member or a field's
// class.
Ref GetMemberVmInfo(Thread* thread, Handle member) {
  const int32_t index = IndexOf(*member);
  const Handle boxed = thread->NewHandle(
      Box(thread, JavaKind::kLong, index == 0 ? -1 : int64_t{static_cast<uint32_t>(index)}));
  const Ref pair = boxed.is_null() ? Ref() : AllocateArray(thread, known_classes.object_array, 2);
  if (!pair) return nullptr;
  pair.SetElement<Ref>(0, *boxed);
  pair.SetElement<Ref>(1, (FlagsOf(*member) & kIsField) != 0 ? ClassOf(*member)->mirror : *member);
  return pair;
}

void SetTarget(Thread* thread, Ref call_site, Ref target) {
  SetCallSiteTarget(thread, call_site, known_fields.call_site_target, target);
}

// No dependency is kept in a call site's context.
void ClearCallSiteContext(Thread*, Ref) {}

// For the JDK's assertions, which compare its constants with those that the VM lists: it lists none.
int32_t GetNamedConstant(Thread*, int32_t, Ref) { return 0; }

}  // namespace

std::span<const Native> MethodHandleNatives() {
  static const Native kNatives[] = {
      Bind<DoNothing>("java/lang/invoke/MethodHandleNatives.registerNatives"),
      Bind<Init>("java/lang/invoke/MethodHandleNatives.init"),
      Bind<Expand>("java/lang/invoke/MethodHandleNatives.expand"),
      Bind<Resolve>("java/lang/invoke/MethodHandleNatives.resolve"),
      Bind<FieldOffset>("java/lang/invoke/MethodHandleNatives.objectFieldOffset"),
      Bind<FieldOffset>("java/lang/invoke/MethodHandleNatives.staticFieldOffset"),
      Bind<StaticFieldBase>("java/lang/invoke/MethodHandleNatives.staticFieldBase"),
      Bind<GetMemberVmInfo>("java/lang/invoke/MethodHandleNatives.getMemberVMInfo"),
      Bind<SetTarget>("java/lang/invoke/MethodHandleNatives.setCallSiteTargetNormal"),
      Bind<SetTarget>("java/lang/invoke/MethodHandleNatives.setCallSiteTargetVolatile"),
      Bind<ClearCallSiteContext>("java/lang/invoke/MethodHandleNatives.clearCallSiteContext"),
      Bind<GetNamedConstant>("java/lang/invoke/MethodHandleNatives.getNamedCon"),
  };
  return kNatives;
}

}  // namespace fathom::vm
