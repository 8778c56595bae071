#include "runtime/classes/class_loader.h"

#include <cstdio>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "runtime/classes/hierarchy.h"
#include "runtime/classes/java_string.h"
#include "runtime/classes/loader_constraints.h"
#include "runtime/classes/loading.h"
#include "runtime/jdk/special_classes.h"
#include "runtime/jdk/well_known.h"

namespace fathom::vm {
namespace {

ClassCounts class_counts;

absl::flat_hash_set<ClassLoader*>& Loaders() {
  static auto* const loaders = new absl::flat_hash_set<ClassLoader*>{ClassLoader::Boot()};
  return *loaders;
}

void UnloadLoader(ClassLoader* loader) {
  const std::vector<Class*> dead(loader->defined_classes.begin(), loader->defined_classes.end());
  for (Class* klass : dead) UnloadClass(klass);
  const std::lock_guard lock(MetadataLock());
  ForgetConstraintsOf(loader);
  Loaders().erase(loader);
}

}  // namespace

std::mutex& MetadataLock() {
  static std::mutex mutex;
  return mutex;
}

ClassLoader::ClassLoader(MetadataSpace* own_space, Role own_role)
    : space(own_space), role(own_role), unnamed_module(std::make_unique<Module>(this, "")) {}

ClassLoader* ClassLoader::Boot() {
  static auto* const boot = new ClassLoader(MetadataSpace::Create(), Role::kBoot);
  return boot;
}

ClassLoader* ClassLoader::Of(Ref loader_object) {
  if (!loader_object) return Boot();
  const auto record = [&] { return loader_object.GetVolatile<ClassLoader*>(known_fields.loader_record); };
  if (record() != nullptr) return record();

  const std::lock_guard lock(MetadataLock());
  if (record() != nullptr) return record();
  MetadataSpace* space = MetadataSpace::Create();
  auto* loader = space->New<ClassLoader>(space, RoleOfLoader(loader_object.klass()));
  space->SetRoot(loader->object, loader_object);
  space->SetRoot(loader->unnamed_module->object, loader_object.GetRef(known_fields.loader_unnamed_module));
  if (!loader->is_built_in()) space->SetAnchor(loader_object, [loader] { UnloadLoader(loader); });
  Loaders().insert(loader);
  loader_object.SetVolatile<ClassLoader*>(known_fields.loader_record, loader);
  return loader;
}

Class* ClassLoader::FindLoaded(absl::string_view name) const {
  const std::lock_guard lock(MetadataLock());
  const auto found = classes.find(name);
  return found == classes.end() ? nullptr : found->second;
}

Package* ClassLoader::FindPackage(absl::string_view name) const {
  const std::lock_guard lock(MetadataLock());
  const auto found = packages.find(name);
  return found == packages.end() ? nullptr : found->second.get();
}

Package* ClassLoader::PackageNamed(absl::string_view name) {
  const std::lock_guard lock(MetadataLock());
  if (const auto found = packages.find(name); found != packages.end()) return found->second.get();
  const bool is_early = is_boot() && !Module::JavaBase()->object;
  auto package =
      std::make_unique<Package>(std::string(name), is_early ? Module::JavaBase() : unnamed_module.get());
  const absl::string_view key = package->name;
  return packages.emplace(key, std::move(package)).first->second.get();
}

std::string ClassLoader::Describe() const {
  if (is_boot()) return "'bootstrap'";
  const Ref name_and_id = object.GetRef(known_fields.loader_name_and_id);
  return name_and_id ? TextOf(name_and_id) : object.klass()->ExternalName();
}

void NoteDefinition(Class* klass) {
  klass->loader->defined_classes.insert(klass);
  ++class_counts.loaded;
}

void UnloadClass(Class* klass) {
  RemoveFromHierarchy(klass);
  const std::lock_guard lock(MetadataLock());
  // A hidden class may die together with its loader, and be named twice.
  if (klass->loader->defined_classes.erase(klass) == 0) return;
  ++class_counts.unloaded;
  if (loading_options().log_loading) std::printf("[info][class,unload] %s\n", klass->ExternalName().c_str());
}

ClassCounts CountClasses() {
  const std::lock_guard lock(MetadataLock());
  return class_counts;
}

void ForEachClass(absl::FunctionRef<void(Class*)> visit) {
  const std::lock_guard lock(MetadataLock());
  for (ClassLoader* loader : Loaders()) {
    for (Class* klass : loader->defined_classes) visit(klass);
  }
}

}  // namespace fathom::vm
