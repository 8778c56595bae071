#include "runtime/jdk/jdk.h"

#include <dlfcn.h>
#include <glob.h>
#include <unistd.h>

#include <climits>
#include <cstdlib>
#include <fstream>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "compiler/support/status_macros.h"
#include "runtime/jdk/exports.h"

namespace fathom::vm {
namespace {

// Empty if there is no such file.
std::string RealPath(const std::string& path) {
  char resolved[PATH_MAX];
  return realpath(path.c_str(), resolved) != nullptr ? resolved : "";
}

std::string ReadVersion(const std::string& home) {
  std::ifstream release(home + "/release");
  for (std::string line; std::getline(release, line);) {
    absl::string_view value = line;
    if (absl::ConsumePrefix(&value, "JAVA_VERSION=\"")) return std::string(value.substr(0, value.find('"')));
  }
  return "";
}

std::string HomeOfJavaOnPath() {
  const char* path = std::getenv("PATH");
  for (absl::string_view directory : absl::StrSplit(absl::NullSafeStringView(path), ':', absl::SkipEmpty())) {
    const std::string java = RealPath(absl::StrCat(directory, "/java"));
    if (!java.empty()) return std::string(absl::StripSuffix(java, "/bin/java"));
  }
  return "";
}

std::vector<std::string> DistributionHomes() {
  std::vector<std::string> homes = {"/usr/lib/jvm/default-java"};
  glob_t matches{};
  if (glob(absl::StrCat("/usr/lib/jvm/*", kSupportedJdkVersion, "*").c_str(), 0, nullptr, &matches) == 0) {
    homes.insert(homes.end(), matches.gl_pathv, matches.gl_pathv + matches.gl_pathc);
  }
  globfree(&matches);
  return homes;
}

}  // namespace

absl::StatusOr<Jdk> Jdk::At(const std::string& directory) {
  Jdk jdk;
  jdk.home_ = RealPath(directory);
  if (jdk.home_.empty()) return absl::NotFoundError(absl::StrCat(directory, " does not exist"));
  jdk.version_ = ReadVersion(jdk.home_);
  if (jdk.version_.empty() || access(jdk.ModuleImagePath().c_str(), R_OK) != 0) {
    return absl::NotFoundError(absl::StrCat(directory, " is not a JDK: it lacks release or lib/modules"));
  }
  if (std::atoi(jdk.version_.c_str()) != kSupportedJdkVersion) {
    return absl::FailedPreconditionError(
        absl::StrCat(directory, " is JDK ", jdk.version_, ", but Fathom runs on JDK ", kSupportedJdkVersion));
  }
  return jdk;
}

absl::StatusOr<Jdk> Jdk::Find(absl::string_view requested_home) {
  if (!requested_home.empty()) return At(std::string(requested_home));

  std::vector<std::string> refusals;
  for (const std::string& home :
       {std::string(absl::NullSafeStringView(std::getenv("JAVA_HOME"))), HomeOfJavaOnPath()}) {
    if (home.empty()) continue;
    absl::StatusOr<Jdk> jdk = At(home);
    if (jdk.ok()) return jdk;
    refusals.push_back(absl::StrCat("\n  ", jdk.status().message()));
  }
  for (const std::string& home : DistributionHomes()) {
    if (absl::StatusOr<Jdk> jdk = At(home); jdk.ok()) return jdk;
  }
  return absl::NotFoundError(absl::StrCat("no JDK ", kSupportedJdkVersion,
                                          " found: install one, or name it with --jdk DIR or JAVA_HOME",
                                          absl::StrJoin(refusals, "")));
}

absl::StatusOr<void*> Jdk::OpenLibrary(absl::string_view name) const {
  RETURN_IF_ERROR(PublishExports());
  // By absolute path, since the system may hold an unrelated library of the same name.
  void* library = dlopen(absl::StrCat(LibraryDirectory(), "/lib", name, ".so").c_str(), RTLD_LAZY);
  if (library == nullptr) {
    return absl::NotFoundError(absl::StrCat("cannot load the JDK's library: ", dlerror()));
  }
  return library;
}

}  // namespace fathom::vm
