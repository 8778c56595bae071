// Access control (JVMS 5.4.4) and nests.
#pragma once

#include <string>

#include "runtime/classes/class.h"

namespace fathom::vm {

bool CanAccessClass(const Class* accessor, Class* target);
// The message of the IllegalAccessError, for a class that cannot be accessed.
std::string DescribeClassAccessFailure(const Class* accessor, Class* target);

// Whether `accessor` may use a member that `holder` declares, which it reaches through `named`. With a null
// Thread it answers false where it would have to load a nest host.
bool CanAccessMember(Thread* thread, Class* accessor, Class* named, Class* holder, uint16_t access_flags);

// A class whose claim does not hold is its own host. Null only for a VirtualMachineError, or if the Thread is
// null and the host is not loaded yet.
Class* NestHostOf(Thread* thread, Class* klass);
bool AreNestmates(Thread* thread, Class* first, Class* second);
// Why the class is not in the nest that it claims, as the end of a message. Empty if it is.
std::string DescribeNestFailure(Class* klass);

// "A is in module m of loader 'app'", and the same for two classes, as many messages end.
std::string DescribeOrigin(Class* klass, bool with_parent_loader = false);
std::string DescribeOrigins(Class* first, Class* second);

}  // namespace fathom::vm
