// Finding a class by its name: in the boot image, or by asking a loader.
#include "runtime/classes/loading.h"

#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "compiler/bytecode/descriptor.h"
#include "runtime/classes/definition.h"
#include "runtime/classes/exceptions.h"
#include "runtime/classes/java_call.h"
#include "runtime/classes/java_string.h"
#include "runtime/classes/mirror.h"
#include "runtime/jdk/well_known.h"
#include "runtime/threads/monitor.h"

namespace fathom::vm {
namespace {

// The loader that answers for `loader` without being asked in Java.
ClassLoader* ResponsibleLoader(ClassLoader* loader, absl::string_view name) {
  if (loader->role == ClassLoader::Role::kReflection) {
    loader = ClassLoader::Of(loader->object.GetRef(known_fields.loader_parent));
  }
  if (loader->is_boot() || !loader->is_built_in() || !absl::StartsWith(name, "java/")) return loader;
  // The JDK's loaders always pass on a package of the boot loader's.
  return ClassLoader::Boot()->FindPackage(bytecode::PackageOf(name)) != nullptr ? ClassLoader::Boot()
                                                                                : loader;
}

Class* LoadFromBootImage(Thread* thread, absl::string_view name) {
  ClassLoader* boot = ClassLoader::Boot();
  const Package* package = boot->FindPackage(bytecode::PackageOf(name));
  const Module* module = package != nullptr ? package->module : boot->unnamed_module.get();
  if (!Module::JavaBase()->object) module = Module::JavaBase();
  std::optional<BootClassFile> file = loading_options().read_boot_class(module->name, name);
  if (!file) return nullptr;

  Class* klass = DefineOrFindClass(
      thread, {.loader = boot, .name = name, .bytes = std::move(file->bytes), .source = file->location});
  if (klass == nullptr) return nullptr;
  const std::lock_guard lock(MetadataLock());
  if (klass->package->boot_location.empty()) klass->package->boot_location = file->location;
  return klass;
}

Class* AskLoader(Thread* thread, ClassLoader* loader, absl::string_view name) {
  const Ref external_name = NewString(thread, bytecode::ExternalName(name));
  if (!external_name) return nullptr;
  const Ref mirror = CallVirtual(thread, "loadClass", "(Ljava/lang/String;)Ljava/lang/Class;",
                                 {loader->object, external_name})
                         .AsRef();
  if (thread->has_exception() || !mirror) return nullptr;
  Class* klass = MirroredClass(mirror);
  if (klass == nullptr || klass->name != name || klass->is_hidden) return nullptr;
  return RecordInitiatingLoader(thread, loader, klass);
}

Class* LoadThroughLoader(Thread* thread, ClassLoader* loader, absl::string_view name) {
  const HandleScope scope(thread);
  const Handle object = thread->NewHandle(loader->object);
  if (object->GetRef(known_fields.loader_parallel_locks)) return AskLoader(thread, loader, name);
  // A loader that is not parallel capable counts on the VM to serialize its work.
  MonitorEnter(thread, *object);
  Class* klass = loader->FindLoaded(name);
  if (klass == nullptr) klass = AskLoader(thread, loader, name);
  MonitorExit(thread, *object);
  return klass;
}

// `find` looks up a name that is not an array's, and `array_of` adds a dimension.
template <typename Find, typename ArrayOf>
Class* FindWithDimensions(absl::string_view name, Find find, ArrayOf array_of) {
  if (name.empty()) return nullptr;
  if (name[0] != '[') return find(name);
  if (!bytecode::IsValidFieldDescriptor(name)) return nullptr;
  size_t dimensions = name.find_first_not_of('[');
  const JavaKind kind = KindOfDescriptor(name[dimensions]);
  Class* klass = kind == JavaKind::kReference ? find(bytecode::ClassNameOf(name.substr(dimensions)))
                                              : PrimitiveArrayClass(kind);
  if (kind != JavaKind::kReference) --dimensions;
  for (; klass != nullptr && dimensions > 0; --dimensions) klass = array_of(klass);
  return klass;
}

}  // namespace

LoadingOptions& loading_options() {
  static auto* const options = new LoadingOptions;
  return *options;
}

Class* FindLoadedClass(ClassLoader* loader, absl::string_view name) {
  return FindWithDimensions(
      name,
      [&](absl::string_view element) { return ResponsibleLoader(loader, element)->FindLoaded(element); },
      [](Class* component) { return Class::At(component->array_class.load(std::memory_order_acquire)); });
}

Class* TryLoadClass(Thread* thread, ClassLoader* loader, absl::string_view name) {
  const auto load = [&](absl::string_view element) {
    ClassLoader* responsible = ResponsibleLoader(loader, element);
    if (Class* loaded = responsible->FindLoaded(element)) return loaded;
    return responsible->is_boot() ? LoadFromBootImage(thread, element)
                                  : LoadThroughLoader(thread, responsible, element);
  };
  return FindWithDimensions(name, load, [&](Class* component) { return ArrayClassOf(thread, component); });
}

Class* LoadClass(Thread* thread, ClassLoader* loader, absl::string_view name) {
  if (Class* klass = TryLoadClass(thread, loader, name)) return klass;
  if (!thread->has_exception()) return Throw(thread, kNoClassDefFoundError, name);
  if (IsPending(thread, known_classes.class_not_found)) {
    ThrowWithPendingCause(thread, kNoClassDefFoundError, name);
  }
  return nullptr;
}

}  // namespace fathom::vm
