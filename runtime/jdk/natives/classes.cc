// java.lang.Class, but for its members. Throughout, a null Class* is a primitive type.
#include "runtime/jdk/natives/classes.h"

#include <algorithm>
#include <vector>

#include "absl/strings/str_cat.h"
#include "compiler/bytecode/class_file.h"
#include "runtime/classes/access.h"
#include "runtime/classes/class_loader.h"
#include "runtime/classes/constant_resolution.h"
#include "runtime/classes/exceptions.h"
#include "runtime/classes/java_call.h"
#include "runtime/classes/java_string.h"
#include "runtime/heap/heap.h"
#include "runtime/jdk/jdk_objects.h"
#include "runtime/jdk/native_table.h"
#include "runtime/jdk/vm_state.h"
#include "runtime/jdk/well_known.h"

namespace fathom::vm {
namespace {

using bytecode::ClassFile;
using bytecode::InnerClass;

// Null for a primitive type or an array.
const ClassFile* FileOf(const Class* klass) { return klass == nullptr ? nullptr : klass->file; }

bool IsInterface(Thread*, Class* klass) { return klass != nullptr && klass->is_interface; }
bool IsArray(Thread*, Class* klass) { return klass != nullptr && klass->is_array(); }
bool IsPrimitive(Thread*, Class* klass) { return klass == nullptr; }
bool IsHidden(Thread*, Class* klass) { return klass != nullptr && klass->is_hidden; }
bool IsRecord(Thread*, Class* klass) { return FileOf(klass) != nullptr && klass->file->has_record_attribute; }

bool IsInstance(Thread*, Class* klass, Ref object) {
  return object && klass != nullptr && object.klass()->IsSubtypeOf(klass);
}

Ref InitName(Thread* thread, Handle mirror) {
  const Class* klass = MirroredClass(*mirror);
  const Ref name =
      InternString(thread, klass != nullptr ? klass->ExternalName() : JavaKindName(MirroredKind(*mirror)));
  mirror->SetRef(known_fields.mirror_name, name);
  return name;
}

Ref FindPrimitiveClass(Thread* thread, const char* name) {
  for (int i = 0; i < kJavaKindCount; ++i) {
    const auto kind = static_cast<JavaKind>(i);
    if (kind != JavaKind::kReference && absl::string_view(name) == JavaKindName(kind)) {
      return PrimitiveMirror(kind);
    }
  }
  return Throw(thread, kClassNotFoundException, name);
}

Ref GetInterfaces(Thread* thread, Class* klass) {
  if (klass == nullptr) return MakeClassArray(thread, {});
  if (klass->is_array()) {
    return MakeClassArray(thread, std::array{known_classes.cloneable, known_classes.serializable});
  }
  return MakeClassArray(thread, klass->direct_interfaces);
}

// Modifiers and enclosing classes.

const InnerClass* OwnInnerClassEntry(const Class* klass) {
  const ClassFile* file = FileOf(klass);
  if (file == nullptr) return nullptr;
  for (const InnerClass& entry : file->inner_classes) {
    if (entry.inner_class != 0 && file->pool.ClassNameAt(entry.inner_class) == file->name) return &entry;
  }
  return nullptr;
}

constexpr int32_t kModifiersOfPrimitive = bytecode::kAccPublic | bytecode::kAccFinal | bytecode::kAccAbstract;

int32_t GetModifiers(Thread*, Class* klass) {
  return klass == nullptr ? kModifiersOfPrimitive : klass->modifiers;
}

int32_t GetAccessFlags(Thread*, Class* klass) {
  return klass == nullptr ? kModifiersOfPrimitive : klass->access_flags;
}

bool CheckListsAsInner(Thread* thread, Class* outer, Class* inner, bool is_member) {
  if (const ClassFile* file = FileOf(outer)) {
    for (const InnerClass& entry : file->inner_classes) {
      if (entry.inner_class == 0 || file->pool.ClassNameAt(entry.inner_class) != inner->name) continue;
      const bool agrees =
          is_member ? entry.outer_class != 0 && file->pool.ClassNameAt(entry.outer_class) == outer->name
                    : entry.outer_class == 0;
      if (agrees && ResolveClassAt(thread, outer, entry.inner_class) == inner) return true;
      if (thread->has_exception()) return false;
    }
  }
  return Throw(thread, kIncompatibleClassChangeError,
               absl::StrCat(outer->ExternalName(), " and ", inner->ExternalName(),
                            " disagree on InnerClasses attribute"));
}

Class* GetDeclaringClass(Thread* thread, Class* klass) {
  const InnerClass* entry = OwnInnerClassEntry(klass);
  if (entry == nullptr) return nullptr;
  const bool is_member = entry->outer_class != 0;
  const int outer_index = is_member ? int{entry->outer_class} : klass->file->enclosing_class_index;
  Class* outer = outer_index == 0 ? nullptr : ResolveClassAt(thread, klass, outer_index);
  return outer != nullptr && CheckListsAsInner(thread, outer, klass, is_member) && is_member ? outer
                                                                                             : nullptr;
}

Ref GetSimpleBinaryName(Thread* thread, Class* klass) {
  const InnerClass* entry = OwnInnerClassEntry(klass);
  if (entry == nullptr || entry->inner_name == 0) return nullptr;
  return InternString(thread, klass->file->pool.Utf8At(entry->inner_name));
}

Ref GetDeclaredClasses(Thread* thread, Class* klass) {
  std::vector<Class*> members;
  if (const ClassFile* file = FileOf(klass)) {
    for (const InnerClass& entry : file->inner_classes) {
      if (entry.inner_class == 0 || entry.outer_class == 0) continue;
      if (file->pool.ClassNameAt(entry.outer_class) != klass->name) continue;
      members.push_back(ResolveClassAt(thread, klass, entry.inner_class));
      if (members.back() == nullptr) return nullptr;
    }
  }
  return MakeClassArray(thread, members);
}

// The class, and if there is a method its name and descriptor.
Ref GetEnclosingMethod(Thread* thread, Class* klass) {
  const ClassFile* file = FileOf(klass);
  if (file == nullptr || file->enclosing_class_index == 0) return nullptr;
  const Class* enclosing = ResolveClassAt(thread, klass, file->enclosing_class_index);
  if (enclosing == nullptr) return nullptr;
  return MakeArray(thread, "java/lang/Object", 3, [&](size_t i) -> Ref {
    if (i == 0) return enclosing->mirror;
    if (file->enclosing_method_index == 0) return nullptr;
    const auto [name, descriptor] = file->pool.NameAndTypeAt(file->enclosing_method_index);
    return InternString(thread, i == 1 ? name : descriptor);
  });
}

// Nests and sealed classes.

// Appends the classes that load, and ignores the linkage errors of the rest.
bool AppendLoadable(Thread* thread, Class* context, std::span<const bytecode::U2> indexes,
                    std::vector<Class*>& classes) {
  for (const int index : indexes) {
    if (Class* klass = ResolveClassAt(thread, context, index)) {
      if (!klass->is_array()) classes.push_back(klass);
    } else if (IsPending(thread, known_classes.virtual_machine_error)) {
      return false;
    }
    thread->TakeException();
  }
  return true;
}

Ref GetNestMembers(Thread* thread, Class* klass) {
  Class* host = NestHostOf(thread, klass);
  std::vector<Class*> members = {host};
  if (host == nullptr || !AppendLoadable(thread, host, host->file->nest_members, members)) return nullptr;
  std::erase_if(
      members, [&](Class* member) { return !thread->has_exception() && NestHostOf(thread, member) != host; });
  return thread->has_exception() ? nullptr : MakeClassArray(thread, members);
}

Ref GetPermittedSubclasses(Thread* thread, Class* klass) {
  if (FileOf(klass) == nullptr || !klass->file->is_sealed) return nullptr;
  std::vector<Class*> permitted;
  if (!AppendLoadable(thread, klass, klass->file->permitted_subclasses, permitted)) return nullptr;
  return MakeClassArray(thread, permitted);
}

// Attributes.

Ref GetGenericSignature(Thread* thread, Class* klass) {
  return FileOf(klass) == nullptr ? nullptr : NewOptionalString(thread, klass->file->generic_signature);
}

Ref GetAnnotations(Thread* thread, Class* klass) {
  return FileOf(klass) == nullptr ? nullptr : NewOptionalBytes(thread, klass->file->annotations);
}

Ref GetTypeAnnotations(Thread* thread, Class* klass) {
  return FileOf(klass) == nullptr ? nullptr : NewOptionalBytes(thread, klass->file->type_annotations);
}

// Security.

Ref GetProtectionDomain(Thread*, Class* klass) {
  return klass == nullptr ? nullptr
                          : klass->bottom_class()->mirror.GetRef(known_fields.mirror_protection_domain);
}

Ref GetSigners(Thread* thread, Ref mirror) {
  const Handle signers = thread->NewHandle(mirror.GetRef(known_fields.mirror_signers));
  return signers.is_null() ? nullptr : CloneObject(thread, signers);
}

void SetSigners(Thread*, Class* klass, Ref signers) {
  if (FileOf(klass) != nullptr) klass->mirror.SetRef(known_fields.mirror_signers, signers);
}

// Assertions.

bool DesiredAssertionStatus(Thread*, Static, Class* klass) {
  return FileOf(klass) != nullptr &&
         vm_state().options.assertions.IsEnabled(klass->ExternalName(), klass->loader->is_boot());
}

constexpr char kDirectivesClass[] = "java/lang/AssertionStatusDirectives";

bool StoreRules(Thread* thread, Handle directives, const char* names_field, const char* values_field,
                const std::vector<AssertionOptions::Rule>& rules) {
  std::vector<std::string> names;
  std::vector<uint8_t> values;
  for (const AssertionOptions::Rule& rule : rules) {
    names.push_back(rule.name);
    values.push_back(rule.is_enabled);
  }
  return Store(thread, directives, {kDirectivesClass, names_field}, MakeStringArray(thread, names)) &&
         Store(thread, directives, {kDirectivesClass, values_field},
               MakePrimitiveArray(thread, JavaKind::kBoolean, values.size(), values.data()));
}

Ref RetrieveDirectives(Thread* thread, Static) {
  const AssertionOptions& options = vm_state().options.assertions;
  const Handle directives = thread->NewHandle(AllocateJdkObject(thread, kDirectivesClass));
  if (directives.is_null() || !StoreRules(thread, directives, "classes", "classEnabled", options.classes) ||
      !StoreRules(thread, directives, "packages", "packageEnabled", options.packages)) {
    return nullptr;
  }
  JdkField<bool>(kDirectivesClass, "deflt").Set(*directives, options.in_user_classes);
  return *directives;
}

}  // namespace

Class* GetSuperclass(Thread*, Class* klass) {
  return klass == nullptr || klass->is_interface ? nullptr : klass->superclass();
}

bool IsAssignableFrom(Thread* thread, Ref target, Ref source) {
  if (!source) return ThrowNullPointer(thread);
  if (MirroredClass(target) == nullptr || MirroredClass(source) == nullptr) return target == source;
  return MirroredClass(source)->IsSubtypeOf(MirroredClass(target));
}

Ref AllocateUnconstructed(Thread* thread, Ref mirror) {
  if (!mirror) return ThrowNullPointer(thread);
  Class* klass = MirroredClass(mirror);
  if (klass == nullptr) return Throw(thread, kInstantiationException);
  if (klass == known_classes.mirror) {
    return Throw(thread, "java/lang/IllegalAccessException", klass->ExternalName());
  }
  if (klass->is_array() || klass->is_interface || klass->is_abstract) {
    return Throw(thread, kInstantiationException, klass->ExternalName());
  }
  return Instantiate(thread, klass);
}

std::span<const Native> ClassNatives() {
  static const Native kNatives[] = {
      Bind<DoNothing>("java/lang/Class.registerNatives"),
      Bind<IsInstance>("java/lang/Class.isInstance"),
      Bind<IsAssignableFrom>("java/lang/Class.isAssignableFrom"),
      Bind<GetSuperclass>("java/lang/Class.getSuperclass"),
      Bind<IsInterface>("java/lang/Class.isInterface", "JVM_IsInterface"),
      Bind<IsArray>("java/lang/Class.isArray", "JVM_IsArrayClass"),
      Bind<IsPrimitive>("java/lang/Class.isPrimitive", "JVM_IsPrimitiveClass"),
      Bind<IsHidden>("java/lang/Class.isHidden", "JVM_IsHiddenClass"),
      Bind<IsRecord>("java/lang/Class.isRecord0", "JVM_IsRecord"),
      Bind<InitName>("java/lang/Class.initClassName", "JVM_InitClassName"),
      Bind<GetInterfaces>("java/lang/Class.getInterfaces0", "JVM_GetClassInterfaces"),
      Bind<GetModifiers>("java/lang/Class.getModifiers", "JVM_GetClassModifiers"),
      Bind<GetDeclaringClass>("java/lang/Class.getDeclaringClass0", "JVM_GetDeclaringClass"),
      Bind<GetSimpleBinaryName>("java/lang/Class.getSimpleBinaryName0", "JVM_GetSimpleBinaryName"),
      Bind<GetDeclaredClasses>("java/lang/Class.getDeclaredClasses0", "JVM_GetDeclaredClasses"),
      Bind<GetEnclosingMethod>("java/lang/Class.getEnclosingMethod0", "JVM_GetEnclosingMethodInfo"),
      Bind<NestHostOf>("java/lang/Class.getNestHost0", "JVM_GetNestHost"),
      Bind<GetNestMembers>("java/lang/Class.getNestMembers0", "JVM_GetNestMembers"),
      Bind<GetPermittedSubclasses>("java/lang/Class.getPermittedSubclasses0", "JVM_GetPermittedSubclasses"),
      Bind<GetGenericSignature>("java/lang/Class.getGenericSignature0", "JVM_GetClassSignature"),
      Bind<GetAnnotations>("java/lang/Class.getRawAnnotations", "JVM_GetClassAnnotations"),
      Bind<GetTypeAnnotations>("java/lang/Class.getRawTypeAnnotations", "JVM_GetClassTypeAnnotations"),
      Bind<GetProtectionDomain>("java/lang/Class.getProtectionDomain0", "JVM_GetProtectionDomain"),
      Bind<GetSigners>("java/lang/Class.getSigners", "JVM_GetClassSigners"),
      Bind<SetSigners>("java/lang/Class.setSigners", "JVM_SetClassSigners"),
      Bind<DesiredAssertionStatus>("java/lang/Class.desiredAssertionStatus0", "JVM_DesiredAssertionStatus"),
      Bind<RetrieveDirectives>("java/lang/ClassLoader.retrieveDirectives", "JVM_AssertionStatusDirectives"),
      Bind<GetAccessFlags>("jdk/internal/reflect/Reflection.getClassAccessFlags", "JVM_GetClassAccessFlags"),
      Bind<AreNestmates>("jdk/internal/reflect/Reflection.areNestMates", "JVM_AreNestMates"),
      Export<FindPrimitiveClass>("JVM_FindPrimitiveClass"),
  };
  return kNatives;
}

}  // namespace fathom::vm
