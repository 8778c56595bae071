#include "compiler/ir/type.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace fathom::ir {
namespace {

constexpr size_t kInitialTypes = 256;
constexpr int64_t kMaxLength = INT32_MAX;

Type EmptyOf(Kind kind) { return {.kind = kind, .is_empty = true}; }

Type AllOf(Kind kind) {
  if (IsInteger(kind)) return {.kind = kind, .min = MinOf(kind), .max = MaxOf(kind)};
  return {.kind = kind, .max = kind == Kind::kRef ? kMaxLength : 0};
}

Type NullOf(Kind kind) {
  Type null = AllOf(kind);
  null.nullness = Nullness::kNull;
  return null;
}

Type NormalizeInteger(Type type) {
  const Kind kind = type.kind;
  const auto sign = static_cast<uint64_t>(MinOf(kind));
  type.zeros = Wrap(kind, type.zeros);
  type.ones = Wrap(kind, type.ones);
  while (true) {
    const uint64_t unknown_sign = sign & ~(type.zeros | type.ones);
    type.min = std::max(type.min, static_cast<int64_t>(type.ones | unknown_sign));
    type.max = std::min(type.max, static_cast<int64_t>(~type.zeros & ~unknown_sign));
    if (type.min > type.max || (type.zeros & type.ones) != 0) return EmptyOf(kind);

    // All values in a range share the leading bits that its ends share.
    const auto differing = static_cast<uint64_t>(type.min ^ type.max);
    const uint64_t shared = differing == 0 ? ~uint64_t{0} : ~(~uint64_t{0} >> std::countl_zero(differing));
    if ((shared & ~(type.zeros | type.ones)) == 0) return type;
    type.zeros |= shared & ~type.min;
    type.ones |= shared & type.min;
  }
}

// For references and for classes.
Type NormalizePointer(Type type) {
  if (type.is_null()) return NullOf(type.kind);
  if (type.klass != nullptr && type.klass->is_final) type.is_exact = true;
  if (type.klass != nullptr && type.klass->is_object() && !type.is_exact) type.klass = nullptr;
  if (type.klass == nullptr) type.is_exact = false;
  return type;
}

// The type that is left when no object fits.
Type WithoutObjects(const Type& type) {
  return type.is_not_null() || type.kind == Kind::kMeta ? EmptyOf(type.kind) : NullOf(type.kind);
}

size_t HashOf(const Type& type) {
  const uint64_t words[] = {static_cast<uint64_t>(type.kind) | static_cast<uint64_t>(type.nullness) << 4 |
                                uint64_t{type.lanes} << 8,
                            type.min + 3 * static_cast<uint64_t>(type.max), type.ones + 5 * type.zeros,
                            reinterpret_cast<uintptr_t>(type.klass) +
                                reinterpret_cast<uintptr_t>(type.object) +
                                reinterpret_cast<uintptr_t>(type.method)};
  uint64_t hash = 0;
  for (uint64_t word : words) hash = (std::rotl(hash, 29) ^ word) * 0x9E3779B97F4A7C15;
  return hash >> 32;
}

// Null stands for Object in all of these.
bool IsSubclass(const host::Class* a, const host::Class* b) {
  return b == nullptr || b->is_object() || (a != nullptr && a->IsSubtypeOf(*b));
}

const host::Class* CommonSuperclass(const host::Class* a, const host::Class* b) {
  if (IsSubclass(a, b)) return b;
  while (!IsSubclass(b, a)) a = a->super;
  return a;
}

// Of two classes, neither of which is a subtype of the other.
bool MayShareSubclass(const host::Class* a, const host::Class* b) {
  while (a->component != nullptr && b->component != nullptr) {
    a = a->component;
    b = b->component;
  }
  return a->is_interface || b->is_interface;
}

bool IsWithinClassBound(const Type& a, const Type& b) {
  return b.is_exact ? a.is_exact && a.klass == b.klass : IsSubclass(a.klass, b.klass);
}

Type MeetPointers(const Type& a, const Type& b) {
  Type met = a.is_null() ? b : a;
  if (a.nullness != b.nullness) met.nullness = Nullness::kMaybeNull;
  if (a.is_null() || b.is_null()) return a.kind == Kind::kMeta ? AllOf(a.kind) : met;
  met.klass = CommonSuperclass(a.klass, b.klass);
  met.is_exact = a.is_exact && b.is_exact && a.klass == b.klass;
  met.min = std::min(a.min, b.min);
  met.max = std::max(a.max, b.max);
  if (a.object != b.object) met.object = nullptr;
  if (a.method != b.method) met.method = nullptr;
  met.is_stable = met.object != nullptr && a.is_stable && b.is_stable;
  return met;
}

// Where a class and an interface both bound the value, the result keeps the class alone.
Type JoinPointers(const Type& a, const Type& b) {
  if (a.is_null() || b.is_null()) {
    return (a.is_null() ? b : a).is_constant() || a.is_not_null() || b.is_not_null() ? EmptyOf(a.kind)
                                                                                     : NullOf(a.kind);
  }
  const bool prefers_b =
      IsWithinClassBound(b, a) || (!IsWithinClassBound(a, b) && a.klass != nullptr && a.klass->is_interface);
  Type joined = prefers_b ? b : a;
  const Type& other = prefers_b ? a : b;
  if (other.is_not_null()) joined.nullness = Nullness::kNotNull;
  joined.min = std::max(a.min, b.min);
  joined.max = std::min(a.max, b.max);
  joined.is_stable |= other.is_stable;
  if (joined.object == nullptr) joined.object = other.object;
  if (joined.method == nullptr) joined.method = other.method;
  const bool is_contradictory = Types::HaveDisjointClasses(&a, &b) || joined.min > joined.max ||
                                (other.object != nullptr && other.object != joined.object) ||
                                (other.method != nullptr && other.method != joined.method);
  return is_contradictory ? WithoutObjects(joined) : joined;
}

}  // namespace

