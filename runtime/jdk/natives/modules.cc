// java.lang.Module, which tells the VM of each module and of each edge between them.
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "compiler/bytecode/descriptor.h"
#include "runtime/classes/class_loader.h"
#include "runtime/classes/exceptions.h"
#include "runtime/classes/java_string.h"
#include "runtime/classes/module.h"
#include "runtime/jdk/native_table.h"
#include "runtime/jdk/well_known.h"

namespace fathom::vm {
namespace {

std::string TextOrEmpty(Ref string) { return string ? TextOf(string) : ""; }

void Define(Thread* thread, Handle module, bool is_open, Ref version, Ref location, Ref package_names) {
  std::vector<std::string> packages;
  for (int32_t i = 0; package_names && i < package_names.length(); ++i) {
    packages.push_back(bytecode::InternalName(TextOf(package_names.GetElement<Ref>(i))));
  }
  DefineModule(thread, module,
               {.name = TextOf(module->GetRef(known_fields.module_name)),
                .version = TextOrEmpty(version),
                .location = TextOrEmpty(location),
                .is_open = is_open,
                .packages = packages});
}

void SetBootUnnamed(Thread*, Ref module) { SetBootUnnamedModule(module); }

void AddReads(Thread*, Ref from, Ref to) { Module::Of(from)->AddReads(to ? Module::Of(to) : nullptr); }

// Null if the module exports everything anyway, or if it lacks the package, which throws.
Package* PackageToExport(Thread* thread, Ref module_object, Ref name) {
  const Module* module = Module::Of(module_object);
  if (!module->is_named() || module->is_open) return nullptr;
  Package* package = module->loader->FindPackage(bytecode::InternalName(TextOf(name)));
  if (package != nullptr && package->module == module) return package;
  return Throw(thread, kIllegalArgumentException,
               absl::StrCat("Package ", TextOf(name), " not found in module ", module->name));
}

void AddExports(Thread* thread, Ref from, Ref name, Ref to) {
  if (Package* package = PackageToExport(thread, from, name)) package->ExportTo(Module::Of(to));
}

void AddExportsToAll(Thread* thread, Ref from, Ref name) {
  if (Package* package = PackageToExport(thread, from, name)) package->ExportToAll();
}

void AddExportsToAllUnnamed(Thread* thread, Ref from, Ref name) {
  if (Package* package = PackageToExport(thread, from, name)) package->ExportToAllUnnamed();
}

}  // namespace

std::span<const Native> ModuleNatives() {
  static const Native kNatives[] = {
      Bind<Define>("java/lang/Module.defineModule0", "JVM_DefineModule"),
      Bind<AddReads>("java/lang/Module.addReads0", "JVM_AddReadsModule"),
      Bind<AddExports>("java/lang/Module.addExports0", "JVM_AddModuleExports"),
      Bind<AddExportsToAll>("java/lang/Module.addExportsToAll0", "JVM_AddModuleExportsToAll"),
      Bind<AddExportsToAllUnnamed>("java/lang/Module.addExportsToAllUnnamed0",
                                   "JVM_AddModuleExportsToAllUnnamed"),
      Bind<SetBootUnnamed>("jdk/internal/loader/BootLoader.setBootLoaderUnnamedModule0",
                           "JVM_SetBootLoaderUnnamedModule"),
  };
  return kNatives;
}

}  // namespace fathom::vm
