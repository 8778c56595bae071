// The signals that Java code may handle. Faults belong to runtime/threads.
#pragma once

namespace fathom::vm {

// Makes a broken pipe and an oversized file plain errors, unless the process handles their signals itself.
void DisarmIoSignals();

// From now on SIGQUIT prints the stack of every thread.
void DumpThreadsOnQuit();

}  // namespace fathom::vm
