// The inline path of a bulk operation: an input that fits in one vector needs no loop and no call.
//
// AVX-512 masks its loads and stores. AVX2 cannot mask bytes, so it serves only operations that store
// nothing: it reads on past the input, where the host allows that, and masks the result.
#pragma once

#include "absl/functional/function_ref.h"
#include "compiler/ir/vector_builder.h"
#include "intrinsics/library_call_kit.h"

namespace fathom::intrinsics {

// Vectors whose first `count` lanes matter. Masked loads make the others zero, and stores leave them alone.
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
  // These two take only what Read yields.
  Node* LanesThatDiffer(Node* lhs, Node* rhs);
  Node* NegativeLanes(Node* value);
  // The index of the lowest of those bits, or -1.
  Node* FirstOrNone(Node* bits);

 private:
  // Without a mask, clears the bits of the lanes that do not matter.
  Node* Trim(Node* bits);

  const int lanes_;
  Node* const count_;
  // Null without AVX-512.
  Node* const mask_;
};

// What an inline path does to memory.
enum class Reach {
  kReadsArrays,  // It may read beyond its input.
  kExact,        // It stores, or reads memory that need not be an array's.
};

// How many units a ShortVector can hold here, or 0. Only the optimizer builds them.
int ShortLanes(const LibraryCallKit& kit, JavaKind unit, Reach reach);

// Takes the inline path if `count` units of `widest` fit in a ShortVector, else the other.
Node* ShortOrBulk(LibraryCallKit& kit, Node* count, JavaKind widest, Reach reach,
                  absl::FunctionRef<Node*(ShortVector&)> inline_path, LibraryCallKit::Path bulk_path);

}  // namespace fathom::intrinsics
