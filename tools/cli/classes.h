// Finds the classes, methods and sources that a command names.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "runtime/classes/class.h"
#include "runtime/heap/handles.h"
#include "runtime/threads/thread.h"
#include "tools/cli/class_path.h"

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

// The classes of a module of the JDK, or an error that lists the near matches.
absl::StatusOr<std::vector<std::string>> ClassesOfModule(const std::string& jdk_home,
                                                         const std::string& module);

}  // namespace fathom::cli
