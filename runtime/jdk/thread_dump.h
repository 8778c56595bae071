// Snapshots of other threads, for Thread.getStackTrace, the management beans and SIGQUIT.
#pragma once

#include <cstdint>
#include <vector>

#include "runtime/classes/stack_trace.h"
#include "runtime/threads/thread.h"

namespace fathom::vm {

// Its handles are local ones of the thread that took it.
struct ThreadSnapshot {
  // The java.lang.Thread.
  Handle object;
  bool is_alive = false;
  int32_t status = 0;
  bool is_in_native = false;
  // What it is blocked, waiting or parked on, and the Thread that holds that.
  Handle lock;
  Handle lock_owner;
  std::vector<TraceFrame> frames;
  // The monitors that it holds, each with the index of the frame that took it, or -1 if that is compiled.
  std::vector<Handle> monitors;
  std::vector<int32_t> monitor_depths;
  // The locks of java.util.concurrent that it holds.
  std::vector<Handle> synchronizers;
};

// The java.lang.Thread of every live thread, in the order of their ids.
std::vector<Handle> LiveThreads(Thread* thread);

struct SnapshotOptions {
  // Negative for all frames.
  int max_depth = -1;
  bool with_monitors = false;
  // This takes a full collection.
  bool with_synchronizers = false;
};

// All at one moment. An element of `objects` may be null.
std::vector<ThreadSnapshot> TakeSnapshots(Thread* thread, const std::vector<Handle>& objects,
                                          SnapshotOptions options = {});

// A StackTraceElement[].
Ref MakeStackTrace(Thread* thread, const ThreadSnapshot& snapshot);

// To standard output.
void PrintThreadDump(Thread* thread);

}  // namespace fathom::vm
