// The VM, as the commands that inspect classes use it.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "runtime/classes/class.h"
#include "runtime/heap/handles.h"
#include "runtime/threads/thread.h"
#include "tools/class_path.h"
#include "tools/invocation.h"

namespace fathom::cli {

// The classes of one class path, as one loader sees them.
class Classes {
 public:
  // Those of the application class loader, which has that path.
  Classes(vm::Thread* thread, ClassPath path);
  // Another version of them, in a loader of its own.
  static absl::StatusOr<Classes> Isolated(vm::Thread* thread, ClassPath path);

  vm::Thread* thread() const { return thread_; }
  const ClassPath& path() const { return path_; }

  // Each loads and links the class, but does not initialize it. An error gives the near matches.
  absl::StatusOr<vm::Class*> Load(const std::string& internal_name) const;
  absl::StatusOr<vm::Method*> FindMethod(const std::string& name) const;

  // The internal names of the classes in a folder or jar.
  absl::StatusOr<std::vector<std::string>> NamesIn(const std::string& entry,
                                                   size_t most_files = SIZE_MAX) const;

  // The text of a source file such as "java/lang/Math.java". It looks among the files given, and then in
  // `source_path`, on the class path and in the JDK's src.zip.
  std::optional<std::string> ReadSource(const std::string& name, const std::string& source_path) const;

 private:
  absl::Status MissingClass(const std::string& internal_name) const;

  vm::Thread* thread_;
  ClassPath path_;
  vm::Handle loader_;
};

// Boots the VM, runs the warm-up program if there is one, then `work`, and ends the process with its status.
// It returns only if it could not get as far as the VM.
absl::StatusOr<int> RunInVm(const Invocation& invocation,
                            const std::function<absl::StatusOr<int>(const Classes&)>& work);

// Takes the pending exception, as "java.lang.VerifyError: why".
absl::Status TakeError(vm::Thread* thread);

// From and to UTF-8.
vm::Ref NewJavaString(vm::Thread* thread, absl::string_view text);
std::string Utf8Of(vm::Ref string);

// The classes of a module of the JDK, or an error that lists the near matches.
absl::StatusOr<std::vector<std::string>> ClassesOfModule(const std::string& jdk_home,
                                                         const std::string& module);

}  // namespace fathom::cli
