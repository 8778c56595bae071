// The VM's side of a class loader: the classes that it has loaded, and its packages and modules.
#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/string_view.h"
#include "runtime/classes/module.h"
#include "runtime/heap/metadata_space.h"
#include "runtime/heap/object.h"

namespace fathom::vm {

class Class;

// Guards every table of loaders, modules and classes. Its holder never runs Java code, allocates an object or
// stops at a safepoint.
std::mutex& MetadataLock();

class ClassLoader {
 public:
  // The first three are the JDK's own, and live for ever. kReflection defines one generated accessor.
  enum class Role : uint8_t { kBoot, kPlatform, kApplication, kReflection, kCustom };

  ClassLoader(MetadataSpace* own_space, Role own_role);

  static ClassLoader* Boot();
  // The record of a java.lang.ClassLoader, which is made on first use. Null means the boot loader.
  static ClassLoader* Of(Ref loader_object);

  bool is_boot() const { return role == Role::kBoot; }
  bool is_privileged() const { return role <= Role::kPlatform; }
  bool is_built_in() const { return role <= Role::kApplication; }

  // The class that this loader has defined, or has been given for that name by another. Null if none.
  Class* FindLoaded(absl::string_view name) const;
  // Null if no class or module has brought the package into being.
  Package* FindPackage(absl::string_view name) const;
  // The same, but makes a missing package in the unnamed module.
  Package* PackageNamed(absl::string_view name);

  // As messages name it: "'app'", "'bootstrap'", "Demo$Loader @5ca881b5".
  std::string Describe() const;

  // Null for the boot loader.
  Ref object;
  MetadataSpace* const space;
  const Role role;
  // Never null.
  std::unique_ptr<Module> unnamed_module;

  // These need MetadataLock. A key's text belongs to its value.
  absl::flat_hash_map<absl::string_view, Class*> classes;
  absl::flat_hash_map<absl::string_view, std::unique_ptr<Package>> packages;
  std::vector<std::unique_ptr<Module>> modules;
  // Hidden classes included.
  absl::flat_hash_set<Class*> defined_classes;
};

// Counts a new class and lists it with its loader. The caller holds MetadataLock.
void NoteDefinition(Class* klass);
// Removes every trace of a class whose space is dying.
void UnloadClass(Class* klass);

}  // namespace fathom::vm
