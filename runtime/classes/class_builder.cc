#include "runtime/classes/class_builder.h"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "compiler/bytecode/bytecodes.h"
#include "compiler/bytecode/descriptor.h"
#include "intrinsics/switches.h"
#include "runtime/classes/class_loader.h"
#include "runtime/classes/field_layout.h"
#include "runtime/classes/pool_entry.h"
#include "runtime/classes/supertypes.h"
#include "runtime/flags.h"
#include "runtime/heap/metadata_limit.h"
#include "runtime/jdk/special_classes.h"
#include "runtime/jdk/well_known.h"

namespace fathom::vm {
namespace {

using bytecode::ClassFile;

template <typename T, typename Range>
std::span<T> CopyTo(MetadataSpace& space, const Range& values) {
  const std::span<T> copy = space.NewArray<T>(std::size(values));
  std::copy(std::begin(values), std::end(values), copy.begin());
  return copy;
}

absl::string_view CopyText(MetadataSpace& space, absl::string_view text) {
  return {CopyTo<char>(space, text).data(), text.size()};
}

Class* AllocateClass(MetadataSpace& space, uint32_t vtable_length) {
  // One empty entry, which is never written: see LookUpInterfaceMethod.
  static const void* const no_interface_methods = AllocateLowMemory(sizeof(uint64_t));
  auto* klass = new (space.Allocate(sizeof(Class) + vtable_length * sizeof(uint32_t))) Class;
  klass->shape.space = &space;
  klass->vtable_length = vtable_length;
  klass->interface_methods.store(LowAddress(no_interface_methods), std::memory_order_relaxed);
  return klass;
}

void SetSupertypes(Class* klass) {
  absl::InlinedVector<Class*, 32> supertypes;
  const auto add = [&](const host::Class* supertype) {
    if (std::find(supertypes.begin(), supertypes.end(), supertype) != supertypes.end()) return;
    supertypes.push_back(Class::From(supertype));
  };
  if (klass->super != nullptr) {
    for (const host::Class* inherited : klass->super->interfaces) {
      supertypes.push_back(Class::From(inherited));
    }
  }
  for (Class* direct : klass->direct_interfaces) {
    add(direct);
    std::for_each(direct->interfaces.begin(), direct->interfaces.end(), add);
  }
  klass->interfaces = CopyTo<const host::Class*>(klass->space(), supertypes);
  for (Class* super = klass->superclass(); super != nullptr; super = super->superclass()) {
    supertypes.push_back(super);
  }
  BuildSupertypeTables(klass, supertypes);
}

void DescribeField(Field& field, Class* holder, absl::string_view name, absl::string_view descriptor,
                   uint16_t access_flags) {
  field.holder = holder;
  field.name = name;
  field.descriptor = descriptor;
  field.kind = KindOfDescriptor(descriptor[0]);
  field.access_flags = access_flags;
  field.is_static = field.Is(bytecode::kAccStatic);
  field.is_final = field.Is(bytecode::kAccFinal);
  field.is_volatile = field.Is(bytecode::kAccVolatile);
}

void BuildFields(Class* klass) {
  const std::span<const InjectedField> injected = InjectedFieldsOf(klass);
  klass->fields = klass->space().NewArray<Field>(klass->file->fields.size() + injected.size());
  Field* field = klass->fields.data();
  for (const bytecode::FieldInfo& info : klass->file->fields) {
    DescribeField(*field, klass, info.name, info.descriptor, info.access_flags);
    field->info = &info;
    field->is_stable = klass->is_trusted && info.Has(bytecode::kStable);
    field->is_trusted_final = field->is_final && IsTrulyFinal(field);
    ++field;
  }
  for (const InjectedField& added : injected) {
    DescribeField(*field++, klass, added.name, added.descriptor, bytecode::kAccPrivate);
  }
}

// Appends the kinds of the parameters to `kinds`, and leaves Method::parameters with only their number.
void DescribeSignature(Method& method, absl::InlinedVector<JavaKind, 256>& kinds) {
  const size_t first = kinds.size();
  if (!method.is_static) kinds.push_back(JavaKind::kReference);
  size_t parsed = 1;
  for (absl::string_view type : bytecode::Parameters(method.descriptor)) {
    kinds.push_back(KindOfDescriptor(type[0]));
    parsed += type.size();
  }
  method.result = KindOfDescriptor(method.descriptor[parsed + 1]);
  method.parameters = std::span(kinds).subspan(first);
  for (JavaKind kind : method.parameters) method.parameter_slots += SlotCount(kind);
}

// Gives the methods their parameters, in one allocation.
void DescribeSignatures(MetadataSpace& space, std::span<Method> methods) {
  absl::InlinedVector<JavaKind, 256> kinds;
  for (Method& method : methods) DescribeSignature(method, kinds);
  std::span<const JavaKind> rest = CopyTo<JavaKind>(space, kinds);
  for (Method& method : methods) {
    method.parameters = rest.first(method.parameters.size());
    rest = rest.subspan(method.parameters.size());
  }
}

void SetKind(Method& method, MethodKind kind) {
  method.kind = kind;
  if (kind != MethodKind::kBytecode) method.tiering.entry = method_defaults.interpreter_entry;
}

void DescribeMethod(Method& method, Class* holder, const bytecode::MethodInfo& info) {
  method.holder = holder;
  method.info = &info;
  method.name = info.name;
  method.descriptor = info.descriptor;
  method.access_flags = info.access_flags;
  method.vm_annotations = holder->is_trusted ? info.vm_annotations : 0;
  method.is_static = info.Is(bytecode::kAccStatic);
  method.is_synchronized = info.Is(bytecode::kAccSynchronized);
  method.is_native = info.Is(bytecode::kAccNative);
  method.is_abstract = info.Is(bytecode::kAccAbstract);
  method.is_statically_bound = method.is_static || info.Is(bytecode::kAccPrivate) ||
                               info.Is(bytecode::kAccFinal) || holder->is_final || method.is_constructor();
  method.force_inline = method.Has(bytecode::kForceInline);
  method.dont_inline = method.Has(bytecode::kDontInline);
  if (info.has_code()) {
    method.code = &info.code;
  } else {
    SetKind(method, method.is_native ? MethodKind::kNative : MethodKind::kAbstract);
  }
}

void StampIntrinsics(Class* klass) {
  if (!klass->loader->is_boot() || !intrinsics::HasIntrinsics(klass->name)) return;
  for (Method& method : klass->methods) {
    method.intrinsic = intrinsics::FindIntrinsic(klass->name, method.name, method.descriptor);
    if (method.intrinsic == host::kNoIntrinsic) continue;
    // When it is turned off, compiled code runs the bytecode, so the interpreter must too.
    const intrinsics::Intrinsic& row = *intrinsics::BuiltInIntrinsics()[method.intrinsic - 1];
    // The bytecode of fma gets the same bits, but through BigDecimal, a thousand times as slowly.
    if ((intrinsics::MathFunctionOf(method.intrinsic) || method.name == "fma") &&
        intrinsics::OptionThatDisables(row, flags.compiler).empty()) {
      SetKind(method, MethodKind::kMath);
    }
  }
}

void BuildMethods(Class* klass, const VtablePlan& vtable) {
  klass->methods = klass->space().NewArray<Method>(klass->file->methods.size());
  for (size_t i = 0; i < klass->methods.size(); ++i) {
    DescribeMethod(klass->methods[i], klass, klass->file->methods[i]);
    klass->methods[i].signature_hash = vtable.signature_hash(i);
  }
  DescribeSignatures(klass->space(), klass->methods);
  StampIntrinsics(klass);
  vtable.Apply(klass);
}

// An empty finalizer is as good as none.
bool HasFinalizer(const Class* klass) {
  const Method* own = klass->DeclaredMethod("finalize", "()V");
  if (own == nullptr || own->is_static || own->Is(bytecode::kAccPrivate)) {
    return klass->super != nullptr && klass->super->has_finalizer;
  }
  return own->code == nullptr || bytecode::Bytecode{own->code->bytes[0]} != bytecode::Bytecode::kReturn;
}

void BuildPool(Class* klass) {
  // The space's zeroed memory is a row of unresolved entries, and most of it is never touched.
  klass->pool_entries =
      static_cast<PoolEntry*>(klass->space().Allocate(klass->file->pool.size() * sizeof(PoolEntry)));
  // A hidden class has no other way to name itself.
  PoolEntry& self = klass->pool_entries[klass->file->this_class_index];
  self.target = klass->address();
  self.state.store(PoolEntry::State::kResolved, std::memory_order_relaxed);
}

// A nested class has the modifiers of its source in InnerClasses.
uint16_t ModifiersOf(const ClassFile& file) {
  uint16_t modifiers = file.access_flags;
  for (const bytecode::InnerClass& entry : file.inner_classes) {
    if (entry.inner_class == 0 || file.pool.ClassNameAt(entry.inner_class) != file.name) continue;
    modifiers = entry.access_flags;
    break;
  }
  return modifiers & ~(bytecode::kAccSuper | bytecode::kAccModule);
}

}  // namespace

Class* BuildClass(MetadataSpace& space, ClassParts parts, const VtablePlan& vtable) {
  Class* klass = AllocateClass(space, vtable.length());
  const ClassFile* file = space.New<std::unique_ptr<ClassFile>>(std::move(parts.file))->get();
  klass->file = file;
  ChargeToSpace(space, file->bytes.size());
  klass->name = parts.is_hidden ? CopyText(space, absl::StrFormat("%s+0x%016x", parts.name, klass->address()))
                                : file->name;
  klass->loader = parts.loader;
  klass->package = parts.package;
  klass->super = parts.super;
  klass->direct_interfaces = CopyTo<Class*>(space, parts.interfaces);
  klass->access_flags = file->access_flags;
  klass->modifiers = ModifiersOf(*file);
  klass->is_final = file->Is(bytecode::kAccFinal);
  klass->is_interface = file->Is(bytecode::kAccInterface);
  klass->is_abstract = file->Is(bytecode::kAccAbstract);
  klass->is_hidden = parts.is_hidden;
  klass->is_trusted = parts.is_trusted;
  klass->is_magic_accessor = IsMagicAccessor(klass);
  klass->shape.kind = ShapeKindOf(klass);
  klass->is_reference_object = klass->shape.kind >= Shape::Kind::kSoftReference;

  SetSupertypes(klass);
  BuildFields(klass);
  LayOutInstanceFields(klass);
  BuildMethods(klass, vtable);
  klass->has_finalizer = HasFinalizer(klass);
  const bool is_special = klass->has_finalizer || klass->shape.kind == Shape::Kind::kMirror;
  if (!klass->is_abstract && !klass->is_interface && !is_special) {
    klass->plain_instance_size = klass->instance_size;
  }
  BuildPool(klass);
  return klass;
}

Class* BuildArrayClass(JavaKind element, Class* component, std::span<Class* const> supertypes) {
  Class* object = known_classes.object;
  const Class* origin = component != nullptr ? component : object;
  MetadataSpace& space = origin->space();
  Class* klass = AllocateClass(space, object->vtable_length);
  std::copy_n(object->vtable().begin(), object->vtable_length, klass->vtable().begin());

  klass->name = CopyText(space, "[" + (component != nullptr ? bytecode::DescriptorOfClass(component->name)
                                                            : std::string(1, DescriptorLetter(element))));
  klass->loader = origin->loader;
  klass->package = origin->package;
  klass->super = object;
  Class* const interfaces[] = {known_classes.cloneable, known_classes.serializable};
  klass->direct_interfaces = CopyTo<Class*>(space, interfaces);
  klass->interfaces = CopyTo<const host::Class*>(space, interfaces);
  klass->element_kind = element;
  klass->component = component;
  klass->component_address = LowAddress(component);
  klass->access_flags =
      (origin->access_flags & bytecode::kAccPublic) | bytecode::kAccAbstract | bytecode::kAccFinal;
  constexpr uint16_t kVisibility = bytecode::kAccPublic | bytecode::kAccProtected | bytecode::kAccPrivate;
  klass->modifiers = (origin->modifiers & kVisibility) | bytecode::kAccAbstract | bytecode::kAccFinal;
  klass->is_final = component == nullptr || component->is_final;
  klass->shape.kind = component != nullptr ? Shape::Kind::kReferenceArray : Shape::Kind::kPrimitiveArray;
  klass->shape.element_size_log2 = SizeLog2(element);
  klass->state = ClassState::kInitialized;
  klass->is_initialized = true;
  BuildSupertypeTables(klass, supertypes);
  return klass;
}

Method* BuildSyntheticMethod(Class* holder, absl::string_view name, absl::string_view descriptor,
                             uint16_t access_flags, MethodKind kind) {
  MetadataSpace& space = holder->space();
  auto* method = space.New<Method>();
  method->holder = holder;
  method->name = CopyText(space, name);
  method->descriptor = CopyText(space, descriptor);
  method->signature_hash = HashSignature(name, descriptor);
  method->access_flags = access_flags;
  method->is_static = method->Is(bytecode::kAccStatic);
  method->is_native = method->Is(bytecode::kAccNative);
  method->is_statically_bound = true;
  DescribeSignatures(space, {method, 1});
  SetKind(*method, kind);
  return method;
}

}  // namespace fathom::vm
