#include "runtime/classes/access.h"

#include <algorithm>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "compiler/bytecode/descriptor.h"
#include "runtime/classes/class_loader.h"
#include "runtime/classes/constant_resolution.h"
#include "runtime/classes/exceptions.h"
#include "runtime/heap/heap.h"
#include "runtime/jdk/well_known.h"
#include "runtime/threads/thread.h"

namespace fathom::vm {
namespace {

// "module java.base" or "unnamed module @0x1b6d3586".
std::string IdentifyModule(const Module* module) {
  if (module->is_named() || !module->object) return module->Describe();
  return absl::StrFormat("unnamed module @0x%x", IdentityHash(Thread::Current(), module->object));
}

std::string DescribePlace(const Class* klass) {
  const Module* module = klass->module();
  // The versions of the JDK's own modules go without saying.
  const bool shows_version = !module->version.empty() && module->location.compare(0, 5, "jrt:/") != 0;
  return absl::StrCat(module->Describe(), shows_version ? "@" + module->version : "", " of loader ",
                      klass->loader->Describe());
}

bool ListsAsNestMember(const Class* host, const Class* member) {
  if (host->file == nullptr || host->package != member->package) return false;
  const bytecode::ClassFile& file = *host->file;
  return std::any_of(file.nest_members.begin(), file.nest_members.end(),
                     [&](int index) { return file.pool.ClassNameAt(index) == member->name; });
}

}  // namespace

bool CanAccessClass(const Class* accessor, Class* target) {
  target = target->bottom_class();
  if (accessor->package == target->package || accessor->is_magic_accessor) return true;
  if (!target->Is(bytecode::kAccPublic)) return false;
  const Module* from = accessor->module();
  if (from == target->module() || target->is_array()) return true;
  return from->CanRead(target->module()) && target->package->IsExportedTo(from);
}

std::string DescribeClassAccessFailure(const Class* accessor, Class* target) {
  target = target->bottom_class();
  if (!target->Is(bytecode::kAccPublic)) {
    return absl::StrFormat("failed to access class %s from class %s (%s)", target->ExternalName(),
                           accessor->ExternalName(), DescribeOrigins(target, Class::From(accessor)));
  }
  const std::string from = IdentifyModule(accessor->module());
  const std::string to = IdentifyModule(target->module());
  const std::string reason = accessor->module()->CanRead(target->module())
                                 ? absl::StrFormat("%s does not export %s to %s", to,
                                                   bytecode::ExternalName(target->package->name), from)
                                 : absl::StrFormat("%s does not read %s", from, to);
  return absl::StrFormat("class %s (in %s) cannot access class %s (in %s) because %s",
                         accessor->ExternalName(), from, target->ExternalName(), to, reason);
}

bool CanAccessMember(Thread* thread, Class* accessor, Class* named, Class* holder, uint16_t access_flags) {
  if (accessor == holder || (access_flags & bytecode::kAccPublic) != 0 || accessor->is_magic_accessor) {
    return true;
  }
  if ((access_flags & bytecode::kAccPrivate) != 0) return AreNestmates(thread, accessor, holder);
  if (accessor->package == holder->package) return true;
  if ((access_flags & bytecode::kAccProtected) == 0 || !accessor->IsSubtypeOf(holder)) return false;
  return (access_flags & bytecode::kAccStatic) != 0 || accessor->IsSubtypeOf(named) ||
         named->IsSubtypeOf(accessor);
}

Class* NestHostOf(Thread* thread, Class* klass) {
  if (Class* known = klass->nest_host.load(std::memory_order_acquire)) return known;
  Class* host = klass;
  if (klass->file != nullptr && klass->file->nest_host_index != 0) {
    Class* claimed = ResolveClassAt(thread, klass, klass->file->nest_host_index);
    if (claimed == nullptr) {
      if (thread == nullptr || IsPending(thread, known_classes.virtual_machine_error)) return nullptr;
      thread->TakeException();
    } else if (ListsAsNestMember(claimed, klass)) {
      host = claimed;
    }
  }
  Class* winner = nullptr;
  return klass->nest_host.compare_exchange_strong(winner, host) ? host : winner;
}

bool AreNestmates(Thread* thread, Class* first, Class* second) {
  const Class* host = NestHostOf(thread, first);
  return host != nullptr && host == NestHostOf(thread, second);
}

std::string DescribeNestFailure(Class* klass) {
  if (klass->nest_host != klass || klass->is_hidden || klass->file == nullptr) return "";
  const int index = klass->file->nest_host_index;
  if (index == 0) return "";
  const Class* claimed = ResolveClassAt(nullptr, klass, index);
  if (claimed == nullptr) {
    return absl::StrFormat(", (Nest host resolution of %s with host %s failed)", klass->ExternalName(),
                           bytecode::ExternalName(klass->file->pool.ClassNameAt(index)));
  }
  return absl::StrFormat(", (Type %s (loader: %s) is not a nest member of type %s (loader: %s): %s)",
                         klass->ExternalName(), klass->loader->Describe(), claimed->ExternalName(),
                         claimed->loader->Describe(),
                         claimed->package != klass->package ? "types are in different packages"
                                                            : "current type is not listed as a nest member");
}

std::string DescribeOrigin(Class* klass, bool with_parent_loader) {
  std::string origin = absl::StrCat(klass->ExternalName(), " is in ", DescribePlace(klass));
  if (with_parent_loader && !klass->loader->is_built_in()) {
    const ClassLoader* parent = ClassLoader::Of(klass->loader->object.GetRef(known_fields.loader_parent));
    absl::StrAppend(&origin, ", parent loader ", parent->Describe());
  }
  return origin;
}

std::string DescribeOrigins(Class* first, Class* second) {
  if (first->module() != second->module()) return DescribeOrigin(first) + "; " + DescribeOrigin(second);
  return absl::StrCat(first->ExternalName(), " and ", second->ExternalName(), " are in ",
                      DescribePlace(first));
}

}  // namespace fathom::vm
