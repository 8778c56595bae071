// References, and the layout of what they refer to.
//
// A Ref is good only until its thread next allocates, blocks or calls Java code: the collector may then move
// the object. To keep one across such a point, put it in a Handle.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "compiler/bytecode/java_kind.h"

namespace fathom::vm {

class Class;

inline constexpr int kReferenceShift = 3;
inline constexpr size_t kObjectAlignment = 8;
inline constexpr int32_t kClassOffset = 0;
inline constexpr int32_t kMarkOffset = 4;
inline constexpr int32_t kHeaderSize = 8;
inline constexpr int32_t kArrayLengthOffset = 8;
inline constexpr int32_t kArrayDataOffset = 16;
inline constexpr int kCardShift = 9;

// One byte for each 512 bytes of address space. Zero says that the card may refer to a young object.
extern uint8_t* card_table;

inline void DirtyCard(const void* slot) { card_table[reinterpret_cast<uintptr_t>(slot) >> kCardShift] = 0; }
void DirtyCards(const void* first, size_t bytes);

// Classes, methods and profiles lie below 2 GB, and compiled code knows them by these addresses.
inline uint32_t LowAddress(const void* pointer) {
  return static_cast<uint32_t>(reinterpret_cast<uintptr_t>(pointer));
}
template <typename T>
T* FromLowAddress(uint32_t address) {
  return reinterpret_cast<T*>(uintptr_t{address});
}

class Ref {
 public:
  constexpr Ref() = default;
  constexpr Ref(std::nullptr_t) {}  // NOLINT(google-explicit-constructor)

  static constexpr Ref FromBits(uint32_t bits) {
    Ref ref;
    ref.bits_ = bits;
    return ref;
  }
  static Ref FromAddress(const void* address) {
    return FromBits(static_cast<uint32_t>(reinterpret_cast<uintptr_t>(address) >> kReferenceShift));
  }

  constexpr uint32_t bits() const { return bits_; }
  char* address() const { return reinterpret_cast<char*>(uintptr_t{bits_} << kReferenceShift); }
  constexpr bool is_null() const { return bits_ == 0; }
  constexpr explicit operator bool() const { return bits_ != 0; }
  constexpr bool operator==(const Ref&) const = default;

  Class* klass() const { return FromLowAddress<Class>(Get<uint32_t>(kClassOffset)); }

  // Fields, by byte offset. T is a primitive type or Ref; every store of a Ref has the barrier.
  template <typename T>
  T* At(int64_t offset) const {
    return reinterpret_cast<T*>(address() + offset);
  }
  template <typename T>
  T Get(int64_t offset) const {
    return *At<T>(offset);
  }
  template <typename T>
  void Set(int64_t offset, std::type_identity_t<T> value) const {
    *At<T>(offset) = value;
    AfterStore(At<T>(offset));
  }
  template <typename T>
  T GetVolatile(int64_t offset) const {
    return std::atomic_ref(*At<T>(offset)).load();
  }
  template <typename T>
  void SetVolatile(int64_t offset, std::type_identity_t<T> value) const {
    std::atomic_ref(*At<T>(offset)).store(value);
    AfterStore(At<T>(offset));
  }
  // Returns the value that it found.
  template <typename T>
  T CompareAndExchange(int64_t offset, std::type_identity_t<T> expected,
                       std::type_identity_t<T> value) const {
    if (std::atomic_ref(*At<T>(offset)).compare_exchange_strong(expected, value)) AfterStore(At<T>(offset));
    return expected;
  }
  Ref GetRef(int64_t offset) const { return Get<Ref>(offset); }
  void SetRef(int64_t offset, Ref value) const { Set<Ref>(offset, value); }

  // Arrays. Nothing is checked, and a Ref written through data() needs DirtyCards.
  int32_t length() const { return Get<int32_t>(kArrayLengthOffset); }
  template <typename T>
  T* data() const {
    return At<T>(kArrayDataOffset);
  }
  template <typename T>
  T GetElement(int32_t index) const {
    return data<T>()[index];
  }
  template <typename T>
  void SetElement(int32_t index, std::type_identity_t<T> value) const {
    Set<T>(kArrayDataOffset + int64_t{index} * static_cast<int64_t>(sizeof(T)), value);
  }

 private:
  template <typename T>
  static void AfterStore([[maybe_unused]] T* slot) {
    if constexpr (std::is_same_v<T, Ref>) DirtyCard(slot);
  }

  uint32_t bits_ = 0;
};

constexpr int SizeLog2(JavaKind kind) { return kind == JavaKind::kReference ? 2 : PrimitiveSizeLog2(kind); }

constexpr size_t ArraySize(int element_size_log2, int32_t length) {
  const size_t bytes = kArrayDataOffset + (static_cast<size_t>(length) << element_size_log2);
  return (bytes + kObjectAlignment - 1) & ~(kObjectAlignment - 1);
}

// Is shown each slot that holds a reference, null or not, exactly once. It may change the slot.
class ReferenceVisitor {
 public:
  virtual void Visit(Ref& slot) = 0;

 protected:
  ~ReferenceVisitor() = default;
};

}  // namespace fathom::vm
