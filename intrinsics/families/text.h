// The arrays behind strings, as runs of characters.
#pragma once

#include "intrinsics/library_call_kit.h"

namespace fathom::intrinsics {

// How an array holds characters.
enum class Coding { kLatin1, kUtf16, kCharArray };

// An array of characters, which is expected not to be null.
class Text {
 public:
  Text(LibraryCallKit& kit, Node* array, Coding coding)
      : kit_(kit), array_(kit.NotNull(array)), coding_(coding) {}

  Node* array() const { return array_; }
  JavaKind unit() const { return coding_ == Coding::kLatin1 ? JavaKind::kByte : JavaKind::kChar; }
  Node* length() const { return kit_.RShift(kit_.LoadRange(array_), coding_ == Coding::kUtf16 ? 1 : 0); }
  Range Run(Node* start, Node* count) const { return {length(), start, count}; }
  Place At(Node* index) const {
    return kit_.Element(array_, index, coding_ == Coding::kCharArray ? JavaKind::kChar : JavaKind::kByte,
                        unit());
  }
  Place Start() const { return At(kit_.Int(0)); }
  Node* CharAt(Node* index) const {
    Node* value = kit_.Read(At(index));
    return coding_ == Coding::kLatin1 ? kit_.And(value, kit_.Int(0xff)) : value;
  }

 private:
  LibraryCallKit& kit_;
  Node* const array_;
  const Coding coding_;
};

}  // namespace fathom::intrinsics
