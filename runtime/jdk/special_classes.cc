#include "runtime/jdk/special_classes.h"

#include <algorithm>
#include <iterator>

#include "absl/strings/match.h"

namespace fathom::vm {
namespace {

// Those of one class are adjacent.
constexpr InjectedField kInjectedFields[] = {
#define FATHOM_CLASS(member, name)
#define FATHOM_FIELD(member, klass, name)
#define FATHOM_INJECTED(member, class_name, name, descriptor) {class_name, name, descriptor},
#include "runtime/jdk/well_known.inc"
#undef FATHOM_CLASS
#undef FATHOM_FIELD
#undef FATHOM_INJECTED
};

constexpr absl::string_view kPackagesWithTrueFinals[] = {"java/lang/invoke",       "sun/invoke",
                                                         "jdk/internal/foreign",   "jdk/incubator/foreign",
                                                         "jdk/internal/vm/vector", "jdk/incubator/vector"};

constexpr absl::string_view kClassesWithTrueFinals[] = {
    "java/lang/String",  "java/lang/Boolean", "java/lang/Byte",  "java/lang/Character", "java/lang/Short",
    "java/lang/Integer", "java/lang/Long",    "java/lang/Float", "java/lang/Double"};

bool IsBootClass(const Class* klass, absl::string_view name) {
  return klass->name == name && klass->loader->is_boot();
}

template <typename Range>
bool Contains(const Range& names, absl::string_view name) {
  return std::find(std::begin(names), std::end(names), name) != std::end(names);
}

}  // namespace

std::span<const InjectedField> InjectedFieldsOf(const Class* klass) {
  const auto is_own = [&](const InjectedField& field) { return IsBootClass(klass, field.class_name); };
  const auto* first = std::find_if(std::begin(kInjectedFields), std::end(kInjectedFields), is_own);
  return {first, std::find_if_not(first, std::end(kInjectedFields), is_own)};
}

Shape::Kind ShapeKindOf(const Class* klass) {
  if (IsBootClass(klass, "java/lang/Class")) return Shape::Kind::kMirror;
  if (IsBootClass(klass, "java/lang/ref/SoftReference")) return Shape::Kind::kSoftReference;
  if (IsBootClass(klass, "java/lang/ref/WeakReference")) return Shape::Kind::kWeakReference;
  if (IsBootClass(klass, "java/lang/ref/FinalReference")) return Shape::Kind::kFinalReference;
  if (IsBootClass(klass, "java/lang/ref/PhantomReference")) return Shape::Kind::kPhantomReference;
  return klass->super == nullptr ? Shape::Kind::kInstance : klass->superclass()->shape.kind;
}

bool IsMagicAccessor(const Class* klass) {
  return IsBootClass(klass, "jdk/internal/reflect/MagicAccessorImpl") ||
         (klass->super != nullptr && klass->superclass()->is_magic_accessor);
}

bool IsUnfairLock(const Class* blocker_class) {
  return IsBootClass(blocker_class, "java/util/concurrent/locks/ReentrantLock$NonfairSync") ||
         IsBootClass(blocker_class, "java/util/concurrent/locks/ReentrantReadWriteLock$NonfairSync");
}

bool IsTrulyFinal(const Field* field) {
  const Class* holder = field->owner();
  if (field->is_static) {
    return !IsBootClass(holder, "java/lang/System") ||
           (field->name != "in" && field->name != "out" && field->name != "err");
  }
  if (holder->is_hidden ||
      (holder->file->has_record_attribute && holder->super->name == "java/lang/Record")) {
    return true;
  }
  if (!holder->loader->is_boot() || holder->name == "java/lang/invoke/CallSite") return false;
  return Contains(kPackagesWithTrueFinals, holder->package->name) ||
         Contains(kClassesWithTrueFinals, holder->name) ||
         (holder->package->name == "java/util/concurrent/atomic" &&
          absl::StrContains(holder->name, "FieldUpdater$"));
}

ClassLoader::Role RoleOfLoader(const Class* loader_class) {
  using Role = ClassLoader::Role;
  if (IsBootClass(loader_class, "jdk/internal/loader/ClassLoaders$PlatformClassLoader")) {
    return Role::kPlatform;
  }
  if (IsBootClass(loader_class, "jdk/internal/loader/ClassLoaders$AppClassLoader")) return Role::kApplication;
  if (IsBootClass(loader_class, "jdk/internal/reflect/DelegatingClassLoader")) return Role::kReflection;
  return Role::kCustom;
}

}  // namespace fathom::vm
