#include "compiler/support/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"

namespace fathom {
namespace {

constexpr size_t kLargestFile = size_t{256} << 20;

absl::Status FileError(const char* verb, absl::string_view path, int error) {
  return absl::InvalidArgumentError(absl::StrCat("cannot ", verb, " ", path, ": ", std::strerror(error)));
}

// These yield 0, or errno.

int WriteAll(int file, absl::string_view contents) {
  while (!contents.empty()) {
    const ssize_t count = write(file, contents.data(), contents.size());
    if (count < 0 && errno != EINTR) return errno;
    if (count > 0) contents.remove_prefix(count);
  }
  return 0;
}

// It closes the file, which is negative if it failed to open.
int Fill(int file, absl::string_view contents) {
  if (file < 0) return errno;
  const int error = WriteAll(file, contents);
  return close(file) == 0 || error != 0 ? error : errno;
}

// The file gets its name only when it is whole, so a process that dies leaves nothing behind. Where the file
// system cannot do that, it has the name from the start.
int Create(const std::string& path, mode_t mode, absl::string_view contents) {
  const std::string folder = path.substr(0, path.rfind('/') + 1) + ".";
  if (const int file = open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode); file >= 0) {
    const absl::Cleanup closer = [file] { close(file); };
    if (const int error = WriteAll(file, contents); error != 0) return error;
    const std::string unnamed = absl::StrCat("/proc/self/fd/", file);
    if (linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, path.c_str(), AT_SYMLINK_FOLLOW) == 0) return 0;
  }
  const int error = Fill(open(path.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode), contents);
  if (error != 0 && error != EEXIST) unlink(path.c_str());
  return error;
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
    error = Fill(open(path.c_str(), O_WRONLY | O_CLOEXEC), contents);  // A device or a pipe.
  } else {
    // Through a symbolic link, it is the target that is replaced.
    const std::unique_ptr<char, void (*)(void*)> real(realpath(path.c_str(), nullptr), std::free);
    const std::string target = real != nullptr ? real.get() : path;
    const std::string partial = absl::StrCat(target, ".", gettid(), ".partial");
    unlink(partial.c_str());
    error = Create(partial, exists ? old.st_mode : DEFFILEMODE, contents);
    if (error == 0 && exists) chmod(partial.c_str(), old.st_mode);
    if (error == 0 && std::rename(partial.c_str(), target.c_str()) != 0) error = errno;
    if (error != 0) unlink(partial.c_str());
  }
  return error == 0 ? absl::OkStatus() : FileError("write", path, error);
}

absl::StatusOr<std::string> WriteNewFile(std::string folder, absl::string_view suffix,
                                         absl::string_view contents) {
  const char* const temporary = std::getenv("TMPDIR");
  if (folder.empty()) folder = temporary != nullptr && *temporary != 0 ? temporary : "/tmp";
  for (int number = 1;; ++number) {
    std::string path = absl::StrCat(folder, "/fathom-", getpid(), "-", number, suffix);
    if (access(path.c_str(), F_OK) == 0) continue;
    const int error = Create(path, S_IRUSR | S_IWUSR, contents);
    if (error == 0) return path;
    if (error != EEXIST) return FileError("write", path, error);
  }
}

}  // namespace fathom
