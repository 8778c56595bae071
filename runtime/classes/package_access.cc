#include "runtime/classes/package_access.h"

#include "runtime/classes/java_call.h"
#include "runtime/classes/loading.h"
#include "runtime/jdk/well_known.h"
#include "runtime/threads/thread.h"

namespace fathom::vm {
namespace {

// A manager's own code names classes too, and must not be asked about those while it answers.
thread_local bool is_asking = false;

bool HasSecurityManager() {
  static const int32_t offset = known_classes.system->DeclaredField("security")->offset;
  return !known_classes.system->mirror.GetVolatile<Ref>(offset).is_null();
}

}  // namespace

Class* CheckPackageAccess(Thread* thread, ClassLoader* loader, Ref protection_domain, Class* klass) {
  if (klass == nullptr || loader->is_boot() || !protection_domain || !HasSecurityManager()) return klass;
  if (klass->bottom_class()->is_array() || is_asking) return klass;
  if (thread == nullptr) return nullptr;
  is_asking = true;
  CallJava(thread, known_classes.class_loader->DeclaredMethod("checkPackageAccess"),
           {loader->object, klass->bottom_class()->mirror, protection_domain});
  is_asking = false;
  return thread->has_exception() ? nullptr : klass;
}

Ref ProtectionDomainOf(const Class* klass) {
  return klass == nullptr || !klass->mirror ? Ref()
                                            : klass->mirror.GetRef(known_fields.mirror_protection_domain);
}

Class* LoadClassFor(Thread* thread, const Class* accessor, absl::string_view name) {
  ClassLoader* loader = accessor->loader;
  Class* klass = thread != nullptr ? LoadClass(thread, loader, name) : FindLoadedClass(loader, name);
  return CheckPackageAccess(thread, loader, ProtectionDomainOf(accessor), klass);
}

}  // namespace fathom::vm
