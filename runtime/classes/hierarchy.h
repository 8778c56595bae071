// Class-hierarchy analysis: questions about all the linked subtypes of a class. No other can have an
// instance.
#pragma once

#include <cstdint>

#include "absl/functional/function_ref.h"
#include "runtime/classes/class.h"

namespace fathom::vm {

// What a call reaches on this one receiver. Null if it throws.
Method* TargetIn(Class* receiver, Method* resolved);

// See host::Host. An answer holds until OnClassAdded is called with a subtype of `klass`.
Method* UniqueTarget(Class* klass, Method* resolved);
Class* UniqueConcreteSubclass(Class* klass);

// Makes a class known to its supertypes, if it is not yet; and forgets one that is being unloaded.
void AddToHierarchy(Class* klass);
void RemoveFromHierarchy(Class* klass);

struct ClassCounts {
  int64_t loaded = 0;
  int64_t unloaded = 0;
};

// Since the VM started. Array classes do not count.
ClassCounts CountClasses();

// Visits hidden classes too, but no array class. It holds MetadataLock.
void ForEachClass(absl::FunctionRef<void(Class*)> visit);

}  // namespace fathom::vm
