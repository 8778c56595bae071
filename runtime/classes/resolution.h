// Resolution of members (JVMS 5.4.3.2 to 5.4.3.4), with its access checks and loader constraints.
//
// A function that takes a Thread fails by returning null, with the linkage error pending. A null Thread asks
// quietly: then it runs no Java code, throws nothing, and null means only "not now".
#pragma once

#include "absl/strings/string_view.h"
#include "compiler/bytecode/bytecodes.h"
#include "runtime/classes/class.h"

namespace fathom::vm {

// Declared or inherited members, with no checks. Null if there is none. An empty descriptor matches any
// field.
Field* LookUpField(Class* klass, absl::string_view name, absl::string_view descriptor = {});
Method* LookUpMethod(Class* klass, absl::string_view name, absl::string_view descriptor);

struct MemberQuery {
  Class* klass;
  absl::string_view name;
  absl::string_view descriptor;
  // Null to skip access checks and loader constraints.
  Class* accessor;
  bool checks_access = true;
  bool checks_constraints = true;
};

Field* ResolveField(Thread* thread, const MemberQuery& query);
// As a Methodref, or as an InterfaceMethodref. A signature-polymorphic method is returned as it is declared.
Method* ResolveMethod(Thread* thread, const MemberQuery& query, bytecode::Bytecode op,
                      bool is_interface_reference);

// Checks that the instruction `op` may call `resolved`. Returns it, or for invokespecial the selected method.
Method* LinkInvocation(Thread* thread, bytecode::Bytecode op, const MemberQuery& query, Method* resolved);

// MethodHandle.invoke, VarHandle.get and their like (JVMS 2.9.3).
bool IsSignaturePolymorphic(const Method* method);
Method* LookUpPolymorphicMethod(Class* klass, absl::string_view name);

}  // namespace fathom::vm
