// -XX:+VerifyHeap.
#pragma once

namespace fathom::vm {

// Ends the process with a report if a reachable slot refers to no object, or lacks its dirty card. The world
// is stopped.
void VerifyHeap(const char* when);

}  // namespace fathom::vm
