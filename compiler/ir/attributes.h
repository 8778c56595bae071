// What a node holds beside its inputs. An attribute fits in 64 bits and has no padding, so nodes compare by
// it.
#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <type_traits>

#include "compiler/host/compiled_code.h"
#include "compiler/host/metadata.h"
#include "compiler/host/runtime_call.h"
#include "compiler/ir/kind.h"
#include "compiler/ir/slice.h"

namespace fathom::ir {

class Attribute {
 public:
  Attribute() = default;

  template <typename T>
  Attribute(T value) {  // Implicit, so that builders take any attribute as it is.
    static_assert(sizeof(T) <= sizeof(bits_) && std::is_trivially_copyable_v<T>);
    if constexpr (std::is_integral_v<T>) {
      bits_ = static_cast<uint64_t>(static_cast<int64_t>(value));
    } else {
      std::memcpy(&bits_, &value, sizeof(T));
    }
  }

  template <typename T>
  T As() const {
    T value;
    std::memcpy(static_cast<void*>(&value), &bits_, sizeof(T));
    return value;
  }

  uint64_t bits() const { return bits_; }
  bool operator==(const Attribute&) const = default;

 private:
  uint64_t bits_ = 0;
};

enum class Relation : uint8_t {
  kEqual,
  kLess,
  kBelow,      // Unsigned less, for integers.
  kLessEqual,  // For floating point only: an integer a <= b is the negation of b < a.
};

enum class Rounding : uint8_t { kNearestEven, kFloor, kCeil };

// Only the strongest matters to a store on x86-64; any but kPlain also keeps other accesses in order.
enum class MemoryOrder : uint8_t { kPlain, kOpaque, kAcquireRelease, kVolatile };

// A place in memory. The base is a reference or a raw address.
struct Access {
  int32_t offset = 0;
  Slice slice = Slice::kAny;
  // What is read or written, which may differ from what the slice holds. A class or method is a kInt.
  JavaKind type = JavaKind::kInt;
  uint8_t scale : 2 = 0;
  // The address counts from the array's first element, wherever the host keeps it.
  bool is_element : 1 = false;
  MemoryOrder order : 2 = MemoryOrder::kPlain;
  // A store into an object that is new since the last safepoint, which needs no barrier.
  bool is_initializing : 1 = false;
  // A read of an element of a @Stable array: of a constant array, it folds once it is not zero.
  bool is_stable : 1 = false;
  // The base is an instance or array of the expected class, so a fault can only mean that it is null.
  bool is_typed : 1 = true;
};

struct ArrayInfo {
  JavaKind element = JavaKind::kInt;
  // The elements, which are primitives, hold anything until they are written.
  bool is_unzeroed = false;
};

struct CheckInfo {
  host::Failure failure = host::Failure::kUnreached;
  // The condition's value on the path that goes on.
  bool expected = true;
};

// Which successor of a Jump or Catch a projection is.
struct Case {
  uint32_t index = 0;
  float probability = 0;
};

struct JumpTable {
  // For each value of the index, a Case::index.
  std::span<const uint32_t> cases;
};

// What the loop passes have done to a loop, so that none does it twice, and what the back end should know.
struct LoopInfo {
  enum Flag : uint32_t {
    kPeeled = 1 << 0,
    kSlowVersion = 1 << 1,  // Runs only when the tests ahead of a faster copy fail.
    kTail = 1 << 2,         // Runs the few iterations that an unrolled or vector loop leaves.
    kUnrolled = 1 << 3,
    kVectorized = 1 << 4,
    kStripMined = 1 << 5,
    kVersioned = 1 << 6,
  };

  uint32_t flags = 0;
};

struct FrameInfo {
  const host::Method* method = nullptr;
  int32_t bci = 0;
  host::Resume resume = host::Resume::kReexecute;
  // How the node's slots divide. A long or double is followed by a null slot.
  uint32_t locals = 0;
  uint32_t stack = 0;
  uint32_t locks = 0;
};

// The identity of a virtual object: within one chain of states, nodes with the same VirtualInfo are one
// object.
struct VirtualInfo {
  const host::Class* klass = nullptr;
};

struct ProfileCell {
  const host::Method* method = nullptr;
  uint32_t index = 0;
};

// A C function for CallLeaf. It follows the System V convention, so the registers that preserves survive it.
struct Routine {
  host::Symbol symbol;
  Kind result = Kind::kVoid;
  // It may read anything, and write these slices.
  SliceSet writes;
};

}  // namespace fathom::ir
