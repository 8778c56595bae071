// Finds the annotations that address the VM. Reflection decodes all others itself, from the raw bytes.
#pragma once

#include <cstdint>

#include "compiler/bytecode/constant_pool.h"

namespace fathom::bytecode {

// The VmAnnotation bits in the contents of a RuntimeVisibleAnnotations attribute. Malformed annotations are
// no format error: the scan just ends there.
uint16_t ScanVmAnnotations(Bytes annotations, const ConstantPool& pool);

}  // namespace fathom::bytecode
