// The bytecode verifier (JVMS 4.10). The compiler trusts whatever it passes.
#pragma once

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "compiler/bytecode/class_file.h"

namespace fathom::bytecode {

// The other classes, as the class being verified sees them. It is asked only when names alone cannot decide.
class ClassHierarchy {
 public:
  // Whatever stands for a loaded class in the runtime. Equal classes have equal handles.
  using Handle = const void*;

  virtual ~ClassHierarchy() = default;

  // The class being verified. The verifier never loads it by name, since it may be hidden.
  virtual Handle Current() = 0;
  // Loads a class that is not an array, through the current class's loader, without linking it. An error
  // ends verification and is returned unchanged; kAborted suits an exception that is already pending.
  virtual absl::StatusOr<Handle> Load(absl::string_view name) = 0;
  // Null for Object.
  virtual Handle SuperOf(Handle klass) = 0;
  virtual const ClassFile& FileOf(Handle klass) = 0;
  // Whether it has the current class's loader and package.
  virtual bool IsInCurrentPackage(Handle klass) = 0;
};

// Checks every method: by its StackMapTable from version 50 on, and by type inference before that or when
// version 50 fails. Fails with VerifyError or ClassFormatError (see errors.h), or with an error of Load.
absl::Status Verify(const ClassFile& file, ClassHierarchy& hierarchy);

// The same for one method of the class.
absl::Status Verify(const ClassFile& file, const MethodInfo& method, ClassHierarchy& hierarchy);

}  // namespace fathom::bytecode
