#include "compiler/ir/opcode.h"

namespace fathom::ir {

constinit const OpInfo kOpInfos[] = {
#define FATHOM_OP(name, suffix, inputs, attribute, traits, meaning) \
  {#name, NameSuffix::k##suffix, inputs, AttributeKind::k##attribute, traits, meaning},
#include "compiler/ir/opcodes.inc"
#undef FATHOM_OP
};

}  // namespace fathom::ir
