// How the methods of AccessController may be compiled.
//
// An access check must find the context and the caller of the innermost privileged call, which are arguments
// of executePrivileged, and only an interpreted frame shows its arguments. But without a context there is
// nothing to read, since the caller is on the stack. So executePrivileged is compiled only as part of the
// doPrivileged that takes none.
#pragma once

#include "runtime/classes/class.h"

namespace fathom::vm {

enum class PrivilegeRole {
  kNone,
  kBoundary,          // executePrivileged.
  kEntryWithContext,  // A doPrivileged that passes it a context.
};

inline PrivilegeRole PrivilegeRoleOf(const Method& method) {
  if (method.holder->name != "java/security/AccessController") return PrivilegeRole::kNone;
  if (method.name == "executePrivileged") return PrivilegeRole::kBoundary;
  const bool has_context = method.name == "doPrivileged" && method.parameters.size() == 2;
  return has_context ? PrivilegeRole::kEntryWithContext : PrivilegeRole::kNone;
}

inline bool MayCompileAlone(const Method& method) { return PrivilegeRoleOf(method) == PrivilegeRole::kNone; }
inline bool MayInline(const Method& method) {
  return PrivilegeRoleOf(method) != PrivilegeRole::kEntryWithContext;
}

}  // namespace fathom::vm
