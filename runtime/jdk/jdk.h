// The installed JDK whose class library the VM runs: where it is, and its native libraries.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace fathom::vm {

inline constexpr int kSupportedJdkVersion = 17;

class Jdk {
 public:
  // `requested_home` if it is not empty. Else the first of a supported version among $JAVA_HOME, the `java`
  // on the path and the distribution's own.
  static absl::StatusOr<Jdk> Find(absl::string_view requested_home = {});

  // Absolute, with no symbolic link.
  const std::string& home() const { return home_; }
  // Such as "17.0.15".
  const std::string& version() const { return version_; }

  std::string LibraryDirectory() const { return home_ + "/lib"; }
  std::string ModuleImagePath() const { return home_ + "/lib/modules"; }

  // Opens lib/libNAME.so for good, and returns the handle for dlsym.
  absl::StatusOr<void*> OpenLibrary(absl::string_view name) const;

 private:
  static absl::StatusOr<Jdk> At(const std::string& directory);

  std::string home_;
  std::string version_;
};

}  // namespace fathom::vm
