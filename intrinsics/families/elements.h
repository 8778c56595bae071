// Operations on runs of elements, which arrays and strings share. Each is inline for a short run and a
// routine for a long one. The caller has checked the bounds.
#pragma once

#include "intrinsics/library_call_kit.h"

namespace fathom::intrinsics {

// The size of `count` units of a place, as a long.
Node* BytesOf(LibraryCallKit& kit, const Place& place, Node* count);

// A long that is made of copies of a primitive value.
Node* RepeatedBits(LibraryCallKit& kit, Node* value, JavaKind kind);

// Between primitives of one kind, whose runs may overlap, or from Latin-1 bytes to chars.
void CopyElements(LibraryCallKit& kit, const Place& from, const Place& to, Node* count);

// The target can hold every element. If its access is initializing, the copy needs no barrier.
void CopyReferenceElements(LibraryCallKit& kit, const Place& from, const Place& to, Node* count);
// For a routine that stores references there: the card table, or null if it need not dirty any.
Node* CardTable(LibraryCallKit& kit, const Place& to);

void FillElements(LibraryCallKit& kit, const Place& to, Node* count, Node* value);

// The index of the first integers that differ, or -1. The first run may be of Latin-1 bytes where the second
// is of chars.
Node* FindMismatch(LibraryCallKit& kit, const Place& first, const Place& second, Node* count);

// Whether two arrays of integers, which are not null, have the same length and elements, as 0 or 1.
Node* HaveEqualElements(LibraryCallKit& kit, Node* first, Node* second, JavaKind element);

// The hash of String and Arrays: starting from `initial`, multiply by 31 and add an element.
Node* HashElements(LibraryCallKit& kit, const Place& place, Node* count, bool is_signed, int initial);

}  // namespace fathom::intrinsics
