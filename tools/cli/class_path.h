// Turns the files on a command line into a class path.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace fathom::cli {

struct ClassPath {
  // Folders and jars. The first `given` hold exactly the classes of the files.
  std::vector<std::string> entries;
  size_t given = 0;
  // The .java files among them.
  std::vector<std::string> sources;
};

// Sources are compiled by the JDK's javac, running on Fathom. What they yield, and loose class files, go to a
// scratch folder. `path` is the value of -cp.
absl::StatusOr<ClassPath> MakeClassPath(std::span<const std::string> files, const std::string& path,
                                        const std::string& jdk_home);

void RemoveScratchFolders();

// The text of a source such as "java/lang/Math.java". A class file supplies the name, so one that leads out
// of the folder is not followed.
std::optional<std::string> ReadSourceIn(const std::string& folder, const std::string& name);

// The internal names of the classes under a folder, sorted. It looks at no more than `most_files`.
std::vector<std::string> ClassesInFolder(const std::string& folder, size_t most_files);

}  // namespace fathom::cli
