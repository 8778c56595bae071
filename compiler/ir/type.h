// The type lattice: the set of values that a node may have. Types are interned, so pointers compare.
//
// The empty type belongs to a value that cannot exist, on a path that is never taken. Meet widens, as where
// paths meet; Join narrows, as below a test. A class is in a type only if it is proved: the verifier does not
// enforce declared interfaces, so Declared() leaves them out.
#pragma once

#include <cstdint>
#include <span>

#include "compiler/host/metadata.h"
#include "compiler/ir/kind.h"
#include "compiler/support/arena.h"

namespace fathom::ir {

enum class Nullness : uint8_t { kMaybeNull, kNotNull, kNull };

struct Type {
  Kind kind = Kind::kVoid;
  bool is_empty = false;
  Nullness nullness = Nullness::kMaybeNull;
  // `klass` is the class itself, and no subtype.
  bool is_exact = false;
  // A vector's or mask's shape.
  JavaKind lane = JavaKind::kVoid;
  uint8_t lanes = 0;
  // A constant array from a @Stable field: an element that is not zero never changes.
  bool is_stable = false;

  // An integer's signed range, or an array's length.
  int64_t min = 0;
  int64_t max = 0;
  // The bits of an integer that are known to be 0 and 1; an int is sign-extended. Of a floating-point value
  // all raw bits are known or none.
  uint64_t zeros = 0;
  uint64_t ones = 0;

  // A bound on a reference's class, or on the class that a kMeta value is. Null stands for Object.
  const host::Class* klass = nullptr;
  // A constant reference or method.
  const host::Object* object = nullptr;
  const host::Method* method = nullptr;

  bool operator==(const Type&) const = default;

  bool is_null() const { return nullness == Nullness::kNull; }
  bool is_not_null() const { return nullness == Nullness::kNotNull; }
  bool is_non_negative() const { return min >= 0; }
  bool is_boolean() const { return kind == Kind::kInt && min >= 0 && max <= 1; }
  bool MayBe(int64_t value) const {
    const auto bits = static_cast<uint64_t>(value);
    return min <= value && value <= max && (bits & zeros) == 0 && (~bits & ones) == 0;
  }

  bool is_constant() const {
    if (is_empty) return false;
    switch (kind) {
      case Kind::kInt:
      case Kind::kLong: return min == max;
      case Kind::kFloat:
      case Kind::kDouble: return (zeros | ones) == ~uint64_t{0};
      case Kind::kRef: return is_null() || (object != nullptr && is_not_null());
      case Kind::kMeta: return is_exact || method != nullptr || is_null();
      default: return false;
    }
  }
  // A constant kMeta is a class, a method or, if it is null, the address 0.
  // A constant integer's value, or a constant float's (zero-extended) or double's raw bits.
  int64_t bits() const { return static_cast<int64_t>(ones); }
};

class Types {
 public:
  explicit Types(Arena& arena);

  // Tightens the range and the known bits by each other, makes a final class exact, and returns the one copy.
  const Type* Intern(Type type);

  // Every value of a kind, and none.
  const Type* All(Kind kind) const { return all_[static_cast<int>(kind)]; }
  const Type* Empty(Kind kind);
  const Type* Boolean() const { return boolean_; }

  const Type* Range(Kind kind, int64_t min, int64_t max);
  // `bits` is as Type::bits() gives it, for any numeric kind.
  const Type* Constant(Kind kind, int64_t bits);
  const Type* Constant(const host::Constant& constant);

  const Type* Null() const { return null_; }
  const Type* NotNull() const { return not_null_; }
  // An instance of a class or of its subtypes. A null class stands for Object.
  const Type* Instance(const host::Class* klass, Nullness nullness, bool is_exact = false);
  const Type* Object(const host::Object& object);
  // What a field, element, argument or result that is declared so may hold. `klass` is null if it is not
  // loaded.
  const Type* Declared(JavaKind kind, const host::Class* klass = nullptr);

  const Type* Class(const host::Class* klass, bool is_exact);
  const Type* Method(const host::Method& method);

  // `kind` is kVector or kMask.
  const Type* Vector(Kind kind, JavaKind lane, int lanes);

  const Type* Meet(const Type* a, const Type* b);
  const Type* Join(const Type* a, const Type* b);
  // Whether every value of `a` is one of `b`.
  static bool IsSubtype(const Type* a, const Type* b);
  // Whether no class is within both class bounds.
  static bool HaveDisjointClasses(const Type* a, const Type* b);

 private:
  // `type` is in normal form.
  const Type* FindOrAdd(const Type& type);

  Arena& arena_;
  std::span<const Type*> table_;
  uint32_t count_ = 0;
  const Type* all_[static_cast<int>(Kind::kMask) + 1] = {};
  const Type* boolean_ = nullptr;
  const Type* null_ = nullptr;
  const Type* not_null_ = nullptr;
  const Type* declared_[kJavaKindCount] = {};
};

}  // namespace fathom::ir
