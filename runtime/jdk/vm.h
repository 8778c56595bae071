// Starting and ending the VM. A process has at most one, and cannot start another after it has ended.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace fathom::vm {

struct VmConfig {
  // Empty to search for one. See Jdk::Find.
  std::string jdk_home;
  // As JNI_CreateJavaVM takes them: -Dname=value, -Xmx1g, -XX:+Name, --add-modules=a,b and so on. The class
  // path is -Djava.class.path=a:b.
  std::vector<std::string> options;
  bool ignore_unrecognized_options = false;
  // The VM serves a tool that inspects classes. It fixes the JDK's hash salt, so that results repeat, reads
  // no JAVA_TOOL_OPTIONS and leaves the terminal's signals alone.
  bool for_tool = false;
  // Print no warning about the options.
  bool is_quiet = false;
  // Told the status before System.exit or Runtime.halt ends the process.
  void (*on_exit)(int status) = nullptr;
};

// Boots the JDK. The calling thread becomes Java's "main" thread, and is in the Java state on return.
// A second call fails with kAlreadyExists.
absl::Status CreateVm(const VmConfig& config);

// Waits for the threads that are not daemons, runs the shutdown hooks and stops the VM.
void DestroyVm();

// `hook` runs once as the VM ends, by DestroyVm, System.exit or Runtime.halt.
void AtVmExit(void (*hook)());

// Does what `java ARGUMENTS` does, and returns its exit status unless the program calls System.exit. An error
// is a fault in the arguments or the JDK, found before any of the program ran. `config.options` come first.
absl::StatusOr<int> RunJava(std::span<const std::string> arguments, VmConfig config = {});

}  // namespace fathom::vm
