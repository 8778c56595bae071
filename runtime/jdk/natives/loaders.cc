// Finding and defining classes, the boot loader's packages, and native libraries.
#include <dlfcn.h>

#include <algorithm>
#include <mutex>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "compiler/bytecode/descriptor.h"
#include "runtime/classes/access.h"
#include "runtime/classes/class_loader.h"
#include "runtime/classes/exceptions.h"
#include "runtime/classes/java_string.h"
#include "runtime/classes/linking.h"
#include "runtime/classes/loading.h"
#include "runtime/classes/package_access.h"
#include "runtime/jdk/jdk_objects.h"
#include "runtime/jdk/jni/functions.h"
#include "runtime/jdk/native_table.h"
#include "runtime/jdk/natives/classes.h"

namespace fathom::vm {
namespace {

Class* FindBootClass(Thread* thread, const char* name) {
  return name == nullptr ? nullptr : TryLoadClass(thread, ClassLoader::Boot(), name);
}

// Class.forName.
Class* FindClassFromCaller(Thread* thread, const char* name, bool initializes, Ref loader, Class* caller) {
  ClassLoader* asked = ClassLoader::Of(loader);
  Class* klass = TryLoadClass(thread, asked, name);
  klass = CheckPackageAccess(thread, asked, ProtectionDomainOf(caller), klass);
  if (thread->has_exception()) return nullptr;
  if (klass == nullptr) return Throw(thread, kClassNotFoundException, name);
  return !initializes || Initialize(thread, klass) ? klass : nullptr;
}

Class* FindLoaded(Thread*, Ref loader, Ref name) {
  return name ? ClassLoader::Of(loader)->FindLoaded(bytecode::InternalName(TextOf(name))) : nullptr;
}

// The JDK's library has this too, but copies the name three times on the way.
Class* ForName(Thread* thread, Ref name, bool initializes, Ref loader, Class* caller) {
  if (!name) return ThrowNullPointer(thread);
  std::string text = TextOf(name);
  if (absl::StrContains(text, '/')) return Throw(thread, kClassNotFoundException, text);
  std::ranges::replace(text, '.', '/');
  if (!bytecode::IsValidClassName(text)) return Throw(thread, kClassNotFoundException, text);
  return FindClassFromCaller(thread, text.c_str(), initializes, loader, caller);
}

ClassDefinition DefinitionOf(ClassLoader* loader, const char* name, const jbyte* bytes, jsize length,
                             Handle protection_domain) {
  ClassDefinition definition;
  definition.loader = loader;
  definition.name = absl::NullSafeStringView(name);
  definition.bytes.assign(bytes, bytes + length);
  definition.protection_domain = protection_domain;
  return definition;
}

// Lookup.defineClass and Lookup.defineHiddenClass.
Ref DefineForLookup(Thread* thread, Class* lookup, const char* name, const jbyte* bytes, jsize length,
                    Handle protection_domain, bool initializes, int32_t options, Handle class_data) {
  enum : int32_t { kNestmate = 1, kHidden = 2, kStronglyHeld = 4, kHonoursVmAnnotations = 8 };
  if (lookup == nullptr) return Throw(thread, kIllegalArgumentException, "Lookup class is null");
  ClassDefinition definition = DefinitionOf(lookup->loader, name, bytes, length, protection_domain);
  const std::string source = lookup->ExternalName();
  definition.source = source;
  definition.is_hidden = (options & kHidden) != 0;
  definition.class_data = class_data;
  definition.is_strongly_held = (options & kStronglyHeld) != 0;
  definition.honours_vm_annotations = (options & kHonoursVmAnnotations) != 0;
  if ((options & kNestmate) != 0) {
    definition.nest_host = NestHostOf(thread, lookup);
    if (definition.nest_host == nullptr) return nullptr;
  }

  Class* klass = DefineClass(thread, std::move(definition));
  if (klass == nullptr) return nullptr;
  const Handle mirror = thread->NewHandle(klass->mirror);
  if (klass->package != lookup->package) {
    return Throw(thread, kIllegalArgumentException,
                 "Lookup class and defined class are in different packages");
  }
  return (initializes ? Initialize(thread, klass) : LinkClass(thread, klass)) ? *mirror : nullptr;
}

Ref GetSystemPackageLocation(Thread* thread, Ref name) {
  const Package* package = ClassLoader::Boot()->FindPackage(TextOf(name));
  std::string location;
  if (package != nullptr) {
    const std::lock_guard lock(MetadataLock());
    location = package->boot_location;
  }
  return location.empty() ? nullptr : NewString(thread, location);
}

Ref GetSystemPackageNames(Thread* thread) {
  std::vector<std::string> names;
  {
    const std::lock_guard lock(MetadataLock());
    for (const auto& [name, package] : ClassLoader::Boot()->packages) {
      if (!name.empty() && !package->boot_location.empty()) names.emplace_back(name);
    }
  }
  return MakeStringArray(thread, names);
}

void* LoadLibrary(const char* path, jboolean throws) {
  void* library = dlopen(path, RTLD_LAZY);
  if (library == nullptr && throws != JNI_FALSE) {
    const std::string message = absl::StrCat(path, ": ", dlerror());
    const JavaRegion in_java(Thread::Current());
    Throw(Thread::Current(), kUnsatisfiedLinkError, message);
  }
  return library;
}

// There is no class data archive: nothing is in it, and nothing is recorded for it.
int64_t AnswerNo() { return 0; }

void RefuseToDump(Thread* thread) { Throw(thread, kUnsupportedOperationException, "class data sharing"); }

}  // namespace

Class* DefineClassWithSource(Thread* thread, const char* name, Ref loader, const jbyte* bytes, jsize length,
                             Handle protection_domain, const char* source) {
  ClassDefinition definition = DefinitionOf(ClassLoader::Of(loader), name, bytes, length, protection_domain);
  definition.source = absl::NullSafeStringView(source);
  return DefineClass(thread, std::move(definition));
}

std::span<const Native> LoaderNatives() {
  static const Native kNatives[] = {
      Bind<DoNothing>("java/lang/ClassLoader.registerNatives"),
      Bind<ForName>("java/lang/Class.forName0"),
      Bind<FindLoaded>("java/lang/ClassLoader.findLoadedClass0", "JVM_FindLoadedClass"),
      Bind<GetSystemPackageLocation>("jdk/internal/loader/BootLoader.getSystemPackageLocation",
                                     "JVM_GetSystemPackage"),
      Bind<GetSystemPackageNames>("jdk/internal/loader/BootLoader.getSystemPackageNames",
                                  "JVM_GetSystemPackages"),
      Export<FindBootClass>("JVM_FindClassFromBootLoader"),
      Export<FindClassFromCaller>("JVM_FindClassFromCaller"),
      Export<DefineClassWithSource>("JVM_DefineClassWithSource"),
      Export<DefineForLookup>("JVM_LookupDefineClass"),

      ExportPlain("JVM_LoadLibrary", LoadLibrary),
      ExportPlain("JVM_UnloadLibrary", dlclose),
      ExportPlain("JVM_FindLibraryEntry", dlsym),
      ExportPlain("JVM_IsSupportedJNIVersion", IsSupportedJniVersion),

      ExportPlain("JVM_IsCDSDumpingEnabled", AnswerNo),
      ExportPlain("JVM_IsDumpingClassList", AnswerNo),
      ExportPlain("JVM_IsSharingEnabled", AnswerNo),
      ExportPlain("JVM_InitializeFromArchive", AnswerNo),
      ExportPlain("JVM_DefineArchivedModules", AnswerNo),
      ExportPlain("JVM_LogLambdaFormInvoker", AnswerNo),
      ExportPlain("JVM_LookupLambdaProxyClassFromArchive", AnswerNo),
      ExportPlain("JVM_RegisterLambdaProxyClassForArchiving", AnswerNo),
      Export<RefuseToDump>("JVM_DumpClassListToFile"),
      Export<RefuseToDump>("JVM_DumpDynamicArchive"),
  };
  return kNatives;
}

}  // namespace fathom::vm
