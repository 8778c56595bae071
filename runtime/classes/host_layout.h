// Tells the compiler where things lie in classes, methods and mirrors.
#pragma once

#include "compiler/host/layout.h"

namespace fathom::vm {

// Fills the members class_*, mirror_*, resolved_method_*, member_name_* and method_*. After StartLoading.
void DescribeClassLayout(host::Layout& layout);

}  // namespace fathom::vm
