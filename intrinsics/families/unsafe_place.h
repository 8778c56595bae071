// What an Unsafe pair of base and offset refers to.
#pragma once

#include "intrinsics/library_call_kit.h"

namespace fathom::intrinsics {

struct UnsafePlace : Place {
  // What it holds, if a declaration says so.
  const ir::Type* type = nullptr;
};

// A null base makes the offset an absolute address. Unless the pair names a known field, a known kind of
// array or memory outside the heap, the place may alias anything.
UnsafePlace LocateUnsafe(LibraryCallKit& kit, Node* base, Node* offset, JavaKind kind, bool is_written);

}  // namespace fathom::intrinsics
