#include "runtime/tiering/lasting_names.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "compiler/bytecode/bytecode_stream.h"
#include "runtime/classes/class_loader.h"
#include "runtime/classes/constant_resolution.h"
#include "runtime/classes/hierarchy.h"
#include "runtime/classes/linking.h"
#include "runtime/classes/loading.h"
#include "runtime/classes/mirror.h"
#include "runtime/classes/pool_entry.h"
#include "runtime/classes/resolution.h"
#include "runtime/classes/user_code.h"
#include "runtime/jdk/well_known.h"

namespace fathom::vm {
namespace {

bool HasOwnName(Class* klass) { return !klass->bottom_class()->is_hidden && klass->loader->is_built_in(); }

std::string NameOfSite(const Method& method, int bci) {
  return absl::StrCat(method.holder->name, ".", method.name, method.descriptor, "@", bci);
}

Ref FieldOf(Ref object, absl::string_view name) {
  const Field* field = LookUpField(object.klass(), name);
  return field != nullptr && field->kind == JavaKind::kReference ? object.GetRef(field->offset) : nullptr;
}

// A lambda's site is linked to a handle of its constructor or, if it captures nothing, of its one instance.
Class* LambdaClassOf(const PoolEntry& site) {
  if (!site.is_resolved() || !site.object) return nullptr;
  Class* klass = nullptr;
  if (const Ref member = FieldOf(site.object, "member")) {
    klass = MirroredClass(member.GetRef(known_fields.member_name_class));
  } else if (const Ref instance = FieldOf(site.object, "argL0")) {
    klass = instance.klass();
  }
  return klass != nullptr && klass->is_hidden && absl::StrContains(klass->name, "$$Lambda") ? klass : nullptr;
}

}  // namespace

LastingNames::LastingNames() {
  ForEachClass([&](Class* holder) {
    if (!HasOwnName(holder)) return;
    for (const Method& method : holder->methods) {
      for (const DynamicSite* site = method.dynamic_sites; site != nullptr; site = site->next) {
        if (const Class* lambda = LambdaClassOf(site->entry)) {
          lambdas_[lambda] = NameOfSite(method, site->bci);
        }
      }
    }
  });
}

absl::string_view LastingNames::Of(Class* klass) const {
  if (HasOwnName(klass)) return klass->name;
  const auto lambda = lambdas_.find(klass);
  return lambda == lambdas_.end() ? absl::string_view() : lambda->second;
}

Class* LoadByLastingName(Thread* thread, ClassLoader* loader, absl::string_view name) {
  const absl::string_view class_name = name.substr(0, name.find('.'));
  Class* klass = class_name.empty() ? nullptr : LoadClass(thread, loader, class_name);
  if (klass == nullptr || !HasOwnName(klass) || !LinkClass(thread, klass)) return nullptr;
  if (class_name == name) return klass;
  for (Method& method : klass->methods) {
    if (method.code == nullptr || !absl::StartsWith(name.substr(class_name.size() + 1), method.name)) {
      continue;
    }
    for (const bytecode::Instruction instruction : bytecode::BytecodeStream(method.code->bytes)) {
      const int bci = instruction.bci();
      if (instruction.op() != bytecode::Bytecode::kInvokedynamic || NameOfSite(method, bci) != name) continue;
      if (LinkingRunsUserCode(thread, &method, bci) || !ResolveCallSite(thread, &method, bci)) return nullptr;
      return LambdaClassOf(DynamicSiteEntry(&method, bci));
    }
  }
  return nullptr;
}

}  // namespace fathom::vm
