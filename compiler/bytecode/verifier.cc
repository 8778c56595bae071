#include "compiler/bytecode/verifier.h"

#include <span>

#include "compiler/bytecode/format_rules.h"
#include "compiler/bytecode/verifier/method_verifier.h"

namespace fathom::bytecode {
namespace {

absl::Status VerifyEach(const ClassFile& file, std::span<const MethodInfo> methods, ClassHierarchy& hierarchy,
                        void (*verify)(verifier::TypeSystem&, const MethodInfo&)) {
  verifier::TypeSystem types(file, hierarchy);
  for (const MethodInfo& method : methods) {
    if (method.has_code() && !types.failed()) verify(types, method);
  }
  return types.status();
}

absl::Status VerifyMethods(const ClassFile& file, std::span<const MethodInfo> methods,
                           ClassHierarchy& hierarchy) {
  if (file.major_version >= kJava6Version) {
    absl::Status status = VerifyEach(file, methods, hierarchy, verifier::CheckTypes);
    const bool is_rejected = absl::IsFailedPrecondition(status) || absl::IsInvalidArgument(status);
    if (!is_rejected || file.major_version > kJava6Version) return status;
  }
  return VerifyEach(file, methods, hierarchy, verifier::InferTypes);
}

}  // namespace

absl::Status Verify(const ClassFile& file, ClassHierarchy& hierarchy) {
  return VerifyMethods(file, file.methods, hierarchy);
}

absl::Status Verify(const ClassFile& file, const MethodInfo& method, ClassHierarchy& hierarchy) {
  return VerifyMethods(file, {&method, 1}, hierarchy);
}

}  // namespace fathom::bytecode
