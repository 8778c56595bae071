#include "compiler/bytecode/verifier/type_system.h"

#include "absl/strings/str_cat.h"
#include "compiler/bytecode/descriptor.h"

namespace fathom::bytecode::verifier {

TypeSystem::TypeSystem(const ClassFile& file, ClassHierarchy& hierarchy)
    : file_(file), hierarchy_(hierarchy) {
  current_ = Named(file.name);
  handles_[current_.data] = hierarchy.Current();
  object_ = Named("java/lang/Object");
}

Type TypeSystem::Named(absl::string_view internal_name) {
  const auto [entry, is_new] = numbers_.try_emplace(internal_name, names_.size());
  if (is_new) {
    names_.push_back(internal_name);
    handles_.push_back(nullptr);
  }
  return {Type::kObject, entry->second};
}

Type TypeSystem::OfDescriptor(absl::string_view descriptor) {
  switch (KindOfDescriptor(descriptor[0])) {
    case JavaKind::kLong: return Type::kLong;
    case JavaKind::kFloat: return Type::kFloat;
    case JavaKind::kDouble: return Type::kDouble;
    case JavaKind::kReference: return Named(ClassNameOf(descriptor));
    case JavaKind::kVoid: return Type::kTop;
    default: return Type::kInt;
  }
}

Type TypeSystem::ArrayOf(Type component) {
  std::string name = absl::StrCat("[", DescriptorOfClass(NameOf(component)));
  if (const auto found = numbers_.find(name); found != numbers_.end()) return {Type::kObject, found->second};
  return Named(array_names_.emplace_back(std::move(name)));
}

int TypeSystem::DimensionsOf(Type type) const {
  return type.kind == Type::kObject ? static_cast<int>(NameOf(type).find_first_not_of('[')) : 0;
}

bool TypeSystem::IsArrayOfReferences(Type type) const {
  return DimensionsOf(type) > 0 && NameOf(type).size() > 2;
}

std::string TypeSystem::Describe(Type type) const {
  constexpr const char* kNames[] = {"top",
                                    "int",
                                    "float",
                                    "long",
                                    "half a long",
                                    "double",
                                    "half a double",
                                    "return address",
                                    "uninitializedThis",
                                    "uninitialized",
                                    "null"};
  if (type.kind == Type::kObject) return absl::StrCat("'", NameOf(type), "'");
  return type.kind == Type::kUninitialized ? absl::StrCat("uninitialized ", uint32_t{type.data})
                                           : kNames[type.kind];
}

TypeSystem::Handle TypeSystem::Load(Type type) {
  if (failed()) return nullptr;
  if (handles_[type.data] == nullptr) {
    const absl::StatusOr<Handle> loaded = hierarchy_.Load(NameOf(type));
    Fail(loaded.status());
    handles_[type.data] = loaded.value_or(nullptr);
  }
  return handles_[type.data];
}

bool TypeSystem::IsSubclass(Handle klass, Handle super) {
  while (klass != nullptr && klass != super) klass = hierarchy_.SuperOf(klass);
  return klass != nullptr;
}

bool TypeSystem::IsSubtype(Type from, Type to) {
  if (to.kind != Type::kObject || from.kind < Type::kNull) return false;
  if (from.kind == Type::kNull || to == object_) return true;
  if (DimensionsOf(to) > 0) {
    return IsArrayOfReferences(from) && IsArrayOfReferences(to) &&
           IsAssignable(ComponentOf(from), ComponentOf(to));
  }
  const Handle target = Load(to);
  if (target == nullptr) return false;
  if (DimensionsOf(from) > 0) {
    return NameOf(to) == "java/lang/Cloneable" || NameOf(to) == "java/io/Serializable";
  }
  return IsInterface(target) || IsSubclass(Load(from), target);
}

Type TypeSystem::Merge(Type a, Type b) {
  if (a == b) return a;
  if (a.kind < Type::kNull || b.kind < Type::kNull) return Type::kTop;
  if (a.kind == Type::kNull || b.kind == Type::kNull) return a.kind == Type::kNull ? b : a;
  if (IsArrayOfReferences(a) && IsArrayOfReferences(b)) return ArrayOf(Merge(ComponentOf(a), ComponentOf(b)));
  if (a == object_ || b == object_ || DimensionsOf(a) > 0 || DimensionsOf(b) > 0) return object_;

  const Handle first = Load(a);
  const Handle second = Load(b);
  for (Handle common = first; common != nullptr && !failed(); common = hierarchy_.SuperOf(common)) {
    if (!IsSubclass(second, common)) continue;
    // The current loader need not be able to find it by name.
    const Type type = Named(hierarchy_.FileOf(common).name);
    if (handles_[type.data] == nullptr) handles_[type.data] = common;
    return type;
  }
  return object_;
}

TypeSystem::Handle TypeSystem::FindSuperclass(absl::string_view name) {
  Handle klass = hierarchy_.SuperOf(hierarchy_.Current());
  while (klass != nullptr && hierarchy_.FileOf(klass).name != name) klass = hierarchy_.SuperOf(klass);
  return klass;
}

bool TypeSystem::ViolatesProtection(const MemberRef& member, Type receiver) {
  if (receiver == current_ || receiver.kind == Type::kNull) return false;
  for (Handle holder = FindSuperclass(member.class_name); holder != nullptr;
       holder = hierarchy_.SuperOf(holder)) {
    const ClassFile& file = hierarchy_.FileOf(holder);
    const Declaration* found = file.FindMethod(member.name, member.descriptor);
    if (found == nullptr) found = file.FindField(member.name, member.descriptor);
    if (found == nullptr) continue;
    if (!found->Is(kAccProtected) || hierarchy_.IsInCurrentPackage(holder)) return false;
    // An array's clone is public.
    if (DimensionsOf(receiver) > 0) return member.name != "clone" || member.class_name != NameOf(object_);
    return receiver == object_ || !IsAssignable(receiver, current_);
  }
  return false;
}

}  // namespace fathom::bytecode::verifier
