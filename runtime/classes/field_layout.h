// Where fields lie: instance fields in the object, static fields in the mirror.
#pragma once

#include <cstdint>

#include "runtime/classes/class.h"

namespace fathom::vm {

// Places the class's own fields after its superclass's, and fills in its size and its Shape's references.
void LayOutInstanceFields(Class* klass);

struct StaticFieldsSize {
  uint32_t bytes;
  uint32_t references;
};

// The references come first, at `start`.
StaticFieldsSize LayOutStaticFields(Class* klass, uint32_t start);

}  // namespace fathom::vm
