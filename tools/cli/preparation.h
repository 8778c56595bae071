// Resolves what a method names before it is compiled, since the compiler takes anything unresolved for a path
// that never ran. None of the user's code runs, static initializers included.
#pragma once

#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "runtime/classes/class.h"
#include "runtime/threads/thread.h"
#include "runtime/tiering/compile_now.h"

namespace fathom::cli {

class Preparation {
 public:
  // `initializes` lets it initialize the JDK's classes, and the user's that have no initializer.
  Preparation(vm::Thread* thread, bool initializes) : thread_(thread), initializes_(initializes) {}

  // Returns whether the method was new to it. What fails to resolve stays unresolved.
  bool Resolve(vm::Method* method);

  // Resolves the method and, by trial compilations, all that it would inline. Then it compiles it.
  absl::Status Compile(const vm::CompileNowRequest& request);

 private:
  void ResolveInstruction(vm::Method* method, int bci);
  void LinkCallSite(vm::Method* method, int bci);
  void LoadTypes(vm::Class* context, absl::string_view descriptor);
  void Initialize(vm::Class* klass);

  vm::Thread* const thread_;
  const bool initializes_;
  absl::flat_hash_set<const vm::Method*> resolved_;
};

}  // namespace fathom::cli
