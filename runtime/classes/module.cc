#include "runtime/classes/module.h"

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "compiler/bytecode/descriptor.h"
#include "runtime/classes/class_loader.h"
#include "runtime/classes/exceptions.h"
#include "runtime/classes/mirror.h"
#include "runtime/jdk/well_known.h"

namespace fathom::vm {
namespace {

std::atomic<uint64_t> next_module_id = 1;

struct Refusal {
  const char* exception;
  std::string message;
};

std::optional<Refusal> CheckDefinition(const ClassLoader& loader, const ModuleDefinition& definition) {
  for (const auto& other : loader.modules) {
    if (other->name == definition.name) {
      return Refusal{kIllegalStateException, absl::StrCat("Module ", definition.name, " is already defined")};
    }
  }
  for (const std::string& package : definition.packages) {
    if (!loader.is_privileged() && (package == "java" || absl::StartsWith(package, "java/"))) {
      return Refusal{
          kIllegalArgumentException,
          absl::StrCat("Class loader (instance of): ", loader.object.klass()->ExternalName(),
                       " tried to define prohibited package name: ", bytecode::ExternalName(package))};
    }
    const auto found = loader.packages.find(package);
    if (found == loader.packages.end()) continue;
    const Module* owner = found->second->module;
    if (owner == Module::JavaBase() && definition.name == owner->name) continue;
    return Refusal{kIllegalStateException,
                   absl::StrCat("Package ", package, " for module ", definition.name, " is already in ",
                                owner->is_named() ? absl::StrCat("another module, ", owner->name, ",")
                                                  : "the unnamed module",
                                " defined to the class loader")};
  }
  return std::nullopt;
}

Module* AddModule(ClassLoader& loader, Ref object, const ModuleDefinition& definition) {
  const bool is_base = loader.is_boot() && definition.name == Module::JavaBase()->name;
  Module* module = is_base ? Module::JavaBase() : new Module(&loader, definition.name);
  loader.modules.emplace_back(module);
  module->version = definition.version;
  module->location = definition.location;
  module->is_open = definition.is_open;
  loader.space->SetRoot(module->object, object);
  object.Set<Module*>(known_fields.module_record, module);
  for (const std::string& name : definition.packages) {
    auto package = std::make_unique<Package>(name, module);
    const absl::string_view key = package->name;
    loader.packages.try_emplace(key, std::move(package));
  }
  return module;
}

}  // namespace

Module::Module(ClassLoader* defining_loader, std::string module_name)
    : loader(defining_loader), name(std::move(module_name)), id(next_module_id++) {}

Module* Module::JavaBase() {
  static auto* const java_base = new Module(ClassLoader::Boot(), "java.base");
  return java_base;
}

Module* Module::Of(Ref module_object) {
  if (auto* named = module_object.Get<Module*>(known_fields.module_record)) return named;
  return ClassLoader::Of(module_object.GetRef(known_fields.module_loader))->unnamed_module.get();
}

bool Module::CanRead(const Module* other) const {
  if (!is_named() || other == this || other == JavaBase()) return true;
  const std::lock_guard lock(MetadataLock());
  return (reads_all_unnamed_ && !other->is_named()) || reads_.contains(other->id);
}

void Module::AddReads(const Module* other) {
  const std::lock_guard lock(MetadataLock());
  if (other == nullptr) {
    reads_all_unnamed_ = true;
  } else {
    reads_.insert(other->id);
  }
}

std::string Module::Describe() const { return is_named() ? absl::StrCat("module ", name) : "unnamed module"; }

bool Package::IsExportedTo(const Module* other) const {
  if (!module->is_named() || module->is_open || other == module) return true;
  const std::lock_guard lock(MetadataLock());
  return is_exported_to_all_ || (is_exported_to_all_unnamed_ && !other->is_named()) ||
         exported_to_.contains(other->id);
}

void Package::ExportTo(const Module* other) {
  const std::lock_guard lock(MetadataLock());
  exported_to_.insert(other->id);
}

void Package::ExportToAll() {
  const std::lock_guard lock(MetadataLock());
  is_exported_to_all_ = true;
}

void Package::ExportToAllUnnamed() {
  const std::lock_guard lock(MetadataLock());
  is_exported_to_all_unnamed_ = true;
}

bool DefineModule(Thread* thread, Handle module_object, const ModuleDefinition& definition) {
  ClassLoader* loader = ClassLoader::Of(module_object->GetRef(known_fields.module_loader));
  std::unique_lock lock(MetadataLock());
  const std::optional<Refusal> refusal = CheckDefinition(*loader, definition);
  Module* module = refusal ? nullptr : AddModule(*loader, *module_object, definition);
  lock.unlock();
  if (refusal) return Throw(thread, refusal->exception, refusal->message);
  if (module == Module::JavaBase()) AssignModuleToMirrors(module);
  return true;
}

void SetBootUnnamedModule(Ref module_object) {
  Module* module = ClassLoader::Boot()->unnamed_module.get();
  ClassLoader::Boot()->space->SetRoot(module->object, module_object);
  AssignModuleToMirrors(module);
}

}  // namespace fathom::vm
