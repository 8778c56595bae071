// Loader constraints (JVMS 5.3.4): two loaders whose classes exchange a type must agree on its name.
#pragma once

#include <string>

#include "absl/strings/string_view.h"
#include "runtime/classes/class.h"
#include "runtime/classes/class_loader.h"

namespace fathom::vm {

// Constrains each class name in a field or method descriptor. Returns the first on which the loaders already
// disagree, or an empty view.
absl::string_view ImposeConstraints(absl::string_view descriptor, ClassLoader* first, ClassLoader* second);

// Whether it names any class that loaders could disagree on.
bool NeedsConstraints(absl::string_view descriptor);

// The rest is called with MetadataLock held.

// Before `loader` takes `klass` for its name. Returns the class that a constraint demands instead, or null.
Class* SatisfyConstraints(ClassLoader* loader, Class* klass);
void ForgetConstraintsOf(ClassLoader* dying);

}  // namespace fathom::vm
