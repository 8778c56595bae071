// The classes of the JDK that the VM treats unlike others, and knows by their names.
#pragma once

#include <span>

#include "absl/strings/string_view.h"
#include "runtime/classes/class.h"
#include "runtime/classes/class_loader.h"

namespace fathom::vm {

struct InjectedField {
  absl::string_view class_name;
  absl::string_view name;
  absl::string_view descriptor;
};

// These need only the class's name, loader, superclass and file.
std::span<const InjectedField> InjectedFieldsOf(const Class* klass);
Shape::Kind ShapeKindOf(const Class* klass);
bool IsMagicAccessor(const Class* klass);

// Whether a final field is safe from reflection and from the JDK's own tricks.
bool IsTrulyFinal(const Field* field);

ClassLoader::Role RoleOfLoader(const Class* loader_class);

// Whether a thread that parks for such an object waits for a lock that any other may take first.
bool IsUnfairLock(const Class* blocker_class);

}  // namespace fathom::vm
