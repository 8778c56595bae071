// A security manager's say in which classes code may name. It is asked through the code's class loader.
#pragma once

#include "runtime/classes/class.h"
#include "runtime/classes/class_loader.h"

namespace fathom::vm {

// Returns `klass`, or null if that is null or the manager throws. Code of the boot loader, and code with no
// protection domain, may name any class. With a null Thread it returns null where it would have to ask.
Class* CheckPackageAccess(Thread* thread, ClassLoader* loader, Ref protection_domain, Class* klass);

Ref ProtectionDomainOf(const Class* klass);

// Loads a class that `accessor` names, and checks it so. With a null Thread it only finds a loaded one.
Class* LoadClassFor(Thread* thread, const Class* accessor, absl::string_view name);

}  // namespace fathom::vm
