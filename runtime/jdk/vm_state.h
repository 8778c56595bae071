// What the JDK layer knows of the running VM. It is set before any Java code runs, and never changes or dies.
#pragma once

#include <cstdint>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "runtime/jdk/jdk.h"
#include "runtime/jdk/module_image.h"
#include "runtime/jdk/vm.h"
#include "runtime/jdk/vm_options.h"
#include "runtime/threads/thread.h"

namespace fathom::vm {

struct VmState {
  Jdk jdk;
  ModuleImage image;
  VmOptions options;
  // For dlsym.
  void* libjava = nullptr;
  bool is_for_tool = false;
  // When the VM was created, by the wall clock and by the monotonic one.
  int64_t start_milliseconds = 0;
  int64_t start_nanoseconds = 0;
};

const VmState& vm_state();

// Whether CreateVm has succeeded, and the VM has not ended since.
bool IsVmRunning();
bool HasVmEnded();

// CreateVm, for a caller that has parsed `config` already.
absl::Status CreateVm(const VmConfig& config, VmOptions options);

// Runtime.halt.
[[noreturn]] void HaltVm(int status);

// Makes the calling OS thread a Java thread, which is in the Java state on return. A null group means "main",
// and an empty name one that Java makes up. Null if the java.lang.Thread could not be made.
Thread* AttachJavaThread(absl::string_view name, Handle group, bool is_daemon);
void DetachJavaThread(Thread* thread);
Handle SystemThreadGroup();

// System.currentTimeMillis and System.nanoTime.
int64_t WallMilliseconds();
int64_t MonotonicNanoseconds();

}  // namespace fathom::vm
