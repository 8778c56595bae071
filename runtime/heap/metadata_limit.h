// How much memory classes may take.
//
// Most that is allocated for a class cannot fail in good order: its profiles, its tables, its resolved
// constants. So only the making of a class is refused, while a quarter of the low memory is still free.
#pragma once

#include <cstddef>

#include "runtime/heap/metadata_space.h"

namespace fathom::vm {

class Thread;

// Before a class is made. Collects if classes have grown much, or past the limit. False, with an
// OutOfMemoryError pending, if they stay past it.
bool EnsureMetadataRoom(Thread* thread);

// Counts bytes that lie elsewhere, as a class file's do, and are freed with the space.
void ChargeToSpace(MetadataSpace& space, size_t bytes);

// The low memory in use, and what was charged.
size_t MetadataInUse();

}  // namespace fathom::vm
