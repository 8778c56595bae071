// Deriving a class from its bytes (JVMS 5.3.5): parses them, loads and checks its supertypes, and publishes
// it.
#include "runtime/classes/definition.h"

#include <algorithm>
#include <cstdio>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "compiler/bytecode/descriptor.h"
#include "runtime/classes/access.h"
#include "runtime/classes/class_builder.h"
#include "runtime/classes/exceptions.h"
#include "runtime/classes/loader_constraints.h"
#include "runtime/classes/mirror.h"
#include "runtime/classes/package_access.h"
#include "runtime/heap/metadata_limit.h"
#include "runtime/jdk/well_known.h"
#include "runtime/threads/thread.h"

namespace fathom::vm {
namespace {

using bytecode::ClassFile;

// A class whose supertypes this thread is loading. To meet it again is to have found a cycle.
class Derivation {
 public:
  Derivation(ClassLoader* loader, absl::string_view name) : loader_(loader), name_(name), outer_(innermost_) {
    innermost_ = this;
  }
  ~Derivation() { innermost_ = outer_; }

  bool is_circular() const {
    for (const Derivation* other = outer_; other != nullptr; other = other->outer_) {
      if (other->loader_ == loader_ && other->name_ == name_) return true;
    }
    return false;
  }

 private:
  static inline thread_local const Derivation* innermost_ = nullptr;

