// The module graph, as far as access checks need it. java.lang.Module keeps it informed.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/string_view.h"
#include "runtime/heap/handles.h"
#include "runtime/heap/object.h"

namespace fathom::vm {

class ClassLoader;
class Thread;

// It belongs to its loader. Edges name modules by id, so that they may outlive their targets.
class Module {
 public:
  Module(ClassLoader* defining_loader, std::string module_name);

  // It exists from the start, and holds every boot class until the JDK defines it.
  static Module* JavaBase();
  // The record of a java.lang.Module, named or not.
  static Module* Of(Ref module_object);

  bool is_named() const { return !name.empty(); }
  bool CanRead(const Module* other) const;
  // Null stands for all unnamed modules.
  void AddReads(const Module* other);
  // "module java.base" or "unnamed module".
  std::string Describe() const;

  ClassLoader* const loader;
  const std::string name;
  const uint64_t id;
  std::string version;
  std::string location;
  bool is_open = false;
  // Null early in the boot.
  Ref object;

 private:
  absl::flat_hash_set<uint64_t> reads_;
  bool reads_all_unnamed_ = false;
};

// A run-time package: two classes are in the same one if and only if they have the same Package.
class Package {
 public:
  Package(std::string package_name, Module* owner) : name(std::move(package_name)), module(owner) {}

  bool IsExportedTo(const Module* other) const;
  void ExportTo(const Module* other);
  void ExportToAll();
  void ExportToAllUnnamed();

  // In internal form: "java/lang".
  const std::string name;
  Module* const module;
  // Where the boot loader first found a class of it, as BootLoader.getSystemPackageLocation reports it.
  std::string boot_location;

 private:
  absl::flat_hash_set<uint64_t> exported_to_;
  bool is_exported_to_all_ = false;
  bool is_exported_to_all_unnamed_ = false;
};

struct ModuleDefinition {
  std::string name;
  std::string version;
  std::string location;
  bool is_open = false;
  // In internal form.
  std::span<const std::string> packages;
};

// Throws IllegalArgumentException or IllegalStateException for a prohibited or duplicate package or module.
// Defining java.base gives their module to the mirrors made so far.
bool DefineModule(Thread* thread, Handle module_object, const ModuleDefinition& definition);
void SetBootUnnamedModule(Ref module_object);

}  // namespace fathom::vm