Types::Types(Arena& arena) : arena_(arena), table_(arena.NewArray<const Type*>(kInitialTypes)) {
  for (size_t kind = 0; kind < std::size(all_); ++kind) {
    all_[kind] = FindOrAdd(AllOf(static_cast<Kind>(kind)));
  }
  boolean_ = Range(Kind::kInt, 0, 1);
  null_ = FindOrAdd(NullOf(Kind::kRef));
  not_null_ = Instance(nullptr, Nullness::kNotNull);
}

const Type* Types::Intern(Type type) {
  if (type.is_empty) return Empty(type.kind);
  if (IsInteger(type.kind)) {
    const Type* all = All(type.kind);
    if (type.min <= all->min && type.max >= all->max && (type.zeros | type.ones) == 0) return all;
    return FindOrAdd(NormalizeInteger(type));
  }
  return FindOrAdd(type.kind == Kind::kRef || type.kind == Kind::kMeta ? NormalizePointer(type) : type);
}

const Type* Types::FindOrAdd(const Type& type) {
  const auto slot_for = [this](const Type& wanted) -> const Type*& {
    const size_t mask = table_.size() - 1;
    size_t i = HashOf(wanted) & mask;
    while (table_[i] != nullptr && *table_[i] != wanted) i = (i + 1) & mask;
    return table_[i];
  };
  const Type*& slot = slot_for(type);
  if (slot != nullptr) return slot;
  const Type* added = slot = arena_.New<Type>(type);
  if (++count_ * 2 > table_.size()) {
    for (const Type* old : std::exchange(table_, arena_.NewArray<const Type*>(table_.size() * 4))) {
      if (old != nullptr) slot_for(*old) = old;
    }
  }
  return added;
}

const Type* Types::Empty(Kind kind) { return FindOrAdd(EmptyOf(kind)); }

const Type* Types::Range(Kind kind, int64_t min, int64_t max) {
  return Intern({.kind = kind, .min = min, .max = max});
}

const Type* Types::Constant(Kind kind, int64_t bits) {
  if (!IsNumeric(kind)) return FindOrAdd(NullOf(kind));
  bits = Wrap(kind, bits);
  const int64_t value = IsInteger(kind) ? bits : 0;
  const auto ones = static_cast<uint64_t>(bits);
  return FindOrAdd({.kind = kind, .min = value, .max = value, .zeros = ~ones, .ones = ones});
}

const Type* Types::Constant(const host::Constant& constant) {
  return constant.object != nullptr ? Object(*constant.object)
                                    : Constant(KindOf(constant.kind), constant.bits);
}