  ClassLoader* loader_;
  absl::string_view name_;
  const Derivation* outer_;
};

std::unique_ptr<ClassFile> Parse(Thread* thread, ClassDefinition& definition) {
  const LoadingOptions& loading = loading_options();
  const ClassLoader* loader = definition.loader;
  bytecode::ParseOptions options;
  options.check_format = loader->is_boot() ? loading.verify_boot_classes : loading.verify_other_classes;
  options.check_names = !loader->is_built_in();
  options.newest_version = loading.newest_version;
  options.enable_preview = loading.enable_preview;
  if (!definition.name.empty()) options.name_for_errors = definition.name;
  auto file = ClassFile::Parse(std::move(definition.bytes), options);
  if (!file.ok()) return Throw(thread, bytecode::JavaErrorClass(file.status()), file.status().message());

  const absl::string_view own_name = (*file)->name;
  if (definition.name.empty()) definition.name = own_name;
  if (!definition.is_hidden && definition.name != own_name) {
    return Throw(thread, kNoClassDefFoundError,
                 absl::StrFormat("%s (wrong name: %s)", definition.name, own_name));
  }
  if (!loader->is_privileged() && absl::StartsWith(definition.name, "java/")) {
    return Throw(thread, kSecurityException,
                 absl::StrCat("Prohibited package name: ",
                              bytecode::ExternalName(bytecode::PackageOf(definition.name))));
  }
  return *std::move(file);
}

bool LoadSupertypes(Thread* thread, ClassParts& parts, Handle protection_domain,
                    std::vector<Class*>& interfaces) {
  const ClassFile& file = *parts.file;
  const Derivation derivation(parts.loader, parts.name);
  if (!parts.is_hidden && derivation.is_circular()) return Throw(thread, kClassCircularityError, parts.name);
  if (!thread->CheckStack()) return false;

  const auto refuse = [&](absl::string_view why) -> bool {
    return Throw(thread, kIncompatibleClassChangeError,
                 absl::StrCat("class ", bytecode::ExternalName(parts.name), " ", why));
  };
  const auto load = [&](absl::string_view name) {
    Class* supertype = LoadClass(thread, parts.loader, name);
    return CheckPackageAccess(thread, parts.loader, *protection_domain, supertype);
  };
  for (const int index : file.interfaces) {
    Class* interface = interfaces.emplace_back(load(file.pool.ClassNameAt(index)));
    if (interface == nullptr) return false;
    if (interface->is_interface) continue;
    return refuse(absl::StrFormat("can not implement %s, because it is not an interface (%s)",
                                  interface->ExternalName(), DescribeOrigin(interface)));
  }
  parts.interfaces = interfaces;
  if (file.super_name.empty()) return true;
  parts.super = load(file.super_name);
  if (parts.super == nullptr) return false;
  if (parts.super->is_interface) {
    return refuse("has interface " + parts.super->ExternalName() + " as super class");
  }
  if (parts.super->is_final) return refuse("cannot inherit from final class " + parts.super->ExternalName());
  return true;
}

bool IsPermitted(const Class* klass, const Class* sealed) {
  if (klass->module() != sealed->module()) return false;
  if (!klass->Is(bytecode::kAccPublic) && klass->package != sealed->package) return false;
  const ClassFile& file = *sealed->file;
  return std::any_of(file.permitted_subclasses.begin(), file.permitted_subclasses.end(),
                     [&](int index) { return file.pool.ClassNameAt(index) == klass->name; });
}

bool CheckSupertype(Thread* thread, Class* klass, Class* supertype) {
  if (supertype->file->is_sealed && !IsPermitted(klass, supertype)) {
    const char* relation = "inherit from sealed class";
    if (supertype->is_interface) {
      relation = klass->is_interface ? "extend sealed interface" : "implement sealed interface";
    }
    return Throw(
        thread, kIncompatibleClassChangeError,
        absl::StrFormat("class %s cannot %s %s", klass->ExternalName(), relation, supertype->ExternalName()));
  }
  if (CanAccessClass(klass, supertype)) return true;
  const char* role = supertype->is_interface ? "superinterface" : "superclass";
  if (supertype->Is(bytecode::kAccPublic)) {
    return Throw(thread, kIllegalAccessError,
                 absl::StrCat(role, " access check failed: ", DescribeClassAccessFailure(klass, supertype)));
  }
  const bool is_abstract_class = supertype->is_abstract && !supertype->is_interface;
  return Throw(thread, kIllegalAccessError,
               absl::StrFormat("class %s cannot access its %s%s %s (%s)", klass->ExternalName(),
                               is_abstract_class ? "abstract " : "", role, supertype->ExternalName(),
                               DescribeOrigins(klass, supertype)));
}

// The checks are made on an outline of the class, so that a refused class leaves nothing in its loader's
// space.
bool CheckSupertypes(Thread* thread, const ClassParts& parts, const VtablePlan& vtable) {
  if (parts.super == nullptr) return true;
  Class outline;
  outline.name = parts.name;
  outline.loader = parts.loader;
  outline.package = parts.package;
  outline.access_flags = parts.file->access_flags;
  outline.is_interface = parts.file->Is(bytecode::kAccInterface);
  outline.is_magic_accessor = parts.super->is_magic_accessor;
  if (outline.is_magic_accessor && !parts.loader->is_boot() &&
      parts.loader->role != ClassLoader::Role::kReflection) {
    return Throw(
        thread, kIllegalAccessError,
        absl::StrFormat("class %s loaded by %s cannot access jdk/internal/reflect superclass %s",
                        outline.ExternalName(), parts.loader->Describe(), parts.super->ExternalName()));
  }
  if (!CheckSupertype(thread, &outline, parts.super)) return false;
  for (Class* interface : parts.interfaces) {
    if (!CheckSupertype(thread, &outline, interface)) return false;
  }
  const Method* overridden = vtable.overridden_final_method();
  if (overridden == nullptr) return true;
  return Throw(
      thread, kIncompatibleClassChangeError,
      absl::StrFormat("class %s overrides final method %s.%s%s", outline.ExternalName(),
                      overridden->owner()->ExternalName(), overridden->name, overridden->descriptor));
}

// A class with its mirror, which no other thread knows of yet.
Class* Derive(Thread* thread, ClassDefinition& definition) {
  ClassLoader* loader = definition.loader;
  ClassParts parts{};
  parts.file = Parse(thread, definition);
  if (parts.file == nullptr) return nullptr;
  parts.name = definition.name;
  parts.loader = loader;
  parts.is_hidden = definition.is_hidden;
  parts.is_trusted = loader->is_privileged() || definition.honours_vm_annotations;
  std::vector<Class*> interfaces;
  if (!LoadSupertypes(thread, parts, definition.protection_domain, interfaces)) return nullptr;
  parts.package = loader->PackageNamed(bytecode::PackageOf(parts.name));
  const VtablePlan vtable(*parts.file, parts.super, parts.package);
  if (!CheckSupertypes(thread, parts, vtable)) return nullptr;
  // The JDK's own classes are only so many, and a program needs some of them to report the error.
  if ((!loader->is_boot() || definition.is_hidden) && !EnsureMetadataRoom(thread)) return nullptr;

  const bool has_own_space = definition.is_hidden && !definition.is_strongly_held;
  MetadataSpace* space = has_own_space ? MetadataSpace::Create() : loader->space;
  Class* klass = BuildClass(*space, std::move(parts), vtable);
  if (!CreateMirror(thread, klass)) return nullptr;
  if (klass->mirror) {
    klass->mirror.SetRef(known_fields.mirror_protection_domain, *definition.protection_domain);
    klass->mirror.SetRef(known_fields.mirror_class_data, *definition.class_data);
  }
  if (has_own_space) {
    space->DependOn(*loader->space);
    space->SetAnchor(klass->mirror, [klass] { UnloadClass(klass); });
  }
  if (definition.nest_host != nullptr) space->DependOn(definition.nest_host->space());
  // A hidden class's attributes have no say in its nest.
  if (definition.is_hidden) klass->nest_host = definition.nest_host != nullptr ? definition.nest_host : klass;
  return klass;
}

// Returns the class that the loader then has for the name, which may be an earlier one. Null if it threw.
Class* Publish(Thread* thread, ClassLoader* loader, Class* klass, bool is_definition) {
  std::unique_lock lock(MetadataLock());
  if (!klass->is_hidden) {
    if (const auto found = loader->classes.find(klass->name); found != loader->classes.end()) {
      return found->second;
    }
    if (Class* demanded = SatisfyConstraints(loader, klass)) {
      lock.unlock();
      return Throw(thread, kLinkageError,
                   absl::StrFormat(
                       "loader constraint violation: loader %s wants to load %s %s. A different %s with "
                       "the same name was previously loaded by %s. (%s)",
                       loader->Describe(), klass->KindName(), klass->ExternalName(), demanded->KindName(),
                       demanded->loader->Describe(), DescribeOrigin(demanded, /*with_parent_loader=*/true)));
    }
    loader->classes.emplace(klass->name, klass);
  }
  if (is_definition) {
    NoteDefinition(klass);
  } else {
    loader->space->DependOn(klass->space());
  }
  return klass;
}

Thrown ThrowDuplicate(Thread* thread, ClassLoader* loader, Class* klass, Class* earlier) {
  return Throw(thread, kLinkageError,
               absl::StrFormat("loader %s attempted duplicate %s definition for %s. (%s)", loader->Describe(),
                               klass->KindName(), klass->ExternalName(),
                               DescribeOrigin(earlier, /*with_parent_loader=*/true)));
}

Class* Define(Thread* thread, ClassDefinition& definition, bool accepts_earlier) {
  Class* klass = Derive(thread, definition);
  if (klass == nullptr) return nullptr;
  Class* published = Publish(thread, definition.loader, klass, /*is_definition=*/true);
  if (published == klass && loading_options().log_loading) {
    std::puts(
        absl::StrCat("[info][class,load] ", klass->ExternalName(), " source: ", definition.source).c_str());
    std::fflush(stdout);
  }
  if (published == nullptr || published == klass || accepts_earlier) return published;
  return ThrowDuplicate(thread, definition.loader, klass, published);
}

}  // namespace

Class* DefineClass(Thread* thread, ClassDefinition definition) {
  return Define(thread, definition, /*accepts_earlier=*/false);
}

Class* DefineOrFindClass(Thread* thread, ClassDefinition definition) {
  return Define(thread, definition, /*accepts_earlier=*/true);
}

Class* RecordInitiatingLoader(Thread* thread, ClassLoader* loader, Class* klass) {
  Class* published = Publish(thread, loader, klass, /*is_definition=*/false);
  if (published == nullptr || published == klass) return published;
  return ThrowDuplicate(thread, loader, klass, published);
}

}  // namespace fathom::vm
