#include "compiler/bytecode/verifier.h"

#include <span>

#include "compiler/bytecode/format_rules.h"
#include "compiler/bytecode/verifier/method_verifier.h"

namespace fathom::bytecode {
namespace {

using verifier::TypeSystem;

void VerifyEach(TypeSystem& types, std::span<const MethodInfo> methods,
                void (*verify)(TypeSystem&, const MethodInfo&)) {
  for (const MethodInfo& method : methods) {
    if (method.has_code() && !types.failed()) verify(types, method);
  }
}

absl::Status VerifyMethods(const ClassFile& file, std::span<const MethodInfo> methods,
                           ClassHierarchy& hierarchy) {
  if (file.major_version >= kJava6Version) {
    TypeSystem types(file, hierarchy);
    VerifyEach(types, methods, verifier::CheckTypes);
    // Tools of that time changed code and left its stack maps stale.
    if (file.major_version > kJava6Version || !types.is_rejected()) return types.status();
  }
  TypeSystem types(file, hierarchy);
  VerifyEach(types, methods, verifier::InferTypes);
  return types.status();
}

}  // namespace

absl::Status Verify(const ClassFile& file, ClassHierarchy& hierarchy) {
  return VerifyMethods(file, file.methods, hierarchy);
}

absl::Status Verify(const ClassFile& file, const MethodInfo& method, ClassHierarchy& hierarchy) {
  return VerifyMethods(file, {&method, 1}, hierarchy);
}

}  // namespace fathom::bytecode