const Type* Types::Instance(const host::Class* klass, Nullness nullness, bool is_exact) {
  return Intern(
      {.kind = Kind::kRef, .nullness = nullness, .is_exact = is_exact, .max = kMaxLength, .klass = klass});
}

const Type* Types::Object(const host::Object& object) {
  const bool is_array = object.klass->is_array();
  return Intern({.kind = Kind::kRef,
                 .nullness = Nullness::kNotNull,
                 .is_exact = true,
                 .min = is_array ? object.length : 0,
                 .max = is_array ? object.length : kMaxLength,
                 .klass = object.klass,
                 .object = &object});
}

const Type* Types::Declared(JavaKind kind, const host::Class* klass) {
  if (kind == JavaKind::kReference && klass != nullptr) {
    const host::Class* innermost = klass;
    while (innermost->component != nullptr) innermost = innermost->component;
    if (!innermost->is_interface) return Instance(klass, Nullness::kMaybeNull);
  }
  const Type*& known = declared_[static_cast<int>(kind)];
  if (known != nullptr) return known;
  switch (kind) {
    case JavaKind::kBoolean: return known = Boolean();
    case JavaKind::kByte: return known = Range(Kind::kInt, INT8_MIN, INT8_MAX);
    case JavaKind::kChar: return known = Range(Kind::kInt, 0, UINT16_MAX);
    case JavaKind::kShort: return known = Range(Kind::kInt, INT16_MIN, INT16_MAX);
    default: return known = All(KindOf(kind));
  }
}

const Type* Types::Class(const host::Class* klass, bool is_exact) {
  return Intern({.kind = Kind::kMeta, .is_exact = is_exact, .klass = klass});
}

const Type* Types::Method(const host::Method& method) {
  return FindOrAdd({.kind = Kind::kMeta, .method = &method});
}

const Type* Types::Vector(Kind kind, JavaKind lane, int lanes) {
  return FindOrAdd({.kind = kind, .lane = lane, .lanes = static_cast<uint8_t>(lanes)});
}

const Type* Types::Meet(const Type* a, const Type* b) {
  if (a == b || b->is_empty) return a;
  if (a->is_empty) return b;
  const Kind kind = a->kind;
  if (a == All(kind) || b == All(kind)) return All(kind);
  if (IsInteger(kind)) {
    return Intern({.kind = kind,
                   .min = std::min(a->min, b->min),
                   .max = std::max(a->max, b->max),
                   .zeros = a->zeros & b->zeros,
                   .ones = a->ones & b->ones});
  }
  if (kind == Kind::kRef || kind == Kind::kMeta) return Intern(MeetPointers(*a, *b));
  return IsFloating(kind) ? All(kind) : a;
}

const Type* Types::Join(const Type* a, const Type* b) {
  const Kind kind = a->kind;
  if (a == b || a->is_empty || b == All(kind)) return a;
  if (b->is_empty || a == All(kind)) return b;
  if (IsInteger(kind)) {
    return Intern({.kind = kind,
                   .min = std::max(a->min, b->min),
                   .max = std::min(a->max, b->max),
                   .zeros = a->zeros | b->zeros,
                   .ones = a->ones | b->ones});
  }
  if (kind == Kind::kRef || kind == Kind::kMeta) return Intern(JoinPointers(*a, *b));
  return IsFloating(kind) ? Empty(kind) : a;
}

bool Types::IsSubtype(const Type* a, const Type* b) {
  if (a == b || a->is_empty) return true;
  if (b->is_empty || a->kind != b->kind) return false;
  if (a->is_null()) return !b->is_not_null() && !b->is_constant();
  if (b->nullness != Nullness::kMaybeNull && a->nullness != b->nullness) return false;
  return a->min >= b->min && a->max <= b->max && (b->zeros & ~a->zeros) == 0 && (b->ones & ~a->ones) == 0 &&
         IsWithinClassBound(*a, *b) && (b->object == nullptr || a->object == b->object) &&
         (b->method == nullptr || a->method == b->method);
}

bool Types::HaveDisjointClasses(const Type* a, const Type* b) {
  if (IsWithinClassBound(*a, *b) || IsWithinClassBound(*b, *a)) return false;
  return a->is_exact || b->is_exact || !MayShareSubclass(a->klass, b->klass);
}

}  // namespace fathom::ir
