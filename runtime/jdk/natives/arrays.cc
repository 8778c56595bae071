// System.arraycopy and java.lang.reflect.Array.
#include <bit>
#include <cstring>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "runtime/classes/exceptions.h"
#include "runtime/classes/java_call.h"
#include "runtime/classes/loading.h"
#include "runtime/heap/heap.h"
#include "runtime/jdk/native_table.h"
#include "runtime/jdk/reflection.h"

namespace fathom::vm {
namespace {

// System.arraycopy.

const char* ElementName(const Class* array) {
  return array->component != nullptr ? "object array" : JavaKindName(array->element_kind);
}

void ThrowCopyError(Thread* thread, const char* exception, const std::string& why) {
  Throw(thread, exception, "arraycopy: " + why);
}

std::string Mismatch(absl::string_view from, absl::string_view to) {
  return absl::StrCat("type mismatch: can not copy ", from, "[] into ", to, "[]");
}

[[gnu::cold]] std::string DescribeBadTypes(const Class* from, const Class* to) {
  if (!from->is_array()) return absl::StrCat("source type ", from->ExternalName(), " is not an array");
  if (!to->is_array()) return absl::StrCat("destination type ", to->ExternalName(), " is not an array");
  return Mismatch(ElementName(from), ElementName(to));
}

[[gnu::cold]] std::string DescribeBadRange(Ref from, int64_t from_index, Ref to, int64_t to_index,
                                           int64_t count) {
  const auto outside = [](const char* what, int64_t index, Ref array) {
    return absl::StrCat(what, " index ", index, " out of bounds for ", ElementName(array.klass()), "[",
                        array.length(), "]");
  };
  if (from_index < 0) return outside("source", from_index, from);
  if (to_index < 0) return outside("destination", to_index, to);
  if (count < 0) return absl::StrCat("length ", count, " is negative");
  if (from_index + count > from.length()) return outside("last source", from_index + count, from);
  return outside("last destination", to_index + count, to);
}

[[gnu::cold]] std::string DescribeBadElement(const Class* from, const Class* to) {
  if (!to->IsSubtypeOf(from)) return Mismatch(from->ExternalName(), to->ExternalName());
  return absl::StrCat("element type mismatch: can not cast one of the elements of ", from->ExternalName(),
                      "[] to the type of the destination array, ", to->ExternalName());
}

// Copies up to the first element that the destination cannot hold.
void CopyObjects(Thread* thread, Ref from, int32_t from_index, Ref to, int32_t to_index, int32_t count) {
  const Ref* source = from.data<Ref>() + from_index;
  if (from.klass()->IsSubtypeOf(to.klass())) return CopyReferences(to.data<Ref>() + to_index, source, count);
  const Class* bound = to.klass()->component_class();
  for (int32_t i = 0; i < count; ++i) {
    const Ref element = source[i];
    if (element && !element.klass()->IsSubtypeOf(bound)) {
      return ThrowCopyError(thread, kArrayStoreException,
                            DescribeBadElement(from.klass()->component_class(), bound));
    }
    to.SetElement<Ref>(to_index + i, element);
  }
}

void ArrayCopy(Thread* thread, Static, Ref from, int32_t from_index, Ref to, int32_t to_index,
               int32_t count) {
  if (!from || !to) {
    ThrowNullPointer(thread);
    return;
  }
  const JavaKind kind = from.klass()->element_kind;
  if (kind == JavaKind::kVoid || kind != to.klass()->element_kind) {
    return ThrowCopyError(thread, kArrayStoreException, DescribeBadTypes(from.klass(), to.klass()));
  }
  if ((from_index | to_index | count) < 0 || from_index > from.length() - count ||
      to_index > to.length() - count) {
    return ThrowCopyError(thread, kArrayIndexOutOfBoundsException,
                          DescribeBadRange(from, from_index, to, to_index, count));
  }
  if (kind == JavaKind::kReference) return CopyObjects(thread, from, from_index, to, to_index, count);
  const auto bytes = [&](size_t elements) { return elements << SizeLog2(kind); };
  std::memmove(to.data<char>() + bytes(to_index), from.data<char>() + bytes(from_index), bytes(count));
}

// java.lang.reflect.Array.

bool CheckArray(Thread* thread, Ref array) {
  if (!array) return ThrowNullPointer(thread);
  if (!array.klass()->is_array()) return Throw(thread, kIllegalArgumentException, "Argument is not an array");
  return true;
}

// Zero if it threw.
int64_t ElementOffset(Thread* thread, Ref array, int32_t index) {
  if (!CheckArray(thread, array)) return 0;
  if (index < 0 || index >= array.length()) return Throw(thread, kArrayIndexOutOfBoundsException);
  return kArrayDataOffset + (int64_t{index} << SizeLog2(array.klass()->element_kind));
}

int64_t PrimitiveElementOffset(Thread* thread, Ref array, int32_t index) {
  if (array && array.klass()->component != nullptr) {
    return Throw(thread, kIllegalArgumentException, "Argument is not an array of primitive type");
  }
  return ElementOffset(thread, array, index);
}

int32_t GetLength(Thread* thread, Ref array) { return CheckArray(thread, array) ? array.length() : 0; }

Ref GetElement(Thread* thread, Ref array, int32_t index) {
  const int64_t offset = ElementOffset(thread, array, index);
  if (offset == 0) return nullptr;
  const JavaKind kind = array.klass()->element_kind;
  const Value value = LoadValue(array, offset, kind);
  return kind == JavaKind::kReference ? value.AsRef() : Box(thread, kind, value);
}

void SetElement(Thread* thread, Ref array, int32_t index, Ref value) {
  const int64_t offset = ElementOffset(thread, array, index);
  if (offset == 0) return;
  const Class* klass = array.klass();
  if (klass->component == nullptr) {
    const std::optional<Value> unboxed = UnboxAndWiden(thread, value, klass->element_kind);
    if (unboxed) StoreValue(array, offset, klass->element_kind, *unboxed);
  } else if (value && !value.klass()->IsSubtypeOf(klass->component_class())) {
    Throw(thread, kIllegalArgumentException, "array element type mismatch");
  } else {
    array.SetRef(offset, value);
  }
}

// The operand of newarray.
JavaKind KindOfTypeCode(int code) { return KindOfDescriptor("ZCFDBSIJ"[code - 4]); }

jvalue GetPrimitiveElement(Thread* thread, Ref array, int32_t index, int32_t type_code) {
  const int64_t offset = PrimitiveElementOffset(thread, array, index);
  if (offset == 0) return {};
  const JavaKind kind = array.klass()->element_kind;
  const std::optional<Value> value =
      Widen(thread, LoadValue(array, offset, kind), kind, KindOfTypeCode(type_code));
  return std::bit_cast<jvalue>(value.value_or(Value()).bits);
}

void SetPrimitiveElement(Thread* thread, Ref array, int32_t index, jvalue raw, uint8_t type_code) {
  const int64_t offset = PrimitiveElementOffset(thread, array, index);
  if (offset == 0) return;
  const JavaKind from = KindOfTypeCode(type_code);
  const JavaKind to = array.klass()->element_kind;
  const Value given = SlotCount(from) == 2 ? Value(raw.j) : Value(Narrow(from, raw.i));
  if (const std::optional<Value> value = Widen(thread, given, from, to)) {
    StoreValue(array, offset, to, *value);
  }
}

Class* ArrayClassOfMirror(Thread* thread, Ref element, int32_t dimensions) {
  constexpr size_t kMostDimensions = 255;
  Class* klass = MirroredClass(element);
  if (MirroredKind(element) == JavaKind::kVoid ||
      (klass == nullptr ? 0 : klass->name.find_first_not_of('[')) + dimensions > kMostDimensions) {
    return Throw(thread, kIllegalArgumentException);
  }
  if (klass == nullptr) {
    klass = PrimitiveArrayClass(MirroredKind(element));
    --dimensions;
  }
  while (klass != nullptr && dimensions-- > 0) klass = ArrayClassOf(thread, klass);
  return klass;
}

Ref NewArray(Thread* thread, Ref element, int32_t length) {
  if (!element) return ThrowNullPointer(thread);
  if (length < 0) return ThrowNegativeArraySize(thread, length);
  Class* klass = ArrayClassOfMirror(thread, element, 1);
  return klass == nullptr ? nullptr : AllocateArray(thread, klass, length);
}

Ref NewNestedArray(Thread* thread, Ref element, Ref dimensions) {
  if (!element || !dimensions) return ThrowNullPointer(thread);
  const std::vector<int32_t> lengths(dimensions.data<int32_t>(),
                                     dimensions.data<int32_t>() + dimensions.length());
  if (lengths.empty()) return Throw(thread, kIllegalArgumentException);
  Class* klass = ArrayClassOfMirror(thread, element, dimensions.length());
  return klass == nullptr ? nullptr : NewMultiArray(thread, klass, lengths);
}

}  // namespace

std::span<const Native> ArrayNatives() {
  static const Native kNatives[] = {
      Bind<ArrayCopy>("java/lang/System.arraycopy", "JVM_ArrayCopy"),
      Bind<GetLength>("java/lang/reflect/Array.getLength", "JVM_GetArrayLength"),
      Bind<GetElement>("java/lang/reflect/Array.get", "JVM_GetArrayElement"),
      Bind<SetElement>("java/lang/reflect/Array.set", "JVM_SetArrayElement"),
      Bind<NewArray>("java/lang/reflect/Array.newArray", "JVM_NewArray"),
      Bind<NewNestedArray>("java/lang/reflect/Array.multiNewArray", "JVM_NewMultiArray"),
      Export<GetPrimitiveElement>("JVM_GetPrimitiveArrayElement"),
      Export<SetPrimitiveElement>("JVM_SetPrimitiveArrayElement"),
  };
  return kNatives;
}

}  // namespace fathom::vm
