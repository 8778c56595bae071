// What the embedding API knows of a method, and the conversion of its values.
#pragma once

#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "fathom/vm.h"
#include "runtime/classes/class.h"
#include "runtime/classes/value.h"

namespace fathom {

// An argument's or a result's type.
struct VmType {
  JavaKind kind;
  // For a reference.
  vm::Class* klass = nullptr;
};

// The classes are the application loader's or its parents', so they are never unloaded.
struct AnyMethod::Record {
  vm::Method* method;
  // As the embedder sees them: with the receiver, unless the method is a constructor.
  std::vector<VmType> parameters;
  VmType result;
};

// Both need the Java state. The first fails if a reference is not of the type.
absl::StatusOr<vm::Value> ToJava(const VmValue& value, const VmType& type);
VmValue FromJava(vm::Value value, JavaKind kind);

}  // namespace fathom
