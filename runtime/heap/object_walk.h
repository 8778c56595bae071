// The size of an object, and where its references lie.
#pragma once

#include <bit>
#include <span>

#include "runtime/classes/class.h"
#include "runtime/heap/object.h"
#include "runtime/heap/shape.h"

namespace fathom::vm {

inline size_t SizeOf(Ref object, const Shape& shape) {
  if (shape.instance_size == 0) return ArraySize(shape.element_size_log2, object.length());
  if (shape.kind == Shape::Kind::kMirror) [[unlikely]]
    return object.Get<uint32_t>(kMirrorSizeOffset);
  return shape.instance_size;
}

inline bool IsReferenceObject(const Shape& shape) { return shape.kind >= Shape::Kind::kSoftReference; }

// Calls `visit` with a std::span<Ref> for each run of references.
template <typename Visit>
[[gnu::always_inline]] inline void ForEachRun(Ref object, const Shape& shape, Visit visit) {
  if (shape.kind == Shape::Kind::kReferenceArray) {
    return visit(std::span(object.data<Ref>(), object.length()));
  }
  for (const ReferenceRun run : shape.references) visit(std::span(object.At<Ref>(run.offset), run.count));
  if (shape.kind == Shape::Kind::kMirror) [[unlikely]] {
    visit(
        std::span(object.At<Ref>(shape.instance_size), object.Get<uint32_t>(kMirrorStaticReferencesOffset)));
  }
}

// The same slot by slot, last first, for a shape that has `compact_references`.
template <typename Visit>
[[gnu::always_inline]] inline void ForEachCompactSlot(Ref object, const Shape& shape, Visit visit) {
  for (uint64_t rest = shape.compact_references; rest > 1;) {
    const int index = 63 - std::countl_zero(rest);
    rest ^= uint64_t{1} << index;
    visit(object.At<Ref>(0)[index]);
  }
}

// Whether four bytes of the object hold a reference.
[[gnu::always_inline]] inline bool IsReferenceSlot(Ref object, const Shape& shape, const Ref* slot) {
  if (shape.compact_references != 0) {
    return ((shape.compact_references ^ 1) >> (slot - object.At<Ref>(0)) & 1) != 0;
  }
  bool is_found = false;
  ForEachRun(object, shape,
             [&](std::span<Ref> run) { is_found |= static_cast<size_t>(slot - run.data()) < run.size(); });
  return is_found;
}

}  // namespace fathom::vm
