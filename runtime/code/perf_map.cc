#include "runtime/code/perf_map.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <string>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"

namespace fathom::code {

absl::StatusOr<std::unique_ptr<PerfMap>> PerfMap::Open() {
  const std::string path = absl::StrCat("/tmp/perf-", getpid(), ".map");
  // Anyone may write in /tmp, so never open what is already there.
  unlink(path.c_str());
  const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0600);
  if (descriptor < 0) {
    return absl::UnavailableError(absl::StrCat("cannot create ", path, ": ", std::strerror(errno)));
  }
  return std::unique_ptr<PerfMap>(new PerfMap(descriptor));
}

PerfMap::~PerfMap() { close(descriptor_); }

void PerfMap::Add(std::span<const uint8_t> code, absl::string_view name) const {
  // A method's name may hold a line break.
  const std::string line = absl::StrCat(absl::Hex(reinterpret_cast<uintptr_t>(code.data())), " ",
                                        absl::Hex(code.size()), " ", absl::Utf8SafeCEscape(name), "\n");
  [[maybe_unused]] const ssize_t written = write(descriptor_, line.data(), line.size());
}

}  // namespace fathom::code
