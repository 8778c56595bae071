// The verifier's types, and how they relate. One TypeSystem serves one class, and keeps its first error.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "compiler/bytecode/verifier.h"

namespace fathom::bytecode::verifier {

// What one local variable or stack slot holds. A long or double is followed by its second half.
struct Type {
  enum Kind : uint8_t {
    kTop,
    kInt,
    kFloat,
    kLong,
    kLongHalf,
    kDouble,
    kDoubleHalf,
    kReturnAddress,  // `data` is the bci of the subroutine.
    kUninitializedThis,
    kUninitialized,  // `data` is the bci of the new.
    kNull,
    kObject,  // `data` numbers the name of the class or array.
  };

  constexpr Type(Kind kind = kTop, uint32_t data = 0) : kind(kind), data(data) {}

  bool operator==(const Type& other) const { return kind == other.kind && data == other.data; }

  bool is_wide() const { return kind == kLong || kind == kDouble; }
  bool is_half() const { return kind == kLongHalf || kind == kDoubleHalf; }
  bool is_reference() const { return kind >= kUninitializedThis; }
  Type half() const { return kind == kLong ? kLongHalf : kDoubleHalf; }

  Kind kind : 8;
  uint32_t data : 24;
};

class TypeSystem {
 public:
  TypeSystem(const ClassFile& file, ClassHierarchy& hierarchy);

  const ClassFile& file() const { return file_; }
  const absl::Status& status() const { return status_; }
  bool failed() const { return !status_.ok(); }
  // Whether the error is a verdict on the code, rather than a failure to read it or to load a class.
  bool is_rejected() const { return is_rejected_; }
  void Fail(absl::Status status) { status_.Update(std::move(status)); }
  void Reject(absl::Status status) {
    is_rejected_ |= !failed();
    Fail(std::move(status));
  }

  Type current() const { return current_; }
  Type object() const { return object_; }

  // The text must outlive the TypeSystem.
  Type Named(absl::string_view internal_name);
  Type OfDescriptor(absl::string_view descriptor);
  Type ArrayOf(Type component);
  // Of an array of references.
  Type ComponentOf(Type array) { return OfDescriptor(NameOf(array).substr(1)); }

  // Empty unless it is a kObject.
  absl::string_view NameOf(Type type) const { return type.kind == Type::kObject ? names_[type.data] : ""; }
  int DimensionsOf(Type type) const;
  bool IsArrayOfReferences(Type type) const;
  std::string Describe(Type type) const;

  // Any class is assignable to an interface: that is checked when the code runs.
  bool IsAssignable(Type from, Type to) { return from == to || to.kind == Type::kTop || IsSubtype(from, to); }
  // The most exact type that both are assignable to, leaving interfaces aside.
  Type Merge(Type a, Type b);

  bool IsSuperclassOfCurrent(absl::string_view name) { return FindSuperclass(name) != nullptr; }
  // Whether the member is protected and inherited from another package, and `receiver` is not known to be an
  // instance of the current class (JVMS 4.10.1.8).
  bool ViolatesProtection(const MemberRef& member, Type receiver);

 private:
  using Handle = ClassHierarchy::Handle;

  bool IsSubtype(Type from, Type to);
  bool IsSubclass(Handle klass, Handle super);
  bool IsInterface(Handle klass) { return hierarchy_.FileOf(klass).Is(kAccInterface); }
  // Null after an error.
  Handle Load(Type type);
  Handle FindSuperclass(absl::string_view name);

  const ClassFile& file_;
  ClassHierarchy& hierarchy_;
  absl::Status status_;
  bool is_rejected_ = false;
  std::vector<absl::string_view> names_;
  std::vector<Handle> handles_;
  absl::flat_hash_map<absl::string_view, uint32_t> numbers_;
  std::deque<std::string> array_names_;
  Type current_;
  Type object_;
};

}  // namespace fathom::bytecode::verifier
