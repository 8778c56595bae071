// The five methods on which all method handles stand: invokeBasic, which jumps to a handle's compiled form,
// and linkToStatic, -Special, -Virtual and -Interface, which jump to the MemberName that is their last
// argument.
#pragma once

#include "absl/strings/string_view.h"
#include "runtime/classes/class.h"

namespace fathom::vm {

host::Linker LinkerNamed(absl::string_view name);

// The one Method for a declared linker and the erasure of `descriptor`.
Method* LinkerMethod(Method* declared, absl::string_view descriptor);

Method* MethodOfMemberName(Ref member_name);

// Where a call of `linker` goes, given its first and last arguments. Null if the receiver is null.
Method* TargetOfLinker(const Method* linker, Ref first, Ref last);

}  // namespace fathom::vm
