#include "compiler/support/subprocess.h"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "absl/strings/str_cat.h"

namespace fathom {
namespace {

// Unlike a pipe it never fills up, so neither process waits for the other.
class MemoryFile {
 public:
  MemoryFile() = default;
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile() { close(descriptor_); }

  int descriptor() const { return descriptor_; }

  bool Write(absl::string_view text) const {
    return pwrite(descriptor_, text.data(), text.size(), 0) == static_cast<ssize_t>(text.size());
  }

  std::string Read() const {
    std::string text;
    char buffer[1 << 14];
    for (ssize_t count;
         (count = pread(descriptor_, buffer, sizeof(buffer), static_cast<off_t>(text.size()))) > 0;) {
      text.append(buffer, count);
    }
    return text;
  }

 private:
  const int descriptor_ = memfd_create("fathom", MFD_CLOEXEC);
};

}  // namespace

absl::StatusOr<ProgramResult> RunProgram(std::vector<std::string> command, absl::string_view input,
                                         int cpu_seconds) {
  const auto failure = [&](int error) {
    return absl::UnavailableError(absl::StrCat("cannot run ", command[0], ": ", std::strerror(error)));
  };
  const MemoryFile streams[3];
  if (!streams[STDIN_FILENO].Write(input)) return failure(errno);
  std::vector<char*> arguments;
  for (std::string& argument : command) arguments.push_back(argument.data());
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int i = 0; i < 3; ++i) posix_spawn_file_actions_adddup2(&actions, streams[i].descriptor(), i);
  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) return failure(error);

  const rlimit limit{static_cast<rlim_t>(cpu_seconds), static_cast<rlim_t>(cpu_seconds)};
  prlimit(child, RLIMIT_CPU, &limit, nullptr);
  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) return failure(errno);
  }
  return ProgramResult{WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
                       streams[STDOUT_FILENO].Read(), streams[STDERR_FILENO].Read()};
}

}  // namespace fathom
