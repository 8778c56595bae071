// The classes and fields of the JDK that the VM uses directly. well_known.inc lists them, and StartLoading
// fills these tables. The classes are loaded then, but not initialized.
#pragma once

#include <cstdint>

namespace fathom::vm {

class Class;

struct KnownClasses {
#define FATHOM_CLASS(member, name) Class* member = nullptr;
#define FATHOM_FIELD(member, klass, name)
#define FATHOM_INJECTED(member, class_name, name, descriptor)
#include "runtime/jdk/well_known.inc"
#undef FATHOM_CLASS
#undef FATHOM_FIELD
#undef FATHOM_INJECTED

  Class* object_array = nullptr;
  Class* mirror_array = nullptr;
};

// Byte offsets: in the object, or for a static field in its class's mirror.
struct KnownFields {
#define FATHOM_CLASS(member, name)
#define FATHOM_FIELD(member, klass, name) int32_t member = 0;
#define FATHOM_INJECTED(member, class_name, name, descriptor) int32_t member = 0;
#include "runtime/jdk/well_known.inc"
#undef FATHOM_CLASS
#undef FATHOM_FIELD
#undef FATHOM_INJECTED
};

inline KnownClasses known_classes;
inline KnownFields known_fields;

}  // namespace fathom::vm
