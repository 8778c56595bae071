#include "compiler/support/files.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>

#include "absl/strings/str_cat.h"

namespace fathom {
namespace {

constexpr size_t kLargestFile = size_t{256} << 20;

absl::Status FileError(const char* verb, absl::string_view path, int error) {
  return absl::InvalidArgumentError(absl::StrCat("cannot ", verb, " ", path, ": ", std::strerror(error)));
}

// Yields 0, or errno.
int Write(const std::string& path, const char* mode, absl::string_view contents) {
  FILE* const file = std::fopen(path.c_str(), mode);
  if (file == nullptr) return errno;
  const int error = std::fwrite(contents.data(), 1, contents.size(), file) == contents.size() ? 0 : errno;
  return std::fclose(file) == 0 || error != 0 ? error : errno;
}

}  // namespace

absl::StatusOr<std::string> ReadFile(const std::string& path) {
  FILE* const file = std::fopen(path.c_str(), "rbe");
  if (file == nullptr) return FileError("read", path, errno);
  std::string contents;
  char buffer[1 << 14];
  while (const size_t count =
             contents.size() > kLargestFile ? 0 : std::fread(buffer, 1, sizeof(buffer), file)) {
    contents.append(buffer, count);
  }
  const int error = std::ferror(file) != 0 ? errno : contents.size() > kLargestFile ? EFBIG : 0;
  std::fclose(file);
  if (error != 0) return FileError("read", path, error);
  return contents;
}

absl::Status WriteFile(const std::string& path, absl::string_view contents) {
  struct stat old;
  const bool exists = stat(path.c_str(), &old) == 0;
  int error = 0;
  if (exists && !S_ISREG(old.st_mode)) {
    error = Write(path, "wbe", contents);  // A device or a pipe.
  } else {
    // Through a symbolic link, it is the target that is replaced.
    const std::unique_ptr<char, void (*)(void*)> real(realpath(path.c_str(), nullptr), std::free);
    const std::string target = real != nullptr ? real.get() : path;
    const std::string partial = absl::StrCat(target, ".", gettid(), ".partial");
    error = Write(partial, "wbxe", contents);
    if (error == 0 && exists) chmod(partial.c_str(), old.st_mode);
    if (error == 0 && std::rename(partial.c_str(), target.c_str()) != 0) error = errno;
    if (error != 0) unlink(partial.c_str());
  }
  return error == 0 ? absl::OkStatus() : FileError("write", path, error);
}

}  // namespace fathom
