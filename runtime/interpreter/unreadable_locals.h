// A slot's tag says that it holds a reference, but not that the program can still get at it. A variable that
// is assigned in a loop's body, say, cannot be read after the loop, and must not keep its object alive.
#pragma once

#include "runtime/interpreter/frame.h"

namespace fathom::vm {

// Clears each local that is not a reference on every path to the frame's bci. It looks only at the first 64,
// and at no method with subroutines. The frame's thread is stopped.
void ClearUnreadableLocals(InterpreterFrame* frame);

}  // namespace fathom::vm
