// The inline path of a bulk operation: an input that fits in one masked vector needs no loop and no call.
#pragma once

#include "absl/functional/function_ref.h"
#include "compiler/ir/vector_builder.h"
#include "intrinsics/library_call_kit.h"

namespace fathom::intrinsics {

// Vectors whose first `count` lanes matter. Loads make the others zero, and stores leave them alone.
class ShortVector : public ir::VectorBuilder {
 public:
  ShortVector(LibraryCallKit& kit, int lanes, Node* count);

  int lanes() const { return lanes_; }
  ir::Shape ShapeOf(JavaKind unit) const { return {ir::Shape::LaneOf(unit), lanes_}; }

  // Reads units of the place's type, and widens them to `unit`.
  Node* Read(const Place& place, JavaKind unit, bool is_signed = false);
  Node* Read(const Place& place) { return Read(place, place.access.type); }
  // Resizes the lanes to the place's type. A `count` overrides the vector's own.
  void Write(const Place& place, Node* value, Node* count = nullptr);

  // Each is a long with a bit for each lane that matters.
  Node* LanesWhere(ir::Relation relation, Node* lhs, Node* rhs);
  Node* LanesThatDiffer(Node* lhs, Node* rhs);
  // The index of the lowest of those bits, or -1.
  Node* FirstOrNone(Node* bits);

 private:
  const int lanes_;
  Node* const mask_;
};

// How many units a ShortVector can hold here, or 0. Only the optimizer builds them, and only for AVX-512,
// which can mask bytes.
int ShortLanes(const LibraryCallKit& kit, JavaKind unit);

// Takes the inline path if `count` units of `widest` fit in a ShortVector, else the other.
Node* ShortOrBulk(LibraryCallKit& kit, Node* count, JavaKind widest,
                  absl::FunctionRef<Node*(ShortVector&)> inline_path, LibraryCallKit::Path bulk_path);

}  // namespace fathom::intrinsics
