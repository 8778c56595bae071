// Comparing, filling, hashing and sorting arrays, and checking an index.
#include <algorithm>

#include "compiler/ir/vector_builder.h"
#include "intrinsics/families/elements.h"
#include "intrinsics/families/families.h"
#include "intrinsics/families/unsafe_place.h"

namespace fathom::intrinsics {
namespace {

// A routine cannot stop for the collector, so the JDK's own code splits what is longer.
constexpr int kLongestSort = 1 << 20;

// Of the first array among the method's parameters.
JavaKind ElementKind(const LibraryCallKit& kit) {
  const absl::string_view descriptor = kit.target().descriptor;
  return KindOfDescriptor(descriptor[descriptor.find('[') + 1]);
}

Node* Equals(LibraryCallKit& kit, Node* first, Node* second) {
  const auto compare = [&] {
    return kit.UnlessNull(first, kit.Int(0), [&](Node* lhs) {
      return kit.UnlessNull(second, kit.Int(0),
                            [&](Node* rhs) { return HaveEqualElements(kit, lhs, rhs, ElementKind(kit)); });
    });
  };
  return kit.If(!kit.Equal(first, second), kLikely, compare, [&] { return kit.Int(1); });
}

Node* MismatchFrom(LibraryCallKit& kit, Node* first, Node* first_index, Node* second, Node* second_index,
                   Node* count) {
  first = kit.NotNull(first);
  second = kit.NotNull(second);
  kit.ExpectInBounds(
      {{kit.LoadRange(first), first_index, count}, {kit.LoadRange(second), second_index, count}});
  const JavaKind element = ElementKind(kit);
  return FindMismatch(kit, kit.Element(first, first_index, element),
                      kit.Element(second, second_index, element), count);
}

Node* Mismatch(LibraryCallKit& kit, Node* first, Node* second, Node* count) {
  return MismatchFrom(kit, first, kit.Int(0), second, kit.Int(0), count);
}

// With no mismatch it yields the complement of how many elements it left unchecked, and this leaves none.
Node* VectorizedMismatch(LibraryCallKit& kit, Node* first, Node* first_offset, Node* second,
                         Node* second_offset, Node* count, Node* size_log2) {
  if (!size_log2->is_constant()) return kit.Decline("the size of an element is not a constant");
  const JavaKind unit = ir::Shape::IntegerLane(1 << (size_log2->bits() & 3));
  const Place lhs = LocateUnsafe(kit, first, first_offset, unit, false);
  return FindMismatch(kit, lhs, LocateUnsafe(kit, second, second_offset, unit, false), count);
}

Node* Fill(LibraryCallKit& kit, Node* array, Node* value) {
  array = kit.NotNull(array);
  FillElements(kit, kit.Elements(array, ElementKind(kit)), kit.LoadRange(array), value);
  return nullptr;
}

// Yields the count. If the difference wraps, the range ends beyond any array.
Node* ExpectRange(LibraryCallKit& kit, Node* array, Node* from, Node* to) {
  Node* count = kit.Sub(to, from);
  kit.ExpectInBounds({{kit.LoadRange(array), from, count}});
  return count;
}

Node* FillRange(LibraryCallKit& kit, Node* array, Node* from, Node* to, Node* value) {
  array = kit.NotNull(array);
  FillElements(kit, kit.Element(array, from, ElementKind(kit)), ExpectRange(kit, array, from, to), value);
  return nullptr;
}

Node* HashCode(LibraryCallKit& kit, Node* array) {
  const JavaKind element = ElementKind(kit);
  return kit.UnlessNull(array, kit.Int(0), [&](Node* values) {
    return HashElements(kit, kit.Elements(values, element), kit.LoadRange(values), element != JavaKind::kChar,
                        1);
  });
}

// The recursive step of Arrays.sort, which has already set NaN and -0.0 aside.
Node* Sort(LibraryCallKit& kit, Node* /*parallel_sorter*/, Node* array, Node* /*depth*/, Node* from,
           Node* to) {
  array = kit.NotNull(array);
  Node* count = ExpectRange(kit, array, from, to);
  kit.Prefer(kit.Less(count, kit.Int(kLongestSort)));
  const JavaKind element = ElementKind(kit);
  const auto call = [&](auto routine) {
    return kit.Call(routine, Written{kit.Element(array, from, element)}, count);
  };
  switch (element) {
    case JavaKind::kInt: return call(kit.bulk().SortInts);
    case JavaKind::kLong: return call(kit.bulk().SortLongs);
    case JavaKind::kFloat: return call(kit.bulk().SortFloats);
    default: return call(kit.bulk().SortDoubles);
  }
}

// The second test has the form of an array's range check, so loops can remove it.
Node* CheckIndex(LibraryCallKit& kit, Node* index, Node* length, Node* /*exception_factory*/) {
  const Kind kind = index->kind();
  if (!length->type()->is_non_negative()) {
    kit.Expect(!kit.Less(length, kit.Zero(kind)));
    length = kit.Known(length, kit.types().Range(kind, 0, kit.types().All(kind)->max));
  }
  kit.Expect(kit.Below(index, length));
  return kit.is_dead()
             ? nullptr
             : kit.Known(index, kit.types().Range(kind, 0, std::max<int64_t>(length->type()->max - 1, 0)));
}

// The tests are the bytecode's. What it gains is the index's sign, which lets an address use it as it is.
Node* CheckBufferRange(LibraryCallKit& kit, Node* buffer, Node* index, Node* bytes) {
  const host::Field* limit = kit.FindField(kit.target().holder, "limit", "I");
  if (limit == nullptr) return kit.Decline("the class has other fields");
  kit.Expect(!kit.Less(index, kit.Int(0)));
  Node* checked = kit.Known(index, kit.types().Range(Kind::kInt, 0, INT32_MAX));
  kit.Expect(!kit.Less(kit.Sub(kit.ReadField(buffer, *limit), index), bytes));
  return checked;
}

constexpr Holder kBuffer = {"java/nio/Buffer", "arrays"};
constexpr Holder kArrays = {"java/util/Arrays", "arrays"};
constexpr Holder kSupport = {"jdk/internal/util/ArraysSupport", "arrays"};
constexpr Holder kPreconditions = {"jdk/internal/util/Preconditions", "arrays"};
constexpr Holder kQuicksort = {"java/util/DualPivotQuicksort", "sort"};

// clang-format off
#define FATHOM_COMPARISONS(type)                                                                                                                 \
  kArrays.Expand<Equals>("_equals" type, "equals", "([" type "[" type ")Z", "VectorMaskCmp CallLeaf").FallsBackOn("_mismatch" type),              \
  kSupport.Expand<Mismatch>("_mismatch" type, "mismatch", "([" type "[" type "I)I", "VectorMaskCmp CallLeaf").FallsBackOn("_vectorizedMismatch"), \
  kSupport.Expand<MismatchFrom>("_mismatch" type, "mismatch", "([" type "I[" type "II)I", "VectorMaskCmp CallLeaf").FallsBackOn("_vectorizedMismatch")
#define FATHOM_FILLS(type)                                                                    \
  kArrays.Expand<Fill>("_fill" type, "fill", "([" type type ")V", "StoreVector CallLeaf"),    \
  kArrays.Expand<FillRange>("_fill" type, "fill", "([" type "II" type ")V", "StoreVector CallLeaf")
#define FATHOM_HASH(type) kArrays.Expand<HashCode>("_hashCode" type, "hashCode", "([" type ")I", "MulV CallLeaf")
#define FATHOM_SORT(type) kQuicksort.Expand<Sort>("_sort" type, "sort", "(Ljava/util/DualPivotQuicksort$Sorter;[" type "III)V", "CallLeaf")

constexpr Intrinsic kRows[] = {
    FATHOM_COMPARISONS("B"), FATHOM_COMPARISONS("C"), FATHOM_COMPARISONS("S"), FATHOM_COMPARISONS("I"), FATHOM_COMPARISONS("J"),
    FATHOM_FILLS("Z"), FATHOM_FILLS("B"), FATHOM_FILLS("C"), FATHOM_FILLS("S"),
    FATHOM_FILLS("I"), FATHOM_FILLS("J"), FATHOM_FILLS("F"), FATHOM_FILLS("D"),
    FATHOM_HASH("B"), FATHOM_HASH("C"), FATHOM_HASH("S"), FATHOM_HASH("I"),
    FATHOM_SORT("I"), FATHOM_SORT("J"), FATHOM_SORT("F"), FATHOM_SORT("D"),
    // clang-format on
    kSupport.Expand<VectorizedMismatch>("_vectorizedMismatch", "vectorizedMismatch",
                                        "(" FATHOM_OBJECT "J" FATHOM_OBJECT "JII)I",
                                        "VectorMaskCmp CallLeaf"),
    kBuffer.Expand<CheckBufferRange>("_checkBufferRange", "checkIndex", "(II)I", "CmpI CastII")
        .OptimizingOnly(),
    kPreconditions.Expand<CheckIndex>("_Preconditions_checkIndex", "checkIndex",
                                      "(IILjava/util/function/BiFunction;)I", "Guard CastII"),
    kPreconditions.Expand<CheckIndex>("_Preconditions_checkLongIndex", "checkIndex",
                                      "(JJLjava/util/function/BiFunction;)J", "Guard CastLL"),
};

}  // namespace

Rows ArrayRows() { return kRows; }

}  // namespace fathom::intrinsics
